pybpftrace-crash(1)

# NAME

pybpftrace-crash - wait for a crash, and print its Python and native stack

# SYNOPSIS

*pybpftrace crash* [_OPTIONS_] _TARGET_

# DESCRIPTION

Waits without probing any call. When a Python process dies of SIGSEGV, SIGBUS,
SIGILL, SIGFPE or SIGABRT, or is killed for lack of memory, prints the signal,
the address and one stack of Python and native frames.

The process dies as it would have. A signal that it handles and survives is not
a crash. No core file and no faulthandler are needed.

# OPTIONS

; options of crash

# EXAMPLES

```
sudo pybpftrace crash -- python3 script.py
sudo pybpftrace crash -p 4120 -o crashes.txt
```

# SEE ALSO

*pybpftrace*(1), *pybpftrace-dump*(1)
