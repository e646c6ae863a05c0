"""What a census costs on 10 and 100 million objects, beside a heap dump and JFR's search for paths to GC roots.

A row is one JVM, so its ratios are from one heap. Only JFR gets a twin, with no agent, since its search may crash the
JVM or never end. A stall is the longest time for which a thread of the program could not run.
"""
import re
import statistics
import subprocess
import time
from contextlib import contextmanager
from typing import NamedTuple

import figures
import jdks
from profilers import Jfr, attach

MILLIONS = 10
HEAP_MB_PER_MILLION = 150
SHAPES = ("map", "array", "linked")  # a shape's static field has its name in capitals
JFR_PATIENCE_S = 15  # on JDK 11 it had not ended after nine minutes
# Each name's collector and flags. Huge pages make a fork cheaper, and are off as they are by default.
SETUPS = {"G1": ("G1",), "Parallel": ("Parallel",), "Serial": ("Serial",), "Shenandoah": ("Shenandoah",), "Z": ("Z",),
          "G1, wide oops": ("G1", "-XX:-UseCompressedOops"),
          "G1, compact headers": ("G1", "-XX:+UseCompactObjectHeaders")}


class Cost(NamedTuple):
    result: object
    stall_ms: float
    time_ms: float


class Census(NamedTuple):
    names_field: bool
    bytes: int
    stall_ms: float
    time_ms: float
    memory: int


class Heap:
    """A filled JVM."""

    def __init__(self, run, shape, millions):
        self.run, self.field = run, f"Stalled.{shape.upper()}"
        for _ in range(millions):
            run.jvm.ask("fill", 1000)
        run.jvm.ask("gc")
        self.used = int(run.jvm.ask("heap-used"))

    def cost(self, action, *arguments):
        self.run.jvm.ask("stall")
        start = time.monotonic()
        result = action(*arguments)
        time_ms = (time.monotonic() - start) * 1000
        return Cost(result, int(self.run.jvm.ask("stall")) / 1000, time_ms)

    def census(self):
        """The median of some. The time is that of the whole command."""
        costs = [self.cost(self.run.ctl, "census", "--max-pause", "60s") for _ in range(3)]
        answer = costs[-1].result
        return Census(all(cost.result["rows"][0]["path"][0] == self.field for cost in costs), answer["census"]["bytes"],
                      statistics.median(cost.stall_ms for cost in costs),
                      statistics.median(cost.time_ms for cost in costs), answer["census"]["walk_bytes"])

    def dump_ms(self, times):
        """The stall of the cheapest dump, which runs no collection first."""
        def once():
            path = self.run.product.cwd / "heap.hprof"
            cost = self.cost(attach, self.run, "jcmd", f"GC.heap_dump -all {path}")
            path.unlink()
            return cost.stall_ms
        return statistics.median(once() for _ in range(times))

    def histogram_bytes(self):
        """Without the filler arrays, which are free space."""
        text = attach(self.run, "jcmd", "GC.class_histogram")
        return sum(int(size) for size, name in re.findall(r"\d+:\s+\d+\s+(\d+)\s+(\S+)", text) if "Filler" not in name)

    def jfr(self):
        path = self.run.product.cwd / "roots.jfr"
        attach(self.run, "jcmd", f"JFR.dump name=bench path-to-gc-roots=true filename={path}",
               timeout=JFR_PATIENCE_S)
        printed = self.run.product.run(self.run.jdk.tool("jfr"), "print", "--events", "jdk.OldObjectSample", path)
        if "OldObjectSample" not in printed.stdout:
            return "no samples"
        return "named" if re.search(rf"\b{self.field.partition('.')[2]}\b", printed.stdout) else "not named"


@contextmanager
def filled(rig, jdk, setup, shape, millions=MILLIONS, with_jfr=False):
    collector, *flags = SETUPS[setup]
    flags += ["-XX:-UseTransparentHugePages", f"-Xmx{millions * HEAP_MB_PER_MILLION}m"]
    with rig.start(jdk, ("Stalled", shape), None if with_jfr else "", collector, flags) as run:
        if with_jfr:
            Jfr().start(run)
        yield Heap(run, shape, millions)


def jfr_cell(rig, jdk, shape):
    with filled(rig, jdk, "G1", shape, with_jfr=True) as heap:
        try:
            cost = heap.cost(heap.jfr)
            return f"{cost.stall_ms:.0f} ms, {cost.result}"
        except subprocess.TimeoutExpired:
            return f"no answer in {JFR_PATIENCE_S} s"
        except AssertionError:
            if heap.run.jvm.process.wait(JFR_PATIENCE_S) >= 0:
                raise
            return "the JVM crashed"
        finally:
            heap.run.jvm.kill()


COLUMNS = ("heap", "names the field", "a dump's stall", "stall", "time to the answer", "total, off by", "own memory")


def measure(heap, dumps):
    census, dump = heap.census(), heap.dump_ms(dumps)
    return census, (f"{heap.used / 1e6:.0f} MB", "yes" if census.names_field else "no", f"{dump:.0f} ms",
                    f"{census.stall_ms:.0f} ms, {census.stall_ms / dump:.3f}×",
                    f"{census.time_ms:.0f} ms, {census.time_ms / dump:.2f}×",
                    f"{census.bytes / heap.histogram_bytes() - 1:+.2%}", f"{census.memory / heap.used:.1%}")


def report(rig):
    figures.heading("A census of 10 million objects", "JDK", "collector", "shape", *COLUMNS, "JFR's stall")
    for jdk in rig.jdks(*jdks.SUPPORTED):
        for setup in rig.chosen(*SETUPS):
            collector, *flags = SETUPS[setup]
            if not jdk.accepts("-XX:+UnlockExperimentalVMOptions", f"-XX:+Use{collector}GC", *flags):
                continue
            for shape in rig.chosen(*SHAPES)[:None if setup == "G1" else 1]:
                with filled(rig, jdk, setup, shape) as heap:
                    _, cells = measure(heap, 3)
                figures.row(jdk.version, setup, shape, *cells, jfr_cell(rig, jdk, shape) if setup == "G1" else "")


def report_scale(rig):
    figures.heading("Ten times the objects", "JDK", "objects", *COLUMNS, "time", "memory")
    for jdk in rig.jdks(*jdks.SUPPORTED):
        first = None
        for millions in (MILLIONS, MILLIONS * 10):
            with filled(rig, jdk, "G1", "map", millions) as heap:
                census, cells = measure(heap, 1 if first else 3)
            first = first or census
            figures.row(jdk.version, f"{millions} million", *cells, f"{census.time_ms / first.time_ms:.1f}×",
                        f"{census.memory / first.memory:.1f}×")
