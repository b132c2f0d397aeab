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

This page has the options that commands share. A command's own page, and its
*--help*, list those that it takes.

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

*agent*
	Stay on, and serve or push metrics and profiles.

*ps*, *doctor*
	List Python processes; check the kernel, privileges or an interpreter.

*completion* bash|zsh
	Print a completion script.

*help* [_COMMAND_]
	Describe a command.

# OPTIONS

Options end at the first word of a command to launch, so *--* may be left out.
Besides *-d*, Ctrl-C, SIGTERM and a closed pipe stop tracing, with complete
output.

A _TIME_ is written as 250us, 1.5ms, 2s or 1m30s. A bare number is seconds. The
items of a list are parted by commas, semicolons, spaces or newlines.

; options of report: Target Capture Input Filters Display Output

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
