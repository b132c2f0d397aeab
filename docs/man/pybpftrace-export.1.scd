pybpftrace-export(1)

# NAME

pybpftrace-export - convert a recording for another viewer

# SYNOPSIS

*pybpftrace export* [*--format* _FORMAT_] [*-o* _FILE_] [_OPTIONS_] [_FILE_]

# DESCRIPTION

Writes a recording in the format of another tool, to stdout or to *-o*. A binary
format is not written to a terminal.

# OPTIONS

; options of export

# FORMATS

*perfetto* (.pftrace)
	A timeline for the Perfetto UI.

*chrome* (.json)
	The same timeline as Chrome's trace JSON.

*flamegraph* (.svg)
	A self-contained flame graph with search and zoom.

*folded* (.folded)
	One stack a line, with its weight.

*speedscope* (.speedscope.json)
	Each thread in time order.

*pprof* (.pb.gz)
	A profile for pprof and continuous profilers.

*pstats* (.pstats)
	What cProfile writes.

# EXAMPLES

```
pybpftrace export --format perfetto -o run.pftrace
pybpftrace export -o flames.svg
```

# SEE ALSO

*pybpftrace*(1), *pybpftrace-record*(1)
