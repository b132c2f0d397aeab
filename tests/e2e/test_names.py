"""Which calls share a row: the same function made anew does, and no two functions do."""

import collections
import json
import re
from pathlib import Path

import pytest
from harness import on

EVERY = "2.7", "3.6", "3.8", "3.10", "debian", "3.12", "3.13", "3.14t", "3.15"

NAMESAKES = """
    import collections, sys

    Pair = collections.namedtuple("Pair", "a b")
    lambdas = (lambda: 1), (lambda: 2), (lambda: 2.5), (lambda: 3.5), (lambda: "a"), (lambda: "b")
    classes = []
    if sys.version_info >= (3, 7):
        import dataclasses
        Point = dataclasses.make_dataclass("Point", ["x"])
        Order = dataclasses.make_dataclass("Order", ["x"])
        classes = [type("Pixel", (type("Mixin", (), {}), Point), {}), Point, Order]

    def main():
        for times, function in enumerate(lambdas, 21):
            for _ in range(times):
                function()
        for times, kind in enumerate(classes, 7):
            for _ in range(times):
                kind(1)
        for _ in range(5):
            Pair(1, 2)

    main()
"""
LAMBDAS = {"<lambda>": 21} | {f"<lambda>#{n}": 20 + n for n in range(2, 7)}
METHODS = {"Point.__init__": 15, "Order.__init__": 9}


def rows(result, figure="calls"):
    """By name, less the module that make_dataclass() gives its classes."""
    found = collections.Counter()
    for row in result.of("row"):
        found[row["function"].removeprefix("types.")] += row[figure]
    return found


@on(*EVERY, kernel=True)
def test_each_function_has_its_own_row(tracer, python, script, request):
    result = tracer.run("report", "--json", "-F", "__main__.main", "--", python, script(NAMESAKES))
    old = request.node.callspec.id in ("2.7", "3.6")
    assert rows(result) == {"main": 1, "Pair.__new__": 5} | LAMBDAS | ({} if old else METHODS)


def test_recordings_and_exports_keep_them_apart(tracer, python, script):
    tracer.run("record", "-F", "__main__.main", "--", python, script(NAMESAKES))
    assert rows(tracer.run("report", "--json")).items() >= (LAMBDAS | METHODS).items()
    for command in ["graph"], ["replay"], ["export", "-f", "folded"], ["export", "-f", "chrome"]:
        text = tracer.run(*command).stdout
        assert "<lambda>#6" in text and "Order.__init__" in text


@pytest.mark.parametrize(
    "pattern, expected",
    [
        ("Order.__init__", {"Order.__init__": 9}),
        ("Pair.*", {"Pair.__new__": 5}),
        ("<lambda>#2", {"<lambda>#2": 22}),
        ("__main__.<lambda>", LAMBDAS),
    ],
)
def test_patterns_match_the_name_that_is_shown(tracer, python, script, pattern, expected):
    tracer.run("record", "-F", pattern, "--", python, script(NAMESAKES))
    assert rows(tracer.run("report", "--json")) == expected


GENERATED = """
    def generate(source):
        names = {"__name__": "__main__"}
        exec(source, names)
        return names["check"]

    class Base(object): pass
    class Other(object): pass
    class Derived(Base): pass

    Base.check, Other.check = (generate("def check(self): return 0") for _ in range(2))

    def main():
        for times, value in (3, "1"), (4, "2"), (5, "1"):
            for _ in range(times):
                generate("def check(): return " + value)()
        for times, kind in (6, Derived), (7, Other):
            for _ in range(times):
                kind().check()

    main()
"""


@on("2.7", "3.10", "debian", "3.14t")
def test_generated_functions_are_told_apart(tracer, python, script):
    result = tracer.run("report", "--json", "-F", "check", "--", python, script(GENERATED))
    assert rows(result) == {"check": 8, "check#2": 4, "Base.check": 6, "Other.check": 7}


@on("3.8", "debian", "3.15")
def test_a_wrapped_method_is_named_after_the_class_that_has_it(tracer, python, script):
    source = """
        import dataclasses

        @dataclasses.dataclass
        class Point:
            x: int

        class Pixel(Point):
            pass

        repr(Pixel(1)), repr(Point(2))
    """
    result = tracer.run("report", "--json", "-F", "Point.__repr__", "--", python, script(source))
    assert rows(result) == {"Point.__repr__": 2}


def test_dropping_one_class_leaves_the_others(tracer, python, script):
    options = "-F", "__main__.main", "-N", "Point.*", "-N", "Pair.__new__", "-N", "<lambda>"
    result = tracer.run("report", "--json", *options, "--", python, script(NAMESAKES))
    assert rows(result) == {"main": 1, "Order.__init__": 9}


@on("3.8", "debian")
def test_watching_a_generated_method(tracer, spawn, python, script):
    source = """
        import dataclasses

        @dataclasses.dataclass
        class Point:
            x: int

        @dataclasses.dataclass
        class Order:
            x: int

        print("up", flush=True)
        input()
        for kind in Point, Order, Order, Point, Order:
            kind(1)
    """
    target = spawn(python, script(source))
    target.expect("up")
    tracing = tracer.start("watch", "--json", "-F", "Order.__init__", "-p", target.pid)
    target.send()
    assert rows(tracing.wait()) == {"Order.__init__": 3}


BUSY = """
    import dataclasses, threading, time

    @dataclasses.dataclass
    class Point:
        work: object
        def __post_init__(self):
            self.work()

    spin, nap = (lambda: sum(range(9999))), (lambda: time.sleep(0.001))
    threading.Thread(target=Point, args=[lambda: time.sleep(999)], daemon=True).start()
    print("up", flush=True)
    while True:
        Point(spin), Point(nap)
"""


@on("3.8", "debian", "3.14", kernel=True)
def test_samples_and_dumps_have_the_same_names(tracer, spawn, python, script):
    target = spawn(python, script(BUSY))
    target.expect("up")
    assert "Point.__init__" in tracer.run("dump", "-p", target.pid).stdout
    trace = tracer.start("trace", "--json", "--sample=999", "--idle", "-p", target.pid)
    trace.wait_for(lambda: trace.stdout.count('"sample"') > 300)
    names = {f["function"] for sample in trace.stop().of("sample") for f in sample["stack"]}
    assert {name for name in names if re.search("lambda|__init__", name)} == {
        "Point.__init__",
        "<lambda>",
        "<lambda>#2",
    }


CHURN = """
    def helper(): pass
    def late(): pass

    code = compile("helper()", "<rule>", "eval")
    kept, serial = [], iter(range(1 << 30))
    print("up", flush=True)
    for times in iter(lambda: int(input()), 0):
        for _ in range(times):
            %s
        print("done", flush=True)
    for _ in range(1000):
        late()
"""
FREED = "eval(code.replace())"
KEPT = "kept.append(code.replace()); eval(kept[-1])"
EVER_NEW = "eval(code.replace(co_filename=f'<rule {next(serial)}>'))"


def resident_mib(pid):
    return int(re.search(r"RssAnon:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def evaluate(target, times):
    done = target.stdout.count("done")
    target.send(str(times))
    target.wait_for(lambda: target.stdout.count("done") > done, "a round")


@pytest.mark.parametrize("how", [FREED, pytest.param(KEPT, marks=pytest.mark.long)])
def test_new_code_does_not_use_up_the_tree(tracer, spawn, python, script, how):
    target = spawn(python, script(CHURN % how))
    target.expect("up")
    tracing = tracer.start("report", "--json", "-p", target.pid)
    evaluate(target, 270_000)
    target.send("0")
    found = rows(tracing.wait())
    assert (found["late"], found["helper"], found["<unknown>"]) == (1000, 270_000, 0)


@pytest.mark.long
@pytest.mark.parametrize("how", [FREED, KEPT])
@pytest.mark.parametrize("options", [["-N", "helper"], ["--sample=4999"]], ids=["exact", "sampled"])
def test_new_code_does_not_use_up_memory(tracer, spawn, python, script, options, how):
    target = spawn(python, script(CHURN % how))
    target.expect("up")
    tracing = tracer.start("record", *options, "-p", target.pid)
    evaluate(target, 100_000)
    before = resident_mib(tracing.pid)
    evaluate(target, 400_000)
    assert resident_mib(tracing.pid) - before < 8
    tracing.stop()
    assert "<unknown>" not in tracer.run("report").stdout


@pytest.mark.parametrize("rounds", [6, pytest.param(40, marks=pytest.mark.long)])
def test_dead_functions_are_forgotten_and_no_call_is(tracer, spawn, python, script, rounds):
    """Each round's names fit in the ring, so the tracer's speed does not matter."""
    target = spawn(python, script(CHURN % EVER_NEW))
    target.expect("up")
    options = "--exact", "--json", "--interval=100ms", "--rows=3", "--sort=calls"
    top = tracer.start("top", *options, "-p", target.pid)

    def calls_of_helper():
        lines = re.findall(r'^.*"function": ?"helper".*\n', top.stdout, re.MULTILINE)
        return sum(json.loads(line)["calls"] for line in lines)

    sizes = []
    for done in range(1, rounds + 1):
        evaluate(target, 10_000)
        top.wait_for(lambda done=done: calls_of_helper() == done * 10_000, "the round's calls")
        sizes.append(resident_mib(top.pid))
    target.send("0")
    result = top.wait()
    assert (rows(result)["late"], result.summary["notes"]) == (1000, [])
    assert sizes[-1] < 1.25 * max(sizes[:20])
