"""What the agent serves, read by Prometheus and pprof, against what programs measure themselves."""

import contextlib
import json
import re
import socket
import urllib.parse
import urllib.request

import pytest
from harness import on, wait_until
from harness.agent import Pages
from harness.leftovers import map_entries

SHOP = """
    import asyncio, gc, json, os, sys, threading, time

    def checkout(number):
        time.sleep(0.03)
        if number % 5 == 0:
            raise KeyError

    def compete():
        end = time.monotonic() + 0.25
        while time.monotonic() < end: pass

    async def serve(took):
        for number in range(10):
            await asyncio.sleep(0.002)
            start = time.monotonic()
            try: checkout(number)
            except KeyError: pass
            took.append(time.monotonic() - start)

    heap = [[] for _ in range(300000)]
    gc.disable()
    print("up", flush=True); input()
    took, collections, start = [], 0, time.process_time()
    asyncio.run(serve(took))
    collecting = time.process_time()
    while time.process_time() < collecting + 0.4:
        gc.collect(); collections += 1
    collecting = time.process_time() - collecting
    rivals = [threading.Thread(target=compete) for _ in range(2)]
    for rival in rivals: rival.start()
    for rival in rivals: rival.join()
    cpu = time.process_time() - start
    print(json.dumps([took, cpu, collecting, collections]), flush=True); input()
"""


def start_agent(tracer, *args):
    agent = tracer.start("agent", "--listen", "0", *args)
    return agent, Pages(agent.stderr)


def start_prometheus(spawn, tmp_path, pages):
    """Gives a function that returns the values of a query."""
    job = {"job_name": "agent", "static_configs": [{"targets": [pages.address]}]}
    config = {"global": {"scrape_interval": "200ms"}, "scrape_configs": [job]}
    (tmp_path / "prometheus.yml").write_text(json.dumps(config))
    options = "--config.file=prometheus.yml", "--storage.tsdb.path=data"
    server = spawn("prometheus", *options, "--web.listen-address=127.0.0.1:0")

    def query(text):
        server.expect("ready to receive web requests")
        address = re.search(r'"Listening on" address=(\S+)', server.stderr)[1]
        url = f"http://{address}/api/v1/query?query={urllib.parse.quote(text)}"
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as answer:
            return [float(each["value"][1]) for each in json.load(answer)["data"]["result"]]

    return query


def test_prometheus_gets_what_the_program_measured(tracer, spawn, python, script, tmp_path):
    target = spawn(python, script(SHOP, 'sh"o\\p.py'), "--password=secret")
    target.readline()
    labels = "--label", "zone.name=a b,tier=web"
    agent, pages = start_agent(tracer, "-F", "checkout", "--gc", *labels, "-p", target.pid)
    query = start_prometheus(spawn, tmp_path, pages)
    target.send()
    took, cpu, collecting, collections = json.loads(target.readline())

    def total(name, more=""):
        ours = r'program="sh\"o\\p.py",zone_name="a b",tier="web"'
        return sum(query(f"pybpftrace_{name}{{{ours}{more}}}"))

    wait_until(lambda: total("wait_seconds_total", ',reason="socket"') > 0.6, "a later scrape")
    calls = "call_duration_seconds"
    assert total(f"{calls}_count", ',function="checkout"') == 10
    assert total(f"{calls}_sum") == pytest.approx(sum(took), rel=0.1)
    assert total(f"{calls}_bucket", ',le="0.025"') == 0
    (median,) = query(f"histogram_quantile(0.5, pybpftrace_{calls}_bucket)")
    assert 0.025 < median < 2 * max(took)
    assert total("call_exceptions_total") == 2
    assert total("processes") == 1
    assert total("cpu_seconds_total") == pytest.approx(cpu, rel=0.3)
    assert total("gc_seconds_total") == pytest.approx(collecting, rel=0.3)
    assert total("gc_pause_seconds_count") == collections
    assert total("wait_seconds_total", ',reason="sleep"') >= 0.29
    assert total("gil_wait_seconds_total") > 0.1
    assert total("loop_stall_seconds_count") >= 10
    assert total("loop_stall_seconds_sum") >= 0.9 * sum(took)
    assert query("pybpftrace_agent_lost_events_total") == [0]

    page = pages.get("/metrics")
    assert b"secret" not in page
    promtool = spawn("promtool", "check", "metrics")
    promtool.popen.stdin.write(page)
    checked = promtool.wait()
    assert checked.stdout + checked.stderr == ""
    agent.stop()


def pprof(spawn, tmp_path, pages, path, *options):
    """Starts it, and gives a function that returns each function's milliseconds."""
    env = {"HOME": tmp_path, "PPROF_TMPDIR": tmp_path, "no_proxy": "*"}
    url = f"http://{pages.address}/debug/pprof/{path}"
    process = spawn("go", "tool", "pprof", "-top", "-unit=ms", *options, url, env=env)

    def result():
        rows = re.findall(r"^ *(\S+?)(?:ms)? .*% +(\S+)$", process.wait().stdout, re.MULTILINE)
        return {name: float(flat) for flat, name in rows if flat[0].isdigit()}

    return result


@pytest.mark.sanitize
def test_pprof_pulls_profiles(tracer, spawn, python, script, tmp_path):
    source = """
        import threading, time
        def nap(): time.sleep(1000)
        def spin():
            while True: pass
        threading.Thread(target=nap, daemon=True).start()
        print("up", flush=True); spin()
    """
    target = spawn(python, script(source, "busy.py"))
    target.readline()
    agent, pages = start_agent(tracer, "--label", "zone=a", "-p", target.pid)
    asked = [
        ("profile?seconds=1", "-tagfocus=program=busy.py", f"-tagignore=pid={target.pid + 1}"),
        ("profile?seconds=1", f"-tagignore=pid={target.pid}"),
        ("off_cpu?seconds=1", "-tagfocus=reason=sleep"),
        ("wall?seconds=1", "-tagfocus=zone=a"),
    ]
    results = [pprof(spawn, tmp_path, pages, *each) for each in asked]
    cpu, others, sleeping, wall = (result() for result in results)
    assert 0 < cpu["spin"] < 1200 and "nap" not in cpu
    assert not others
    assert sleeping["nap"] == pytest.approx(1000, rel=0.1) and "spin" not in sleeping
    assert wall["spin"] == pytest.approx(1000, rel=0.3)
    assert wall["nap"] == pytest.approx(1000, rel=0.3)
    agent.stop()


# Both functions wait at the same line and the same depth, far more often than stacks are walked.
FREQUENT = """
    import json, threading, time
    def wait(seconds): time.sleep(seconds)
    def often(): wait(0.0001)
    def seldom(): wait(0.02)
    def hang(): threading.Event().wait()
    def work():
        for _ in range(40):
            for function in [often] * 50 + [seldom]:
                start = time.monotonic() - time.thread_time()
                function()
                took[function.__name__] += 1000 * (time.monotonic() - time.thread_time() - start)
        print(json.dumps(took), flush=True)
        for _ in range(200): often()
        hang()
    took = {"often": 0, "seldom": 0}
    print("up", flush=True); input()
    threading.Thread(target=work, daemon=True).start(); input()
"""


@on("debian")
def test_frequent_waits_count_by_their_length(tracer, spawn, python, script, tmp_path):
    target = spawn(python, script(FREQUENT))
    target.readline()
    agent, pages = start_agent(tracer, "-p", target.pid)
    with contextlib.closing(pages.ask("/debug/pprof/off_cpu?seconds=600")) as pull:
        pages.get("/metrics")
        target.send()
        took = json.loads(target.readline())
        wait_until(lambda: pages.total("wait_seconds_total", reason="lock") > 0.2, "the hang")
        summary = agent.stop().stderr
        (tmp_path / "waits.pb.gz").write_bytes(pull.getresponse().read())
    top = spawn("go", "tool", "pprof", "-top", "-unit=ms", "waits.pb.gz").wait().stdout
    found = {name: float(ms) for ms, name in re.findall(r"([\d.]+)ms +\S+% +(\w+)$", top, re.M)}
    assert found["seldom"] == pytest.approx(took["seldom"], rel=0.2)
    assert found["often"] == pytest.approx(took["often"], rel=0.2, abs=150)
    assert found["hang"] > 200
    assert int(re.search(r"([\d,]+) events", summary)[1].replace(",", "")) < 1500


def test_requests_that_are_refused(tracer, spawn, python):
    target = spawn(python, "-c", "import time; print(flush=True); time.sleep(1000)")
    target.readline()
    agent, pages = start_agent(tracer, "-p", target.pid)
    assert pages.host == "127.0.0.1"
    wait_until(lambda: pages.total("wait_seconds_total", reason="sleep"))
    assert b"/metrics" in pages.get("/")
    pages.get("/debug/pprof/heap", status=404)
    pages.get("/metrics", "POST", status=405)
    for seconds in "0", "-1", "soon", "3601":
        assert b"at most 3600" in pages.get(f"/debug/pprof/profile?seconds={seconds}", status=400)

    def status():
        with contextlib.closing(pages.ask("/debug/pprof/profile?seconds=0.01")) as connection:
            return connection.getresponse().status

    pulls = [pages.ask("/debug/pprof/profile?seconds=3600") for _ in range(8)]
    wait_until(lambda: status() == 429)
    for pull in pulls:
        pull.close()
    wait_until(lambda: status() == 200)
    agent.stop()


def test_a_port_that_is_taken(tracer, python):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"localhost:{taken.getsockname()[1]}"
        result = tracer.run("agent", "--listen", address, "-d", "1", status=1)
    assert "Address already in use" in result.stderr and ": ready" not in result.stderr


@pytest.mark.parametrize(
    "args, cause",
    [
        ("--listen 70000", "is not PORT or HOST:PORT"),
        ("--listen ::1:9464", "is not PORT or HOST:PORT"),
        ("--otlp localhost:4318", "is not http://HOST"),
        ("--pyroscope http://me:secret@localhost", "give it in the environment"),
        ("--label region", "is not KEY=VALUE"),
        ("--label 1st=a", "is not a letter"),
        ("--label pod=a", "is taken"),
        ("--label a.b=1 --label a_b=2", "given twice"),
        ("--otlp http://localhost --interval 1ms", "at least 100ms"),
    ],
)
def test_misuse(tracer, args, cause):
    stderr = tracer.run("agent", *args.split(), status=2).stderr
    assert cause in stderr and "secret" not in stderr


# Names enough for several generations of the catalog, while calls, stalls and a pull are open.
CHURN = """
    import asyncio, time
    def slow(number):
        name = f"made_{number}_" + "x" * 900
        exec(f"def {name}(): time.sleep(0.011)\\n{name}()")
    async def main():
        for number in range(3000):
            await asyncio.sleep(0)
            slow(number)
    print("up", flush=True); input()
    asyncio.run(main())
    print("done", flush=True); input()
"""


@pytest.mark.long
def test_names_survive_rotation(tracer, spawn, python, script, tmp_path):
    target = spawn(python, script(CHURN))
    target.readline()
    agent, pages = start_agent(tracer, "-F", "slow", "--gc", "-p", target.pid)
    with contextlib.closing(pages.ask("/debug/pprof/off_cpu?seconds=600")) as pull:
        pages.get("/metrics")
        target.send()
        target.readline()
        wait_until(lambda: pages.total("call_duration_seconds_count", function="slow") == 3000)
        agent.stop()
        (tmp_path / "waits.pb.gz").write_bytes(pull.getresponse().read())
    traces = spawn("go", "tool", "pprof", "-traces", "waits.pb.gz").wait().stdout
    made = re.findall(r"made_(\d+)_x+\n +__main__.<module>\n +slow\n +main\n", traces)
    # A few waits are sampled, where others preempt it often.
    assert len(made) == traces.count("made_") and len(set(made)) > 2900


@pytest.mark.sanitize
def test_a_flight_recorder_beside_the_metrics(tracer, spawn, python, script, tmp_path):
    source = """
        import time
        def lookup(): time.sleep(0.15)
        def handle(slow):
            if slow: lookup()
        print("up", flush=True); input()
        for number in range(20): handle(number == 10)
        input()
    """
    target = spawn(python, script(source))
    target.readline()
    recorder = "--last", "1m", "--trigger", "handle>100ms"
    agent, pages = start_agent(tracer, *recorder, "-p", target.pid)
    target.send()
    agent.expect("wrote ")
    (recording,) = tmp_path.glob("pybpftrace-*.data")
    assert pages.total("call_duration_seconds_count", function="handle") == 20
    (call,) = tracer.run("watch", "--json", "-i", recording).of("slow_call")
    assert call["duration_ns"] >= 0.15e9 and "lookup" in json.dumps(call["breakdown"][0])
    agent.stop()


def test_a_process_whose_exit_goes_unseen_is_forgotten(cgroup, tracer, spawn, python, tmp_path):
    """The kernel tells only of the exits of those that are traced."""
    known = int(spawn(python, "-c", "import sys; print(sys.hexversion)").wait().stdout)
    versions = (each.to_bytes(8, "little") for each in (known, known & 0xFF00FFFF | 99 << 16))
    future = tmp_path / "python3.99"
    future.write_bytes(python.path.read_bytes().replace(*versions))
    future.chmod(0o755)
    agent, pages = start_agent(tracer, "--cgroup", cgroup)
    enter = "sh", "-c", f'echo $$ > {cgroup}/cgroup.procs; exec "$@"', "sh"
    target = spawn(*enter, future, "-c", "import sys; sys.stdin.read()")
    wait_until(lambda: pages.total("agent_untraced_processes") == 1)
    target.wait()
    wait_until(lambda: pages.total("agent_untraced_processes") == 0)
    agent.stop()


def test_the_names_of_a_dead_process_leave_the_maps(tracer, spawn, python, script):
    source = """
        import os, time
        print(flush=True); input()
        if not os.fork():
            for n in range(20): exec(f"def nap_{n}(): time.sleep(0.01)\\nnap_{n}()")
            print(flush=True); input(); os._exit(0)
        os.wait(); input()
    """
    target = spawn(python, script(source))
    target.readline()
    agent, _ = start_agent(tracer, "-p", target.pid)
    target.send()
    target.readline()
    assert map_entries(agent.pid) > 40
    target.send()
    wait_until(lambda: map_entries(agent.pid) < 15)
    agent.stop()
