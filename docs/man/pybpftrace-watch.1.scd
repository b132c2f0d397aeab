pybpftrace-watch(1)

# NAME

pybpftrace-watch - time a few functions, and explain their slow calls

# SYNOPSIS

*pybpftrace watch* *-F* _PAT_ [_OPTIONS_] _TARGET_

# DESCRIPTION

Times every call of up to four functions with hardware watchpoints, so that no
other call costs anything. Prints the stack of each slow call and where its time
went, and at the end a histogram and percentiles.

Where a watchpoint cannot serve, it says why and probes every call instead: in
free-threaded builds, and for immortal code, generators, nested functions,
coroutines that are tasks, and more than four functions.

# OPTIONS

*-F*, *--filter* _PAT_
	The functions to time. Repeatable.

*-t*, *--time-filter* _TIME_
	Explain each call that takes at least this long. The default is 10ms.

*--args*
	Show the arguments of those calls: None, booleans, numbers and short
	strings, and the type of anything else.

*--exact*
	Probe every call, also where a watchpoint would do.

The targets, *-d*, *--buffer-size*, *--link*, *-o*, *--json* and *--color* are
as in *pybpftrace*(1).

# EXAMPLES

```
sudo pybpftrace watch -F handle_request -t 30ms --args -p 4120
sudo pybpftrace watch -F Cache.get -t 1s -d 10s -p 4120
```

# SEE ALSO

*pybpftrace*(1), *pybpftrace-report*(1)
