"""hangs.py NAME: hangs in the way that the function of that name has planted.

Each prints, as lines of JSON, the ids of the threads and processes that play a part.
"""

import contextlib
import ctypes
import fcntl
import json
import multiprocessing
import os
import queue
import socket
import subprocess
import sys
import threading
import time

first, second = threading.Lock(), threading.Lock()
forked = multiprocessing.get_context("fork")


def say(**facts):
    os.write(1, (json.dumps(facts) + "\n").encode())


def start(name, function, *args):
    thread = threading.Thread(target=function, args=args, name=name)
    thread.start()
    say(**{name: thread.native_id})
    return thread


def rest():
    time.sleep(9999)


def cross(outer, inner, both):
    with outer:
        both.wait()
        with inner:
            pass


def two_locks():
    both = threading.Barrier(2)
    start("left", cross, first, second, both)
    start("right", cross, second, first, both).join()


class Account:
    def __init__(self):
        self.lock = threading.RLock()

    def pay(self, other, both):
        self.lock.acquire()
        both.wait()
        other.lock.acquire()


def two_rlocks():
    one, other, both = Account(), Account(), threading.Barrier(2)
    start("left", one.pay, other, both)
    start("right", other.pay, one, both)


@contextlib.contextmanager
def guarded():
    with first:
        yield


def wrapped_locks():
    both, condition = threading.Barrier(2), threading.Condition(second)

    def left():
        with guarded():
            for _ in range(1):
                try:
                    both.wait()
                    raise KeyError
                except KeyError:
                    second.acquire()
                    second.release()

    start("left", left)
    start("right", cross, condition, first, both)


def join_under_lock():
    with first:
        start("right", lambda: first.acquire()).join()


def same_lock_twice():
    with first:
        with first:
            pass


def with_a_timeout():
    both = threading.Barrier(2)
    start("left", cross, first, second, both)
    with second:
        both.wait()
        first.acquire(timeout=9999)


def released_by_hand():
    """The main thread is inside `with first`, but "owner" has the lock."""
    taken = threading.Event()
    with first:
        first.release()
        start("owner", lambda: (first.acquire(), taken.set(), rest()))
        taken.wait()
        start("waiter", lambda: first.acquire())
        first.acquire()


def released_by_wait():
    """The sleeper is inside `with first`, but has let go of it."""
    inside = threading.Event()

    def sleeper():
        with first:
            inside.set()
            threading.Condition(first).wait()

    start("sleeper", sleeper)
    inside.wait()
    with first:
        start("waiter", lambda: first.acquire())
        rest()


def fork_while_held(lock=first):
    held, done = threading.Event(), threading.Event()

    def hold():
        with lock:
            held.set()
            done.wait()

    holder = start("holder", hold)
    held.wait()
    child = os.fork()
    if not child:
        with lock:
            os._exit(0)
    done.set()
    holder.join()
    say(child=child)
    os.waitpid(child, 0)


def fork_while_rlock_held():
    fork_while_held(threading.RLock())


def lock_file(how="flock", *where):
    file = open("lock", "a")
    getattr(fcntl, how)(file, fcntl.LOCK_EX, *where)
    return file


def work_under_flock(_):
    say(worker=os.getpid())
    lock_file()


def pool_behind_flock():
    with forked.Pool(3) as pool:
        with lock_file():
            pool.map(work_under_flock, [0])


def ranges_of_a_file():
    for name, byte in ("bystander", 0), ("holder", 1), ("waiter", 1):
        locked = forked.Event()
        child = forked.Process(
            target=lambda b, e: (lock_file("lockf", 1, b), e.set(), rest()), args=(byte, locked)
        )
        child.start()
        say(**{name: child.pid})
        locked.wait()


def two_shared_locks():
    one, other, both = forked.Lock(), forked.Lock(), forked.Barrier(2)
    child = forked.Process(target=cross, args=(one, other, both))
    child.start()
    say(child=child.pid)
    cross(other, one, both)


def full_pipe():
    child = subprocess.Popen(["head", "-c", "9999999", "/dev/zero"], stdout=subprocess.PIPE)
    say(child=child.pid)
    child.wait()


def full_pipe_with_a_reader():
    child = subprocess.Popen(["head", "-c", "9999999", "/dev/zero"], stdout=subprocess.PIPE)
    start("reader", lambda: (rest(), child.stdout.read()))
    say(child=child.pid)
    child.wait()


def join_before_get():
    results = forked.Queue()
    child = forked.Process(target=results.put, args=[bytes(1 << 20)])
    child.start()
    say(child=child.pid)
    child.join()


def both_receive():
    ours, theirs = forked.Pipe()
    child = forked.Process(target=lambda: (ours.close(), theirs.recv()))
    child.start()
    theirs.close()
    say(child=child.pid)
    ours.recv()


def mutex_and_gil():
    mutex, locked = ctypes.create_string_buffer(64), threading.Event()

    def owner():
        ctypes.CDLL(None).pthread_mutex_lock(mutex)
        locked.set()
        while True:
            time.sleep(0.001)

    start("owner", owner)
    locked.wait()
    ctypes.PyDLL(None).pthread_mutex_lock(mutex)


def idle():
    server = socket.create_server(("127.0.0.1", 0))
    say(port=server.getsockname()[1])
    for name, timeout in ("client", None), ("patient", 9999):
        start(name, lambda s: s.recv(1), socket.create_connection(server.getsockname(), timeout))
    start("server", socket.create_server(("127.0.0.1", 0)).accept)
    start("event", threading.Event().wait)
    start("consumer", queue.Queue().get)
    start("sleeper", rest)
    sleeper = subprocess.Popen(["sleep", "9999"])
    say(child=sleeper.pid)
    sleeper.wait()


def crowd():
    jobs = queue.Queue()
    for number in range(200):
        threading.Thread(target=jobs.get, name=f"worker-{number}").start()
    rest()


def busy():
    """Healthy: it takes every kind of lock, in an order that cannot deadlock, for ever."""
    reentrant, shared, jobs = threading.RLock(), forked.Lock(), queue.Queue(2)
    ours, theirs = forked.Pipe()

    def nest():
        with first, reentrant, second:
            time.sleep(0.0002)

    def take_turns():
        """Each order is safe alone, and `reentrant` keeps the two apart."""
        with reentrant, turns[0], turns[1]:
            turns.reverse()
            time.sleep(0.0002)

    def by_hand():
        with second:
            second.release()
            time.sleep(0.0001)
            second.acquire()

    def share():
        with shared, lock_file():
            time.sleep(0.0002)

    def spawn_and_join():
        thread = threading.Thread(target=nest)
        thread.start()
        thread.join()

    def pipe():
        subprocess.check_output(["head", "-c", "200000", "/dev/zero"])
        time.sleep(0.002)

    def forever(*steps):
        while True:
            for step in steps:
                step()

    turns = [threading.Lock(), threading.Lock()]
    forked.Process(target=forever, args=[lambda: theirs.send(theirs.recv()), share]).start()
    forked.Process(target=forever, args=[share, pipe]).start()
    steps = nest, take_turns, take_turns, by_hand, spawn_and_join, jobs.get
    for step in (*steps, lambda: (jobs.put(0), nest())):
        threading.Thread(target=forever, args=[step]).start()
    say(busy=True)
    forever(lambda: ours.send(0), ours.recv, share)


say(main=os.getpid())
globals()[sys.argv[1]]()
