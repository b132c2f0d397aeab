pybpftrace-top(1)

# NAME

pybpftrace-top - show the busiest Python functions, live

# SYNOPSIS

*pybpftrace top* [_OPTIONS_] [_TARGET_]

# DESCRIPTION

Shows the functions in which Python processes spend their time, each with a bar,
its self and total share of one CPU, and its process. It samples stacks, and the
target defaults to *-a*.

The screen covers the last five intervals. With *--batch*, *--json* or *-o*, or
without a terminal, each interval is printed as a frame of its own.

# OPTIONS

; options of top

# KEYS

*Enter*, *Esc*
	Show a function's callers, callees and latency histogram, or the
	functions of a process or thread; go back.

*f*, *p*, *t*, *l*
	List functions, processes or threads; tell lines apart.

*s*, */*
	Sort by the next column; filter by function, command, cgroup or pid.

*e*
	Switch between samples and exact calls. A launched command runs on.

*Space*, *r*
	Pause the screen; reset the figures.

*h*, *?*, *q*
	Show help; quit.

# EXAMPLES

```
sudo pybpftrace top
sudo pybpftrace top --exact -p 4120
sudo pybpftrace top --json -n 1 --interval 10s
```

# SEE ALSO

*pybpftrace*(1), *pybpftrace-ps*(1), *pybpftrace-report*(1)
