"""Starts the applications of programs/, gives them orders, and reads what they measured."""

import concurrent.futures
import fcntl
import http.client
import json
import re
import signal
from pathlib import Path

import pytest
from harness.process import PATIENCE, Result

PROGRAMS = Path(__file__).with_name("programs")
TENANTS = ("acme", "globex", "initech")


def orders(count, plant=None, every=1, **fields):
    """Every tenth fails. One in `every` also runs the function of shop.py that `plant` names."""
    return [
        {
            "id": number,
            "tenant": TENANTS[number % len(TENANTS)],
            "fails": number % 10 == 9,
            "plant": None if number % every else plant,
            **fields,
        }
        for number in range(count)
    ]


def is_own(frame, function):
    """Whether a row or a frame is that function of programs/. Libraries use the same names."""
    return frame["function"].split(".")[-1] == function and Path(frame["file"]).parent == PROGRAMS


class Application:
    """A subclass has the arguments for python, and a way to deliver orders to `checkout`."""

    arguments = ""
    ready_notes = 2

    def __init__(self, spawn, python, directory):
        self._spawn = spawn
        self._python = python
        self._directory = directory
        self._truth = directory / "truth.jsonl"
        self._truth.touch()

    def start(self, under=(), env=None):
        """Returns once it is ready. `under` is a command that launches it, such as the tracer."""
        self.process = self._run(self.arguments, under, env)
        self.pid = self.process.pid
        self.process.wait_for(
            lambda: len(self.truth.of("ready")) >= self.ready_notes, "its workers"
        )
        return self

    def warm_up(self):
        """Gets lazy imports and first compilations done, and empties the truth."""
        self.drive(orders(10))
        self._truth.write_bytes(b"")
        return self

    def drive(self, batch):
        """Returns once `checkout` has ended for each order."""
        wanted = len(self.calls("checkout")) + len(batch)
        self._deliver(batch)
        self.process.wait_for(lambda: len(self.calls("checkout")) >= wanted, "the orders")

    def stop(self):
        """Ends it as its operator would, and returns the Result."""
        return self.process.stop(signal.SIGTERM, status=None)

    @property
    def truth(self):
        """All that it has noted so far: `truth.of(TYPE, FIELD=VALUE)`."""
        return Result(None, self._truth.read_bytes().rpartition(b"\n")[0], "")

    def calls(self, function):
        """The finished calls of a function that has @truth.timed."""
        return self.truth.of("call", function=function)

    def _run(self, arguments, under=(), env=None):
        env = {
            "PYTHONPATH": PROGRAMS,
            "PYTHONDONTWRITEBYTECODE": "",
            # Compiled modules outlast a test, but stay out of the checkout.
            "PYTHONPYCACHEPREFIX": self._python.prefix / "pycache",
            "TRUTH": self._truth,
            **(env or {}),
        }
        return self._spawn(*under, self._python, *arguments.split(), env=env, cwd=self._directory)


class WebApplication(Application):
    clients = 2

    def start(self, *args, **options):
        super().start(*args, **options)
        address = re.compile(r"http://127\.0\.0\.1:(\d+) ")
        self.port = int(
            self.process.wait_for(lambda: address.search(self.process.stderr), "its port")[1]
        )
        return self

    def post(self, path, body):
        """Returns the status."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        connection.request("POST", path, json.dumps(body), {"Content-Type": "application/json"})
        with connection.getresponse() as response:
            response.read()
        connection.close()
        return response.status

    def _deliver(self, batch):
        with concurrent.futures.ThreadPoolExecutor(self.clients) as pool:
            statuses = list(pool.map(lambda order: self.post("/checkout", order), batch))
        assert statuses == [500 if order["fails"] else 200 for order in batch]


class Django(WebApplication):
    arguments = """
        -m gunicorn --config python:django_site --bind 127.0.0.1:0 --workers 2 --access-logfile -
        --no-control-socket django_site
    """


class FastAPI(WebApplication):
    arguments = "-m uvicorn --loop uvloop --host 127.0.0.1 --port 0 fastapi_site:app"
    ready_notes = 1


class Celery(Application):
    arguments = """
        -m celery --app celery_tasks worker --concurrency 2 --loglevel INFO
        --without-gossip --without-mingle --without-heartbeat
    """
    ready_notes = 3

    def start(self, *args, **options):
        (self._directory / "queue").mkdir()
        self._producer = self._run("-m celery_tasks")
        return super().start(*args, **options)

    def _deliver(self, batch):
        self._producer.send(json.dumps(batch))


class Pandas(Application):
    arguments = "-m pandas_job"

    def stop(self):
        return self.process.wait()

    def _deliver(self, batch):
        self.process.send(json.dumps(batch))


class Pytest(Application):
    """It takes one batch, and then ends by itself."""

    arguments = "-m pytest -q -n 2 --log-level INFO --tb short --pyargs pytest_suite"

    def start(self, *args, **options):
        self._orders = (self._directory / "orders.json").open("w")
        fcntl.flock(self._orders, fcntl.LOCK_EX)
        return super().start(*args, **options)

    def warm_up(self):
        return self

    def stop(self):
        return self.process.wait(status=None)

    def _deliver(self, batch):
        with self._orders:
            json.dump(batch, self._orders)


APPLICATIONS = {kind.__name__.lower(): kind for kind in (Django, FastAPI, Celery, Pandas, Pytest)}


def in_apps(*names, short=()):
    """Runs a test in these applications, or in all, as its `app`. `make test` runs `short`."""
    cases = [
        pytest.param(name, marks=() if name in short else pytest.mark.long)
        for name in names or APPLICATIONS
    ]
    return pytest.mark.parametrize("app", cases, indirect=True)
