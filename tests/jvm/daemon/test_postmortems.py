"""However a JVM ends, it leaves a post-mortem, and the state folder stays within its caps."""
import os
import stat
import subprocess
import time

import pytest

from control import listed
from harness import MIB, end, total_at, wait_for
from records import DEATHS, GOODBYE, HELLO, OUT_OF_MEMORY, STATUS, greeting, record, replay, sample, varint
from settings import configured

DENSE = "interval=16k,rate=0"
NO_COLLECTION = ["-XX:+UseSerialGC", "-Xms256m", "-Xmn160m"]
FATAL = {"exit": ["-XX:+ExitOnOutOfMemoryError"],
         "crash": ["-XX:+CrashOnOutOfMemoryError", "-XX:-CreateCoredumpOnCrash"]}


def states(product):
    return {jvm["pid"]: jvm["state"] for jvm in product.json("list")["jvms"]}


@pytest.fixture
def finished_job(product, start_jvm):
    """Runs a JVM to its end, and returns the name of its post-mortem."""
    def run(kept_mib=4):
        jvm = start_jvm("Sites", agent=DENSE)
        wait_for(lambda: jvm.pid in states(product), "the agent")
        jvm.ask("keep", kept_mib)
        name = product.json("status", jvm.pid)["jvm"]["id"] + ".hprof"
        jvm.finish()
        return name
    return run


def saved(daemon, name):
    path = daemon.state_dir / name
    wait_for(path.with_suffix(".json").exists, f"the summary of {name}")
    return path


@pytest.mark.quick
@pytest.mark.parametrize("ending, state", [("finish", "exited"), ("kill", "lost")])
def test_every_view_works_on_an_ended_jvm_also_after_a_restart(product, daemon, start_daemon, profiled_jvm, ending,
                                                               state):
    jvm = profiled_jvm("Sites", agent=DENSE + ",name=Shop", flags=NO_COLLECTION)
    jvm.ask("keep", 16)
    jvm.ask("churn", 16)
    product.ctl("top", "--gc")
    jvm.ask("spill", 16)
    name = product.json("status")["jvm"]["id"]
    getattr(jvm, ending)()
    path = saved(daemon, f"{name}.hprof")
    assert [stat.S_IMODE(each.stat().st_mode) for each in (daemon.state_dir, path)] == [0o700, 0o600]

    views = {view: product.json(view, path) for view in ("status", "top", "garbage")}
    assert total_at(views["top"], "Sites.keep", "live_bytes") == pytest.approx(16 * MIB, rel=0.3)
    assert total_at(views["top"], "Sites.spill", "young_bytes") == pytest.approx(16 * MIB, rel=0.3)
    for _ in range(2):
        assert states(product) == {jvm.pid: state}
        for target in (jvm.pid, "Shop", name):
            assert {view: product.json(view, target) for view in views} == views
        daemon.stop()
        daemon = start_daemon()


@pytest.mark.parametrize("how", FATAL)
def test_a_fatal_out_of_memory_error_leaves_the_culprit(product, daemon, java_command, how):
    command = java_command("Sites", flags=[product.agent_flag(), "-Xmx64m", *FATAL[how]])
    assert product.run(*command, input="keep 999\n", status=None).returncode != 0
    (path,) = wait_for(lambda: [path for path in daemon.state_dir.glob("*.hprof")
                                if not product.json("status", path)["jvm"]["incident_of"]], "the post-mortem")
    top = product.json("top", path)
    assert top["jvm"]["state"] != "running"
    assert total_at(top, "Sites.keep", "live_bytes") + total_at(top, "Sites.keep", "young_bytes") > 24 * MIB


@pytest.mark.parametrize("how", FATAL)
def test_run_gives_its_file_after_a_fatal_out_of_memory_error(product, java_command, how):
    command = java_command("Sites", flags=["-Xmx64m", *FATAL[how]])
    assert product.ctl("run", "-o", "a.hprof", "--", *command, input="keep 999\n", status=None).returncode != 0
    assert total_at(product.json("top", "a.hprof"), "Sites.keep", "alloc_bytes") > 24 * MIB


def test_run_gives_a_file_for_each_of_a_hundred_jvms(product, default_jdk):
    script = 'for i in $(seq 100); do "$0" -Xint -XX:+UseSerialGC -version || exit; done'
    product.ctl("run", "-o", "job.hprof", "--", "sh", "-c", script, default_jdk.tool("java"))
    assert len(list(product.cwd.glob("job*.hprof"))) == 100


def test_over_the_size_cap_the_oldest_goes(product, start_daemon, finished_job):
    daemon = start_daemon()
    # Sizes vary by a third. So the cap has room for no third file, and the first is larger than any third.
    first, second = saved(daemon, finished_job(kept_mib=64)), saved(daemon, finished_job())
    daemon.stop()
    daemon = configured(start_daemon, product, state_max_size=first.stat().st_size + second.stat().st_size + 8192)
    assert len(states(product)) == 2
    third = saved(daemon, finished_job())
    wait_for(lambda: not first.exists(), "the oldest to go")
    assert second.exists() and third.exists() and len(states(product)) == 2


def test_what_is_over_the_age_cap_goes(product, start_daemon, finished_job):
    daemon = start_daemon()
    old, new = saved(daemon, finished_job()), saved(daemon, finished_job())
    daemon.stop()
    os.utime(old, (0, time.time() - 7200))
    configured(start_daemon, product, state_max_age="1h")
    assert [jvm["id"] for jvm in product.json("list")["jvms"]] == [new.stem]
    assert not list(daemon.state_dir.glob(f"{old.stem}*"))


@pytest.fixture
def small_disk(product, cleanups):
    folder = product.cwd / "state"
    folder.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", folder], capture_output=True).returncode:
        pytest.skip("this user may not mount a tmpfs")
    cleanups.callback(subprocess.run, ["umount", folder], check=True)
    return folder


def test_a_full_disk_costs_no_earlier_file_and_no_answer(product, small_disk, start_daemon, finished_job):
    daemon = start_daemon()
    first = saved(daemon, finished_job())
    before = first.read_bytes()
    with pytest.raises(OSError, match="No space"):
        (small_disk / "filler").write_bytes(bytes(2 * MIB))
    second = small_disk / finished_job()
    wait_for(lambda: "No space left" in daemon.log, "the failure")
    assert first.read_bytes() == before and not second.exists() and not list(small_disk.glob(".*"))
    assert total_at(product.json("top", second.stem), "Sites.keep", "alloc_bytes") > 2 * MIB

    (small_disk / "filler").unlink()
    daemon.stop()
    assert second.exists() and daemon.log.count("No space left") == 1


@pytest.mark.parametrize("stopping", [False, True], ids=["running", "stopping"])
def test_twenty_errors_at_one_time_each_get_their_incident_with_the_heap_of_that_moment(
        product, start_daemon, send, stopping):
    daemon = start_daemon()
    now = varint(int(time.time() * 1000))
    agents = [send(record(HELLO, "heapsample", 1, number, now, 0, "Fake") + replay(sample(), sample(), last=2))
              for number in range(1, 21)]
    wait_for(lambda: listed(daemon, "live_bytes") == [400] * 20, "the replays")
    with daemon.stopped():
        for agent in agents:
            agent.sendall(record(OUT_OF_MEMORY, 1, 0, 0, "Java heap space") + record(DEATHS, 0, 2, 1, 1)
                          + record(GOODBYE))
        if stopping:
            daemon.process.terminate()
    if stopping:
        assert end(daemon.process) == 0
        daemon = start_daemon()
    wait_for(lambda: listed(daemon, "state") == ["exited"] * 20, "the goodbyes")
    assert listed(daemon, "live_bytes") == [0] * 20
    daemon.stop()
    daemon = start_daemon()
    assert [incident["live_bytes"] for incident in product.json("list")["incidents"]] == [400] * 20
    assert daemon.warnings == []


def test_an_error_that_is_told_too_late_for_an_incident_is_logged_and_counted(port, send):
    a_minute_later = record(STATUS, 61_000)
    send(greeting(1) + replay() + a_minute_later + record(OUT_OF_MEMORY, 1, 0, 0, "Java heap space") + record(GOODBYE))
    wait_for(lambda: listed(port.daemon, "state") == ["exited"], "the goodbye")
    (line,) = port.daemon.warnings
    assert "saved no incident" in line and "id 00000001" in line and "late" in line
    assert b"\nheapsample_daemon_dropped_incidents_total 1\n" in port.get("/metrics")
