"""A JVM in a death spiral: every view says so first, and the leak is still named."""
import re

import pytest

from harness import collector_flags, wait_for

SHARE = r"GC pauses took <?\d+% of the last 10 s"
WORDS = {"heap_full": "The JVM is nearly out of memory", "thrashing": "The JVM is doing little but collect garbage",
         "out_of_memory": "The JVM is out of memory"}


def leaks_once(product, *pressures):
    """Saves spiral.hprof, so that all views are of one moment."""
    def reached():
        view = product.json("leaks", product.snapshot("--force", name="spiral.hprof"))
        return view if view["pressure"] in pressures else None
    return wait_for(reached, " or ".join(pressures))


def assert_said_first(product, words):
    for command in ("leaks", "top", "garbage"):
        assert product.ctl(command, "spiral.hprof").stdout.splitlines()[1].startswith(words)
    assert product.ctl("status", "spiral.hprof").stdout.startswith(words)
    assert product.json("report", "--force", "-o", "spiral.html", "spiral.hprof")["sentence"].startswith(words)


def assert_said_first_of_several(product, profiled_jvm, words):
    calm = product.snapshot(profiled_jvm("Sites").pid, name="calm.hprof")
    assert "The JVM" not in product.ctl("status", calm).stdout
    alone, words = words, words.replace("The JVM", "The JVM spiral.hprof")
    assert product.ctl("top", calm, "spiral.hprof").stdout.splitlines()[1].startswith(words)
    assert product.json("report", "--merge", calm, "spiral.hprof")["sentence"].startswith(words)
    assert product.json("report", calm, "spiral.hprof")["sentence"].startswith(alone)


def assert_leak_is_named(product, view):
    assert (view["answer"], view["full_in_ms"]) == ("growing", 0)
    assert re.search(r"\. Spiral\.leak:\d+ leaks .* is full\.$", view["sentence"])
    product.ctl("leaks", "--fail-on-growth", "spiral.hprof", status=1)


# How much of 96 MiB makes each collector struggle, and what that looks like. G1 and Shenandoah pause for less of it.
@pytest.mark.parametrize("collector, mebibytes, pressures", [
    ("Serial", 88, ["thrashing"]), ("Parallel", 70, ["thrashing"]),
    ("G1", 89, ["heap_full", "thrashing"]), ("Shenandoah", 88, ["heap_full", "thrashing"]),
])
def test_thrashing_and_then_the_errors_come_first(product, profiled_jvm, default_jdk, collector, mebibytes, pressures):
    jvm = profiled_jvm("Spiral", mebibytes, flags=["-Xmx96m", *collector_flags(default_jdk, collector)])
    view = leaks_once(product, *pressures)
    assert view["totals"]["out_of_memory_errors"] == 0
    assert re.search(SHARE, view["sentence"])
    assert_said_first(product, WORDS[view["pressure"]])
    assert_leak_is_named(product, view)

    if collector == "Shenandoah":  # it crawls for minutes before it throws
        jvm.kill()
        return
    jvm.send("overflow")
    view = leaks_once(product, "out_of_memory")
    jvm.kill()
    assert re.search(SHARE, view["sentence"])
    assert_said_first(product, WORDS["out_of_memory"])
    assert_said_first_of_several(product, profiled_jvm, WORDS["out_of_memory"])
    assert_leak_is_named(product, view)
