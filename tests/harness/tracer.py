"""Runs the program under test."""

from .paths import PROGRAM
from .process import PATIENCE

READY = "pybpftrace: ready"


class Tracer:
    """`prefix` is a command to run it under. Other options go to subprocess.Popen."""

    def __init__(self, spawn):
        self._spawn = spawn

    def spawn(self, *args, prefix=(), **options):
        return self._spawn(*prefix, PROGRAM, *args, **options)

    def start(self, *args, **options):
        """Starts it in the background and returns its Process once the probes are live."""
        process = self.spawn(*args, **options)
        process.wait_for(lambda: READY in process.stderr, "the ready line")
        return process

    def run(self, *args, status=0, timeout=PATIENCE, **options):
        """Runs it to its end and returns the Result."""
        return self.spawn(*args, **options).wait(status, timeout)
