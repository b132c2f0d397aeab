pybpftrace-doctor(1)

# NAME

pybpftrace-doctor - say what can be traced here, and how

# SYNOPSIS

*pybpftrace doctor* [_OPTIONS_] [_ELF_]

# DESCRIPTION

Tries each thing that tracing needs of the kernel and of your privileges. For
each that is missing, prints the cause, the remedy and what depends on it.

Given an interpreter or a libpython, prints its version and its probe plan: the
method, each probe site with the traps that it takes, and why the other methods
are not used. The file is read, never run, and no privileges are needed.

# OPTIONS

; options of doctor

# EXIT STATUS

1 if calls cannot be traced here, or in that file, or if the file holds no
supported interpreter.

# EXAMPLES

```
sudo pybpftrace doctor
pybpftrace doctor /usr/bin/python3
```

# SEE ALSO

*pybpftrace*(1), *pybpftrace-ps*(1)
