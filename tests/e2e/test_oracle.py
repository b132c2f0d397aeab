"""The tracer and sys.setprofile must give the same sequence of calls, returns and depths."""

import re

import pytest
from harness import EVERY, PATCHABLE, ROOT, on, oracle, patched, programs
from harness.interpreters import FROM_PYENV, TAIL_CALLING

LIBRARY = ROOT / "tests/oracle/library.py"


@pytest.fixture
def check(tracer, spawn, python, tmp_path):
    def compare(paths):
        expected = oracle.profiled(spawn, python, paths, tmp_path / "profile.json")
        seen = oracle.traced(tracer, python, paths)
        assert len(seen) == len(expected) == len(paths)
        assert all(len(steps) > 20 for steps in expected)
        faults = [
            f"{path}: {fault}"
            for path, fault in zip(paths, map(oracle.difference, expected, seen))
            if fault
        ]
        if faults:
            pytest.fail(f"{len(faults)} programs differ\n" + "\n".join(faults), pytrace=False)

    return compare


@pytest.fixture
def singles(python, script):
    bodies = programs.constructs(python.version)
    return [script(programs.single(body), f"only_{name}.py") for name, body in bodies.items()]


@pytest.fixture
def mixtures(python, script):
    return lambda seeds: [script(programs.mixed(python.version, n), f"seed_{n}.py") for n in seeds]


@on(*EVERY, "bolt", *patched(*PATCHABLE))
def test_library_code_and_each_construct(check, singles):
    check([LIBRARY, *singles])


@on(*EVERY, *patched(*PATCHABLE))
def test_generated_programs(check, mixtures):
    check(mixtures(range(8)))


@pytest.mark.long
@pytest.mark.parametrize("first", range(100, 200, 25))
@on(*EVERY, *patched(*PATCHABLE))
def test_more_generated_programs(check, mixtures, first):
    check(mixtures(range(first, first + 25)))


@pytest.mark.long
@on(
    *FROM_PYENV,
    *patched("bolt", *(name for name in FROM_PYENV if re.search(r"-3\.1[1-5]\.\d+$", name))),
)
def test_other_builds(check, singles, mixtures):
    check([LIBRARY, *singles, *mixtures(range(8))])


@pytest.mark.sid
@on(*TAIL_CALLING, *patched(*TAIL_CALLING))
def test_tail_calling_builds(check, singles, mixtures):
    check([LIBRARY, *singles, *mixtures(range(25))])


@pytest.fixture
def by_usdt(python, monkeypatch):
    monkeypatch.setattr(python, "options", ("--source", "usdt"))


@pytest.mark.sid
@on("sid-3.15")
def test_the_usdt_probes_of_3_15(by_usdt, check, singles, mixtures):
    check([LIBRARY, *singles, *mixtures(range(25))])


@pytest.mark.sid
@on("sid-3.15")
def test_usdt_tells_how_frames_end_and_with_what(tracer, python, singles):
    """The oracle has neither, so the opcodes are the truth here."""

    def steps(source):
        options = "--source", source, "-F", "region", "-A", "*", "-R", "*", "-D", 4
        command = python, oracle.RUNNER, *singles
        result = tracer.run("--json", "--no-sched", *options, "--", *command, env=oracle.ENV)
        assert result.of("process", method=source)
        fields = "type", "function", "resume", "how", "args", "values"
        return [[step.get(field) for field in fields] for step in result.of("call", "return")]

    expected = steps("opcodes")
    assert {"return", "yield", "exception"} <= {step[3] for step in expected}
    assert steps("usdt") == expected


@on("3.13", "3.14", "3.15")
def test_the_one_call_that_the_oracle_takes_back_needs_a_profiler(spawn, python, script):
    program = script("""
        import sys

        def values():
            yield

        events = sys.monitoring.events
        sys.monitoring.use_tool_id(3, "test")
        sys.monitoring.register_callback(3, events.PY_THROW, lambda *_: print("entered"))
        sys.monitoring.set_events(3, events.PY_THROW)
        generator = values()
        next(generator)
        generator.close()
        print("closed")
    """)
    assert spawn(python, program).wait().stdout == "closed\n"
