"""The sampling of direct buffers and native memory, and what it leaves unharmed."""
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import harness
import readers
from harness import KIB, MIB, line_of, rows_at, total_at

DENSE = "native,interval=64k"
WAYS = {"malloc": 0, "calloc": 1, "realloc": 2, "posix_memalign": 3, "aligned_alloc": 4, "mmap": 5}

# The stated error is 1.96 standard deviations; chance exceeds 4.9 of them once in a million.
ERRORS = 2.5


@pytest.fixture
def natives(profiled_jvm, jni_library, tmp_path):
    def start(agent=DENSE, flags=(), library=None, **options):
        library = library or jni_library("leaky")
        guest = shutil.copy(library, tmp_path / "guest.so")
        jvm = profiled_jvm("Natives", agent=agent, **options,
                           flags=[f"-Dleaky={library}", f"-Dguest={guest}", *flags])
        jvm.ask("load")
        return jvm
    return start


def assert_holds(row, truth):
    assert abs(row["live_bytes"] - truth) <= ERRORS * row["live_bytes_error"] < truth


def heaviest(product, kind, *options):
    return product.json("top", "--kind", kind, *options)["rows"][0]


def test_each_way_to_allocate_has_its_line_function_and_library_and_its_free_is_seen(product, natives, jdk):
    jvm = natives(jdk=jdk)
    for name, way in WAYS.items():
        jvm.ask("keep", way, 2048, 16 * KIB)
        row = heaviest(product, "native")
        assert (row["site"], row["class"]) == (f"Natives.keep:{line_of('Natives', 'takes')}", f"{name} from library.so")
        assert row["stack"][1:3] == ["library.so.Java_Natives_take", "Natives.take"]
        assert_holds(row, 32 * MIB)
        jvm.ask("give")
        assert total_at(product.json("top", "--kind", "native"), "Natives.keep", "live_bytes") == 0


def test_direct_buffers_unsafe_the_foreign_api_and_zlib_have_their_java_lines(product, natives, jdk):
    jvm = natives(jdk=jdk)
    jvm.ask("buffers", 1024, 32 * KIB)
    jvm.ask("unsafe", 1024, 32 * KIB)
    jvm.ask("deflaters", 128)
    truths = {"Natives.keepUnsafe": 32 * MIB, "Natives.keepDeflaters": 128 * 262 * KIB}
    if jdk.version >= 22:
        jvm.ask("foreign", 1024, 32 * KIB)
        truths["Natives.keepForeign"] = 32 * MIB
    direct = heaviest(product, "direct")
    assert direct["site"] == f"Natives.keepBuffers:{line_of('Natives', 'buffers')}"
    assert_holds(direct, 32 * MIB)
    native = product.json("top", "--kind", "native")
    for method, truth in truths.items():
        assert_holds(rows_at(native, method)[0], truth)
    assert not rows_at(native, "Natives.keepBuffers")


def test_a_thread_that_java_does_not_know_gets_its_native_frames(product, natives):
    natives().ask("native-thread", 1024, 32 * KIB)
    row = heaviest(product, "native")
    assert row["site"] == "library.so.leaky_worker" and len(row["stack"]) > 1
    assert_holds(row, 32 * MIB)


@pytest.mark.parametrize("flags", [[], ["-XX:NativeMemoryTracking=summary"]], ids=["plain", "tracked"])
def test_a_census_tells_dead_buffers_from_kept_ones(product, natives, flags):
    jvm = natives(flags=[*flags, "-Xmn128m"])
    jvm.ask("scratch", 512, 64 * KIB)
    jvm.ask("buffers", 512, 64 * KIB)
    assert_holds(rows_at(product.json("top", "--kind", "direct"), "Natives.dropBuffers")[0], 32 * MIB)

    def sorted_out():
        product.ctl("census")
        view = product.json("top", "--kind", "direct")
        return total_at(view, "Natives.dropBuffers", "live_bytes") == 0 and view
    view = harness.wait_for(sorted_out, "a census to find the dead buffers")
    assert_holds(rows_at(view, "Natives.keepBuffers")[0], 32 * MIB)
    assert view["totals"]["direct_bytes"] >= 64 * MIB, "no collection has freed them"


def test_hooks_are_off_until_asked_for_and_gone_afterwards(product, natives):
    jvm = natives(agent="interval=64k")
    plain = jvm.ask("malloc")
    jvm.ask("keep", 0, 1024, 16 * KIB)
    off = product.ctl("top", "--kind", "native").stdout
    assert "'heapsamplectl start --native'" in off and "Natives.keep" not in off

    assert product.json("start", "--native")["agent"]["native"]
    assert jvm.ask("malloc") != plain
    jvm.ask("give")  # of memory from before the hooks
    jvm.ask("keep", 0, 2048, 16 * KIB)
    assert_holds(heaviest(product, "native"), 32 * MIB)

    assert not product.json("start", "--no-native")["agent"]["native"]
    assert jvm.ask("malloc") == plain
    assert product.json("top", "--kind", "native")["totals"]["live_bytes"] == 0, "their frees would not be seen"


def preloadable(name):
    return harness.require(next(Path("/usr/lib").glob(f"*/{name}"), None), f"no {name}: run scripts/setup")


@pytest.mark.parametrize("allocator", [None, "libjemalloc.so.2", "libtcmalloc_minimal.so.4"])
@pytest.mark.parametrize("version", [11, 25])
def test_switching_under_load_forks_and_unloading_harm_nothing(product, natives, monkeypatch, allocator, version):
    with monkeypatch.context() as patch:
        if allocator:
            patch.setenv("LD_PRELOAD", str(preloadable(allocator)))
        jvm = natives(agent="interval=16k", jdk=harness.require_jdk(version))
    jvm.ask("storm")
    for _ in range(15):
        product.ctl("start", "--native")
        product.ctl("census")
        product.ctl("start", "--no-native")
    product.ctl("start", "--native")
    faults = jvm.ask("calm")
    assert faults == "0", "errno was changed, or a child failed"
    before = product.json("status")["totals"]
    jvm.ask("keep", 0, 2048, 16 * KIB)
    assert_holds(rows_at(product.json("top", "--kind", "native"), "Natives.keep")[0], 32 * MIB)
    harness.wait_for(lambda: product.json("status")["totals"]["malloc_bytes"] > 32 * MIB, f"more than {before}")


@pytest.mark.parametrize("allocator", [None, "libjemalloc.so.2"])
def test_new_and_delete_under_full_relro(product, natives, default_jdk, monkeypatch, tmp_path, allocator):
    source, headers = tmp_path / "new.cc", default_jdk.home / "include"
    source.write_text("""#include <jni.h>
        extern "C" jlong Java_Natives_take(JNIEnv *, jclass, jint, jint size) { return (jlong) new char[size]; }
        extern "C" void Java_Natives_give(JNIEnv *, jclass, jint, jlong block, jint) { delete[] (char *) block; }""")
    subprocess.run(["c++", "-shared", "-fPIC", "-fno-plt", "-Wl,-z,relro,-z,now", f"-I{headers}",
                    f"-I{headers / 'linux'}", "-o", tmp_path / "libnew.so", source], check=True)
    with monkeypatch.context() as patch:
        if allocator:
            patch.setenv("LD_PRELOAD", str(preloadable(allocator)))
        jvm = natives(agent="interval=64k", library=tmp_path / "libnew.so")

    def protections():
        return [line.split()[:2] for line in Path(f"/proc/{jvm.pid}/maps").read_text().splitlines() if "libnew" in line]
    sealed = protections()
    product.ctl("start", "--native")
    jvm.ask("keep", 0, 2048, 16 * KIB)
    row = heaviest(product, "native")
    assert row["class"].endswith(" from libnew.so") and row["site"].startswith("Natives.keep:")
    assert_holds(row, 32 * MIB)
    jvm.ask("give")
    assert total_at(product.json("top", "--kind", "native"), "Natives.keep", "live_bytes") == 0
    assert protections() == sealed


def test_the_table_is_bounded_and_the_estimate_stays_right(product, natives):
    jvm = natives(agent="native,interval=1k,rate=0")
    for _ in range(12):
        jvm.ask("keep", 0, 4096, 4 * KIB)
        row = heaviest(product, "native")
    assert row["live_samples"] < 25_000 < row["samples"]
    assert_holds(row, 12 * 4096 * 4 * KIB)


def test_a_leak_among_churn_of_its_size_and_a_late_daemon(product, start_daemon, start_jvm, jni_library):
    jvm = start_jvm("Natives", agent="native", flags=[f"-Dleaky={jni_library('leaky')}"])
    jvm.ask("load")
    jvm.ask("churn", 1_000_000, 64 * KIB)
    jvm.ask("keep", 0, 2048, 64 * KIB)
    start_daemon()
    harness.wait_for(lambda: product.json("list")["jvms"], "the agent")
    assert_holds(heaviest(product, "native"), 128 * MIB)


def test_snapshots_and_pprof_have_the_samples_and_the_heap_s_totals_are_unchanged(product, natives, pprof, jhat,
                                                                                  visualvm):
    jvm = natives()
    jvm.ask("keep", 0, 2048, 16 * KIB)
    jvm.ask("buffers", 1024, 32 * KIB)
    file = product.snapshot("--gc")
    heap = product.json("top", file)
    assert heap["totals"]["live_bytes"] < 8 * MIB and not [row for row in heap["rows"] if " from " in row["class"]]
    for reader in (jhat, visualvm):
        readers.check_sites(product, reader, file)

    product.ctl("snapshot", file, "-o", "all.pb.gz")
    product.ctl("snapshot", file, "--kind", "direct", "-o", "direct.collapsed")
    for kind, name in (("native", "library.so.Java_Natives_take"), ("direct", "Natives.keepBuffers")):
        total = product.json("top", file, "--kind", kind)["totals"]["live_bytes"]
        report = pprof(f"-sample_index={kind}_inuse_space", "-unit=B", "-top", "all.pb.gz")
        assert name in report and int(re.search(r"of (\d+)B total", report)[1]) == pytest.approx(total, rel=0.001)
    assert "Natives.keepBuffers" in (product.cwd / "direct.collapsed").read_text()
