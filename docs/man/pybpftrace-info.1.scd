pybpftrace-info(1)

# NAME

pybpftrace-info - describe a recording

# SYNOPSIS

*pybpftrace info* [_OPTIONS_] [_FILE_]

# DESCRIPTION

Prints a recording's command, host, duration and process tree, and what was lost
or not traced. It reads and checks the whole file.

# OPTIONS

; options of info

# EXAMPLES

```
pybpftrace info -i night.data
```

# SEE ALSO

*pybpftrace*(1), *pybpftrace-record*(1)
