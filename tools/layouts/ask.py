"""Run by the interpreter in question, 2.7 included: prints as JSON what only it can tell."""

import json
import sys
import sysconfig


def task_name_offset():
    # type: () -> int
    """asyncio's C task is in no header, so look for the name in a real one."""
    import asyncio
    import ctypes

    name = "a name to look for"
    loop = asyncio.new_event_loop()
    task = loop.create_task(asyncio.sleep(0), name=name)
    header = object.__basicsize__
    body = (ctypes.c_size_t * ((type(task).__basicsize__ - header) // 8)).from_address(
        id(task) + header
    )
    offset = list(body).index(id(name)) * 8
    loop.run_until_complete(task)
    loop.close()
    return offset


def opcode_units():
    # type: () -> list[int]
    """For each opcode, the two-byte units that it takes with its inline cache."""
    import dis
    import opcode

    caches = getattr(opcode, "_inline_cache_entries", [0] * 256)
    if isinstance(caches, list):
        caches = dict(zip(opcode.opname, caches))  # noqa: B905
    general = getattr(dis, "deoptmap", {})
    names = [name.replace("INSTRUMENTED_", "") for name in getattr(dis, "_all_opname", [])[:256]]
    return [1 + caches.get(general.get(name, name), 0) for name in names]


def main():
    # type: () -> None
    flags = (sysconfig.get_config_var("PY_CORE_CFLAGS") or "").split()
    defines = [flag for flag in flags if flag.startswith("-D_Py_")]
    if sys.version_info >= (3, 8):  # noqa: UP036
        defines.append("-DMEASURED_TASK_NAME=" + str(task_name_offset()))
    answer = {
        "version": sys.version_info[:3],
        "free_threaded": bool(sysconfig.get_config_var("Py_GIL_DISABLED")),
        "include": sysconfig.get_paths()["include"],
        "defines": defines,
        "opcode_units": opcode_units(),
    }
    json.dump(answer, sys.stdout)


main()
