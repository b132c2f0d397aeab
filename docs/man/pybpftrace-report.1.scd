pybpftrace-report(1)

# NAME

pybpftrace-report - print a table of where Python processes spend their time

# SYNOPSIS

*pybpftrace report* [_OPTIONS_] [_TARGET_]

# DESCRIPTION

With a target, sums its calls in the kernel until it ends or Ctrl-C, and prints
a table. Without, reads a recording.

# OPTIONS

The targets, capture options, filters and input and output options of
*pybpftrace*(1), and:

*--by* function|process|syscall|wait|gil|gc|import|stall
	What a row stands for; the default is function. With a target this turns
	on the events that the table needs. A recording must have them already.

*-s*, *--sort* _COLUMN_[,_COLUMN_...]
	Sort by these columns, such as total, self, calls or max.

*-n*, *--limit* _N_
	Only the first _N_ rows.

*--diff* _FILE_
	Show the change from the recording of *-i* to this one.

# EXAMPLES

```
sudo pybpftrace report -p 4120 -d 10s -s self
sudo pybpftrace report --by import -- python3 app.py
pybpftrace report -i before.data --diff after.data
```

# SEE ALSO

*pybpftrace*(1), *pybpftrace-graph*(1), *pybpftrace-record*(1)
