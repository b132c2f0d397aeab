pybpftrace-record(1)

# NAME

pybpftrace-record - write the events of Python processes to a file

# SYNOPSIS

*pybpftrace record* [_OPTIONS_] _TARGET_

# DESCRIPTION

Writes one self-contained, compressed file that can be read on any machine
without privileges. A crash of the target, SIGKILL of the tracer or a full disk
loses at most the last second.

The file is readable by its owner alone. Under sudo it belongs to the user who
ran sudo. An earlier file is moved aside only once something is captured.
*-o -* writes to stdout, unless a launched command shares that.

With *--last* it keeps only the last stretch, in bounded memory. It writes that
as _pybpftrace-DATE.data_ at SIGUSR2, at a crash, at each *--trigger* and at the
end, and goes on in between. No file is overwritten.

# OPTIONS

; options of record

# EXAMPLES

```
sudo pybpftrace record -- python3 script.py
sudo pybpftrace record -p 4120 --sample -d 5m -o api.data
sudo pybpftrace record -p 4120 --sample --idle --last 1m --trigger 'checkout>500ms'
```

# SEE ALSO

*pybpftrace*(1), *pybpftrace-replay*(1), *pybpftrace-report*(1)
