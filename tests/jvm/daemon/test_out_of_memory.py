"""What is left of an OutOfMemoryError that the JVM survives, and what the views say of a JVM that is lost."""
import pytest

from harness import MIB, line_of, total_at, wait_for


def test_a_survived_error_saves_one_snapshot_with_the_full_heap_and_the_failed_stack(product, profiled_jvm, jdk):
    jvm = profiled_jvm("Ordeal", jdk=jdk, agent="interval=64k,rate=0", flags=["-Xmx64m"])
    for _ in range(3):
        jvm.ask("exhaust")
    assert total_at(product.json("top", "--gc"), "Ordeal.hoard", "live_bytes") == 0

    (incident,) = wait_for(lambda: product.json("list")["incidents"], "the incident")
    top = product.json("top", incident["id"])
    assert total_at(top, "Ordeal.hoard", "live_bytes") + total_at(top, "Ordeal.hoard", "young_bytes") > 40 * MIB
    site = f"Ordeal.hoard:{line_of('Ordeal', 'fails')}"
    assert top["out_of_memory"]["stack"][0] == site
    text = product.ctl("top", incident["id"]).stdout
    assert "OutOfMemoryError (Java heap space)" in text and f"  {site}\n" in text


@pytest.mark.quick
def test_run_gives_its_file_with_the_error(product, java_command):
    result = product.ctl("run", "-o", "out.hprof", *java_command("Ordeal", flags=["-Xmx64m"]),
                         input="exhaust\n")
    assert "OutOfMemoryError" in result.stderr
    assert product.json("status", "out.hprof")["out_of_memory"]["site"].startswith("Ordeal.hoard:")
    (at_the_error,) = product.cwd.glob("out-*.hprof")
    totals = product.json("status", at_the_error)["totals"]
    assert totals["live_bytes"] + totals["young_bytes"] > 30 * MIB


def test_a_jvm_lost_with_room_in_its_heap_is_said_to_have_other_causes(product, profiled_jvm):
    jvm = profiled_jvm("Sites")
    jvm.ask("keep", 16)
    product.ctl("status")
    jvm.kill()
    wait_for(lambda: product.json("status")["jvm"]["state"] == "lost", "the loss")
    for view in ("top", "status", "garbage"):
        assert "one large request, or a kill from outside" in product.ctl(view).stdout


def test_a_jvm_lost_with_a_full_heap_is_said_to_have_run_out(product, profiled_jvm):
    jvm = profiled_jvm("Sites", flags=["-XX:+UseG1GC"])
    jvm.ask("keep", 210)
    product.ctl("status")
    jvm.kill()
    wait_for(lambda: product.json("status")["jvm"]["state"] == "lost", "the loss")
    text = product.ctl("top").stdout
    assert "may have run out" in text and "one large request" not in text
