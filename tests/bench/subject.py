#!/usr/bin/env python3
"""subject.py WORKLOAD THREADS: runs pieces of a workload when asked, and times them.

A line of input is a number of pieces, "yardstick" for a loop without calls, or the name of an
in-process tracer to switch on.
"""

import os
import sys
import threading
import time
import timeit

WORKLOADS = os.path.join(os.path.dirname(os.path.abspath(__file__)), "..", "workloads")

# It runs on 2.7 too.
time.perf_counter = getattr(time, "perf_counter", time.time)


def load(name, argument):
    sys.argv[1:] = [argument]
    names = {"__name__": name}
    with open(os.devnull, "w") as sys.stdout, open(os.path.join(WORKLOADS, name + ".py")) as file:
        exec(compile(file.read(), file.name, "exec"), names)
    sys.stdout = sys.__stdout__
    return names


def tiny(n):
    return n


def millisecond(calls):
    for n in range(calls):
        tiny(n)


def calls_in_a_millisecond():
    """At the machine's best speed, since costs are taken from the fastest runs."""
    return int(20000 * 1e-3 / min(timeit.repeat(lambda: millisecond(20000), number=1, repeat=3000)))


def parse_json(kept=None):
    """Some 10 MB of objects, which go back to the kernel each time."""
    json = __import__("json")
    rows = [{"id": n, "name": "user %d" % n, "tags": ["a", "b%d" % n]} for n in range(20000)]
    text = json.dumps(rows)
    if kept is None:
        return lambda: json.loads(text)
    return lambda: kept.extend(json.loads(text)[:20])


def numpy_temporaries(kib):
    """Sixty frames deep. Those of 2 MiB are faulted in anew each time, and in small pages."""
    a = __import__("numpy").ones(kib * 128)

    def compute():
        return [((a * 2) * (a + 1)).sum() for _ in range(20480 // kib or 1)]

    def descend(depth):
        return descend(depth - 1) if depth else compute()

    return lambda: descend(60)


def instance(**attributes):
    """Of a class of its own."""
    made = type("Made", (object,), {})()
    for name, value in attributes.items():
        setattr(made, name, value)
    return made


def checkout(request):
    return request


def checkouts():
    request = instance(order=instance(id=1, tenant=instance(id=2, name="acme")))
    return lambda: [checkout(request) for _ in range(5000)]


def choose(workload):
    if workload == "checkouts":
        return checkouts()
    if workload == "json.loads":
        return parse_json()
    if workload == "leaking_json.loads":
        return parse_json([])
    if workload.startswith("numpy_"):
        return numpy_temporaries(int(workload.split("_")[1]))
    if workload == "fib":
        fib = load("fib", "1")["fib"]
        return lambda: fib(22)
    if workload == "short_fib":
        fib = load("fib", "1")["fib"]
        return lambda: fib(16)
    if workload == "stdlib_mix":
        return load("stdlib_mix", "0")["one_round"]
    calls = calls_in_a_millisecond()
    if workload == "tasks":
        return load("tasks", str(calls))["one_round"]
    return lambda: [millisecond(calls) for _ in range(20)]


class InProcess:
    """Switches a tracer on and off in this thread."""

    stop = None

    @classmethod
    def switch(cls, name):
        if name == "cProfile":
            profile = __import__("cProfile").Profile(builtins=False)
            cls.stop = profile.disable
            profile.enable()
        elif name == "viztracer":
            tracer = __import__("viztracer").VizTracer(verbose=0, ignore_c_function=True)
            cls.stop = tracer.stop
            tracer.start()
        elif name == "tracemalloc":
            tracemalloc = __import__("tracemalloc")
            cls.stop = tracemalloc.stop
            tracemalloc.start()
        elif name.startswith("memray"):
            memray = __import__("memray")
            nowhere = memray.FileDestination("/dev/null", True, False)
            tracker = memray.Tracker(destination=nowhere, trace_python_allocators=name != "memray")
            cls.stop = lambda: tracker.__exit__(None, None, None)
            tracker.__enter__()
        else:
            cls.stop()


def say(number):
    os.write(1, b"%r\n" % number)


def main():
    workload, threads = sys.argv[1:]
    piece = choose(workload)
    for _ in range(int(threads)):
        threading.Thread(target=threading.Event().wait, daemon=True).start()
    piece()
    say(0)
    for line in iter(sys.stdin.readline, ""):
        start = time.perf_counter()
        if line.strip().isdigit():
            for _ in range(int(line)):
                piece()
        elif line.strip() == "yardstick":
            for n in range(20000):
                n = n if n < 2 else n - 1 + n - 2
        else:
            InProcess.switch(line.strip())
        say(time.perf_counter() - start)


if __name__ == "__main__":
    main()
