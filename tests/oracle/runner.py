"""runner.py [--profile FILE] PROGRAM...: calls each program's main() below region().

With --profile, what sys.setprofile reports there goes to FILE as JSON: for each program a list of
[event, depth, file, line, name]. Runs on 2.7 and 3.
"""

import gc
import json
import os
import sys

TOOL = 3


def region(main):
    main()


def load(path):
    scope = {"__name__": os.path.basename(path)[:-3]}
    with open(path) as file:
        exec(compile(file.read(), path, "exec"), scope)
    return scope["main"]


def unguarded():
    yield


def resumption(frame):
    """From 3.13, the RESUME at which a generator waits. It tells whether a handler is around it."""
    return frame.f_code.co_code[frame.f_lasti : frame.f_lasti + 2]


class Observer(object):
    def __init__(self):
        self.events = []
        self.open = []  # for each open frame, whether it counts
        if sys.version_info >= (3, 13):
            sample = unguarded()
            next(sample)
            self.unguarded = resumption(sample.gi_frame)
            sys.monitoring.register_callback(TOOL, sys.monitoring.events.PY_THROW, self.on_throw)

    def on_event(self, frame, event, _):
        if event == "call" or (event == "return" and self.open.pop()):
            code = frame.f_code
            # A namedtuple's is compiled as a lambda, and then renamed.
            renamed = frame.f_globals.get("__name__", "").startswith("namedtuple_")
            name = "__new__" if renamed and code.co_name == "<lambda>" else code.co_name
            where = [code.co_filename, code.co_firstlineno, name]
            self.events.append([event, sum(self.open)] + where)
        if event == "call":
            self.open.append(True)

    def on_throw(self, code, offset, exception):
        """Takes back a call that happens only under a profiler.

        From 3.13, closing a generator that waits outside any handler does not enter its frame,
        unless someone is watching for frames to unwind.
        """
        if isinstance(exception, GeneratorExit) and resumption(sys._getframe(1)) == self.unguarded:
            assert self.events.pop()[0] == "call"
            self.open[-1] = False


def profiled(main):
    observer = Observer()
    sys.setprofile(observer.on_event)
    region(main)
    sys.setprofile(None)
    return observer.events


def run(arguments):
    # A collection runs finalisers at moments that depend on how much the observer allocates.
    gc.disable()
    # Exceptions that finalisers raise on purpose are not worth printing.
    sys.unraisablehook = id
    stderr, sys.stderr = sys.stderr, None
    try:
        if arguments[0] == "--profile":
            if sys.version_info >= (3, 13):
                sys.monitoring.use_tool_id(TOOL, "oracle")
                sys.monitoring.set_events(TOOL, sys.monitoring.events.PY_THROW)
            events = [profiled(load(path)) for path in arguments[2:]]
            with open(arguments[1], "w") as file:
                file.write(json.dumps(events))
        else:
            for path in arguments:
                region(load(path))
    finally:
        sys.stderr = stderr


run(sys.argv[1:])
