pybpftrace-trace(1)

# NAME

pybpftrace-trace - print the call tree of Python processes live

# SYNOPSIS

*pybpftrace trace* [_OPTIONS_] _TARGET_

# DESCRIPTION

Prints every Python call of the target with its duration and thread, among
context switches, forks and exits. Frames that were running before the start are
shown without a duration.

A library call made by your own code is one line, except for calls back into
your code. The import machinery and the interpreter's start-up are folded.
*--json* has every call.

# OPTIONS

; options of trace

# EXAMPLES

```
sudo pybpftrace -- python3 script.py
sudo pybpftrace -p 4120 -d 2s -F handle_request -t 1ms
```

# SEE ALSO

*pybpftrace*(1), *pybpftrace-record*(1), *pybpftrace-replay*(1)
