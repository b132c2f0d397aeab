"""Fixtures of the tests on real applications. docs/testing.md shows them in use."""

import pytest
from applications import APPLICATIONS
from e2e.conftest import find_python, script, spawn, tracer  # noqa: F401


@pytest.fixture
def app(request, spawn, find_python, tmp_path):  # noqa: F811
    """Each application that @in_apps names, not yet started. It ends with the test."""
    return APPLICATIONS[request.param](spawn, find_python("apps"), tmp_path)
