"""/metrics and the examples, as promtool and a real Prometheus read them."""
import http.client
import json
import os
import re
import shutil
import struct
import subprocess
import time
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import pytest

import manual
from connections import is_closed
from control import listed, occupy
from habits import LIGHT, SERIAL
from harness import PATIENCE, line_of, wait_for
from metrics import scrape, series_of, tool
from records import FRAME, GOODBYE, HELLO, SAMPLE, STACK, STRING, greeting, record, replay
from settings import configured

EXAMPLE_ADDRESS = "localhost:9477"


@pytest.fixture
def example(product, port):
    """A copy of the installed example, with the port's address and token."""
    (installed,) = product.prefix.glob("share/doc/*/examples/prometheus")
    folder = shutil.copytree(installed, product.cwd / "example")
    shutil.copy(port.token_file, folder / "heapsample.token")
    config = folder / "prometheus.yml"
    config.write_text(config.read_text().replace(EXAMPLE_ADDRESS, port.address))
    return folder


class Prometheus:
    """Runs the example on loopback, with seconds for its minutes."""

    def __init__(self, example, cleanups):
        config, log = example / "prometheus.yml", example / "log"
        config.write_text(config.read_text().replace("interval: 1m", "interval: 2s"))
        command = [tool("prometheus"), f"--config.file={config}", f"--storage.tsdb.path={example / 'data'}",
                   "--web.listen-address=127.0.0.1:0"]
        with log.open("w") as out:
            process = subprocess.Popen(command, stdout=out, stderr=out)
        cleanups.callback(process.wait)
        cleanups.callback(process.kill)

        def address():
            text = log.read_text()
            assert process.poll() is None, text
            return "Server is ready" in text and re.search(r"address=(127\.0\.0\.1:[1-9]\d*)\s", text)
        self.address = wait_for(address, "Prometheus")[1]

    def api(self, route):
        with closing(http.client.HTTPConnection(self.address, timeout=PATIENCE)) as client:
            client.request("GET", f"/api/v1/{route}")
            return json.load(client.getresponse())["data"]

    def found(self, query, count=1):
        """Waits until a query has so many results, and returns the labels of each with its "value"."""
        def ask():
            results = self.api(f"query?query={quote(query)}")["result"]
            return len(results) == count and results
        return [{**result["metric"], "value": float(result["value"][1])} for result in wait_for(ask, query)]


def agent_named(agent_id, name, class_names):
    """What an agent sends whose program and site have that name, with a live sample of each class."""
    def text(raw):
        return bytes([len(raw)]) + raw
    records = [record(STRING, 1, text(name)), record(FRAME, 1, 1, 1, 0, 0, 14), record(STACK, 1, 0, 1, 1)]
    for string, class_name in enumerate(class_names, 2):
        records += [record(STRING, string, text(class_name)),
                    record(SAMPLE, 1, 0, 0, 1, string, 0, 100, 0, struct.pack("<f", 2))]
    hello = record(HELLO, "heapsample", 1, agent_id, 0, 0, text(name), text(name))
    return hello + replay(*records, last=len(class_names))


def test_promtool_passes_the_example_and_the_tests_of_its_rules(product, example):
    product.run(tool("promtool"), "check", "config", "--lint-fatal", example / "prometheus.yml")
    product.run(tool("promtool"), "test", "rules", example / "heapsample.rules.test.yml")


def test_odd_names_reach_promtool_and_prometheus_whole(product, port, example, send, cleanups):
    name, cleaned = b'a"} 1\n# b\\n\xff\xc3\xa9\\', 'a"} 1?# b\\n?é\\'
    for agent_id in (1, 2):
        send(agent_named(agent_id, name, [b"A\xfe", b"A\xff", b"A\0", b'"', b'\\"', b""]))
    wait_for(lambda: listed(port.daemon, "live_bytes") == [1200] * 2, "the replays")
    for query, jvms in (("", 2), ("?jvm=00000001", 1)):
        product.run(tool("promtool"), "check", "metrics", input=scrape(port, query), encoding="utf-8")
        assert sum(name.startswith("site_live_bytes") for name in series_of(port, query)) == 4 * jvms
    sites = Prometheus(example, cleanups).found('heapsample_site_live_bytes{jvm_id="00000002"}', 4)
    assert {(site["service_name"], site["site"]) for site in sites} == {(cleaned, f"{cleaned}.{cleaned}:7")}
    assert {site.get("class", ""): site["value"] for site in sites} == {"A?": 600, '"': 200, '\\"': 200, "": 200}


def test_prometheus_discovers_two_jvms_and_finds_the_leaking_site(product, port, example, start_jvm, cleanups):
    leaky, steady = (start_jvm("Habits", habit, "trickle", "collect", agent=f"interval=64k,name={habit}",
                               flags=[LIGHT, *SERIAL, "-Xmx1g"]) for habit in ("leak", "loaded"))
    prometheus = Prometheus(example, cleanups)
    jvms = prometheus.found("heapsample_jvm_info", 2)
    assert {(jvm["service_name"], int(jvm["pid"])) for jvm in jvms} == {("leak", leaky.pid), ("loaded", steady.pid)}

    (site,) = prometheus.found("heapsample_site_growth_bytes_per_second and heapsample_site_growing == 1")
    leak = (str(leaky.pid), f"Habits.leak:{line_of('Habits', 'leak')}", "byte[]")
    assert (site["pid"], site["site"], site["class"]) == leak
    assert 0.5e6 < site["value"] < 8e6  # the workload keeps 2 MB a second
    (alert,) = prometheus.found('ALERTS{alertname="HeapLeakFillsHeap"}')
    assert (alert["pid"], alert["site"], alert["class"]) == leak
    prometheus.found('heapsample_site_live_bytes{site=~"Habits.loaded:.*"} > 16e6')
    prometheus.found('heapsample_daemon_jvms{state="running"} == 2')
    assert not [label for label in prometheus.api("labels") if label.startswith("exported_")]

    product.run(tool("promtool"), "check", "metrics", input=scrape(port))
    written = {name for name in prometheus.api("label/__name__/values") if name.startswith("heapsample_")}
    # These need an event or a container. test_alerts.py and test_gauges.py have their series.
    written |= set(re.findall(r"# TYPE (heapsample_(?:daemon_jvm|jvm_memory)_\w+)", scrape(port)))
    assert set(re.findall(r"heapsample_\w+", (example / "heapsample.rules.yml").read_text())) <= written
    described = manual.text()
    assert [name for name in written if f"`{name.removeprefix('heapsample_')}`" not in described] == []


@pytest.mark.quick
def test_the_health_counts_what_went_wrong(product, start_port, send):
    port = configured(start_port, product, max_jvms=1, max_control_connections=1)
    shutil.rmtree(port.daemon.state_dir)
    port.daemon.state_dir.touch()
    assert is_closed(send(b"no greeting"))
    only = send(greeting(1) + replay())
    assert is_closed(send(b"")) and is_closed(send(b""))
    only.sendall(record(GOODBYE))
    occupy(send)
    assert send(b"GET /v1/jvms HTTP/1.1\r\n\r\n", to="control.sock").recv(4096).startswith(b"HTTP/1.1 503")
    assert port.request("/metrics", headers={}).status == 401
    wait_for(lambda: series_of(port)["daemon_failed_saves_total"] > 0, "the save to fail")
    wait_for(lambda: series_of(port)['daemon_jvms{state="exited"}'] == 1, "the goodbye")
    series = series_of(port)
    assert series['daemon_refused_connections_total{socket="control"}'] >= 1
    assert series['daemon_refused_connections_total{socket="port"}'] == 1
    assert series['daemon_refused_connections_total{socket="agent"}'] == 2
    assert series['daemon_dropped_connections_total{socket="agent"}'] == 1


def test_cpu_and_memory_are_those_of_the_daemon_and_not_of_the_child_that_answers(start_port):
    def used():
        fields = Path(f"/proc/{port.daemon.process.pid}/stat").read_text().rpartition(")")[2].split()
        return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
    started = time.time()
    port = start_port()
    wait_for(lambda: all(scrape(port) for _ in range(20)) and used() >= 0.05, "the daemon to use some time")
    before, series, after = used(), series_of(port), used()
    assert before <= series["daemon_cpu_seconds_total"] <= after
    assert int(started) <= series["daemon_start_time_seconds"] <= time.time()
    pages = int(Path(f"/proc/{port.daemon.process.pid}/statm").read_text().split()[1])
    assert series["daemon_resident_bytes"] == pytest.approx(pages * os.sysconf("SC_PAGESIZE"), rel=0.3)
