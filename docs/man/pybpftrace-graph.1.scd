pybpftrace-graph(1)

# NAME

pybpftrace-graph - print the merged call tree of Python processes

# SYNOPSIS

*pybpftrace graph* [_OPTIONS_] [_TARGET_ | _FILE_]

# DESCRIPTION

Prints each process's calls merged into one tree, with counts and times. With a
target they are summed in the kernel until it ends or Ctrl-C. Without, a
recording is read.

With *-F* it prints the callers of those functions first, then their callees.

Long text is shortened to a few screens, and says what it left out.
*--min-percent 0* shows every node.

# OPTIONS

; options of graph

# EXAMPLES

```
sudo pybpftrace graph -p 4120 -d 10s -D 6
pybpftrace graph -F execute
```

# SEE ALSO

*pybpftrace*(1), *pybpftrace-report*(1), *pybpftrace-record*(1)
