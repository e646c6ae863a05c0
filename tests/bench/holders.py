"""What `holders` costs on 500 MB in 10 million objects, beside a heap dump, JFR and a pass that tags every object.

A row is one JVM, so all its ratios are from one heap. Pauses are those that -Xlog:safepoint gives.
"""
import json
import math
import re
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import figures
import jdks
import safepoints
from profilers import Jfr, attach

OBJECTS = 10_000_000
# The arguments of Crowded's "fill". A shape's static field has its name in capitals.
SHAPES = {"array": (OBJECTS // 2, 56), "map": (OBJECTS // 4, 96), "linked": (OBJECTS // 3, 88)}
WITH_ZGC = "map"
LIMITS_MS = (300, 1000)
JFR_PATIENCE_S = 30  # on JDK 11 it had not ended after nine minutes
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
    """A filled JVM, in which JFR has been sampling all along."""

    def __init__(self, run, log, shape):
        self.run, self.log, self.field = run, log, shape.upper()
        Jfr().start(run)
        run.jvm.ask("fill", *SHAPES[shape])
        run.ctl("top", "--gc")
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


def measure(heap, tagger):
    """The cells for each of TABLES. The search is first, so that it finds no memory that others have freed."""
    search = heap.cost(heap.search)
    limited = [under_limit(heap, limit) for limit in LIMITS_MS]
    dump, collected = heap.dump_ms("-all"), heap.dump_ms()
    aborted, tagged = (heap.cost(attach, heap.run, "load", tagger, "true", mode) for mode in ("abort", "all"))

    def beside_dump(cost):
        return f"{cost.longest:.0f} ms, {cost.longest / dump:.2f}×", f"{cost.memory:.1%}"
    try:
        jfr = heap.cost(heap.jfr)
        jfr_cells = jfr.result, *beside_dump(jfr)
    except subprocess.TimeoutExpired:
        heap.run.jvm.kill()
        jfr_cells = f"no answer in {JFR_PATIENCE_S} s", "", ""
    return ((search.result, len(search.pauses), f"{sum(search.pauses):.0f} ms", f"{search.longest:.0f} ms",
             f"{search.longest / dump:.2f}×", f"{search.longest / collected:.2f}×", f"{search.memory:.1%}"),
            limited,
            (f"{dump:.0f} ms", f"{collected:.0f} ms", *jfr_cells, *beside_dump(tagged),
             f"{aborted.longest * 1e6 / OBJECTS:.1f} ns"))


def measure_all(rig):
    """Yields the names and the cells of each JVM."""
    shapes = rig.chosen(*SHAPES)
    for jdk in rig.jdks(*jdks.SUPPORTED):
        for collector in rig.chosen("G1", "Z"):
            one_shape = collector == "Z" and len(shapes) == len(SHAPES)
            for shape in ([WITH_ZGC] if one_shape else shapes) * math.ceil(rig.options.effort):
                with tempfile.TemporaryDirectory() as folder:
                    log = safepoints.Log(Path(folder, "safepoints.log"))
                    with rig.start(jdk, ("Crowded", shape), "", collector, (*FLAGS, log.flag)) as run:
                        heap = Heap(run, log, shape)
                        names = jdk.version, collector, shape, f"{heap.used / 1e6:.0f} MB"
                        cells = measure(heap, rig.options.tagger)
                yield names, cells


def report(rig):
    results = list(measure_all(rig))
    for index, (title, columns) in enumerate(TABLES.items()):
        figures.heading(title, "JDK", "collector", "shape", "heap", *columns)
        for names, cells in results:
            figures.row(*names, *cells[index])
