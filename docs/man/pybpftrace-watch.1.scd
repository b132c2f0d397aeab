pybpftrace-watch(1)

# NAME

pybpftrace-watch - time a few functions, and explain their slow calls

# SYNOPSIS

*pybpftrace watch* *-F* _PAT_ [_OPTIONS_] _TARGET_++
*pybpftrace watch* [_OPTIONS_] _FILE_

# DESCRIPTION

Times every call of a few functions with hardware watchpoints, so that no
other call costs anything. Prints the stack of each slow call and where its time
went, and at the end, or at SIGUSR2, a histogram and percentiles.

Where a watchpoint cannot serve, it says why and probes every call instead: in
free-threaded builds, for immortal code, for generators up to Python 3.10, and
when a thread's four watchpoints are too few. From 3.12 a plain function takes
one; any other takes at least two.

Watching pauses when it costs more than *--max-overhead*. The column SEEN
estimates the share of calls that were timed.

# OPTIONS

; options of watch

# EXAMPLES

```
sudo pybpftrace watch -F handle_request -t 30ms --args -p 4120
sudo pybpftrace watch -F Cache.get -t 1s -d 10s -p 4120
```

# SEE ALSO

*pybpftrace*(1), *pybpftrace-report*(1)
