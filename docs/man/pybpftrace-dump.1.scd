pybpftrace-dump(1)

# NAME

pybpftrace-dump - print every thread's stack, and what it waits for

# SYNOPSIS

*pybpftrace dump* [_OPTIONS_] *-p* _PID_,... | *-a* | *--cgroup* _PATH_

# DESCRIPTION

Prints any deadlock first, and the waits that may be the cause of a hang. Then it
prints each Python thread's name, its state, whether it holds the GIL, the
asyncio task that it runs, what it waits for and who holds that, and its stack
with lines, the innermost call last. Text shows equal stacks once.

The target is not paused, and nothing is attached to it. A stack is read while
its thread is off its CPU, so its frames were there together. If a thread never
holds still, the outer frames that stayed in place are printed, with a note.

# OPTIONS

; options of dump

# EXIT STATUS

0 if at least one process was dumped, 1 if none was, and 2 on bad usage.

# EXAMPLES

```
sudo pybpftrace dump -p 1200
sudo pybpftrace dump -a --json
```

# SEE ALSO

*pybpftrace*(1), *pybpftrace-ps*(1)
