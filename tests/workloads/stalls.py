#!/usr/bin/env python3
"""usage: stalls.py LOOP SEED [CAUSE...]

Keeps an event loop from polling, for each cause in a random order and for a random time, beside a
heartbeat. Truth: the JSON that it prints, with each beat and each incident.
"""

import ctypes
import gc
import json
import random
import select
import socket
import sys
import threading
import time

beats, incidents = [], []


def now():
    return int(time.monotonic() * 1e9)


def compute(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        pass


def sleep(seconds):
    time.sleep(seconds)


def ask(seconds):
    """A blocking client, whose polls are not the loop's."""
    ours, theirs = socket.socketpair()
    with ours, theirs:
        ours.settimeout(seconds / 8)
        for _ in range(8):
            try:
                ours.recv(1)
            except socket.timeout:
                pass


def epoll(seconds):
    with select.epoll() as poller:
        poller.poll(seconds)


def collect(seconds):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        gc.collect()


def hold_gil(seconds):
    ctypes.PyDLL(None).usleep(int(seconds * 1e6))


def plant(cause, function, seconds):
    start = now()
    function(seconds)
    incidents.append(dict(cause=cause, function=function.__name__, start=start, end=now()))


def tiny(batch):
    batch.setdefault("start", now())
    compute(0.001)
    batch["end"] = now()


def incident(loop, cause, choose):
    """Starts one. `loop` has task() and callback(), which call a function later."""
    seconds = choose.uniform(0.06, 0.15)
    if cause == "many":
        incidents.append(dict(cause=cause, function="compute"))
        for _ in range(int(seconds * 1000)):
            loop.task(tiny, incidents[-1])
    elif cause == "thread":
        threading.Timer(0.02, plant, (cause, hold_gil, seconds)).start()
    elif cause == "gc":
        loop.task(plant, cause, collect, seconds)
    else:
        getattr(loop, cause)(plant, cause, choose.choice([compute, sleep, ask, epoll]), seconds)


def script(loop):
    """Yields how long to sleep. The first incident is in the loop's first turn."""
    choose = random.Random(sys.argv[2])
    causes = sys.argv[3:] or ["task", "callback", "many", "thread", "gc"]
    choose.shuffle(causes)
    plant("task", choose.choice([compute, sleep, ask, epoll]), 0.08)
    for done, cause in enumerate(causes, 1):
        for _ in range(5):
            yield 0.002
        incident(loop, cause, choose)
        while sum("end" in each for each in incidents) <= done:
            yield 0.002
    for _ in range(5):
        yield 0.002


async def call(function, *args):
    function(*args)


class Asyncio:
    def __init__(self, name):
        import asyncio
        import selectors

        self.sleep = asyncio.sleep
        if name == "uvloop":
            self.loop = __import__("uvloop").new_event_loop()
        else:
            self.loop = asyncio.SelectorEventLoop(getattr(selectors, name.title() + "Selector")())
        self.callback = self.loop.call_soon
        self.loop.run_until_complete(self.main())

    def task(self, *args):
        self.loop.create_task(call(*args))

    def beat(self):
        beats.append(now())
        self.loop.call_later(0.002, self.beat)

    async def main(self):
        self.beat()
        for seconds in script(self):
            await self.sleep(seconds)


class Trio:
    def __init__(self, name):
        self.trio = __import__("trio")
        self.trio.run(self.main)

    def task(self, *args):
        self.nursery.start_soon(call, *args)

    def callback(self, function, cause, *args):
        """Trio runs these in a task of its own."""
        self.trio.lowlevel.current_trio_token().run_sync_soon(function, "task", *args)

    async def beat(self):
        while True:
            await self.trio.sleep(0.002)
            beats.append(now())

    async def main(self):
        async with self.trio.open_nursery() as self.nursery:
            beats.append(now())
            self.nursery.start_soon(self.beat)
            for seconds in script(self):
                await self.trio.sleep(seconds)
            self.nursery.cancel_scope.cancel()


class Gevent:
    def __init__(self, name):
        self.gevent = __import__("gevent")
        # The hub polls among its callbacks once they have run this long.
        self.gevent.setswitchinterval(10)
        sys.setswitchinterval(10)
        self.task = self.gevent.spawn
        self.loop = self.gevent.get_hub().loop
        self.callback = self.loop.run_callback
        self.task(self.main).get()

    def beat(self):
        beats.append(now())

    def main(self):
        self.beat()
        timer = self.loop.timer(0.002, 0.002)
        timer.start(self.beat)
        for seconds in script(self):
            self.gevent.sleep(seconds)
        timer.close()


gc.disable()
heap = [[] for _ in range(100_000)]
compute(0.05)  # before the loop, and so no stall
{"trio": Trio, "gevent": Gevent}.get(sys.argv[1], Asyncio)(sys.argv[1])
beats.append(now())
if sys.argv[1] != "gevent":  # whose hub lasts as long as its thread
    compute(0.05)
    time.sleep(0.05)
sys.stdout.write(json.dumps(dict(type="truth", beats=beats, incidents=incidents)) + "\n")
