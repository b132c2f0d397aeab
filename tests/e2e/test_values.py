"""-A, -R, --if and --group-by: what they show, keep and leave out."""

import json
import re
import stat

import pytest
from harness import on, patched

SHOP = """
    import asyncio, sys, time

    class Tenant:
        def __init__(self, name): self.name = name
        @property
        def loud(self): sys.exit("its code has run")

    class Order:
        __slots__ = "id", "tenant"
        def __init__(self, id): self.id, self.tenant = id, Tenant("ab"[id % 2]) if id else None

    def inner(n): pass

    def find(order, rows):
        inner(order.id)
        if order.id == 5:
            time.sleep(0.2)
        if order.id == 7:
            raise KeyError(order.id)
        return None if order.id % 3 == 0 else order.id / 2

    async def fetch(n):
        await asyncio.sleep(0.2 if n == 2 else 0)
        inner(n)
        n = "reassigned"
        await asyncio.sleep(0)
        return n

    async def serve(): await asyncio.gather(*(fetch(n) for n in range(4)))

    for n in range(10):
        try:
            find(Order(n), [0] * n)
        except KeyError:
            pass
    asyncio.run(serve())
"""


@pytest.fixture
def shop(tracer, python, script):
    def run(*options, **more):
        return tracer.run(*options, "--", python, script(SHOP), **more)

    return run


def shown(result, kind, field, function="find"):
    return [line[field] for line in result.of(kind, function=function) if field in line]


def test_nothing_is_read_unless_asked_for(shop):
    result = shop("--json", "-F", "find", "-A", "inner", "--if", "len(rows) > 7")
    assert not shown(result, "call", "args") and not shown(result, "return", "values")
    assert shown(result, "call", "args", "inner") == [{"n": 8}, {"n": 9}]


@pytest.mark.sanitize
def test_the_tree_shows_values_and_why_there_are_none(shop):
    paths = "find@order.id, order.tenant.name;order.tenant.loud rows[1],order.nope,what"
    text = shop(
        "--no-sched", "-F", "find", "-A", paths, "-R", "find", "-R", "inner@n,retval"
    ).stdout
    assert "find(order.id=0, order.tenant.name=<order.tenant is None>, " in text
    assert (
        "find(order.id=1, order.tenant.name='b', "
        "order.tenant.loud=<order.tenant (Tenant) would have to run code for loud; "
        "readable: name>, "
        "rows[1]=<rows (list) has no item [1]>, "
        "order.nope=<order (Order) has no attribute nope; readable: id, tenant>, "
        "what=<the function has no argument what>) {\n"
    ) in text
    assert "inner() = {n=4, retval=None};\n" in text and "} = 0.5 /* find */" in text


CONDITIONS = {
    "order.tenant.name == 'a' and not len(rows) >= 6": [2, 4],
    "retval is None": [0, 3, 6, 9],
    "retval > 2.25 or 1.5 > order.id": [0, 1, 5, 8],
    "duration > 150ms": [5],
    "type(retval) is float AND order.id<=0x2": [1, 2],
    'order.tenant.name < "b" and order.id != 4.0': [2, 6, 8],
}


@pytest.mark.parametrize("condition", CONDITIONS)
def test_a_condition_keeps_calls_with_what_they_call(shop, condition):
    result = shop("--json", "-F", "find", "-A", "inner", "--if", condition)
    assert [args["n"] for args in shown(result, "call", "args", "inner")] == CONDITIONS[condition]
    assert len(result.of("call", function="find")) == len(CONDITIONS[condition])


def test_only_calls_within_another(shop):
    result = shop("--json", "-F", "inner", "-A", "inner", "--within", "fetch", "--if", "n > 0")
    assert [call["args"]["n"] for call in result.of("call")] == [1, 3, 2]


def test_calls_that_could_not_be_judged_are_told(shop):
    result = shop("--json", "-F", "find", "--if", "order.tenant.nmae == 'a'")
    assert not result.of("call")
    assert re.search(
        r"10 calls: left out, since --if could not be decided: order\.t", result.stderr
    )


MANY = """
    def inner(): pass
    def leaf(n): return n or None
    def outer(n): inner()
    for n in range(20_000):
        leaf(n), outer(n)
"""


@on("3.7", "debian", *patched("3.13"), kernel=True)
@pytest.mark.parametrize("options", ["-F outer --if n==77", "-F leaf --if retval==None"])
def test_the_kernel_leaves_out_calls_that_fail(tracer, python, script, options):
    result = tracer.run("--json", "--no-sched", *options.split(), "--", python, script(MANY))
    assert len(result.of("call", function=options.split()[1])) == 1
    assert result.summary["events"] < 100


@on("3.8", "3.14", *patched("debian"))
def test_a_coroutine_is_judged_whole(shop):
    for condition in "n == 2", "duration > 150ms and retval == 'reassigned'":
        result = shop("--json", "-F", "fetch", "-A", "fetch", "-A", "inner", "--if", condition)
        assert shown(result, "call", "args", "fetch") == [{"n": 2}]
        assert shown(result, "call", "args", "inner") == [{"n": 2}]
        assert shown(result, "return", "how", "fetch") == ["yield", "yield", "return"]


def test_a_call_that_is_emitted_late_has_the_values_of_its_entry(shop):
    result = shop("--json", "-t", "150ms", "-A", "find@order.id", "-R", "find")
    assert shown(result, "call", "args") == [{"order.id": 5}]
    assert shown(result, "return", "values") == [{"retval": 2.5}]


def groups(result):
    return {row["group"]: row["calls"] for row in result.of("row")}


@on("3.9", *patched("3.12"))
@pytest.mark.parametrize("command", ["report", "watch"])
def test_a_row_for_each_value(shop, command):
    result = shop(command, "--json", "-F", "find", "--group-by", "order.tenant.name")
    assert groups(result) == {"a": 4, "b": 5, "<order.tenant is None>": 1}
    slowest = result.of("row")[0]
    assert (slowest["function"], slowest["group"]) == ("find", "b")
    assert slowest["p50_ns"] < 100e6 < slowest["max_ns"]
    options = "-F", "find", "--group-by", "type(retval)", "--if", "order.id > 2"
    assert groups(shop(command, "--json", *options)) == {
        "float": 3,
        "NoneType": 3,
        "<exception>": 1,
    }


def test_groups_are_bounded_and_only_kept_calls_take_one(tracer, python, script):
    report = "report", "--json", "-F", "leaf", "--group-by", "n"
    found = groups(tracer.run(*report, "--", python, script(MANY)))
    assert found == {**dict.fromkeys(range(1000), 1), "<others>": 19_000}
    late = "--if", "retval == 19999 or type(n) == 'é'"
    assert groups(tracer.run(*report, *late, "--", python, script(MANY))) == {19999: 1}


@pytest.mark.sanitize
def test_a_recording_keeps_values_for_its_owner(tracer, shop, tmp_path):
    options = "-F", "find", "-F", "fetch", "-A", "find@order.id", "-A", "fetch", "-R", "find"
    shop("record", *options, "--if", "len(rows) != 1 or n >= 0")
    assert stat.S_IMODE((tmp_path / "pybpftrace.data").stat().st_mode) == 0o600
    replayed = tracer.run("replay", "--json")
    assert [args["order.id"] for args in shown(replayed, "call", "args")] == [0, *range(2, 10)]
    assert "rows" not in replayed.stdout
    report = "report", "--json", "-F", "find", "--if", "retval is None", "--group-by", "order.id"
    assert groups(tracer.run(*report)) == {0: 1, 3: 1, 6: 1, 9: 1}
    rows = tracer.run("report", "--json", "-F", "fetch", "--group-by", "n").of("row")
    assert {row["group"]: (row["calls"], row["max_ns"] > 150e6) for row in rows} == {
        n: (1, n == 2) for n in range(4)
    }
    tracer.run("export", "-o", "trace.json")
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    args = [event["args"] for event in events if event.get("name") == "find"]
    assert (args[2]["args.order.id"], args[3]["values.retval"]) == ("2", "1.0")


HOSTILE = r"""
    class Odd: pass
    Odd.__name__ = "\x1b]0;x\x07"
    def echo(*, text, odd): raise ValueError(text)
    try:
        echo(text="\x1b[2J\n\u202e\"\ud800\0" + "y" * 5000, odd=Odd())
    except ValueError:
        pass
"""


def test_values_stay_text(tracer, python, script):
    options = "-e", "exception", "-F", "echo", "-A", "echo@text,odd"
    tracer.run("record", *options, "--", python, script(HOSTILE))
    for command in "replay", "report -F echo --group-by text", "report --by exception":
        text = tracer.run(*command.split()).stdout
        assert "yyyy" in text and not re.search("[\x00-\x09\x0b-\x1f\u202e]", text)
    (args,) = shown(tracer.run("replay", "--json"), "call", "args", "echo")
    assert re.fullmatch('\x1b\\[2J\n\u202e"\\\\ud800\\\\x00y{1000,}\\.\\.\\.', args["text"])


REASSIGNED = """
    import time
    def handle(n, order):
        n = order = None
        time.sleep(0.3)
        return 7
    print("up", flush=True)
    input()
    handle(3, {"id": 1.5})
    print("done", flush=True)
    input()
"""


@on("3.8", "debian", "3.13")
def test_watch_reads_at_the_entry(tracer, spawn, python, script):
    target = spawn(python, script(REASSIGNED))
    target.expect("up")
    watch = "watch", "--json", "-F", "handle", "-p", target.pid
    by_watchpoint = tracer.start(*watch, "--args", "-A", "handle@order['id']")
    by_probes = tracer.start(*watch, "-R", "handle", "--if", "n == 3")
    target.send()
    target.expect("done")
    result = by_watchpoint.stop()
    assert "with a watchpoint" in result.stderr
    assert result.of("slow_call")[0]["args"] == {"order['id']": 1.5, "n": 3, "order": "<dict>"}
    (slow,) = by_probes.stop().of("slow_call")
    assert (slow["args"], slow["values"]) == ({}, {"retval": 7})


MISTAKES = {
    ("-A", "f@order..id"): "expected an attribute at '.id', column 9",
    ("-A", "f@d['k"): "expected a closing quote at the end",
    ("-A", "f@order.total()"): "since no code is run, at '()', column 14",
    ("-A", "f@retval"): "only -R has retval, at 'retval', column 3",
    ("-A", "@x"): "the pattern of a function",
    ("-R", "f@a" + ".b" * 8): "at most 7 steps at '.b', column 18",
    ("-R", "f@" + ",".join(f"a{n}" for n in range(17))): "at most 16 different paths",
    ("--if", "x >"): "expected a number, or a text in quotes, at the end",
    ("--if", "duration > 5"): "a time with its unit, such as 5ms, at '5', column 12",
    ("--if", "x == 1 && y == 2"): "expected 'and' or 'or' at '&& y == 2', column 8",
    ("--group-by", "a,b"): "at ',b', column 2",
}


def test_a_mistake_is_pointed_at(tracer):
    for option, message in MISTAKES.items():
        assert message in tracer.run("watch", "-F", "f", *option, "--", "true", status=2).stderr
    assert "--if needs --filter" in tracer.run(
        "--if", "x > 1", "--", "true", status=2
    ).stderr.replace("-F", "--filter")
