pybpftrace-tui(1)

# NAME

pybpftrace-tui - browse a recording of Python calls

# SYNOPSIS

*pybpftrace tui* [_OPTIONS_] [_FILE_]

# DESCRIPTION

Shows a recording on the full screen: the call tree, which folds, a table of
functions, and each one's callers and callees. It needs no privileges.

# OPTIONS

; options of tui

# KEYS

*Up*, *Down*, *k*, *j*, *PgUp*, *PgDn*, *Home*, *End*, *z*
	Move, or centre the cursor.

*Enter*, *Left*, *Right*
	Fold or unfold. In a table, Enter opens the row.

*c*, *e*, *C*, *E*
	Collapse or expand the children, or everything below.

*n*, *p*, *u*, *l*
	Go to the next or previous sibling, the parent, or the longest child.

*G*, *g*
	Show the whole call graph, or this function's callers and callees.

*R*, *r*
	Show the report, or this function in it.

*s*, *f*
	Sort a table by its next column; show the tree's other fields.

*S*, *I*
	List the processes; describe the recording.

*/*, *>*, *N*, *<*, *P*
	Search; go to the next match; go to the previous one.

*O*
	Open this function's source in an editor.

*Esc*, *h*, *?*, *q*
	Go back; show help; quit.

# ENVIRONMENT

*EDITOR*, *VISUAL*
	The editor, by default *vi*. It is split at blanks and run, without a
	shell, with _+LINE FILE_.

*NO_COLOR*
	Turns colours off.

# SEE ALSO

*pybpftrace*(1), *pybpftrace-record*(1), *pybpftrace-graph*(1),
*pybpftrace-report*(1)
