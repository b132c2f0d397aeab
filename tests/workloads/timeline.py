"""Truth: 'heartbeat' waits for the GIL behind 'cruncher'; save() syncs a file; a forked child
does some work and wakes its parent through a pipe."""

import gc
import os
import tempfile
import threading
import time


def checksum():
    return sum(range(400_000))


def crunch():
    for _ in range(3):
        checksum()
        time.sleep(0.003)


def heartbeat():
    for _ in range(5):
        time.sleep(0.002)


def save(file):
    file.write(bytes(2 << 20))
    os.fsync(file.fileno())


def child(pipe):
    checksum()
    os.write(pipe, b"done")
    os._exit(0)


def ask_child():
    answer, pipe = os.pipe()
    if not os.fork():
        child(pipe)
    os.read(answer, 4)
    os.wait()


def main(file, threads):
    ask_child()
    for thread in threads:
        thread.start()
    save(file)
    for thread in threads:
        thread.join()
    gc.collect()


with tempfile.TemporaryFile(buffering=0) as scratch:
    workers = {"heartbeat": heartbeat, "cruncher": crunch}
    main(scratch, [threading.Thread(target=work, name=name) for name, work in workers.items()])
