"""An interpreter that BOLT has rewritten, in the way of CPython's --enable-bolt and uv's builds."""

import subprocess
import sysconfig
import tempfile

TRAINING = """
import argparse, asyncio, gc, json, re
for n in range(200):
    try:
        eval(compile("json.loads('[%d, {}]' % n)[n]", "training", "eval"))
    except IndexError:
        gc.collect(0)
"""


def rewrite(destination, *options):
    """Debian's executable is stripped, so one is linked from its static library, without PIE."""
    parts = sysconfig.get_config_var("LIBPL")
    inputs = f"{parts}/python.o", f"{parts}/libpython3.11.a", "-lexpat", "-lz", "-lm"
    # BOLT cannot follow computed gotos.
    bolt = "/usr/lib/llvm-19/bin/llvm-bolt", "linked", "-skip-funcs=_PyEval_EvalFrameDefault"
    (destination / "bin").mkdir(parents=True)
    with tempfile.TemporaryDirectory() as directory:
        for command in (
            ["gcc", "-no-pie", "-Wl,--emit-relocs,--export-dynamic", *inputs, "-o", "linked"],
            [*bolt, "-instrument", "-instrumentation-file=profile", "-o", "counting"],
            ["./counting", "-c", TRAINING],
            [*bolt, "-data=profile", *options, "-o", destination / "bin/python"],
        ):
            run = subprocess.run(command, cwd=directory, capture_output=True, text=True)
            if run.returncode:
                raise OSError(f"{command[0]} failed: {run.stderr[-1000:]}")
