pybpftrace-report(1)

# NAME

pybpftrace-report - print a table of where Python processes spend their time

# SYNOPSIS

*pybpftrace report* [_OPTIONS_] [_TARGET_ | _FILE_]

# DESCRIPTION

With a target, sums its calls in the kernel until it ends or Ctrl-C, and prints
a table. Without, reads a recording.

With a target, *--by* turns on the events that its table needs. A recording must
have them already.

The text by function is ranked by work: self time, less that of threads which
only wait for work. Your own functions also get that of the libraries they call.

# OPTIONS

; options of report

# EXAMPLES

```
sudo pybpftrace report -p 4120 -d 10s -s self
sudo pybpftrace report --by import -- python3 app.py
pybpftrace report -i before.data --diff after.data
```

# SEE ALSO

*pybpftrace*(1), *pybpftrace-graph*(1), *pybpftrace-record*(1)
