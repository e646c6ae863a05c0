"""What the daemon makes of a real JVM's censuses, and which of them it keeps."""
import pytest

from control import ask, listed
from harness import MIB, wait_for
from readers import check_sites


def test_every_sample_is_placed_and_a_second_holder_gets_its_whole_share(product, profiled_jvm, jhat, visualvm):
    profiled_jvm("Warehouse", agent="interval=4k,rate=0").ask("fill")
    view = product.json("holders", "--gc", "--site", "Warehouse$Order.<init>")
    (site,) = view["sites"]
    assert site["searched_samples"] == site["samples"] > 2048, "far more than are asked for further holders"
    assert {row["path"][0]: row["share"] for row in view["rows"]} == {
        "Warehouse.BY_ID": pytest.approx(1), "Warehouse.BY_DATE": pytest.approx(1)}

    path = product.snapshot()
    assert product.json("census", path)["census"]["bytes"] > 56 * MIB
    for reader in jhat, visualvm:
        check_sites(product, reader, path)


def test_the_census_of_a_full_heap_outlasts_later_ones_a_kill_and_a_restart(product, daemon, start_daemon,
                                                                            profiled_jvm):
    jvm = profiled_jvm("Warehouse", agent="census=50", flags=["-Xmx64m"])
    jvm.ask("exhaust")
    wait_for(lambda: "heaviest_holder" in product.json("status", jvm.pid), "the agent's own census")
    for _ in range(5):
        ask(daemon, "POST", "census")
    jvm.kill()
    wait_for(lambda: listed(daemon, "state") == ["lost"], "the loss")
    daemon.stop()
    start_daemon()
    assert product.json("census", jvm.pid)["census"]["bytes"] < 8 * MIB, "the sessions were cleared after the error"
    holder = product.json("status", jvm.pid)["heaviest_holder"]
    assert "Warehouse$Server.sessions" in holder["path"] and holder["bytes"] > 24 * MIB
