"""--peak explains a spike that is over, wherever the profile comes from."""
import pytest

from harness import MIB, total_at, wait_for

BIG = ("-XX:+UseSerialGC", "-Xms1g", "-Xmx1g", "-Xmn500m")


def check_spike(view):
    first = view["rows"][0]
    assert view["jvm"]["peak"] and first["site"].startswith("Spike.spike:")
    assert abs(first["live_bytes"] - 200 * MIB) < 2.5 * first["live_bytes_error"] + 6 * MIB
    assert total_at(view, "Spike.churn", "live_bytes") < 20 * MIB


@pytest.mark.parametrize("examined", [True, False], ids=["seen by a collection", "between two collections"])
def test_the_peak_is_the_spike_and_not_the_churn(product, daemon, start_daemon, profiled_jvm, examined):
    jvm = profiled_jvm("Spike", agent="rate=0", flags=BIG)
    jvm.ask("cache", 30)
    for _ in range(3):
        jvm.ask("churn", 300)
        product.json("top", "--gc")
    jvm.ask("spike", 200)
    if examined:
        product.json("top", "--gc")
    jvm.ask("release")
    jvm.ask("churn", 900)
    now = product.json("top", "--gc")
    assert not now["jvm"]["peak"] and total_at(now, "Spike.spike", "live_bytes") < 10 * MIB

    peak = product.json("top", "--peak")
    check_spike(peak)
    assert (peak["totals"]["peak_unexamined_bytes"] < 100 * MIB) == examined
    assert peak["jvm"]["time_ms"] < now["jvm"]["time_ms"]
    assert "this is the heap's peak" in product.ctl("top", "--peak").stdout
    saved = product.snapshot("--peak", name="peak.hprof")
    for arguments in [(saved,), (saved, "--peak"), (product.snapshot(), "--peak")]:
        assert product.json("top", *arguments)["rows"] == peak["rows"]

    daemon.stop()
    start_daemon()
    wait_for(lambda: [listed["state"] for listed in product.json("list")["jvms"]] == ["running"], "the agent")
    check_spike(product.json("top", "--peak"))
    if examined:
        jvm.kill()
        wait_for(lambda: product.json("status")["jvm"]["state"] == "lost", "the post-mortem")
        check_spike(product.json("top", "--peak"))
    else:
        product.ctl("reset")
        assert product.json("top", "--peak")["rows"][0]["site"].startswith("Spike.cache:")


def test_no_peak_and_wrong_usage_are_explained(product, profiled_jvm):
    profiled_jvm("Spike", agent="paused", flags=BIG)
    assert "has no peak" in product.ctl("top", product.snapshot(), "--peak", status=1).stderr
    assert "--gc" in product.ctl("snapshot", "--peak", "--gc", status=2).stderr
