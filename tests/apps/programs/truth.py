"""What an application measures about itself: JSON lines, appended to the file named by $TRUTH."""

import functools
import inspect
import json
import os
import threading
import time

_file = os.open(os.environ["TRUTH"], os.O_WRONLY | os.O_APPEND | os.O_CREAT)


def note(kind, **fields):
    """One write, so that the lines of threads and processes never mix."""
    record = {"type": kind, "pid": os.getpid(), "tid": threading.get_native_id(), **fields}
    os.write(_file, json.dumps(record).encode() + b"\n")


class _Call:
    def __init__(self, function):
        self.name = function.__name__

    def __enter__(self):
        self.cpu_start = time.thread_time_ns()
        self.start = time.monotonic_ns()

    def __exit__(self, error_type, error, traceback):
        duration = time.monotonic_ns() - self.start
        note(
            "call",
            function=self.name,
            ts_ns=self.start,
            duration_ns=duration,
            cpu_ns=time.thread_time_ns() - self.cpu_start,
            exception=error_type and error_type.__name__,
        )


def timed(function):
    """Notes each call. The `cpu_ns` of a coroutine includes the tasks that ran meanwhile."""

    def call(*args, **kwargs):
        with _Call(function):
            return function(*args, **kwargs)

    async def await_call(*args, **kwargs):
        with _Call(function):
            return await function(*args, **kwargs)

    return functools.wraps(function)(await_call if inspect.iscoroutinefunction(function) else call)
