"""What holds for a whole run: the sandbox, the policy on skips and the closing line."""

import os
import signal
import sys

import pytest

pytest.register_assert_rewrite("harness")

from harness import sandbox  # noqa: E402


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config):
    if os.geteuid() == 0 and not sandbox.inside():
        config.pluginmanager.getplugin("capturemanager").stop_global_capturing()
        arguments = [sys.executable, "-B", "-m", "pytest", *config.invocation_params.args]
        os.execv(sandbox.SCRIPT, [sandbox.SCRIPT, *arguments])
    # A background job inherits an ignored SIGINT, and would pass that on to every target.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes(specs):
    """Gives each worker a sandbox, so that one test's `-a` never sees another's processes."""
    if sandbox.inside():
        for spec in specs:
            spec.python = f"{sandbox.SCRIPT} {sys.executable} -B"


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: any(mark.kwargs.get("last") for mark in item.iter_markers("guest")))


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    report = (yield).get_result()
    if report.skipped and os.environ.get("CI") == "true":
        reason = report.wasxfail if hasattr(report, "wasxfail") else report.longrepr[2]
        vars(report).pop("wasxfail", None)
        report.outcome = "failed"
        report.longrepr = f"CI runs every test. {reason}"


def pytest_unconfigure(config):
    reporter = config.pluginmanager.getplugin("terminalreporter")
    if not reporter or hasattr(config, "workerinput") or not reporter.stats:
        return

    def count(*outcomes):
        reports = [report for name in outcomes for report in reporter.stats.get(name, [])]
        return sum(dict(getattr(r, "user_properties", ())).get("cases", 1) for r in reports)

    skipped = f", {count('skipped')} skipped" if count("skipped") else ""
    reporter.write_line(f"{count('passed')} passed, {count('failed', 'error')} failed{skipped}")
