"""No collector makes short-lived objects look live."""
import pytest

from harness import KIB, MIB, collector_flags, total_at, wait_for

INTERVAL = 64 * KIB
KEPT = 16 * MIB

# One thread churns, and a collection can catch it with two arrays: the one it has stored and the one it is making.
# A concurrent collector has several such moments in a cycle.
IN_FLIGHT = 6 * (INTERVAL + KIB)


def check_live(view):
    assert total_at(view, "Sites.churn", "live_bytes") <= IN_FLIGHT
    assert total_at(view, "Sites.keep", "live_bytes") == pytest.approx(KEPT, rel=0.5)


@pytest.mark.parametrize("collector", ["G1", "Parallel", "Serial", "Z", "Shenandoah"])
def test_short_lived_objects_are_never_live(product, profiled_jvm, jdk, collector):
    jvm = profiled_jvm("Sites", jdk=jdk, agent=f"interval={INTERVAL},rate=0", flags=collector_flags(jdk, collector))
    jvm.ask("keep", KEPT // MIB)
    first = product.json("top", "--gc")["totals"]["collections"]
    jvm.ask("churn-forever")

    def collected_by_itself():
        view = product.json("top")
        check_live(view)
        return view["totals"]["collections"] >= first + 4 and total_at(view, "Sites.churn", "alloc_bytes") > 512 * MIB
    wait_for(collected_by_itself, "some collections")

    for _ in range(2):
        check_live(product.json("top", "--gc"))


def test_questions_during_zgc_s_marking_do_not_make_churn_survive(product, profiled_jvm, default_jdk):
    """In a heap that keeps filling up, where the agent often has no room for a sentinel."""
    jvm = profiled_jvm("Sites", agent=f"interval={INTERVAL},rate=0", flags=collector_flags(default_jdk, "Z"))
    jvm.ask("churn-forever")

    def collected_often():
        totals = product.json("status")["totals"]
        assert totals["live_bytes"] < 16 * MIB
        return totals["collections"] >= 60
    wait_for(collected_often, "the collections")
