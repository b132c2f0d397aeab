pybpftrace-mem(1)

# NAME

pybpftrace-mem - show which call stacks hold the memory at its peak

# SYNOPSIS

*pybpftrace mem* [_OPTIONS_] (_TARGET_ | _FILE_)

# DESCRIPTION

Charges each page to the Python stack that got it, from the kernel's own events,
so it works with any allocator. Prints what was held when the sum over all
targets was highest: at the end, and at each SIGUSR2.

The total is what a cgroup would count, without the cache of files, and without
what the targets had before the tracer attached.

# OPTIONS

; options of mem

# EXAMPLES

```
sudo pybpftrace mem -- python3 job.py
sudo pybpftrace mem -p 4120 -d 10m --flamegraph growth.svg
```

# SEE ALSO

*pybpftrace*(1)
