"""arm64's interpreters and recordings, read on this machine. `make check-arm64` runs these."""

import json
import random
import re
import subprocess

import pytest
from harness import PROGRAM, ROOT
from harness.arm64 import DIRECTORY, RELEASES

pytestmark = pytest.mark.long

FILES = {
    "3.11": DIRECTORY / "root/usr/bin/python3.11",
    **{name: DIRECTORY / name / "bin/python" for name in RELEASES},
}
# What arch/arm64/kernel/probes/decode-insn.c simulates in every kernel from 6.1 on.
SIMULATED = r"adrp?|b|b\.\w\w|bl|blr|br|ret|[ct]bn?z"


def doctor(file):
    return subprocess.run([PROGRAM, "doctor", "--json", file], capture_output=True, text=True)


def mnemonic_at(file, address):
    span = (f"--start-address={address}", f"--stop-address={address + 4}")
    command = ["aarch64-linux-gnu-objdump", "-d", "--no-show-raw-insn", *span, file]
    return re.search(r":\t(\S+)", subprocess.check_output(command, text=True))[1]


@pytest.mark.parametrize("version", FILES)
def test_calls_and_returns_take_one_trap(version):
    plan = json.loads(doctor(FILES[version]).stdout)
    assert plan["architecture"] == "arm64" and plan["version"].startswith(f"{version}.")
    roles = {site["role"] for site in plan["sites"]}
    if version == "3.9":
        assert (plan["method"], roles) == ("eval-loop", {"enter", "leave", "code-free"})
    else:
        assert plan["method"] == "opcodes"
        assert roles == {"enter", "return", "yield", "raise", "unwind", "code-free"}
    for site in plan["sites"]:
        simulated = re.fullmatch(SIMULATED, mnemonic_at(FILES[version], site["address"]))
        assert site["traps"] == (1 if simulated else 2), site
        assert simulated or site["role"] == "code-free", site
        if site["role"] in ("enter", "return", "leave"):
            assert re.fullmatch(r"x\d+", site["register"]), site


def test_a_damaged_interpreter_is_planned_or_refused(tmp_path):
    whole = FILES["3.11"].read_bytes()
    sites = [site["offset"] for site in json.loads(doctor(FILES["3.11"]).stdout)["sites"]]
    for seed in range(8):
        dice, damaged = random.Random(seed), bytearray(whole)
        for place in dice.sample(sites, 2):
            damaged[place - 64 : place + 64] = dice.randbytes(128)
        (tmp_path / "damaged").write_bytes(damaged)
        assert doctor(tmp_path / "damaged").returncode in (0, 1), seed


def test_a_recording_reads_as_it_did_there():
    """recording.jsonl is what the arm64 program printed for recording.data, which it had made."""
    recording = ROOT / "tests/arm64/recording.data"
    printed = subprocess.check_output([PROGRAM, "replay", "--json", "-i", recording], text=True)
    there = recording.with_suffix(".jsonl").read_text()
    for now, before in zip(printed.splitlines(), there.splitlines(), strict=True):
        assert json.loads(before).items() <= json.loads(now).items()
    assert '"name":"mkdirat"' in printed
