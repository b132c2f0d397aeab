"""What dump says that threads wait for. tests/workloads/hangs.py plants each cause."""

import json
import types

import pytest
from harness import NEW_PID_NAMESPACE, WORKLOADS
from harness.dumps import dump_until, first_lines, on_modern


class Hang:
    """A planted hang. `ids` has what it has said about itself."""

    def __init__(self, tracer, target, last):
        self.tracer, self.target, self.ids = tracer, target, types.SimpleNamespace()
        while not hasattr(self.ids, last):
            vars(self.ids).update(json.loads(target.readline()))

    def settle(self, **kinds):
        """Dumps until these threads wait for these kinds of thing, and then once more."""

        def all_wait(result):
            self.waits = {t["tid"]: t["waits_for"] or {} for t in result.of("thread")}
            return all(self.wait_of(name).get("kind") == kind for name, kind in kinds.items())

        for _ in range(2):
            result = dump_until(self.tracer, self.target, all_wait)
        self.deadlocks = [set(deadlock["tids"]) for deadlock in result.of("deadlock")]
        return self

    def deadlock(self):
        result = dump_until(self.tracer, self.target, lambda found: found.of("deadlock"))
        self.waits = {thread["tid"]: thread["waits_for"] for thread in result.of("thread")}
        (deadlock,) = result.of("deadlock")
        assert result.records[0] == deadlock
        return set(deadlock["tids"])

    def wait_of(self, name):
        return self.waits.get(getattr(self.ids, name), {})

    def lines(self):
        return first_lines(self.tracer, self.target)


@pytest.fixture
def plant(tracer, spawn, python):
    def start(name, last, prefix=()):
        return Hang(tracer, spawn(*prefix, python, WORKLOADS / "hangs.py", name), last)

    return start


@pytest.mark.sanitize
@on_modern("3.8", "debian", "3.13", "3.14t", "3.15")
def test_two_threads_and_two_locks(plant):
    hang = plant("two_locks", "right")
    ids = hang.ids
    assert hang.deadlock() == {ids.left, ids.right}
    held_by = {"kind": "lock", "holder_pid": ids.main}
    assert hang.wait_of("left") == {**held_by, "name": "second", "holder_tid": ids.right}
    assert hang.wait_of("right") == {**held_by, "name": "first", "holder_tid": ids.left}
    assert hang.settle(main="thread").wait_of("main")["holder_tid"] == ids.right
    lines = hang.lines()
    assert lines[:2] == [
        "Deadlock:",
        f'  Thread {ids.left} "left" of process {ids.main} waits for lock second, '
        f'held by thread {ids.right} "right"',
    ]
    assert lines[2].startswith("    in cross (")


@on_modern("3.12", "3.14")
def test_reentrant_locks_need_no_with(plant):
    hang = plant("two_rlocks", "right")
    assert hang.deadlock() == {hang.ids.left, hang.ids.right}
    assert hang.wait_of("left")["name"] == "Account.lock"
    assert hang.settle(main="thread").wait_of("main")["name"] in ("left", "right")


@on_modern("3.10", "3.14")
def test_locks_held_through_a_condition_and_a_generator(plant):
    hang = plant("wrapped_locks", "right")
    assert hang.deadlock() == {hang.ids.left, hang.ids.right}


@on_modern("debian")
def test_a_join_under_the_lock_that_the_thread_needs(plant):
    hang = plant("join_under_lock", "right")
    assert hang.deadlock() == {hang.ids.main, hang.ids.right}


@on_modern("debian")
def test_the_same_lock_twice(plant):
    hang = plant("same_lock_twice", "main")
    assert hang.deadlock() == {hang.ids.main}
    assert hang.lines()[1].endswith("waits for lock first, held by itself")


@on_modern("debian")
def test_a_cycle_with_a_timeout_is_no_deadlock(plant):
    hang = plant("with_a_timeout", "left").settle(main="lock", left="lock")
    assert hang.wait_of("main")["holder_tid"] == hang.ids.left
    assert not hang.deadlocks
    assert hang.lines()[1].endswith("with a timeout")


@on_modern("3.9", "3.13")
def test_a_lock_released_inside_its_with_has_no_wrong_holder(plant):
    hang = plant("released_by_hand", "waiter").settle(main="lock", waiter="lock")
    assert hang.wait_of("main")["holder_tid"] is hang.wait_of("waiter")["holder_tid"] is None
    assert not hang.deadlocks
    assert hang.lines()[1].endswith("holder not known")

    hang = plant("released_by_wait", "waiter")
    hang.settle(main="sleep", sleeper="condition", waiter="lock")
    assert hang.wait_of("waiter")["holder_tid"] == hang.ids.main


@pytest.mark.parametrize("name", ["fork_while_held", "fork_while_rlock_held"])
@on_modern("debian")
def test_a_lock_inherited_across_fork(plant, name):
    hang = plant(name, "child")
    assert hang.deadlock() == {hang.ids.child}
    assert hang.wait_of("child")["forked_from"] == hang.ids.main
    assert f"inherited across the fork from process {hang.ids.main}" in hang.lines()[1]


@on_modern("debian")
def test_a_pool_worker_behind_flock(plant, tmp_path):
    hang = plant("pool_behind_flock", "worker").settle(worker="file_lock", main="condition")
    assert hang.wait_of("worker")["holder_pid"] == hang.ids.main
    cause = f"waits for the file lock on {tmp_path / 'lock'}, held by process {hang.ids.main} "
    heading, finding, place, _ = hang.lines()
    assert (heading, cause in finding, "lock_file" in place) == ("Waiting:", True, True)


def test_the_holder_of_a_range_of_a_file(plant):
    hang = plant("ranges_of_a_file", "waiter").settle(waiter="file_lock")
    assert hang.wait_of("waiter")["holder_pid"] == hang.ids.holder


@on_modern("debian")
def test_two_processes_and_two_locks(plant):
    hang = plant("two_shared_locks", "child")
    assert hang.deadlock() == {hang.ids.main, hang.ids.child}
    assert hang.wait_of("main")["holder_pid"] == hang.ids.child


@pytest.mark.sanitize
@on_modern("debian")
def test_a_parent_and_a_child_on_a_full_pipe(plant):
    hang = plant("full_pipe", "child")
    ids = hang.ids
    assert hang.deadlock() == {ids.main, ids.child}
    _, parent, _, child, *_ = hang.lines()
    assert parent.endswith(f"waits for a child, process {ids.child} (head)")
    assert "waits to write to the full pipe:[" in child
    assert f"read by process {ids.main} " in child


def test_a_full_pipe_that_a_thread_may_yet_read_is_no_deadlock(plant):
    hang = plant("full_pipe_with_a_reader", "child")
    hang.target.wait_for(lambda: "to the full pipe" in "".join(hang.lines()))
    assert not hang.settle(main="child", reader="sleep").deadlocks


@on_modern("debian")
def test_joining_a_child_before_reading_its_queue(plant):
    hang = plant("join_before_get", "child")
    assert len(hang.deadlock() - {hang.ids.main, hang.ids.child}) == 1  # the queue's feeder


def test_both_ends_of_a_socket_pair_receive(plant):
    hang = plant("both_receive", "child")
    assert hang.deadlock() == {hang.ids.main, hang.ids.child}


@on_modern("debian", "3.14")
def test_a_mutex_of_c_and_the_gil(plant, python):
    hang = plant("mutex_and_gil", "owner")
    if python.name.endswith("t"):
        assert not hang.settle(main="lock").deadlocks
    else:
        assert hang.deadlock() == {hang.ids.main, hang.ids.owner}
        assert hang.wait_of("owner")["kind"] == "gil"
    assert hang.wait_of("main")["holder_tid"] == hang.ids.owner


@pytest.mark.parametrize("name", ["two_locks", "full_pipe", "mutex_and_gil"])
def test_deadlocks_in_another_pid_namespace(plant, name):
    assert len(plant(name, "main", prefix=NEW_PID_NAMESPACE).deadlock()) == 2


@on_modern("debian")
def test_idle_waits(plant):
    hang = plant("idle", "child")
    hang.settle(client="socket", patient="socket", server="accept", sleeper="sleep")
    hang.settle(event="condition", consumer="condition", main="child")
    peer = f"127.0.0.1:{hang.ids.port}"
    expected = {"client": peer, "patient": peer, "event": "Event", "consumer": "Queue"}
    assert {name: hang.wait_of(name)["name"] for name in expected} == expected
    assert hang.wait_of("main")["holder_pid"] == hang.ids.child
    assert not hang.deadlocks


def test_200_workers_fit_on_a_screen(tracer, plant):
    target = plant("crowd", "main").target

    def lines():
        found = tracer.run("dump", "-p", target.pid).stdout.splitlines()
        return any(line.startswith("  200 threads, ") for line in found) and found

    assert len(target.wait_for(lines)) <= 24


@pytest.mark.parametrize("dumps", [20, pytest.param(1000, marks=pytest.mark.long)])
@on_modern("debian")
def test_a_healthy_busy_service_never_shows_a_deadlock(tracer, plant, dumps):
    target, kinds = plant("busy", "busy").target, set()
    for _ in range(dumps):
        result = tracer.run("dump", "--json", "-p", target.pid)
        assert not result.of("deadlock")
        kinds |= {t["waits_for"]["kind"] for t in result.of("thread") if t["waits_for"]}
    assert "lock" in kinds
    assert target.running and not target.stderr
