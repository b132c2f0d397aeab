"""The container and the unit of a process. The unit tests have each runtime's files."""

import json
import os

import pytest
from harness import guest
from harness.agent import Pages

RESTLESS = """
import time
def rest(): time.sleep(0.0005)
print("up", flush=True)
while True: sum(range(10000)); rest()
"""


def placement(record):
    return {
        key: record[key] for key in ("container", "pod", "namespace", "unit") if record.get(key)
    }


@pytest.fixture
def unit(cgroup):
    (cgroup / "shop.service").mkdir()
    yield cgroup / "shop.service"
    (cgroup / "shop.service").rmdir()


def test_a_unit(unit, tracer, spawn, python):
    enter = "sh", "-c", f'echo $$ > {unit}/cgroup.procs; exec "$@"', "sh"
    spawn(*enter, python, "-c", RESTLESS).expect("up")
    target = "--cgroup", unit
    for command, kind in (
        ("ps", "process"),
        ("trace --sample -d 10ms", "process"),
        ("top -n1 --interval=100ms --by=process", "row"),
    ):
        (record,) = tracer.run(*command.split(), "--json", *target).of(kind)
        assert placement(record) == {"unit": "shop.service"}
    assert " shop.service " in tracer.run("ps", *target).stdout
    tracer.run("record", "--sample", "--idle", "-d", "50ms", *target)
    (record,) = tracer.run("replay", "--json").of("process")
    assert placement(record) == {"unit": "shop.service"}


# crun runs only where cgroups are all of one version, as they are in a guest.
@pytest.mark.guest
def test_a_real_container(tracer, spawn, python, tmp_path):
    guest.require()
    name = f"shop-{os.urandom(4).hex()}"
    shared = [
        {"destination": path, "source": path, "type": "bind", "options": ["rbind", "ro"]}
        for path in ("/usr", "/lib", "/lib64")
    ]
    config = {
        "ociVersion": "1.0.0",
        "process": {
            "args": [str(python), "-ISc", RESTLESS],
            "cwd": "/",
            "user": {"uid": 0, "gid": 0},
        },
        "root": {"path": "root"},
        "mounts": [
            {"destination": "/proc", "source": "proc", "type": "proc"},
            {"destination": "/dev", "source": "tmpfs", "type": "tmpfs"},
            *shared,
        ],
        "linux": {"namespaces": [{"type": kind} for kind in ("pid", "mount", "network", "uts")]},
    }
    (tmp_path / "root").mkdir()
    (tmp_path / "config.json").write_text(json.dumps(config))
    # With these options it loads the most BPF code that it can.
    agent = tracer.start("agent", "--listen=0", "-F", "absent", "--gc")
    pages = Pages(agent.stderr)
    try:
        spawn("crun", "run", name).expect("up")
        agent.wait_for(lambda: pages.total("wait_seconds_total", reason="sleep", program="python3"))
        assert pages.total("processes", container=name) == 1
        (process,) = tracer.run("ps", "--json", "--cgroup", f"/{name}").of("process")
        assert placement(process) == {"container": name}
        agent.stop()
    finally:
        spawn("crun", "delete", "--force", name).wait(None)
