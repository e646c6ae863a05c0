"""Churns classes and threads under queries, censuses and daemon restarts, and fails unless all stays level."""
import argparse
import os
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import harness
import jdks
from footprint import resident_bytes
from harness import MIB
from rig import Rig

ROUND_S, RESTARTS = 5, 8
QUERIES = (("top",), ("leaks",), ("status",), ("garbage",), ("census",), ("holders",), ("list",))
# By figure: its unit, and by how much of that the last quarter's median may exceed the second's, besides 5%.
ALLOWED = {"JVM, resident MiB": (MIB, 4), "agent's tables, MiB": (MIB, 1), "JVM, descriptors": (1, 0),
           "daemon, resident MiB": (MIB, 2), "daemon, descriptors": (1, 0)}


def descriptors(pid):
    return len(os.listdir(f"/proc/{pid}/fd"))


def start_daemon(product, stack):
    daemon = harness.Daemon(product)
    stack.callback(daemon.stop)
    daemon.wait_until_ready()
    return daemon


def soak(product, jvm, seconds, stack):
    """The figures after each round, in the order of ALLOWED. The daemon is stopped and killed by turns."""
    daemon, restarts, rounds = start_daemon(product, stack), 0, []
    start = time.monotonic()
    while (elapsed := time.monotonic() - start) < seconds:
        if elapsed > (restarts + 1) * seconds / RESTARTS:
            restarts += 1
            (daemon.kill if restarts % 2 else daemon.stop)()
            daemon = start_daemon(product, stack)
        harness.wait_for(lambda: "running" in [one["state"] for one in product.json("list")["jvms"]], "the agent")
        jvm.ask("tasks", 400)
        product.ctl(*QUERIES[len(rounds) % len(QUERIES)])
        agent_bytes = product.json("status")["agent"]["agent_bytes"]
        time.sleep(max(1, ROUND_S - (time.monotonic() - start - elapsed)))
        pid = daemon.process.pid
        rounds.append((resident_bytes(jvm.pid), agent_bytes, descriptors(jvm.pid), resident_bytes(pid),
                       descriptors(pid)))
    return rounds


def judge(rounds):
    """The first quarter is the warm-up."""
    quarter, level = len(rounds) // 4, True
    for (name, (unit, slack)), values in zip(ALLOWED.items(), zip(*rounds)):
        early, late = (statistics.median(part) / unit for part in (values[quarter:2 * quarter], values[-quarter:]))
        holds = late <= 1.05 * early + slack
        level &= holds
        print(f"{name:24}{early:8.1f} -> {late:8.1f}  {'level' if holds else 'GROWS'}")
    return level


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prefix", type=Path, required=True, help="where heapsample is installed")
    parser.add_argument("--minutes", type=float, default=60)
    options = parser.parse_args()
    if options.minutes < 1:
        parser.error("--minutes must be 1 or more")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="hs-", dir="/tmp")))
        os.environ["HEAPSAMPLE_DIR"] = str(folder)
        rig, product = Rig(options, folder / "classes"), harness.Product(options.prefix, folder, folder)
        jvm = harness.Jvm([jdks.system().tool("java"), "-Xms192m", "-Xmx192m", "-XX:+AlwaysPreTouch",
                           product.agent_flag(f"dir={folder}"), "-cp", rig.classes, "Turnover"], folder,
                          folder / "stderr")
        stack.callback(jvm.finish)
        assert jvm.read_line() == "ready"
        return 0 if judge(soak(product, jvm, 60 * options.minutes, stack)) else 1


if __name__ == "__main__":
    sys.exit(main())
