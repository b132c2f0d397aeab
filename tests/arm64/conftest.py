"""Fixtures of the tests of arm64."""

from e2e.conftest import compile_c, python, script, spawn, tracer  # noqa: F401
