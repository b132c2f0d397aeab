"""Where things are."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WORKLOADS = ROOT / "tests/workloads"
BUILD = ROOT / os.environ.get("PYBPFTRACE_BUILD", "build")
PROGRAM = BUILD / "pybpftrace"
CACHE = Path(os.environ.get("PYBPFTRACE_CACHE", Path.home() / ".cache/pybpftrace"))
