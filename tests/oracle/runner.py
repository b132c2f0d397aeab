"""runner.py [--profile FILE] PROGRAM...: calls each program's main() below region().

With --profile, what sys.setprofile reports there goes to FILE as JSON: for each program a list of
[event, depth, file, line, name]. Runs on 2.7 and 3.
"""

import gc
import json
import os
import sys


def region(main):
    main()


def load(path):
    scope = {"__name__": os.path.basename(path)[:-3]}
    with open(path) as file:
        exec(compile(file.read(), path, "exec"), scope)
    return scope["main"]


def profiled(main):
    events = []
    depth = [0]

    def observe(frame, event, _):
        if event in ("call", "return"):
            code = frame.f_code
            depth[0] -= event == "return"
            events.append([event, depth[0], code.co_filename, code.co_firstlineno, code.co_name])
            depth[0] += event == "call"

    sys.setprofile(observe)
    region(main)
    sys.setprofile(None)
    return events


def run(arguments):
    # A collection runs finalisers at moments that depend on how much the observer allocates.
    gc.disable()
    # Exceptions that finalisers raise on purpose are not worth printing.
    sys.unraisablehook = id
    stderr, sys.stderr = sys.stderr, None
    try:
        if arguments[0] == "--profile":
            events = [profiled(load(path)) for path in arguments[2:]]
            with open(arguments[1], "w") as file:
                file.write(json.dumps(events))
        else:
            for path in arguments:
                region(load(path))
    finally:
        sys.stderr = stderr


run(sys.argv[1:])
