"""The example's alert rules, run by promtool on what a real daemon said of real JVMs."""
import json
import os
import re
import signal
import time

from harness import wait_for
from metrics import series_of, tool

SMALL = ["-Xmx32m", "-XX:+UseSerialGC", "-Xlog:jvmti=off"]
SERIES = re.compile(r"(?m)^(\w+)(?:\{(.*)\})? (\S+)$")


class Recording:
    """Scrapes as each of the two setups in the manual does. Every scrape stands for one minute."""

    def __init__(self, product, *alerts):
        self.product, self.alerts = product, "|".join(alerts)
        (self.example,) = product.prefix.glob("share/doc/*/examples/prometheus")
        self.dropped = re.search(r"regex: (\S+)\s+action: drop", (self.example / "prometheus.yml").read_text())[1]
        self.minutes = {"two jobs": [], "one job": []}
        self.checks = []

    @staticmethod
    def _page(port, path, labels):
        target = ",".join(f'{name}="{value}"' for name, value in labels.items() if not name.startswith("__"))
        return {f"{name}{{{','.join(filter(None, (own, target)))}}}": value
                for name, own, value in SERIES.findall(port.get(path).decode())}

    def scrape(self, port, minutes=1):
        whole = self._page(port, "/metrics", {"job": "heapsampled", "instance": "host"})
        apart = {series: value for series, value in whole.items() if not re.fullmatch(self.dropped, series)}
        for labels in (group["labels"] for group in port.json("/v1/targets")):
            apart |= self._page(port, f"/metrics?jvm={labels['__param_jvm']}", {**labels, "job": "heapsample"})
        self.minutes["one job"] += [whole] * minutes
        self.minutes["two jobs"] += [apart] * minutes

    def expect(self, **names):
        """As of the last scrape, each alert fires once for each name that it is given here, and for no other."""
        self.checks.append({
            "eval_time": f"{len(self.minutes['one job']) - 1}m",
            "expr": f'count by (alertname, service_name) (ALERTS{{alertname=~"{self.alerts}", alertstate="firing"}})',
            "exp_samples": [{"labels": f'{{alertname="{alert}", service_name="{name}"}}', "value": 1}
                            for alert in names for name in names[alert]]})

    def check(self):
        tests = [{"name": setup, "interval": "1m", "promql_expr_test": self.checks, "input_series": [
            {"series": series, "values": " ".join(page.get(series, "stale") for page in pages)}
            for series in set().union(*pages)]} for setup, pages in self.minutes.items()]
        path = self.product.cwd / "recorded.test.yml"
        path.write_text(json.dumps({"rule_files": [str(self.example / "heapsample.rules.yml")],
                                    "evaluation_interval": "1m", "tests": tests}))
        result = self.product.run(tool("promtool"), "test", "rules", path, status=None)
        assert result.returncode == 0, result.stdout + result.stderr


def test_every_error_and_every_loss_raises_its_alert_at_once(product, start_port, start_jvm):
    def until(name, key, value):
        wait_for(lambda: any((jvm["name"], jvm[key]) == (name, value) for jvm in port.json("/v1/jvms")["jvms"]),
                 f"{name} to have the {key} {value}")

    def start(name):
        jvms[name] = start_jvm("Ordeal", agent=f"name={name}", flags=SMALL)
        until(name, "state", "running")
        return name

    def exhaust(name):
        def errors():
            return port.json(f"/v1/status?jvm={name}")["totals"]["out_of_memory_errors"]
        before = errors()
        wait_for(lambda: jvms[name].ask("exhaust") and errors() > before, "the error")
        return name

    def finish(name):
        jvms[name].finish()
        until(name, "state", "exited")

    def kill(name):
        jvms[name].kill()
        until(name, "state", "lost")

    port, jvms, recording = start_port(), {}, Recording(product, "JvmOutOfMemory", "JvmLost")
    exhaust(start("early"))
    kill(start("first"))
    start("later")
    start("clean")
    recording.scrape(port)
    recording.expect(JvmOutOfMemory=["early"])
    recording.scrape(port)
    recording.expect(JvmOutOfMemory=["early"], JvmLost=["first"])

    finish("clean")
    finish(exhaust(start("unscraped")))
    kill(exhaust("later"))
    recording.scrape(port)
    recording.expect(JvmOutOfMemory=["early", "unscraped", "later"], JvmLost=["first"])
    recording.scrape(port)
    recording.expect(JvmOutOfMemory=["early", "unscraped", "later"], JvmLost=["first", "later"])
    recording.scrape(port, minutes=15)
    recording.expect()

    # A restart raises none of them again, nor one for a JVM that a scrape meets before it has reconnected.
    start("meanwhile")
    port.daemon.stop()
    jvms["meanwhile"].kill()
    os.kill(jvms["early"].pid, signal.SIGSTOP)
    try:
        port = start_port()
        recording.scrape(port)
        recording.expect()
    finally:
        os.kill(jvms["early"].pid, signal.SIGCONT)
    until("early", "state", "running")
    recording.scrape(port)
    recording.expect(JvmLost=["meanwhile"])
    exhaust("early")
    recording.scrape(port)
    recording.expect(JvmOutOfMemory=["early"], JvmLost=["meanwhile"])
    recording.check()


def test_a_jvm_that_does_little_but_collect_raises_an_alert(product, port, start_jvm):
    started = time.monotonic()
    busy, idle = (start_jvm("Hoard", agent=f"name={name}", flags=["-XX:+UseSerialGC"]) for name in ("busy", "idle"))
    busy_id, _ = port.wait_for_jvms(busy, idle)
    busy.ask("fill", 64)
    for _ in range(5):
        busy.ask("gc")
    paused = int(busy.ask("collector").split()[0]) / 1000
    port.json(f"/v1/status?jvm={busy_id}")
    series = series_of(port, f"?jvm={busy_id}")
    assert series["jvm_gc_pauses_total"] >= 5
    assert paused / 2 < series["jvm_gc_pause_seconds_total"] < time.monotonic() - started

    busy.send("\n".join(["gc"] * 15_000))
    try:
        wait_for(lambda: series_of(port, f"?jvm={busy_id}")["jvm_gc_pause_ratio"] > 0.6, "the pauses to take over")
        recording = Recording(product, "JvmMostlyCollecting")
        recording.scrape(port, minutes=3)
    finally:
        busy.kill()
    recording.expect(JvmMostlyCollecting=["busy"])
    recording.check()
