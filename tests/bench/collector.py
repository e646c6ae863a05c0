"""What the collector does with and without each profiler, in whole runs of short-lived large arrays."""
import os
import re
from typing import NamedTuple

import figures

RUNS = 3
GENERATIONAL = {"generational Z": ("Z", "-XX:+ZGenerational")}


class Work(NamedTuple):
    pause_ms: float
    pauses: int
    full: int
    stalls: int


def work_in(log):
    pauses = [float(ms) for ms in re.findall(r"Pause .* ([\d.]+)ms$", log, re.MULTILINE)]
    return Work(sum(pauses), len(pauses), len(re.findall(r"Pause (?:Full|Degenerated).*ms$", log, re.MULTILINE)),
                len(re.findall(r"Allocation Stall \(main\)", log)))


def measure(rig, jdk, name, agent, extra_flags):
    collector, *flags = GENERATIONAL.get(name, (name,))
    logging = f"-Xlog:gc{',gc+phases' if collector == 'Z' else ''}:file=gc.log::filecount=0"
    with rig.start(jdk, ("Buffers",), agent, collector, ("-Xmx1g", logging, *flags, *extra_flags)) as run:
        run.jvm.ask("fill", 60)
        run.jvm.ask("churn", 1000, 400)  # the heap settles
        log = run.product.cwd / "gc.log"
        settled = len(log.read_text())
        run.jvm.ask("churn", 4000, 400)
        return work_in(log.read_text()[settled:])


def report(rig):
    ways = {"no profiler": (None, ()), "heapsample": ("", ())}
    if library := os.environ.get("ASYNC_PROFILER_LIB"):
        ways["async-profiler"] = (None, (f"-agentpath:{library}=start,alloc=512k,live,loglevel=error,file=/dev/null",))
    figures.heading("Large garbage: total pause; pauses, full collections and stalls", "JDK", "collector", *ways,
                    "heapsample's pause")
    for jdk in rig.jdks(11, 17, 21, 25):
        for name in rig.chosen("G1", "Parallel", "Serial", "Shenandoah", "Z", *GENERATIONAL):
            if name in GENERATIONAL and jdk.version != 21:  # later, there is no other kind
                continue
            runs = [[measure(rig, jdk, name, *way) for way in ways.values()] for _ in range(rig.repeats(RUNS))]
            means = [Work(*(sum(values) / len(runs) for values in zip(*works))) for works in zip(*runs)]
            figures.row(jdk.version, name,
                        *(f"{it.pause_ms:.1f} ms; {it.pauses:.0f}, {it.full:.1f}, {it.stalls:.1f}" for it in means),
                        f"{means[1].pause_ms / means[0].pause_ms:.2f}×")
