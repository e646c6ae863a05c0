"""diff, between two moments of one JVM and between two builds."""
import pytest

import harness
from harness import MIB, arrays_at

DENSE = "interval=64k,rate=0"


def check_change(row, mib):
    assert abs(row["live_bytes_change"] - mib * MIB) < 2.5 * row["live_bytes_change_error"]
    assert abs(row["new_live_bytes"] - row["old_live_bytes"] - row["live_bytes_change"]) <= 1


@pytest.mark.quick
def test_within_one_jvm_what_stayed_cancels(product, profiled_jvm):
    jvm = profiled_jvm("Spike", agent=DENSE)
    jvm.ask("cache", 60)
    old = product.snapshot("--gc")
    jvm.ask("spike", 20)
    view = product.json("diff", old, jvm.pid, "--gc")
    grown, level = arrays_at(view, "Spike.spike"), arrays_at(view, "Spike.cache")
    assert view["same_jvm"] and view["rows"][0] == grown and not grown["within_error"]
    check_change(grown, 20)
    assert level["live_bytes_change"] == 0 and level["within_error"]
    assert level["live_bytes_change_error"] < level["new_live_bytes_error"] / 5
    check_change(arrays_at(product.json("diff", jvm.pid, old, "--filter", "Spike.spike"), "Spike.spike"), -20)
    text = product.ctl("diff", old, jvm.pid).stdout.splitlines()
    assert [" ~ " in line for line in text if "byte[]" in line and "Spike." in line][:2] == [False, True]


def test_two_builds_are_matched_by_method(product, default_jdk, workloads, profiled_jvm):
    source = product.cwd / "Spike.java"
    source.write_text("\n" * 5 + harness.WORKLOADS[source.stem].read_text())
    product.run(default_jdk.tool("javac"), "-cp", workloads, "-d", "edited", source)
    old = profiled_jvm("Spike", agent=DENSE, flags=["-Xmn100m"])
    new = profiled_jvm("Spike", agent=DENSE, flags=[f"-Xbootclasspath/a:edited:{workloads}"])
    assert "no collection had run in OLD" in product.ctl("diff", old.pid, new.pid).stdout
    for jvm, mib in [(old, 10), (new, 40)]:
        jvm.ask("cache", 20)
        jvm.ask("spike", mib)
    view = product.json("diff", product.snapshot(old.pid, "--gc"), new.pid, "--gc")
    for method, mib in [("Spike.spike", 30), ("Spike.cache", 0)]:
        row = arrays_at(view, method)
        check_change(row, mib)
        assert row["moved"] and int(row["site"].split(":")[1]) == int(row["old_site"].split(":")[1]) + 5


def test_it_takes_two_targets(product):
    assert "OLD and NEW" in product.ctl("diff", "a.hprof", status=2).stderr
    assert "a.hprof" in product.ctl("diff", "a.hprof", "b.hprof", status=1).stderr
