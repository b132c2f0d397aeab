"""What the end-to-end tests import. Their fixtures are in e2e/conftest.py."""

from .interpreters import EVERY, PATCHABLE, PYTHON3, on, patched
from .paths import BUILD, PROGRAM, ROOT, WORKLOADS
from .process import wait_until
from .sandbox import NEW_PID_NAMESPACE, make_private

__all__ = [
    "BUILD",
    "EVERY",
    "NEW_PID_NAMESPACE",
    "PATCHABLE",
    "PROGRAM",
    "PYTHON3",
    "ROOT",
    "WORKLOADS",
    "make_private",
    "on",
    "patched",
    "wait_until",
]
