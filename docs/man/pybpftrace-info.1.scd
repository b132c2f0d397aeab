pybpftrace-info(1)

# NAME

pybpftrace-info - describe a recording

# SYNOPSIS

*pybpftrace info* [_OPTIONS_]

# DESCRIPTION

Prints a recording's command, host, duration and process tree, and what was lost
or not traced. It reads and checks the whole file.

# OPTIONS

*-i*, *-o*, *--json*, *--color* and *--no-pager*, as in *pybpftrace*(1).

# EXAMPLES

```
pybpftrace info -i night.data
```

# SEE ALSO

*pybpftrace*(1), *pybpftrace-record*(1)
