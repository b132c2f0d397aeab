"""A plugin: `-p harness.swap --python NAME` runs the tests of Debian's interpreter on another."""

from . import interpreters


def pytest_addoption(parser):
    parser.addoption("--python", required=True, help="the interpreter that stands in for Debian's")


def pytest_configure(config):
    interpreters.STAND_INS["debian"] = config.getoption("python")


def _is_on_debian(item):
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    name = parameters.get("python", "debian").removesuffix(interpreters.PATCH)
    return "python" in item.fixturenames and name == "debian"


def pytest_collection_modifyitems(items):
    items[:] = filter(_is_on_debian, items)
