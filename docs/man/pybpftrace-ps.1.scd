pybpftrace-ps(1)

# NAME

pybpftrace-ps - list Python processes, and how each would be traced

# SYNOPSIS

*pybpftrace ps* [_OPTIONS_] [*-p* _PID_,... | *-a* | *--cgroup* _PATH_]

# DESCRIPTION

Lists the processes that have CPython loaded, whatever they are called: its
version, its build, and the method by which calls would be traced. Where the
method is *none*, the reason follows the table. The target defaults to *-a*.
Nothing is attached.

A build is *static* if the executable holds the interpreter, and *shared* if a
library does. It may also be *free-threaded* or *debug*, or have its *jit* on.

# OPTIONS

; options of ps

# EXAMPLES

```
sudo pybpftrace ps
sudo pybpftrace ps -p 1200 --json
```

# SEE ALSO

*pybpftrace*(1), *pybpftrace-doctor*(1), *pybpftrace-dump*(1)
