"""Processes that a test starts, talks to and waits for."""

import contextlib
import functools
import json
import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path

# Only a failing test waits this long.
PATIENCE = float(os.environ.get("PYBPFTRACE_PATIENCE", 60))


def wait_until(condition, what="the condition", timeout=PATIENCE):
    """Polls until condition() is true, and returns that value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {timeout:.0f} s for {what}"
        time.sleep(0.01)
    return value


class Result:
    """What a finished process left behind."""

    def __init__(self, status, stdout, stderr):
        self.status = status
        self.raw_stdout = stdout
        self.stderr = stderr

    @functools.cached_property
    def stdout(self):
        return self.raw_stdout.decode(errors="replace")

    @functools.cached_property
    def records(self):
        """The JSON lines of stdout, without whatever else a launched command printed there."""
        return parse_records(self.raw_stdout)

    @property
    def summary(self):
        (summary,) = self.of("summary")
        return summary

    def of(self, *types, **fields):
        """The records of these types whose fields have these values."""
        return [
            record
            for record in self.records
            if record["type"] in types and all(record.get(k) == v for k, v in fields.items())
        ]


def parse_records(data):
    return [json.loads(line.decode()) for line in data.split(b"\n") if line.startswith(b'{"')]


class Process:
    """A process in a session of its own. Its output goes to files, so it never blocks on it."""

    def __init__(self, argv, directory, env=None, **options):
        self.argv = [arg if isinstance(arg, bytes) else str(arg) for arg in argv]
        streams = Path(tempfile.mkdtemp(prefix="process-", dir=directory))
        self._stdout = streams / "stdout"
        self._stderr = streams / "stderr"
        self._consumed = 0
        with self._stdout.open("ab") as stdout, self._stderr.open("ab") as stderr:
            defaults = {"stdin": subprocess.PIPE, "stdout": stdout, "stderr": stderr}
            self.popen = subprocess.Popen(
                self.argv,
                env={**os.environ, **{key: str(value) for key, value in (env or {}).items()}},
                **{**defaults, "start_new_session": True, **options},
            )
        self.pid = self.popen.pid

    @property
    def stdout(self):
        """What it has printed so far."""
        return self._stdout.read_text(errors="replace")

    @property
    def stderr(self):
        return self._stderr.read_text(errors="replace")

    @property
    def running(self):
        return self.popen.poll() is None

    def send(self, line=""):
        self.popen.stdin.write(f"{line}\n".encode())
        self.popen.stdin.flush()

    def readline(self):
        """The next line of stdout, without its newline."""

        def whole_line():
            with self._stdout.open("rb") as file:
                file.seek(self._consumed)
                line = file.readline()
            return line.endswith(b"\n") and line

        line = self.wait_for(whole_line, "a line")
        self._consumed += len(line)
        return line[:-1].decode(errors="replace")

    def expect(self, text):
        """Waits until text has appeared on stdout or stderr."""
        self.wait_for(lambda: text in self.stderr or text in self.stdout, repr(text))

    def wait_for(self, condition, what="the condition"):
        """wait_until(), but failing at once if the process ends first."""

        def check():
            was_running = self.running
            value = condition()
            assert value or was_running, f"ended with {self.popen.returncode} before {what}"
            return value

        return wait_until(check, what)

    def send_signal(self, number):
        self.popen.send_signal(number)

    def wait(self, status=0, timeout=PATIENCE):
        """Closes stdin and waits for the end. The exit status must be `status`, unless None."""
        self._close_stdin()
        self.popen.wait(timeout)
        result = Result(self.popen.returncode, self._stdout.read_bytes(), self.stderr)
        assert "Sanitizer" not in result.stderr and ": runtime error: " not in result.stderr
        assert status in (None, result.status), f"exit status {result.status}\n{result.stderr}"
        return result

    def stop(self, number=signal.SIGINT, status=0):
        self.send_signal(number)
        return self.wait(status)

    def kill(self):
        """Ends it and the rest of its process group."""
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.pid, signal.SIGKILL)
        self.popen.kill()
        self._close_stdin()
        self.popen.wait()

    def _close_stdin(self):
        if self.popen.stdin:
            with contextlib.suppress(BrokenPipeError):
                self.popen.stdin.close()
