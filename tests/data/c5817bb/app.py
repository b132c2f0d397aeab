"""What the recordings beside this file traced: something of each kind of event."""

import asyncio
import ctypes
import gc
import os
import sys
import threading
import time


def spin(seconds):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        pass


def numbers():
    yield from range(2)


def fails():
    os.stat("/missing")


async def blocks():
    await asyncio.sleep(0.01)
    time.sleep(0.03)
    await asyncio.sleep(0.01)


def child():
    os.execv("/bin/sh", ["sh", "-c", "exit 3"])


def work():
    __import__("colorsys")
    sum(numbers())
    try:
        fails()
    except OSError:
        gc.collect()
    thread = threading.Thread(target=spin, args=(0.02,), name="spinner")
    thread.start()
    spin(0.02)
    thread.join()
    os.waitpid(os.fork() or child(), 0)
    asyncio.run(blocks())


def crash():
    ctypes.string_at(8)


globals()[sys.argv[1]]()
