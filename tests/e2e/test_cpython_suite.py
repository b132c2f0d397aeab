"""CPython's own tests must not notice the tracer."""

import re
from xml.etree import ElementTree

import pytest
from harness import on, patched
from harness.interpreters import FROM_PYENV, TAIL_CALLING

OF_FRAMES = ("test_generators", "test_coroutines", "test_exceptions")
SLOW = ("test_array", "test_exceptions", "test_threading", "test_subprocess")


def outcomes(report):
    cases = ElementTree.parse(report).iter("testcase")
    verdicts = ("skipped", "failure", "error")
    return sorted((c.get("name"), [v.tag for v in c if v.tag in verdicts]) for c in cases)


@pytest.mark.timeout(1800)
@pytest.mark.parametrize(
    "name",
    [
        "test_uuid",
        "test_generators",
        *(pytest.param(name, marks=pytest.mark.long) for name in SLOW),
    ],
)
@on("debian", *patched("debian"))
def test_same_results_traced_as_untraced(tracer, spawn, python, tmp_path, name):
    compare(tracer, spawn, python, tmp_path, name)


@pytest.mark.long
@pytest.mark.timeout(1800)
@pytest.mark.parametrize("name", OF_FRAMES)
@on(*patched(*(name for name in FROM_PYENV if re.search(r"-3\.1[2-5]\.\d+$", name))))
def test_later_versions_under_patch(tracer, spawn, python, tmp_path, name):
    compare(tracer, spawn, python, tmp_path, name)


@pytest.mark.sid
@pytest.mark.timeout(1800)
@pytest.mark.parametrize("name", OF_FRAMES)
@on(*patched(*TAIL_CALLING))
def test_tail_calling_builds_under_patch(tracer, spawn, python, tmp_path, name):
    compare(tracer, spawn, python, tmp_path, name)


def compare(tracer, spawn, python, tmp_path, name):
    # Its default directory is named after its pid, which another sandbox may have too.
    command = [python, "-m", "test", name, "--tempdir", tmp_path, "--junit-xml"]
    untraced = spawn(*command, tmp_path / "untraced.xml").wait(status=None, timeout=600)
    traced = [*command, tmp_path / "traced.xml"]
    tracer.run("record", "--", *traced, status=untraced.status, timeout=1200)

    expected = outcomes(tmp_path / "untraced.xml")
    assert sum(not verdicts for _, verdicts in expected) > 10
    assert outcomes(tmp_path / "traced.xml") == expected
    assert f"test.{name}." in tracer.run("report", "--json", timeout=600).stdout
