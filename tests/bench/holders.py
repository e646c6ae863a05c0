"""What `holders` costs on 500 MB in 10 million objects, beside a heap dump, JFR and a pass that tags every object.

A row is one JVM, so its ratios are from one heap. Only JFR gets a twin, with no agent, since its search may crash the
JVM or never end. Pauses are those that -Xlog:safepoint gives.
"""
import json
import math
import re
import statistics
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import figures
import jdks
import safepoints
from profilers import Jfr, attach

OBJECTS = 10_000_000
# The arguments of Crowded's "fill". A shape's static field has its name in capitals.
SHAPES = {"array": (OBJECTS // 2, 56), "map": (OBJECTS // 4, 96), "linked": (OBJECTS // 3, 88)}
WITH_ZGC = WITH_TAGGER = "map"
LIMITS_MS = (300, 1000)
JFR_PATIENCE_S = 15  # on JDK 11 it had not ended after nine minutes
# With all of the heap resident from the start, what is added is outside it.
FLAGS = ("-Xms1500m", "-Xmx1500m", "-XX:+AlwaysPreTouch")

# The columns after those that name the JVM.
TABLES = {
    "The search for holders": ("names the field", "pauses", "their total", "the longest", "of a dump's",
                               "of a dump's with its collection", "added memory"),
    "The longest pause under a limit": tuple(f"--max-pause {limit}" for limit in LIMITS_MS),
    "Other ways to find a holder": ("dump", "with its collection", "JFR names the field", "its pause", "its memory",
                                    "tagging every object", "its memory", "an aborted pass, for each object"),
}


class Cost(NamedTuple):
    result: object
    pauses: list
    memory: float  # the rise of the peak resident size, as a share of the live heap

    @property
    def longest(self):
        return max(self.pauses, default=0)


class Heap:
    """A filled JVM."""

    def __init__(self, run, log, shape):
        self.run, self.log, self.field = run, log, shape.upper()
        run.jvm.ask("fill", *SHAPES[shape])
        run.jvm.ask("gc")
        self.used = int(run.jvm.ask("heap-used"))

    def resident_bytes(self, key):
        """Without ZGC's heap, which counts once more for each of its mappings that gets used."""
        status = dict(re.findall(r"(\w+):\s+(\d+) kB", Path(f"/proc/{self.run.jvm.pid}/status").read_text()))
        return (int(status[key]) - int(status["RssShmem"])) << 10

    def cost(self, action, *arguments):
        self.log.take()
        Path(f"/proc/{self.run.jvm.pid}/clear_refs").write_text("5")
        before = self.resident_bytes("VmRSS")
        result = action(*arguments)
        return Cost(result, self.log.take(), max(0, self.resident_bytes("VmHWM") - before) / self.used)

    def search(self, *options):
        """Returns how much of the answer starts at the field, in words."""
        product = self.run.product
        result = product.ctl("holders", "--site", "Crowded$Item.<init>", "--json", "--socket-dir", product.dir,
                             *options, status=None)
        if result.returncode != 0:
            assert "nothing was paused" in result.stderr, result.stderr
            return "refused"
        rows = json.loads(result.stdout)["rows"]
        named = sum(row["live_bytes"] for row in rows if row["path"][:1] == [f"Crowded.{self.field}"])
        share = named / sum(row["live_bytes"] for row in rows)
        return "yes" if share == 1 else f"for {share:.0%}" if share else "no"

    def dump_ms(self, *options):
        def once():
            path = self.run.product.cwd / "heap.hprof"
            cost = self.cost(attach, self.run, "jcmd", " ".join(["GC.heap_dump", *options, str(path)]))
            path.unlink()
            return cost.longest
        return statistics.median(once() for _ in range(3))

    def jfr(self):
        path = self.run.product.cwd / "roots.jfr"
        attach(self.run, "jcmd", f"JFR.dump name=bench path-to-gc-roots=true filename={path}",
               timeout=JFR_PATIENCE_S)
        printed = self.run.product.run(self.run.jdk.tool("jfr"), "print", "--events", "jdk.OldObjectSample", path)
        if "OldObjectSample" not in printed.stdout:
            return "no samples"
        return "yes" if re.search(rf"\b{self.field}\b", printed.stdout) else "no"


def under_limit(heap, limit):
    cost = heap.cost(heap.search, "--max-pause", limit)
    if cost.result == "refused":
        return "refused"
    return f"{cost.longest:.0f} ms, {cost.longest / limit - 1:+.0%}; named: {cost.result}"


@contextmanager
def filled(rig, jdk, collector, shape, with_jfr=False):
    with tempfile.TemporaryDirectory() as folder:
        log = safepoints.Log(Path(folder, "safepoints.log"))
        with rig.start(jdk, ("Crowded", shape), None if with_jfr else "", collector, (*FLAGS, log.flag)) as run:
            if with_jfr:
                Jfr().start(run)
            yield Heap(run, log, shape)


def beside(dump, cost):
    return f"{cost.longest:.0f} ms, {cost.longest / dump:.2f}×", f"{cost.memory:.1%}"


def jfr_cells(heap, dump):
    try:
        cost = heap.cost(heap.jfr)
        return cost.result, *beside(dump, cost)
    except subprocess.TimeoutExpired:
        return f"no answer in {JFR_PATIENCE_S} s", "", ""
    except AssertionError:
        if heap.run.jvm.process.wait(JFR_PATIENCE_S) >= 0:
            raise
        return "the JVM crashed", "", ""
    finally:
        heap.run.jvm.kill()


def measure(rig, jdk, collector, shape):
    """The JVM's names, and the cells for each of TABLES. The search is first, so that it finds no freed memory."""
    tagger = rig.options.tagger
    with filled(rig, jdk, collector, shape) as heap:
        heap.run.ctl("top", "--gc")
        search = heap.cost(heap.search)
        limited = [under_limit(heap, limit) for limit in LIMITS_MS]
        dump, collected = heap.dump_ms("-all"), heap.dump_ms()
        aborted = heap.cost(attach, heap.run, "load", tagger, "true", "abort")
        tagged = "", ""
        if shape == WITH_TAGGER and collector == "G1":
            tagged = beside(dump, heap.cost(attach, heap.run, "load", tagger, "true", "all"))
    with filled(rig, jdk, collector, shape, with_jfr=True) as twin:
        jfr = jfr_cells(twin, dump)
    return (jdk.version, collector, shape, f"{heap.used / 1e6:.0f} MB"), (
        (search.result, len(search.pauses), f"{sum(search.pauses):.0f} ms", f"{search.longest:.0f} ms",
         f"{search.longest / dump:.2f}×", f"{search.longest / collected:.2f}×", f"{search.memory:.1%}"),
        limited,
        (f"{dump:.0f} ms", f"{collected:.0f} ms", *jfr, *tagged, f"{aborted.longest * 1e6 / OBJECTS:.1f} ns"))


def measure_all(rig):
    shapes = rig.chosen(*SHAPES)
    for jdk in rig.jdks(*jdks.SUPPORTED):
        for collector in rig.chosen("G1", "Z"):
            one_shape = collector == "Z" and len(shapes) == len(SHAPES)
            for shape in ([WITH_ZGC] if one_shape else shapes) * math.ceil(rig.options.effort):
                yield measure(rig, jdk, collector, shape)


def report(rig):
    results = list(measure_all(rig))
    for index, (title, columns) in enumerate(TABLES.items()):
        figures.heading(title, "JDK", "collector", "shape", "heap", *columns)
        for names, cells in results:
            figures.row(*names, *cells[index])
