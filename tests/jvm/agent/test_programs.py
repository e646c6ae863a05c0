"""Real programs, from start to end: the H2 database under load, and javac."""
from pathlib import Path

import pytest

from harness import CHECKED, JVM_COMPLAINT, MIB, WORKLOADS, require
from readers import check_sites

H2 = Path("/usr/share/java/h2.jar")


@pytest.fixture
def h2():
    require(H2.exists(), f"no {H2}: install libh2-java")
    return H2


@pytest.fixture
def profile_run(product, jhat, visualvm):
    """Runs a command under `heapsamplectl run`, checks its file in both readers, and returns its `top` and stdout."""
    def run(*command):
        result = product.ctl("run", "-o", "run.hprof", "--", *command)
        assert not JVM_COMPLAINT.search(result.stderr), result.stderr
        for reader in jhat, visualvm:
            top, _ = check_sites(product, reader, product.cwd / "run.hprof")
        assert top["jvm"]["state"] == "exited"
        return top, result.stdout
    return run


def test_a_run_of_h2_gives_a_file_that_both_readers_open(profile_run, java_command, h2):
    top, output = profile_run(*java_command("H2Load", 2, jars=[h2], flags=["-Xmn16m"]))
    assert [line.split()[:2] for line in output.splitlines()] == [["round", "1"], ["round", "2"]]
    assert top["rows"][0]["site"].startswith("H2Load.note:")
    assert any(row["site"].startswith("org.h2.") and row["live_bytes"] for row in top["rows"])


def test_a_run_of_javac_gives_a_file_that_both_readers_open(product, profile_run, default_jdk):
    flags = [f"-J{flag}" for flag in (*CHECKED, "-Xmn8m")]
    top, _ = profile_run(default_jdk.tool("javac"), *flags, "-encoding", "UTF-8", "-d", "classes",
                         *WORKLOADS.values())
    assert (product.cwd / "classes" / "H2Load.class").exists()
    assert any(frame.startswith("com.sun.tools.javac.") for row in top["rows"] for frame in row["stack"])
    assert top["totals"]["live_bytes"] > 0


def test_the_live_total_of_a_full_h2_is_within_a_tenth_of_the_used_heap(product, profiled_jvm, h2):
    # At the default interval, noise alone would miss a tenth about once in 5,000 runs.
    jvm = profiled_jvm("H2Load", jars=[h2], agent="interval=256k", flags=["-Xmx1g"])
    jvm.ask("fill", 560_000)
    jvm.ask("round")
    live = product.json("top", "--gc")["totals"]["live_bytes"]
    used = int(jvm.ask("heap-used"))
    assert used > 700 * MIB
    assert live == pytest.approx(used, rel=0.1)
