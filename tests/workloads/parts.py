"""parts.py WORKLOAD [SCALE]: runs the parts of a workload, and prints each one's seconds as JSON.

The parts of a workload are slowed very unequally by probes on calls. With "cProfile" for a third
argument, they run under that.
"""

import hashlib
import json
import re
import socket
import sys
import threading
import time
import zlib

SCALE = float(sys.argv[2]) if sys.argv[2:] else 1.0


def times(count):
    return range(max(int(count * SCALE), 1))


def tiny(x):
    return x + 1


def small_calls():
    total = 0
    for _ in times(200_000):
        total = tiny(total)


def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)


def recursion():
    for _ in times(100):
        fib(14)


def long_loop():
    total = 0
    for n in times(400_000):
        total = (total + n) % 1000


def short_loop(count):
    total = 0
    for n in range(count):
        total += n
    return total


def medium_calls():
    for _ in times(20_000):
        short_loop(20)


def numbers():
    yield from times(30_000)


def generators():
    sum(n * n for n in numbers())


def one_c_call():
    hashlib.pbkdf2_hmac("sha256", b"a", b"b", len(times(60_000)))


def many_c_calls():
    text = b"one two three " * 20
    for _ in times(8_000):
        zlib.crc32(text)
        text.split()


def sleeps():
    for _ in times(10):
        time.sleep(0.002)


def awaits_thread():
    thread = threading.Thread(target=recursion)
    thread.start()
    thread.join()


def small_calls_thread():
    small_calls()
    small_calls()


def long_loop_thread():
    long_loop()
    long_loop()


class Product:
    def __init__(self, number):
        self.number = number

    @property
    def price(self):
        return self.number * 3 % 97

    def as_dict(self):
        return {"name": f"product {self.number}", "price": self.price}


def load_products():
    return [Product(number).as_dict() for number in range(300)]


def check_password():
    hashlib.pbkdf2_hmac("sha256", b"a", b"b", 500)


def render(products):
    return re.sub(r"product (\d+)", r"#\1", json.dumps(products)).encode()


def timed(part, *arguments):
    start = time.perf_counter()
    result = part(*arguments)
    seconds[part.__name__] = seconds.get(part.__name__, 0) + time.perf_counter() - start
    return result


def application(environ, start_response):
    timed(check_password)
    body = timed(render, timed(load_products))
    start_response("200 OK", [("Content-Type", "application/json")])
    return [body]


def read_response(response):
    response.begin()
    return response.read()


def web():
    import http.client
    from wsgiref.simple_server import WSGIRequestHandler, make_server

    WSGIRequestHandler.log_message = lambda *_: None
    with make_server("127.0.0.1", 0, application) as server:
        for _ in times(200):
            with socket.create_connection(server.server_address) as client:
                client.sendall(b"GET /products HTTP/1.0\r\n\r\n")
                server.handle_request()
                timed(read_response, http.client.HTTPResponse(client))


def in_turn(*parts):
    """Several rounds, since a machine's speed wanders."""
    for _ in range(3):
        for part in parts:
            timed(part)


def side_by_side(*parts):
    barrier = threading.Barrier(len(parts))

    def run(part):
        barrier.wait()
        timed(part)

    for _ in range(2):
        threads = [threading.Thread(target=run, args=[part]) for part in parts]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()


WORKLOADS = {
    "calls": lambda: in_turn(small_calls, recursion, medium_calls),
    "loop": lambda: in_turn(long_loop, small_calls, generators),
    "c": lambda: in_turn(one_c_call, many_c_calls, small_calls),
    "waits": lambda: in_turn(sleeps, awaits_thread, medium_calls),
    "gil": lambda: side_by_side(small_calls_thread, long_loop_thread),
    "web": web,
}
if sys.argv[3:] == ["cProfile"]:
    import cProfile

    cProfile.Profile().enable()
    if sys.version_info < (3, 12):
        threading.setprofile(lambda *_: cProfile.Profile().enable())
seconds: dict = {}
WORKLOADS[sys.argv[1]]()
print(json.dumps(seconds))
