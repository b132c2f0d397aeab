"""The check that includes follow the layers must catch each kind of breach."""

import shutil

import pytest
from harness import ROOT

CASES = [
    ("user/view/a.c", '"model/event.h"', None),
    ("user/kernel/a.c", "<bpf/libbpf.h>", None),
    ("bpf/a.bpf.c", '"layout.h"', None),
    ("user/model/a.c", '"view/tree.h"', "model may not use view"),
    ("user/view/a.c", '"layout.h"', "view may not use include"),
    ("user/model/a.c", '"event.h"', 'write it as "layer/file.h"'),
    ("user/model/a.c", '"model/../view/tree.h"', 'write it as "layer/file.h"'),
    ("user/cmd/a.c", "<zstd.h>", "only store may include it"),
    ("bpf/a.bpf.c", '"model/event.h"', "BPF code uses only"),
    ("bpf/core/a.h", '"sources/gil.h"', "core may not use sources"),
    ("bpf/core/a.h", '"core/b.h"', "a circle of modules"),
    ("user/python/plan/a.c", '"python/live/remote.h"', "plan may not use live"),
    ("user/native/a.c", "<asm/ptrace.h>", "only arch may include it"),
    ("user/arch/x86_64/a.c", "<x86intrin.h>", None),
    ("user/arch/a.h", "<x86intrin.h>", "only user/arch/x86_64 may know it"),
    ("user/native/a.c", "<ucontext.h> /* REG_RIP */", "RIP: only user/arch/x86_64"),
    ("include/a.h", '"model/event.h"', "stands alone"),
]


@pytest.mark.parametrize("file, header, complaint", CASES)
def test_an_include(spawn, script, file, header, complaint):
    for name in ("user/model/event.h", "user/view/tree.h", "include/layout.h", "bpf/sources/gil.h"):
        script("", name)
    script('#include "core/a.h"\n', "bpf/core/b.h")
    script(f"#include {header}\n", file)
    checker = shutil.copy(ROOT / "tools/check_layers.py", script("", "tools/check_layers.py"))
    result = spawn("python3", checker, file).wait(status=1 if complaint else 0)
    assert complaint in result.stderr if complaint else not result.stderr


@pytest.mark.parametrize("modules, status", [(25, 0), (26, 1)])
def test_a_crowded_folder(spawn, script, modules, status):
    for number in range(modules):
        script("", f"user/view/m{number}.c")
        script("", f"user/view/m{number}.h")
    checker = shutil.copy(ROOT / "tools/check_layers.py", script("", "tools/check_layers.py"))
    result = spawn("python3", checker).wait(status=status)
    assert ("user/view: 26 modules" in result.stderr) == bool(status)
