pybpftrace-watch(1)

# NAME

pybpftrace-watch - time a few functions, and explain their slow calls

# SYNOPSIS

*pybpftrace watch* *-F* _PAT_ [_OPTIONS_] _TARGET_++
*pybpftrace watch* [_OPTIONS_] _FILE_

# DESCRIPTION

Times every call of up to four functions with hardware watchpoints, so that no
other call costs anything. Prints the stack of each slow call and where its time
went, and at the end a histogram and percentiles.

Where a watchpoint cannot serve, it says why and probes every call instead: in
free-threaded builds, and for immortal code, generators, nested functions,
coroutines that are tasks, and more than four functions.

# OPTIONS

; options of watch

# EXAMPLES

```
sudo pybpftrace watch -F handle_request -t 30ms --args -p 4120
sudo pybpftrace watch -F Cache.get -t 1s -d 10s -p 4120
```

# SEE ALSO

*pybpftrace*(1), *pybpftrace-report*(1)
