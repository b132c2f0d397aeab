pybpftrace-mem(1)

# NAME

pybpftrace-mem - show which call stacks hold the memory at its peak, or leak it

# SYNOPSIS

*pybpftrace mem* [_OPTIONS_] (_TARGET_ | _FILE_)

# DESCRIPTION

Counts pages by the kernel's own events, and estimates which Python stack
allocated what is in them, under any allocator. Prints what was held when the
sum over all targets was highest: at the end, and at each SIGUSR2.

With *--growth* it prints what was allocated during the trace and is still held,
and for Python objects their types and the global or attribute that keeps them.

The total is what a cgroup would count, without the cache of files, and without
what the targets had before the tracer attached.

# OPTIONS

; options of mem

# EXAMPLES

```
sudo pybpftrace mem -- python3 job.py
sudo pybpftrace mem --growth -p 4120 -d 1m
```

# SEE ALSO

*pybpftrace*(1)
