"""Runs the program under test."""

from .paths import PROGRAM
from .process import PATIENCE

READY = "pybpftrace: ready"


class Tracer:
    """`prefix` is a command to run it under. Other options go to subprocess.Popen."""

    def __init__(self, spawn, patch=False):
        self._spawn = spawn
        self._patch = patch
        self._patching = []

    def spawn(self, *args, prefix=(), **options):
        if not self._patch or not {"--", "-p"} & set(args):
            return self._spawn(*prefix, PROGRAM, *args, **options)
        at = 0 if args[0].startswith("-") else 1
        args = *args[:at], "--patch", *args[at:]
        self._patching.append(self._spawn(*prefix, PROGRAM, *args, **options))
        return self._patching[-1]

    def assert_patched(self):
        for process in self._patching:
            assert "by patch" in process.stderr and "in place of --patch" not in process.stderr

    def start(self, *args, **options):
        """Starts it in the background and returns its Process once the probes are live."""
        process = self.spawn(*args, **options)
        process.wait_for(lambda: READY in process.stderr, "the ready line")
        return process

    def run(self, *args, status=0, timeout=PATIENCE, **options):
        """Runs it to its end and returns the Result."""
        return self.spawn(*args, **options).wait(status, timeout)
