"""Values agree with what sys.setprofile sees, over generated objects."""

import json
import runpy

import pytest
from harness import PATCHABLE, PYTHON3, ROOT, on, patched

PROGRAM = ROOT / "tests/oracle/values.py"
ORACLE = runpy.run_path(str(PROGRAM))
NAMES = [function.__name__ for function in ORACLE["FUNCTIONS"]]
SHORT = "3.8", "debian", "3.15"


def agrees(found, wanted):
    if wanted == ORACLE["UNREADABLE"]:
        return isinstance(found, str) and found.startswith("<") and " " in found
    if isinstance(wanted, dict):
        return found.strip("<>").rpartition(".")[2] == wanted["type"]
    return found == wanted and type(found) is type(wanted)


def check(tracer, python, tmp_path, seed):
    result = tracer.run(
        *("--json", "--no-sched", "-D", 1, *(word for name in NAMES for word in ("-F", name))),
        *("-A", "__main__.*@" + ",".join(ORACLE["ENTRY"])),
        *("-R", "__main__.*@" + ",".join(ORACLE["RETURN"])),
        *("-N", "profile", "--", python, PROGRAM, seed, "truth.json"),
    )
    found = [
        (line["function"], line["type"], line.get("args") or line["values"])
        for line in result.records
        if line.get("function") in NAMES and ("args" in line or "values" in line)
    ]
    truth = json.loads((tmp_path / "truth.json").read_text())
    assert [list(each[:2]) for each in found] == [each[:2] for each in truth]
    wrong = [
        (index, name, path, values[path], wanted[path])
        for index, ((name, _, values), (_, _, wanted)) in enumerate(zip(found, truth, strict=True))
        for path in wanted
        if not agrees(values[path], wanted[path])
    ]
    assert not wrong[:10]
    assert all(list(mine[2]) == list(true[2]) for mine, true in zip(found, truth, strict=True))
    for path in ORACLE["ENTRY"]:
        assert sum(values.get(path, "unreadable") != "unreadable" for *_, values in truth) > 1, path


@on(*SHORT, *patched("3.12"), kernel=True)
def test_generated_objects(tracer, python, tmp_path):
    check(tracer, python, tmp_path, 1)


@pytest.mark.long
@pytest.mark.parametrize("seed", [2, 3])
@on(*PYTHON3, *patched(*PATCHABLE))
def test_more_generated_objects(tracer, python, tmp_path, seed):
    check(tracer, python, tmp_path, seed)
