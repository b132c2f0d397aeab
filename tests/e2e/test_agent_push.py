"""What the agent pushes, and what it does about servers that do not take it."""

import base64
import gzip
import json
import socket
import ssl
import subprocess
import time

import pytest
from google.protobuf import descriptor_pb2, message_factory
from harness import wait_until
from harness.agent import SILENCE, Pages, Receiver
from harness.paths import CACHE

PPROF_PROTO = "/usr/share/gocode/src/github.com/google/pprof/proto"

# No package has Pyroscope's definitions. These are the numbers of its api/push/v1/push.proto.
PUSH_PROTO = """
    syntax = "proto3";
    import "profile.proto";
    message Request { repeated Series series = 1; }
    message Series { repeated Pair labels = 1; repeated Raw samples = 2; }
    message Pair { string name = 1; string value = 2; }
    message Raw { bytes raw_profile = 1; }
"""

# It fails on a field that the published definitions do not have.
DECODE_OTLP = """
import gzip, sys
from google.protobuf.json_format import MessageToJson
from opentelemetry.proto.collector.profiles.v1development import profiles_service_pb2 as service
request = service.ExportProfilesServiceRequest.FromString(gzip.decompress(sys.stdin.buffer.read()))
size = request.ByteSize()
request.DiscardUnknownFields()
assert request.ByteSize() == size
print(MessageToJson(request, always_print_fields_with_no_presence=True))
"""

WORKER = """
    import threading, time
    def nap(): time.sleep(1000)
    def spin():
        while time.process_time() < 0.6: pass
    threading.Thread(target=nap, daemon=True).start()
    spin()
"""


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture
def sleeper(spawn, python):
    target = spawn(python, "-c", "import time; print(flush=True); time.sleep(1000)")
    target.readline()
    return target


def read_pyroscope(body, script):
    """Each series as its labels and, for each stack, the amount."""
    path = script(PUSH_PROTO, "push.proto")
    command = ["protoc", f"-I{PPROF_PROTO}", f"-I{path.parent}", "--include_imports"]
    schema = subprocess.check_output([*command, "-o/dev/stdout", path])
    messages = message_factory.GetMessages(descriptor_pb2.FileDescriptorSet.FromString(schema).file)
    for series in messages["Request"].FromString(body).series:
        (raw,) = series.samples
        profile = messages["perftools.profiles.Profile"].FromString(
            gzip.decompress(raw.raw_profile)
        )
        text = profile.string_table
        functions = {function.id: text[function.name] for function in profile.function}
        names = {place.id: functions[place.line[0].function_id] for place in profile.location}
        assert abs(profile.time_nanos / 1e9 - time.time()) < 120 and profile.duration_nanos
        assert text[profile.sample_type[-1].unit] == "nanoseconds"
        yield (
            {pair.name: pair.value for pair in series.labels},
            [([names[at] for at in each.location_id], each.value[-1]) for each in profile.sample],
        )


def read_otlp(body):
    """The same. The labels have the type of the samples too."""
    python = CACHE / "otlp/bin/python"
    if not python.exists():
        pytest.skip(f"{python} is not installed; see docs/testing.md")
    request = json.loads(subprocess.check_output([python, "-c", DECODE_OTLP], input=body))
    tables = request["dictionary"]
    text = tables["stringTable"]
    assert len(tables) == 7 and text[0] == ""
    for table in tables.values():
        assert len(table) == len(set(map(json.dumps, table)))

    def name(location):
        (line,) = tables["locationTable"][location]["lines"]
        return text[tables["functionTable"][line["functionIndex"]]["nameStrindex"]]

    def read(sample, period):
        stack = tables["stackTable"][sample["stackIndex"]]["locationIndices"]
        return list(map(name, stack)), int(*sample["values"]) * period

    for resource in request["resourceProfiles"]:
        pairs = resource["resource"]["attributes"]
        labels = {pair["key"]: pair["value"]["stringValue"] for pair in pairs}
        for profile in resource["scopeProfiles"][0]["profiles"]:
            assert abs(int(profile["timeUnixNano"]) / 1e9 - time.time()) < 120
            yield (
                {**labels, "type": text[profile["sampleType"]["typeStrindex"]]},
                [read(sample, int(profile["period"]) or 1) for sample in profile["samples"]],
            )


def seconds_in(series, function, labels):
    chosen = (samples for own, samples in series if labels.items() <= own.items())
    return sum(ns for samples in chosen for stack, ns in samples if stack[0] == function) / 1e9


@pytest.mark.sanitize
def test_pushed_profiles(tracer, python, script):
    env = {
        "PYROSCOPE_BASIC_AUTH_USER": "me",
        "PYROSCOPE_BASIC_AUTH_PASSWORD": "secret",
        "PYROSCOPE_TENANT_ID": "shop",
        "OTEL_EXPORTER_OTLP_HEADERS": "Authorization=Bearer%20other, X-Team=a=b",
    }
    with Receiver() as pyroscope, Receiver() as otlp:
        outputs = "--pyroscope", f"{pyroscope.url}/behind/", "--otlp", otlp.url
        launched = "--", python, script(WORKER, "worker.py")
        result = tracer.run("agent", *outputs, "--label", "zone.name=a", *launched, env=env)
    assert "listening" not in result.stderr

    (push,) = pyroscope.pushes
    assert push.path == "/behind/push.v1.PusherService/Push"
    assert push.headers["Content-Type"] == "application/proto"
    assert push.headers["Authorization"] == f"Basic {base64.b64encode(b'me:secret').decode()}"
    assert push.headers["X-Scope-OrgID"] == "shop" and "X-Team" not in push.headers
    series = list(read_pyroscope(push.body, script))
    ours = {"program": "worker.py", "zone_name": "a", "host": socket.gethostname()}
    assert all(labels["service_name"] for labels, _ in series)
    assert 0.4 < seconds_in(series, "spin", {**ours, "__name__": "process_cpu"}) < 0.8
    assert seconds_in(series, "nap", {**ours, "__name__": "off_cpu"}) > 0.4

    (push,) = otlp.pushes
    assert push.path == "/v1development/profiles"
    assert push.headers["Content-Type"] == "application/x-protobuf"
    assert push.headers["Content-Encoding"] == "gzip"
    assert push.headers.get_all("Authorization") == ["Bearer other"]
    assert push.headers["X-Team"] == "a=b"
    series = list(read_otlp(push.body))
    ours = {"program": "worker.py", "zone.name": "a", "host.name": socket.gethostname()}
    assert all(labels["service.name"] for labels, _ in series)
    assert 0.4 < seconds_in(series, "spin", {**ours, "type": "samples"}) < 0.8
    assert seconds_in(series, "nap", {**ours, "type": "off_cpu"}) > 0.4


def start_pushing(tracer, sleeper, *args):
    agent = tracer.start("agent", "--listen=0", "--interval=100ms", *args, "-p", sleeper.pid)
    pages = Pages(agent.stderr)

    def pushes(protocol, result):
        return pages.total("agent_pushes_total", protocol=protocol, result=result)

    return agent, pages, pushes


def test_429_and_500(tracer, sleeper):
    busy, broken = (429, {"Retry-After": 2}, b"slow down"), (500, {}, b"\x1b[31moops")
    partly_rejected = 200, {}, b"\x0a\x07\x08\x01\x12\x03old"
    with Receiver(broken, broken) as pyroscope, Receiver(busy, broken, partly_rejected) as otlp:
        outputs = "--pyroscope", pyroscope.url, "--otlp", otlp.url
        agent, _, pushes = start_pushing(tracer, sleeper, *outputs)
        wait_until(lambda: pushes("pyroscope", "sent") > 1 and pushes("otlp", "sent"))
        assert (pushes("pyroscope", "retried"), pushes("pyroscope", "refused")) == (2, 0)
        assert (pushes("otlp", "retried"), pushes("otlp", "refused")) == (1, 2)
        stderr = agent.stop().stderr

    first, second, third, fourth, *_ = pyroscope.pushes
    assert first.body == second.body == third.body != fourth.body
    assert second.time - first.time >= 0.5 and third.time - second.time >= 1
    # OTLP forbids another try after 500.
    first, second, third, *_ = otlp.pushes
    assert first.body == second.body != third.body and second.time - first.time >= 2
    assert "429, slow down" in stderr and "200, old" in stderr and "\x1b" not in stderr
    assert stderr.count("takes pushes again") == 2 and "2 of " in stderr


def test_silence_stops_nothing(tracer, sleeper):
    with Receiver(usual=SILENCE) as silent:
        agent, pages, pushes = start_pushing(tracer, sleeper, "--otlp", silent.url)
        wait_until(lambda: silent.pushes)
        queued = pages.total("agent_push_queue_bytes")
        wait_until(lambda: pages.total("agent_push_queue_bytes") > queued)
        assert not pushes("otlp", "sent")
        assert "were refused or dropped" in agent.stop().stderr


@pytest.mark.long
def test_silence_is_tried_again(tracer, sleeper):
    with Receiver(SILENCE) as late:
        agent, _, pushes = start_pushing(tracer, sleeper, "--pyroscope", late.url)
        wait_until(lambda: pushes("pyroscope", "sent") > 1)
        assert pushes("pyroscope", "retried") == 1
        assert "timed out" in agent.stop().stderr
    assert late.pushes[0].body == late.pushes[1].body


NOISY = """
    import os, time
    while True:
        name = "f" + os.urandom(400).hex()
        exec(f"def {name}(): time.sleep(0.011)\\n{name}()")
"""


@pytest.mark.long
def test_the_queue_is_bounded(tracer, spawn, python, script):
    crowd = spawn(
        "sh", "-c", 'for _ in $(seq 20); do "$@" & done; wait', "sh", python, script(NOISY)
    )
    with Receiver(usual=(503, {}, b"")) as down:
        agent, pages, pushes = start_pushing(tracer, crowd, "--otlp", down.url)
        wait_until(lambda: pushes("otlp", "dropped") > 3)
        assert 7 << 20 < pages.total("agent_push_queue_bytes") <= 8 << 20
        agent.stop()


def test_tls_is_verified_and_a_token_can_be_replaced(tracer, spawn, sleeper, tmp_path):
    key = "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", "key"
    names = "-subj", "/CN=mock", "-addext", "subjectAltName=IP:127.0.0.1"
    spawn("openssl", "req", "-x509", *key, *names, "-out", "certificate").wait()
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "certificate", tmp_path / "key")
    headers = tmp_path / "headers"
    headers.write_text("# ours\r\nAuthorization: Bearer one\r\n\r\n")
    with Receiver(tls=tls) as receiver:
        output = "--pyroscope", receiver.url, "--pyroscope-headers", headers
        agent, *_ = start_pushing(tracer, sleeper, *output)
        agent.expect("SSL certificate problem")
        agent.stop()
        assert not receiver.pushes

        agent, *_ = start_pushing(tracer, sleeper, *output, "--ca-file", "certificate")
        for token in "one", "two":
            (tmp_path / "new").write_text(f"Authorization: Bearer {token}")
            (tmp_path / "new").rename(headers)
            wanted = f"Bearer {token}"
            wait_until(lambda t=wanted: t in [p.headers["Authorization"] for p in receiver.pushes])
        agent.stop()

    headers.write_text("secret\n")
    stderr = tracer.run("agent", *output, "-p", sleeper.pid, status=1).stderr
    assert f"line 1 of {headers}" in stderr and "secret" not in stderr
