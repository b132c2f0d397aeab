"""`doctor ELF`: the probe plans of real interpreters, of contrived ones, and of damaged files."""

import os
import random
import re
import subprocess
from pathlib import Path

import pytest
from harness import EVERY, ROOT, on
from harness.interpreters import FROM_PYENV

TOY = ROOT / "tests/fuzz/toy_interpreter.S"

# Prints the version as pybpftrace spells it, and the file that holds the interpreter.
DESCRIBE = """
import platform, sys
print(platform.python_version() + getattr(sys, "abiflags", "").replace("m", ""))
files = [line.split()[-1] for line in open("/proc/self/maps") if "/libpython" in line]
print((files + [sys.executable])[0])
"""


def describe(python):
    return subprocess.check_output([python, "-c", DESCRIBE], text=True).split()


def plan_of(tracer, file, *options, status=0):
    (plan,) = tracer.run("doctor", "--json", *options, file, status=status).records
    return plan


def mnemonic_at(file, address):
    span = (f"--start-address={address}", f"--stop-address={address + 15}")
    listing = subprocess.check_output(["objdump", "-d", "--no-show-raw-insn", *span, file])
    return re.search(rb":\t(?:addr32 )?(\w+)", listing)[1].decode()


def labelled_sites(plan, file):
    """The toy's sites as {(role, the label in its source): (traps, register, unlinked)}."""
    lines = subprocess.check_output(["nm", "--defined-only", file], text=True).splitlines()
    labels = {int(address, 16): name for address, _, name in map(str.split, lines)}
    return {
        (site["role"], labels.get(site["address"])): (
            site["traps"],
            site["register"],
            site["unlinked"],
        )
        for site in plan["sites"]
    }


@pytest.fixture
def toy(compile_c):
    return lambda *flags: compile_c(TOY, "-shared", "-nostdlib", *flags)


@on(*EVERY, *FROM_PYENV)
def test_calls_and_returns_take_one_trap(tracer, python):
    version, file = describe(python)
    plan = plan_of(tracer, file)
    assert plan["version"] == version
    assert plan["free_threaded"] == ("t" in version)
    roles = {site["role"] for site in plan["sites"]}
    if python.version < (3, 11):
        assert (plan["method"], roles) == ("eval-loop", {"enter", "leave", "code-free"})
    else:
        assert plan["method"] == "opcodes"
        assert roles == {"enter", "return", "yield", "raise", "unwind", "code-free"}
    for site in plan["sites"]:
        if site["role"] in ("enter", "return", "leave"):
            assert site["traps"] == 1 or python.version == (2, 7), site
        if site["traps"] == 1:
            assert re.fullmatch(r"j\w+|call|push|nop", mnemonic_at(file, site["address"])), site


@on("bullseye")
def test_usdt_is_there_for_the_asking(tracer, python):
    assert "makes the target fail" in plan_of(tracer, python)["rejected"]["usdt"]
    plan = plan_of(tracer, python, "--source", "usdt")
    probes = {(site["role"], site["label"]) for site in plan["sites"] if "semaphore" in site}
    assert probes == {("enter", "function__entry"), ("leave", "function__return")}


def test_the_dead_probe_of_3_11_is_explained(tracer, python):
    result = tracer.run("doctor", "--source", "usdt", python, status=1)
    assert "usdt: 3.11 fires function__entry only under sys.settrace" in result.stdout
    assert "leave out --source" in result.stderr


@pytest.mark.parametrize(
    "flags", [(), ("-DTAIL_CALLS",), ("-Wl,-z,pack-relative-relocs",), ("-Wl,-z,noseparate-code",)]
)
def test_opcode_sites(tracer, toy, flags):
    file = toy(*flags)
    assert labelled_sites(plan_of(tracer, file), file) == {
        ("enter", "resume_branch"): (1, "rbx", False),
        ("return", "return_branch"): (1, "rbx", False),
        ("yield", "yield_jump"): (1, "rbp", True),
        ("unwind", "unwind_branch"): (1, None, False),
        ("raise", None): (1, None, False),
        ("code-free", "code_dealloc"): (1, "rdi", False),
    }


def test_a_site_stays_out_of_a_merged_tail(tracer, toy):
    file = toy("-DMERGED_TAIL")
    sites = labelled_sites(plan_of(tracer, file), file)
    assert sites["return", "return_value"] == (2, "rbx", False)
    assert ("return", "return_branch") not in sites


@pytest.mark.parametrize(
    ("flags", "enter", "leave"),
    [
        ((), ("linked", (1, "rsi", False)), (1, None, True)),
        (("-DHIDDEN_LINK",), ("_PyEval_EvalFrameDefault", (1, "rsi", True)), (1, None, True)),
    ],
)
def test_eval_loop_sites(tracer, toy, flags, enter, leave):
    file = toy("-DMINOR=10", *flags)
    sites = labelled_sites(plan_of(tracer, file), file)
    assert len(sites) == 3
    assert (sites["enter", enter[0]], sites["leave", "unlinked"]) == (enter[1], leave)


@pytest.mark.parametrize(
    ("flag", "reason"),
    [("-DTWO_TABLES", "2 arrays look like"), ("-DNO_TRACEBACK", "exceptions would go unseen")],
)
def test_doubt_leaves_no_sites(tracer, toy, flag, reason):
    plan = plan_of(tracer, toy(flag), status=1)
    assert (plan["method"], plan["sites"]) == (None, [])
    assert reason in plan["rejected"]["opcodes"]


def test_an_unknown_version_is_refused_by_name(tracer, toy):
    result = tracer.run("doctor", toy("-DMINOR=99"), status=1)
    assert "CPython 3.99.1 is not supported" in result.stderr


def test_other_files_are_refused(tracer, python, tmp_path, script, compile_c):
    os.mkfifo(tmp_path / "fifo")
    (tmp_path / "half").write_bytes(Path(python).read_bytes()[:1_000_000])
    reasons = {
        tmp_path / "fifo": "not a regular file",
        tmp_path / "half": "cut short",
        tmp_path / "missing": "No such file",
        script("print(1)"): "not an ELF file",
        "/bin/true": "holds no CPython",
        compile_c("void pypy_main_startup(void) {}", "-shared"): "holds PyPy",
    }
    for file, reason in reasons.items():
        assert reason in tracer.run("doctor", file, status=1).stderr


@pytest.mark.sanitize
def test_a_damaged_interpreter_is_planned_or_refused(tracer, python, tmp_path):
    whole = Path(python).read_bytes()
    sites = [site["offset"] for site in plan_of(tracer, python)["sites"]]
    for seed in range(12):
        dice, damaged = random.Random(seed), bytearray(whole)
        for place in dice.sample([64, 512, len(whole) - 1024, *sites], 2):
            damaged[place : place + 16] = dice.randbytes(16)
        (tmp_path / "damaged").write_bytes(damaged)
        result = tracer.run("doctor", tmp_path / "damaged", status=None)
        assert result.status in (0, 1), seed
        assert "Sanitizer" not in result.stderr


@on("bullseye")
def test_the_default_leaves_alone_what_usdt_would_break(tracer, python, script):
    program = script(r'exec(compile("print(6 * 7)", "\udcff.py", "exec"))')
    assert tracer.run("-o", os.devnull, "--", python, program).stdout == "42\n"
