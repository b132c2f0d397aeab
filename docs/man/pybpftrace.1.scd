pybpftrace(1)

# NAME

pybpftrace - trace Python programs from the outside, with eBPF

# SYNOPSIS

*pybpftrace* [_COMMAND_] [_OPTIONS_] [_TARGET_]

*pybpftrace* [_COMMAND_] *--help*

*pybpftrace --version*

# DESCRIPTION

*pybpftrace* shows the calls of running CPython processes without changing,
stopping or restarting them. Tracing needs root or the capabilities that
*pybpftrace doctor* names. Reading a recording needs no privileges.

This page has the options that commands share. *pybpftrace* _COMMAND_ *--help*
lists those that a command takes.

# COMMANDS

The default is *trace*. Each has a page of its own, such as
*pybpftrace-report*(1).

*trace*, *top*, *watch*
	Print the call tree, the busiest functions, or slow calls, live.

*record*
	Write a recording.

*replay*, *tui*, *info*, *export*
	Print, browse, describe or convert a recording.

*report*, *graph*
	Print a table or the merged call tree, of a target or a recording.

*dump*, *crash*, *mem*
	Print stacks: now, at a fatal signal, or by the memory that they hold.

*ps*, *doctor*
	List Python processes; check the kernel, privileges or an interpreter.

*completion* bash|zsh
	Print a completion script.

*help* [_COMMAND_]
	Describe a command.

# TARGETS

*-p*, *--pid* _PID_[,_PID_...]
	Running processes and their descendants, present and future.

*-a*, *--all*
	Every Python process in this PID namespace, present and future.

*--cgroup* _PATH_
	Every Python process in this cgroup v2 subtree.

*--* _CMD_ _ARG_...
	Launch a command and follow its descendants. Options end at _CMD_, so
	*--* may be left out.

*--no-follow*
	Leave descendants out.

*--user* _NAME_
	Launch as this user. Under sudo the default is the user who ran it.

# CAPTURE OPTIONS

A _TIME_ is written as 250us, 1.5ms, 2s or 5m. A bare number is seconds.

*-d*, *--duration* _TIME_
	Stop after this long. Ctrl-C, SIGTERM and a closed pipe also stop
	tracing, with complete output.

*-e*, *--events* _LIST_
	Add events: syscall, gil, gc, import, exception, all for those five, or
	stall.

*--no-sched*
	Leave scheduling events out.

*--sample*[=_HZ_]
	Sample stacks, by default at 99 Hz, instead of probing each call.

*--idle*
	Also sample time off the CPU.

*--no-calls*
	Only events, each with its Python stack.

*--builtins*
	Also calls to functions written in C.

*--native* _LIB_:_PAT_
	Also calls to these native functions.

*--native-stacks*
	Merge native and kernel frames into each stack.

*--max-overhead* _PCT_
	Lift call probes for a while when they cost more than this. The default
	is 10 with *-a* and *--cgroup*, else 0, for no limit.

*--buffer-size* _SIZE_
	The size of each CPU's event buffer, such as 512K or 64M.

*--source* usdt|eval-loop|opcodes
	Insist on one source of call probes.

*--link* multi|perf
	Insist on one way to attach probes.

# FILTERS

_PAT_ is a glob on a function's full name or on any dotted suffix of it.

*-F*, *--filter* _PAT_
	Only these functions and what they call.

*-N*, *--notrace* _PAT_
	Drop these functions and what they call.

*-H*, *--hide* _PAT_
	Hide these functions, but keep what they call.

*-D*, *--depth* _N_
	At most _N_ levels.

*-t*, *--time-filter* _TIME_
	Only calls that took at least this long.

*--tid* _TID_[,_TID_...]
	Only these threads.

*-r*, *--time-range* _FROM_~_TO_
	Only this stretch, counted from the start. Either end may be left out.

# INPUT AND OUTPUT

*-i*, *--input* _FILE_
	The recording to read. The default is pybpftrace.data, and - is stdin.

*-o*, *--output* _FILE_
	Write results there instead of stdout.

*--json*
	Write JSON Lines.

*--srcline*
	Show source locations.

*--color* auto|always|never
	When to use colour.

*--no-pager*
	Do not page long output.

# ENVIRONMENT

*PYBPFTRACE_PAGER*, *PAGER*
	The pager for a terminal, by default *less*(1). None is used under sudo
	or beside a launched command.

*NO_COLOR*
	Turns colour off, unless *--color* is always.

# EXIT STATUS

0 on success, 1 on failure and 2 on bad usage.

With a launched command the status is the command's, or 128+_N_ after signal
_N_. 125 means that pybpftrace failed, 126 that the command could not be run,
and 127 that it was not found.

# EXAMPLES

```
sudo pybpftrace -- python3 script.py
sudo pybpftrace report -p 4120 -d 10s
sudo pybpftrace record -p 4120 && pybpftrace tui
```

# SEE ALSO

*pybpftrace-trace*(1), *pybpftrace-record*(1), *pybpftrace-report*(1)
