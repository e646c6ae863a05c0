"""The agent tells the collections of the whole heap from the young ones."""
import re
import shutil
from pathlib import Path

import pytest

from harness import MIB, UNCHECKED, UNHURRIED, collector_flags, require_jdk, rows_at, wait_for

KEPT = 16 * MIB

# The JVM makes a few small strings of its own at the site, which stay. This is room for three samples of those.
STRAYS = MIB // 4

COLLECTORS = ["G1", "Parallel", "Serial", "Z", "Shenandoah"]

AGENT = "interval=64k,rate=0"


def old_collections(product):
    return product.json("status")["totals"]["old_collections"]


def view_after(product, count):
    """The first view that counts more than `count` old collections."""
    def counted():
        view = product.json("top")
        return view["totals"]["old_collections"] > count and view
    return wait_for(counted, "an old collection")


def kept(view):
    return sum(row["live_bytes"] for row in rows_at(view, "Sites.keep") if row["class"] == "byte[]")


def promote_and_release(product, jvm):
    """Leaves dead objects in the old generation, and returns the count of old collections."""
    jvm.ask("keep", KEPT // MIB)
    before = old_collections(product)
    view = product.json("top", "--gc")
    assert view["totals"]["old_collections"] > before
    assert kept(view) == pytest.approx(KEPT, rel=0.5)
    jvm.ask("release")
    return old_collections(product)


def churn_through(product, jvm, collections):
    wanted = product.json("status")["totals"]["collections"] + collections
    wait_for(lambda: jvm.ask("churn", 32) and product.json("status")["totals"]["collections"] >= wanted, "collections")


@pytest.mark.parametrize("collector", COLLECTORS)
def test_system_gc_counts_once_its_deaths_are_known(product, profiled_jvm, jdk, collector):
    jvm = profiled_jvm("Sites", jdk=jdk, agent=AGENT, flags=[*collector_flags(jdk, collector), UNCHECKED, "-Xmx1g"])
    count = promote_and_release(product, jvm)
    jvm.ask("gc")
    totals = (view := view_after(product, count))["totals"]
    assert kept(view) < STRAYS
    assert totals["old_collection_ms"] > 0


@pytest.mark.parametrize("collector", ["G1", "Parallel", "Serial"])
def test_young_collections_do_not_count(product, profiled_jvm, jdk, collector):
    flags = [*collector_flags(jdk, collector), "-Xms256m", "-Xmn16m"]
    jvm = profiled_jvm("Sites", jdk=jdk, agent=AGENT, flags=flags)
    churn_through(product, jvm, 20)
    assert old_collections(product) == 0
    count = promote_and_release(product, jvm)
    assert count == 1
    churn_through(product, jvm, 20)
    view = product.json("top")
    assert view["totals"]["old_collections"] == count
    assert kept(view) == pytest.approx(KEPT, rel=0.5)


@pytest.mark.quick
def test_a_concurrent_cycle_of_g1_counts(product, profiled_jvm, jdk):
    flags = [*collector_flags(jdk, "G1"), UNCHECKED, "-XX:+ExplicitGCInvokesConcurrent", "-Xms256m", "-Xmn16m",
             "-XX:MaxTenuringThreshold=0"]
    jvm = profiled_jvm("Sites", jdk=jdk, agent=AGENT, flags=flags)
    jvm.ask("keep", KEPT // MIB)
    churn_through(product, jvm, 2)
    jvm.ask("release")
    churn_through(product, jvm, 2)
    assert kept(product.json("top")) == pytest.approx(KEPT, rel=0.5)
    jvm.ask("gc")
    assert kept(view_after(product, 0)) < STRAYS


def generational_flags(version, collector):
    """For a concurrent collector that runs young cycles all the time, and old ones only when asked."""
    jdk = require_jdk(version)
    own = {"Z": ["-XX:ZCollectionIntervalMinor=0.02", "-XX:+ZCollectionIntervalOnly"],
           "Shenandoah": ["-XX:ShenandoahGCMode=generational", "-XX:ShenandoahGuaranteedYoungGCInterval=20",
                          "-XX:ShenandoahGuaranteedOldGCInterval=0"]}[collector]
    return jdk, [*collector_flags(jdk, collector), UNCHECKED, "-XX:+UnlockDiagnosticVMOptions", "-Xms1g", "-Xmx1g",
                 *own, *(["-XX:+ZGenerational"] if version == 21 else [])]


@pytest.mark.parametrize("version", [21, 25])
def test_only_the_major_cycles_of_zgc_count(product, profiled_jvm, version):
    jdk, flags = generational_flags(version, "Z")
    log = product.cwd / "gc.log"
    jvm = profiled_jvm("Sites", jdk=jdk, agent=AGENT, flags=[*flags, f"-Xlog:gc:{log}"])
    assert promote_and_release(product, jvm) == 1
    wanted = log.read_text().count("Minor Collection") + 20
    wait_for(lambda: log.read_text().count("Minor Collection") >= wanted, "minor cycles")
    assert old_collections(product) == 1
    jvm.ask("gc")
    assert kept(view_after(product, 1)) < STRAYS


def test_only_the_old_cycles_of_generational_shenandoah_count(product, profiled_jvm):
    jdk, flags = generational_flags(25, "Shenandoah")
    jvm = profiled_jvm("Sites", jdk=jdk, agent=AGENT, flags=flags)
    assert promote_and_release(product, jvm) == 1
    churn_through(product, jvm, 40)
    assert old_collections(product) == 1

    def counted():
        churn_through(product, jvm, 20)
        jvm.ask("gc")
        return old_collections(product) > 1
    wait_for(counted, "a canary to ripen")
    assert kept(product.json("top")) < STRAYS


def test_after_an_attach_only_later_collections_count(product, daemon, start_jvm, jdk):
    jvm = start_jvm("Sites", jdk=jdk, agent=None, flags=collector_flags(jdk, "G1"))
    jvm.ask("gc")
    product.ctl("attach", jvm.pid)
    assert old_collections(product) == 0
    jvm.ask("gc")
    assert view_after(product, 0)["totals"]["old_collections"] == 1


@pytest.mark.parametrize("collector", ["G1", "Serial", "Z"])
def test_a_census_stands_for_one_and_is_not_counted(product, start_daemon, start_jvm, jdk, collector):
    daemon = start_daemon()
    flags = [*collector_flags(jdk, collector), "-Xms1g", "-Xmx1g", *([] if collector == "Z" else ["-Xmn400m"])]
    jvm = start_jvm("Sites", jdk=jdk, agent=AGENT, flags=flags)
    wait_for(lambda: product.json("list")["jvms"], "the agent")
    jvm.ask("keep", KEPT // MIB)
    jvm.ask("churn", 16)
    census = product.json("census", *UNHURRIED)["census"]
    totals = (view := product.json("top"))["totals"]
    assert kept(view) == pytest.approx(KEPT, rel=0.5)
    assert totals["live_bytes"] - kept(view) < 2 * MIB
    assert totals["collections"] == totals["old_collections"] == 0
    assert totals["census_ms"] == totals["old_collection_ms"] == census["time_ms"]
    assert totals["heap_after_collection_bytes"] == census["bytes"]
    assert "Live is as of a census" in product.ctl("top").stdout

    jvm.ask("release")
    assert product.json("census", *UNHURRIED)["census"]["unreached_bytes"] == pytest.approx(kept(view), abs=2 * MIB)
    assert kept(product.json("top")) < STRAYS

    daemon.kill()
    shutil.rmtree(daemon.state_dir)
    start_daemon()
    wait_for(lambda: [each for each in product.json("list")["jvms"] if each["state"] == "running"], "the replay")
    view = product.json("top")
    assert view["totals"]["census_ms"] > census["time_ms"] and kept(view) < STRAYS


def test_resident_bytes_are_the_kernel_s(product, profiled_jvm):
    jvm = profiled_jvm("Sites", flags=["-Xms256m", "-XX:+AlwaysPreTouch"])
    reported = product.json("status")["totals"]["resident_bytes"]
    kibibytes = re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{jvm.pid}/status").read_text())[1]
    assert reported == pytest.approx(int(kibibytes) * 1024, rel=0.2)
