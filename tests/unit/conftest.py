"""Makes each cmocka program a pytest item, so that one run covers and counts everything."""

import re
import subprocess

import pytest
from harness import BUILD, ROOT


def pytest_collect_file(file_path, parent):
    if file_path.match("test_*.c"):
        return Source.from_parent(parent, path=file_path)
    return None


class Source(pytest.File):
    def collect(self):
        program = Program.from_parent(self, name=self.path.stem)
        program.add_marker("sanitize")
        yield program


class Program(pytest.Item):
    def runtest(self):
        run = subprocess.run(
            [BUILD / "tests/unit" / self.name],
            cwd=ROOT,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        )
        passed = re.findall(r"\[       OK \] (.*)", run.stdout)
        skipped = sorted(set(re.findall(r"\[  SKIPPED \] (\w+)$", run.stdout, re.MULTILINE)))
        if run.returncode != 0 or not (passed or skipped):
            pytest.fail(f"exit status {run.returncode}\n{run.stdout}", pytrace=False)
        if skipped:
            pytest.skip(f"{self.name} skipped {', '.join(skipped)}")
        self.user_properties.append(("cases", len(passed)))

    def reportinfo(self):
        return self.path, 0, self.name
