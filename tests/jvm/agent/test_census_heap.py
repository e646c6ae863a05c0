"""What a census finds in real heaps: its totals against the JVM's own, the names of roots, and retained sizes."""
import re
from pathlib import Path

import pytest

import readers
from harness import KIB, MIB, UNHURRIED, collector_flags, require, require_jdk, wait_for

CLOJURE = Path("/usr/share/java/clojure.jar")
LOAD = pytest.approx(MIB, rel=0.02)  # what Roots keeps in each way
WORKER = "in thread wörker-*"

# The JDK, the collector and further flags.
ENCODINGS = [
    (11, "G1", "-XX:-UseCompressedOops"),
    (17, "Parallel", "-XX:-UseCompressedOops"),
    (17, "Serial", "-XX:ObjectAlignmentInBytes=32"),
    (21, "Shenandoah", "-XX:-UseCompressedOops"),
    (21, "G1", "-XX:-UseCompressedClassPointers"),
    (21, "Z", "-XX:+ZGenerational"),
    (25, "G1", "-XX:+UseCompactObjectHeaders"),
    (25, "Shenandoah", "-XX:+UseCompactObjectHeaders", "-XX:-UseCompressedOops"),
    (25, "Z", "-XX:+UseCompactObjectHeaders"),
]
# These make a collector move objects all the time.
RESTLESS = [
    (11, "Z", "-XX:ZFragmentationLimit=0", "-XX:ZCollectionInterval=1"),
    (17, "Z", "-XX:ZFragmentationLimit=0", "-XX:ZCollectionInterval=0.001"),
    (25, "Z", "-XX:ZFragmentationLimit=0", "-XX:ZYoungCompactionLimit=0", "-XX:ZCollectionIntervalMajor=0.001"),
    (21, "Shenandoah", "-XX:+UnlockDiagnosticVMOptions", "-XX:ShenandoahGCHeuristics=aggressive"),
]


def name_of(case):
    return "-".join(str(word).replace("-XX:", "") for word in case)


def census(product, *options):
    """ZGC needs the long pause."""
    view = product.json("census", "-n", 256, *UNHURRIED, *options)
    assert view["census"]["unread_references"] == 0
    return view


def under(view, root, rows="rows"):
    """The heaviest row of a root."""
    found = [row for row in view[rows] if row["path"][0] == root]
    assert found, f"no {root} among {[row['path'] for row in view[rows][:30]]}"
    return found[0]


def histogram(product, jvm):
    """The objects and bytes of each class, after a full GC. The collectors' fillers are no objects of the program."""
    jvm.ask("gc")  # under ZGC and Shenandoah it may not collect, and then counts what is weakly held
    text = product.run("jattach", jvm.pid, "jcmd", "GC.class_histogram").stdout
    rows = re.findall(r"(?m)^ *\d+: +(\d+) +(\d+) +(\S+)", text)
    return {name: (int(objects), int(size)) for objects, size, name in rows if "Filler" not in name}


def check_totals(product, profiled_jvm, jdk, collector, *flags):
    # By default a full GC leaves some garbage in place, as int arrays, and the histogram counts it.
    jvm = profiled_jvm("Crowded", "map", jdk=jdk,
                       flags=[*collector_flags(jdk, collector), "-XX:MarkSweepDeadRatio=0", *flags])
    jvm.ask("fill", 150_000, 50)
    view = census(product, "--by", "class")
    classes = histogram(product, jvm)
    objects, size = map(sum, zip(*classes.values()))
    assert (view["census"]["objects"], view["census"]["bytes"]) == pytest.approx((objects, size), rel=0.01)
    found = {row["class"]: (row["objects"], row["bytes"]) for row in view["rows"]}
    assert found["Crowded$Item"] == classes["Crowded$Item"]
    assert view["census"]["forked"] == (collector != "Z")


@pytest.mark.parametrize("collector", ["Parallel", "Serial", "Shenandoah", "Z"])
def test_the_totals_are_the_histograms_under_each_collector(product, profiled_jvm, jdk, collector):
    check_totals(product, profiled_jvm, jdk, collector)


def test_the_totals_are_the_histograms_on_each_build(product, profiled_jvm, build):
    check_totals(product, profiled_jvm, build, "G1")


@pytest.mark.parametrize("case", ENCODINGS, ids=name_of)
def test_the_totals_are_the_histograms_however_objects_are_encoded(product, profiled_jvm, case):
    check_totals(product, profiled_jvm, require_jdk(case[0]), *case[1:])


@pytest.mark.parametrize("case", RESTLESS, ids=name_of)
def test_objects_that_are_being_moved_are_counted_once(product, profiled_jvm, case):
    jdk = require_jdk(case[0])
    # Two references lead to each node of the list, and only one of them may have been brought up to date.
    jvm = profiled_jvm("Crowded", "linked", jdk=jdk, flags=[*collector_flags(jdk, case[1]), *case[2:]])
    jvm.ask("fill", 50_000, 8)
    jvm.ask("rotate")
    wait_for(lambda: int(jvm.ask("collector").split()[1]) > 0, "a collection")
    for _ in range(8):
        found = {row["class"]: row["objects"] for row in census(product, "--by", "class")["rows"]}
        assert (found["Crowded$Item"], found["java.util.LinkedList$Node"]) == (50_000, pytest.approx(50_000, abs=20))


def check_roots(view, jdk):
    for root, kind in (("Roots.KEPT", "static"),
                       ("local variable of Roots.main in thread main", "local"),
                       ("local variable of Roots.hold in thread holder-*", "local"),
                       (f"ThreadLocal Roots.PER_THREAD {WORKER}", "thread_local"),
                       (f"ThreadLocal Roots.perOwner {WORKER}", "thread_local"),
                       ("ClassValue Roots.PER_CLASS", "class_value"),
                       ("call site in Roots$Caller", "call_site")):
        row = under(view, root)
        assert (row["root"], row["bytes"], row["retained_bytes"]) == (kind, LOAD, LOAD), root
    if jdk.version >= 21:
        assert under(view, "parked virtual thread")["bytes"] == pytest.approx(2 * MIB, rel=0.02)
        row = under(view, "ThreadLocal Roots.PER_THREAD in thread virtual")
        assert (row["bytes"], row["retained_bytes"]) == pytest.approx((2 * MIB, 2 * MIB), rel=0.02)


@pytest.mark.quick
def test_each_kind_of_root_has_its_name(product, profiled_jvm, jdk):
    jvm = profiled_jvm("Roots", jdk=jdk)
    jvm.ask("redeploy", 20)
    jvm.ask("strand", 3)
    view = census(product)
    check_roots(view, jdk)
    assert under(view, "finalizer queue")["bytes"] == LOAD

    soft = under(view, "Roots.SOFT", "soft_rows")
    assert (soft["path"][-1], soft["bytes"]) == ("java.lang.ref.Reference.referent (soft)", LOAD)

    shared = under(view, "Roots.FIRST")
    assert shared["bytes"] == LOAD and shared["retained_bytes"] < KIB
    assert [other["path"][0] for other in shared["also_held_by"]] == ["Roots.SECOND"]

    direct = {row["path"][0]: row["direct_bytes"] for row in view["rows"] if row["direct_bytes"] >= MIB}
    assert direct == {"Roots.SLICES": 8 * MIB, "Roots.BUFFERS": 2 * MIB}
    assert view["census"]["direct_bytes"] == pytest.approx(10 * MIB, rel=0.01)

    (loaders,) = [each for each in view["loaders"] if each["class"] == "Roots$Deployment"]
    assert (loaders["count"], loaders["classes"]) == (23, 23)
    assert [(keeper["count"], keeper["path"]) for keeper in loaders["kept_by"]] == [
        (20, [f"ThreadLocal Roots$Application.CONTEXT {WORKER}", "class Roots$Application"]),
        (3, ["local variable of Roots$Poller.run in thread poller-*", "class Roots$Poller"])]
    assert under(view, f"ThreadLocal Roots$Application.CONTEXT {WORKER}")["retained_bytes"] == \
        pytest.approx(5 * MIB, rel=0.02)

    (bundles,) = [each for each in view["loaders"] if each["class"] == "Roots$Bundle"]
    assert sorted(keeper["path"] for keeper in bundles["kept_by"]) == [["Roots.derived"],
                                                                       ["Roots.derived", "class Roots$Base"]]

    jvm.ask("gc")  # which gives the stacks of virtual threads another form
    check_roots(census(product), jdk)


@pytest.mark.parametrize("case", [(21, "Z"), (25, "Z"), (25, "Shenandoah"), (25, "G1", "-XX:-UseCompressedOops")],
                         ids=name_of)
def test_roots_are_found_behind_other_kinds_of_reference(product, profiled_jvm, case):
    jdk = require_jdk(case[0])
    jvm = profiled_jvm("Roots", jdk=jdk, flags=[*collector_flags(jdk, case[1]), *case[2:]])
    check_roots(census(product), jdk)
    jvm.ask("gc")
    check_roots(census(product), jdk)


def test_a_clojure_var_has_its_name(product, profiled_jvm):
    require(CLOJURE.exists(), f"no {CLOJURE}: install libclojure-java")
    program = '(ns my.app) (def cache (atom (mapv byte-array (repeat 512 16384)))) (println "ready") (read-line)'
    profiled_jvm("clojure.main", "-e", f"(do {program} nil)", jars=[CLOJURE])
    row = census(product)["rows"][0]
    assert (row["root"], row["holder"]) == ("clojure_var", ["Clojure var my.app/cache"])
    assert row["retained_bytes"] == pytest.approx(8 * MIB, rel=0.02)


def test_queues_are_rooted_where_a_person_would_look_and_counted(product, profiled_jvm):
    jvm = profiled_jvm("Broker")
    jvm.ask("send", 1000, 10)
    even = census(product)["rows"][0]
    assert even["path"][:3] == ["Broker.INSTANCE", "Broker.region", "Broker$Region.destinations"]
    assert even["bytes"] == pytest.approx(10 * MIB, rel=0.03)
    assert even["entries"] == 1000 and even["largest_entry_share"] < 0.002
    assert even["retained_bytes"] < 100 * KIB
    others = {other["path"][0] for other in even["also_held_by"]}
    assert len(others) >= 2 and all(re.search("MBeanServer|TIMER|thread expiry|SCHEDULER", root) for root in others)

    jvm.ask("send", 1, 90_000)
    rows = census(product)["rows"]
    assert rows[0]["path"][:3] == even["path"][:3]
    assert rows[0]["bytes"] == pytest.approx(100_000 * KIB, rel=0.03) and rows[1]["bytes"] < 2 * MIB
    assert (rows[0]["instances"], rows[0]["largest_instance_share"]) == (1000, pytest.approx(0.9, abs=0.01))


def test_a_chain_of_a_million_links_is_one_row(product, profiled_jvm):
    profiled_jvm("Broker").ask("chain", 1_000_000)
    row = census(product)["rows"][0]
    assert row["path"] == ["Broker.chain", "(Broker$Link.next)*"]
    assert (row["objects"], row["bytes"], row["retained_bytes"]) == (1_000_000, 16_000_000, 16_000_000)


def test_retained_sizes_are_visualvms(product, profiled_jvm, default_jdk, built_once):
    jvm = profiled_jvm("Catalog")
    view = census(product)
    dump = product.cwd / "heap.hprof"
    product.run("jattach", jvm.pid, "dumpheap", dump)
    fields = ["BY_NAME", "BY_PRICE", "RECENT", "DRAFTS"]
    command = readers.compile_check(default_jdk, readers.visualvm_jar(), "RetainedSizes", built_once)
    expected = [int(line) for line in product.run(*command, dump, "Catalog", *fields).stdout.split()]
    assert [under(view, f"Catalog.{field}")["retained_bytes"] for field in fields] == pytest.approx(expected, rel=0.001)


@pytest.mark.parametrize("lie, problem", [
    ("InstanceKlass,_constants,0", "it does not describe InstanceKlass::_constants"),
    ("Klass,_layout_helper,4", "the size of a known object"),
    ("Klass,_java_mirror,8", "the static fields of a known class"),
    ("InstanceKlass,_constants,8", "the static fields of a known class"),
    ("ClassLoaderData,_next,-8", "the size"),
    ("ConstMethod,_name_index,2", "the name of a known method"),
])
def test_a_jvm_with_another_layout_is_refused(product, profiled_jvm, jni_library, default_jdk, lie, problem):
    jvm = profiled_jvm("Crowded", "map", flags=[f"-agentpath:{jni_library('other_layout')}={lie}",
                                                *collector_flags(default_jdk, "Z")])
    complaint = product.ctl("census", *UNHURRIED, status=1).stderr
    assert f"can't read the heap of this build of JDK {default_jdk.version}: {problem}" in complaint
    assert jvm.ask("fill", 1, 1) == "ok", "the walk under ZGC is inside the JVM, which must live through it"
