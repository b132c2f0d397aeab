"""The programs that are measured. Each gives the cost of one unit of its work, in seconds."""

import contextlib
import http.client
import os
import socket
import statistics
import subprocess
import time
from pathlib import Path

from harness import WORKLOADS, wait_until

HERE = Path(__file__).parent
CALLS_OF_FIB_22 = 57313


class Loop(contextlib.AbstractContextManager):
    """subject.py. The unit is a call for fib, and otherwise a piece."""

    def __init__(self, python, workload, threads=0, prefix=None, cpu=-1):
        self.python = python
        self.workload = workload
        self.units = CALLS_OF_FIB_22 if workload == "fib" else 1
        self.process = subprocess.Popen(
            [*(prefix or (python, "-B")), HERE / "subject.py", workload, str(threads)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            process_group=0,
        )
        self.pid = self.process.pid
        self.pids = [self.pid]
        self.answer()
        os.sched_setaffinity(self.pid, [sorted(os.sched_getaffinity(0))[cpu]])

    def ask(self, line):
        print(line, file=self.process.stdin, flush=True)

    def answer(self):
        return float(self.process.stdout.readline())

    def run(self, pieces=1):
        self.ask(pieces)
        return self.answer() / pieces / self.units

    def measure(self, seconds=0.25, pick=statistics.median):
        """One piece, of as many as fit."""
        end = time.monotonic() + seconds
        costs = [self.run()]
        while time.monotonic() < end:
            costs.append(self.run())
        return pick(costs)

    @contextlib.contextmanager
    def in_process(self, name):
        self.ask(name)
        self.answer()
        yield self
        self.ask("off")
        self.answer()

    def __exit__(self, *_):
        self.process.communicate()


class Service(contextlib.AbstractContextManager):
    """web_app.py under gunicorn, with three workers. The unit is a request from loopback."""

    workload = "gunicorn"

    def __init__(self, python, in_process=""):
        self.python = python
        with socket.create_server(("127.0.0.1", 0)) as door:
            self.port = door.getsockname()[1]
            self.process = subprocess.Popen(
                [python, "-B", "-m", "gunicorn", "-w3", "-b", f"fd://{door.fileno()}"]
                + ["--log-level", "error", "-c", HERE / "gunicorn_conf.py"]
                + ["--pythonpath", WORKLOADS, "web_app:app"],
                env={**os.environ, "WL_DIR": ".", "HOME": os.getcwd(), "IN_PROCESS": in_process},
                pass_fds=[door.fileno()],
            )
        self.pid = self.process.pid
        children = Path(f"/proc/{self.pid}/task/{self.pid}/children")
        wait_until(lambda: len(children.read_text().split()) == 3, "the workers")
        self.pids = [int(pid) for pid in children.read_text().split()]
        wait_until(lambda: all(Path(f"web_{pid}.db").exists() for pid in self.pids), "the app")
        self.measure(1)

    def request(self):
        start = time.perf_counter()
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port)) as client:
            client.request("GET", "/user/1")
            assert client.getresponse().read().startswith(b"u1 ")
        return time.perf_counter() - start

    def run(self):
        return statistics.median(self.request() for _ in range(15))

    measure = Loop.measure

    def in_process(self, name):
        return Service(self.python, name)

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait()
