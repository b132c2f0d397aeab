"""dump --tasks: asyncio's tasks and greenlets."""

import pytest
from harness import WORKLOADS, on
from harness.dumps import dump_until, first_lines, names, on_modern

TREE = """
    import asyncio, sys
    kept = []
    async def forgotten():
        reply = asyncio.get_running_loop().create_future()
        await reply
    async def handle():
        await forgotten()
    async def registered():
        kept.append(asyncio.get_running_loop().create_future())
        await kept[-1]
    async def rows():
        yield await asyncio.sleep(9999)
    async def read():
        async for _ in rows():
            pass
    async def follow(awaitable):
        await awaitable
    async def grouped():
        async with asyncio.TaskGroup() as group:
            group.create_task(asyncio.sleep(9999), name="member")
    async def main():
        def task(name, coroutine, make=TASK):
            kept.append(make(coroutine, name=name))
            return kept[-1]
        asyncio.current_task().set_name("main")
        await task("done", asyncio.sleep(0))
        stuck = task("stuck", handle())
        task("direct", follow(stuck))
        task("waiter", asyncio.wait([task("reader", read())]))
        task("limited", asyncio.wait_for(task("slow", asyncio.sleep(9999)), 9999), asyncio.Task)
        if sys.version_info >= (3, 11):
            task("group", grouped(), asyncio.Task)
        asyncio.get_running_loop().call_later(0.01, lambda: print(flush=True))
        await asyncio.gather(stuck, asyncio.shield(task("patient", registered())))
"""


def suspended(tracer, target, *options):
    def settled(result):
        return all(task["state"] == "suspended" for task in result.of("task"))

    target.readline()
    return dump_until(tracer, target, settled, "--tasks", *options).of("task")


def check_tree(tracer, target, has_groups):
    tasks = {task["name"]: task for task in suspended(tracer, target, "--locals")}
    assert {name: sorted(task["awaited_by"]) for name, task in tasks.items()} == {
        "main": [],
        "stuck": ["direct", "main"],
        "direct": [],
        "waiter": [],
        "reader": ["waiter"],
        "limited": [],
        "slow": ["limited"],
        "patient": ["main"],
        **({"group": [], "member": ["group"]} if has_groups else {}),
    }
    stuck = tasks["stuck"]["stack"]
    assert [(frame["function"], frame["line"]) for frame in stuck] == [
        ("handle", 7),
        ("forgotten", 5),
    ]
    assert list(stuck[-1]["locals"]) == ["reply"]
    assert names(tasks["reader"]["stack"]) == ["read", "rows", "sleep"]
    assert tasks["direct"]["awaits"] == "stuck"
    assert [name for name, task in tasks.items() if task.get("orphaned")] == ["stuck"]
    heading, cause, place, other, *_ = first_lines(tracer, target, "--tasks")
    assert cause.startswith('  Task "stuck" ') and cause.endswith("so nobody can set it")
    assert place.startswith("    in forgotten (")
    assert other.startswith('  Task "patient" ') and other.endswith("awaits a Future")


@pytest.mark.sanitize
@pytest.mark.parametrize("task_class", ["asyncio.Task", "asyncio.tasks._PyTask"])
@on_modern("3.8", "3.12", "3.14t", "3.15")
def test_a_task_awaits_a_future_that_nobody_sets(tracer, spawn, script, python, task_class):
    source = TREE.replace("TASK", task_class) + "    asyncio.run(main())"
    check_tree(tracer, spawn(python, script(source)), python.version >= (3, 11))


@on("loops")
def test_tasks_under_uvloop(tracer, spawn, script, python):
    source = TREE.replace("TASK", "asyncio.Task") + "    import uvloop; uvloop.run(main())"
    check_tree(tracer, spawn(python, script(source)), True)


@on_modern("3.14")
def test_tasks_that_run_or_have_yet_to(tracer, spawn, script, python):
    source = """
        import asyncio, time
        async def inner(): pass
        async def outer(coroutine): pass
        async def main():
            task = asyncio.create_task(outer(inner()), name="new")
            print(flush=True)
            time.sleep(9999)
        asyncio.run(main())
    """
    target = spawn(python, script(source))
    target.readline()
    tasks = tracer.run("dump", "--json", "--tasks", "-p", target.pid).of("task")
    found = {task["name"]: (task["state"], names(task["stack"])) for task in tasks}
    assert found == {"Task-1": ("running", []), "new": ("ready", ["outer"])}


@on_modern("debian")
def test_10000_tasks_fit_on_a_screen(tracer, spawn, python):
    target = spawn(python, WORKLOADS / "many_tasks.py")
    tasks = suspended(tracer, target)
    assert sum(task["awaited_by"] == ["Task-1"] for task in tasks) == 10000 == len(tasks) - 1
    text = tracer.run("dump", "--tasks", "-p", target.pid).stdout
    assert '  10,000 tasks, "Task-2", "Task-3", "Task-4" and 9,997 more: suspended' in text
    assert len(text.splitlines()) <= 24


@pytest.mark.sanitize
@on_modern("debian", "3.14")
def test_a_stuck_task_is_found_among_those_that_come_and_go(tracer, spawn, script, python):
    source = """
        import asyncio
        async def a2(): await asyncio.sleep(0.001)
        async def a1(): await a2()
        async def b2(): await asyncio.sleep(0.001)
        async def b1(): await b2()
        async def stuck(): await asyncio.Future()
        async def main():
            kept = asyncio.create_task(stuck(), name="stuck")
            await asyncio.sleep(0)
            print(flush=True)
            while True:
                await asyncio.gather(*(start() for start in [a1, b1] * 100))
        asyncio.run(main())
    """
    target = spawn(python, script(source))
    target.readline()
    chains = ["a1", "a2", "sleep"], ["b1", "b2", "sleep"], ["main"], ["stuck"]
    for _ in range(10):
        tasks = tracer.run("dump", "--json", "--tasks", "-p", target.pid).of("task")
        assert [task["name"] for task in tasks if task.get("orphaned")] == ["stuck"]
        for task in tasks:
            stack = names(task["stack"])
            assert any(chain[: len(stack)] == stack for chain in chains), task


@on("3.7")
def test_an_old_python_says_why_it_has_no_tasks(tracer, spawn, python):
    target = spawn(python, "-c", "import asyncio; print(flush=True); input()")
    target.readline()
    assert "from Python 3.8" in tracer.run("dump", "--tasks", "-p", target.pid).stdout


@pytest.mark.sanitize
@on("greenlet-3.8", "libs", "loops", "greenlet-3.14")
def test_suspended_greenlets(tracer, spawn, script, python):
    source = """
        import gevent, gevent.event, greenlet
        never = gevent.event.Event()
        def inner(_):
            never.wait()
        def serve():
            sorted([1], key=inner)
        def raw():
            greenlet.getcurrent().parent.switch()
        plain, ended, unstarted = greenlet.greenlet(raw), gevent.spawn(int), greenlet.greenlet(raw)
        plain.switch()
        workers = [gevent.spawn(serve) for _ in range(50)]
        workers[0].name = "first"
        gevent.sleep(0.01)
        gevent.get_hub().loop.run_callback(lambda: (print(flush=True), input()))
        gevent.sleep(9999)
    """
    found = suspended(tracer, spawn(python, script(source)))
    assert {task["kind"] for task in found} == {"greenlet"}
    assert not any("missing" in task for task in found)
    stacks = sorted(names(task["stack"]) for task in found)
    assert stacks == [["<module>", "sleep"], ["raw"], *[["serve", "inner"]] * 50]
    assert "first" in {task["name"] for task in found}
