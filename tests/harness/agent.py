"""A running agent's pages, and a server for it to push to."""

import contextlib
import http.client
import http.server
import re
import threading
import time
from typing import NamedTuple

LISTENING = re.compile(r"listening on http://(\S+):(\d+)")
SERIES = re.compile(r"pybpftrace_(\w+)(?:\{(.*)\})? (\S+)")
LABEL = re.compile(r'(\w+)="((?:[^"\\]|\\.)*)"')


class Pages:
    """Takes what the agent has printed."""

    def __init__(self, stderr):
        self.host, self.port = LISTENING.search(stderr).groups()
        self.address = f"{self.host}:{self.port}"

    def ask(self, path, method="GET"):
        """Sends the request, and returns the connection."""
        connection = http.client.HTTPConnection(self.address, timeout=60)
        connection.request(method, path)
        return connection

    def get(self, path, method="GET", status=200):
        with contextlib.closing(self.ask(path, method)) as connection:
            response = connection.getresponse()
            assert response.status == status, response.read()
            return response.read()

    def series(self, name, **wanted):
        """Each as (labels, value)."""
        found = []
        for match in map(SERIES.fullmatch, self.get("/metrics").decode().split("\n")):
            if match and match[1] == name:
                labels = dict(LABEL.findall(match[2] or ""))
                if wanted.items() <= labels.items():
                    found.append((labels, float(match[3])))
        return found

    def total(self, name, **wanted):
        return sum(value for _, value in self.series(name, **wanted))


class Push(NamedTuple):
    path: str
    headers: http.client.HTTPMessage
    body: bytes
    time: float


SILENCE = None


class Receiver(contextlib.AbstractContextManager):
    """Gives the `answers`, each (status, headers, body) or SILENCE, and from then on `usual`."""

    def __init__(self, *answers, usual=(200, {}, b""), tls=None):
        self.pushes, self.answers, self.usual = [], list(answers), usual
        self.ending = threading.Event()
        handler = type("Handler", (Handler,), {"receiver": self})
        self.server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
        if tls:
            self.server.socket = tls.wrap_socket(self.server.socket, server_side=True)
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=[0.02]).start()

    def __exit__(self, *_):
        self.ending.set()
        self.server.shutdown()
        self.server.server_close()


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        receiver = self.receiver
        body = self.rfile.read(int(self.headers["Content-Length"]))
        answer = receiver.answers.pop(0) if receiver.answers else receiver.usual
        receiver.pushes.append(Push(self.path, self.headers, body, time.monotonic()))
        if answer is SILENCE:
            receiver.ending.wait()
            self.close_connection = True
            return
        status, headers, text = answer
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(text)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text)

    def log_message(self, *_):
        pass
