"""The agent as a guest in a JVM: its options, its messages, its symbols and what it puts on the socket."""
import io
import re
import shutil
import socket
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import MIB, PATIENCE, rows_at, total_at, wait_for

WIRE_STACK, WIRE_SAMPLE = 6, 7


@pytest.mark.parametrize("options, named, allowed", [
    ("intervall=1m", "intervall", "interval, rate, depth"),
    ("interval=lots", "interval=lots", "a size from 0 to 1g"),
    ("interval=2g", "interval=2g", "a size from 0 to 1g"),
    ("name=shop,rate=-1", "rate=-1", "a whole number"),
    ("depth=0", "depth=0", "from 1 to 8192"),
    ("paused=maybe", "paused=maybe", "true or false"),
    ("dir=" + "d" * 120, "dir=ddd", "bytes"),
], ids=lambda value: value[:20])
def test_a_wrong_option_stops_the_jvm_with_one_line(product, java_command, options, named, allowed):
    result = product.run(*java_command("Sites", flags=[product.agent_flag(options)]), status=1)
    (line,) = result.stderr.splitlines()
    assert named in line and allowed in line
    assert result.stdout == ""


def test_with_no_daemon_the_jvm_runs_and_the_agent_is_silent(start_jvm, jdk):
    jvm = start_jvm("Sites", jdk=jdk, agent="interval=16k")
    assert jvm.ask("churn", 256) == "ok"
    jvm.finish()
    assert jvm.stderr == ""


@pytest.mark.quick
def test_a_daemon_that_starts_late_gets_the_live_set(product, start_jvm, start_daemon):
    start_jvm("Sites", agent="interval=16k,rate=0").ask("keep", 64)
    start_daemon()
    wait_for(lambda: product.json("list")["jvms"], "the agent")
    assert total_at(product.json("top", "--gc"), "Sites.keep", "live_bytes") == pytest.approx(64 * MIB, rel=0.3)


def test_a_second_load_says_so_and_does_nothing(product, profiled_jvm, jdk):
    jvm = profiled_jvm("Sites", jdk=jdk, agent="name=first", flags=[product.agent_flag("name=second,paused")])
    (line,) = jvm.stderr.splitlines()
    assert "already loaded" in line
    jvm.ask("churn", 64)
    assert [listed["name"] for listed in product.json("list")["jvms"]] == ["first"]
    assert rows_at(product.json("top"), "Sites.churn")


def test_a_copy_from_another_installation_counts_as_a_second_load(product, profiled_jvm, tmp_path):
    copy = shutil.copy(product.agent, tmp_path)
    jvm = profiled_jvm("Sites", agent="name=first", flags=[f"-agentpath:{copy}=name=second"])
    assert "already loaded" in jvm.stderr
    assert [listed["name"] for listed in product.json("list")["jvms"]] == ["first"]


@pytest.mark.quick
def test_a_paused_agent_samples_only_after_start(product, profiled_jvm, jdk):
    jvm = profiled_jvm("Sites", jdk=jdk, agent="paused")
    jvm.ask("spill", 64)
    status = product.json("status")
    assert (status["agent"]["sampling"], status["totals"]["samples"]) == (False, 0)
    product.ctl("start")
    jvm.ask("churn", 128)
    view = product.json("top")
    assert rows_at(view, "Sites.churn") and not rows_at(view, "Sites.spill")


def test_a_jvm_is_named_after_its_main_class_unless_it_is_given_a_name(product, profiled_jvm):
    plain, named = profiled_jvm("Sites"), profiled_jvm("Sites", agent="name=checkout")
    assert {listed["pid"]: listed["name"] for listed in product.json("list")["jvms"]} == \
        {plain.pid: "Sites", named.pid: "checkout"}
    assert product.json("status", "checkout")["jvm"]["pid"] == named.pid


def test_the_dir_option_wins_over_the_environment(product, daemon, start_jvm, monkeypatch):
    with monkeypatch.context() as changed:
        changed.setenv("HEAPSAMPLE_DIR", str(product.dir / "elsewhere"))
        jvm = start_jvm("Sites", agent=f"dir={product.dir}")
    (listed,) = wait_for(lambda: product.json("list")["jvms"], "the agent")
    assert listed["pid"] == jvm.pid


def test_a_stack_is_marked_only_when_depth_cuts_it(product, profiled_jvm):
    jvm = profiled_jvm("Sites", agent="depth=10,interval=16k")
    jvm.ask("deep", 8, 8)
    jvm.ask("deep", 9, 8)
    stacks = {row["stack_truncated"]: [frame.partition(":")[0] for frame in row["stack"]]
              for row in rows_at(product.json("top", "--by", "stack"), "Sites.churn")}
    assert stacks == {False: ["Sites.churn", *["Sites.descend"] * 8, "Sites$Deep.run"],
                      True: ["Sites.churn", *["Sites.descend"] * 9]}


def test_the_heap_is_reported_as_the_jvm_sees_it(product, profiled_jvm, jdk):
    jvm = profiled_jvm("Sites", jdk=jdk)
    jvm.ask("keep", 100)
    totals = product.json("top", "--gc")["totals"]
    assert totals["heap_max_bytes"] == int(jvm.ask("heap-max"))
    assert totals["heap_used_bytes"] == pytest.approx(int(jvm.ask("heap-used")), rel=0.1)
    assert 100 * MIB < totals["heap_used_bytes"] <= totals["heap_committed_bytes"] <= 256 * MIB


def record_sizes(stream):
    """The sizes of the records of each type, with their headers."""
    sizes = defaultdict(list)
    while header := stream.read(1):
        start, length, shift = stream.tell() - 1, 0, 0
        while (byte := stream.read(1)[0]) & 0x80:
            length |= (byte & 0x7F) << shift
            shift += 7
        sizes[header[0]].append(stream.seek(length | byte << shift, io.SEEK_CUR) - start)
    return sizes


def test_a_sample_with_a_known_stack_averages_at_most_24_bytes(product, start_jvm):
    with socket.socket(socket.AF_UNIX) as listener, ThreadPoolExecutor() as reader:
        listener.bind(str(product.dir / "agent.sock"))
        listener.listen()
        listener.settimeout(PATIENCE)
        jvm = start_jvm("Sites", agent="interval=64k,rate=0")
        with listener.accept()[0] as connection, connection.makefile("rb") as stream:
            connection.settimeout(PATIENCE)
            received = reader.submit(stream.read)
            jvm.ask("deep", 50, 512)
            jvm.finish()
            sizes = record_sizes(io.BytesIO(received.result()))
    samples = sizes[WIRE_SAMPLE]
    assert len(samples) > 4000 > 20 * len(sizes[WIRE_STACK])
    assert sum(samples) / len(samples) <= 24


@pytest.mark.quick
def test_the_agent_exports_only_its_entry_points(product):
    symbols = product.run("nm", "--dynamic", "--defined-only", "--format=just-symbols", product.agent).stdout
    assert set(symbols.split()) == {"Agent_OnLoad", "Agent_OnAttach", "Agent_OnUnload"}


@pytest.mark.quick
def test_the_agent_needs_only_the_c_library_and_stays_loaded(product):
    dynamic = product.run("readelf", "--dynamic", product.agent).stdout
    needed = set(re.findall(r"\(NEEDED\).*\[(.*?)\.so", dynamic))
    # The dynamic loader is part of the C library, and provides thread-local storage.
    assert {name for name in needed if not name.startswith("ld-")} == {"libc", "libm"}
    assert "NODELETE" in dynamic
