pybpftrace-replay(1)

# NAME

pybpftrace-replay - print the call tree of a recording

# SYNOPSIS

*pybpftrace replay* [_OPTIONS_] [_FILE_]

# DESCRIPTION

Prints a recording as *pybpftrace-trace*(1) would have printed it. With *-r* it
skips the parts of the file outside that stretch.

A file that was cut short gives what is whole in it, with a warning. A damaged
one gives what precedes the damage, and status 1.

# OPTIONS

; options of replay

# EXAMPLES

```
pybpftrace replay -t 5ms
pybpftrace replay -i night.data -r 90s~91s
```

# SEE ALSO

*pybpftrace*(1), *pybpftrace-record*(1), *pybpftrace-trace*(1)
