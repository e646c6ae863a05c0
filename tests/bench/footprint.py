"""What the agent costs a JVM with 4 GB live, in memory and in each young pause. JVMs with and without it alternate."""
import re
import statistics
from pathlib import Path

import figures

LIVE_MIB = 4096
YOUNG_PAUSE = re.compile(r"Pause (?:Young \((?:Normal|Allocation)|Mark|Relocate).* ([\d.]+)ms$", re.MULTILINE)
WEAK_PHASE = re.compile(r"Weak Processing:? ([\d.]+)ms$", re.MULTILINE)

# With a fixed young generation and no compiler, the JVM's own memory is the same from run to run.
FLAGS = ("-Xms6g", "-Xmx6g", "-Xmn256m", "-XX:+AlwaysPreTouch", "-XX:TieredStopAtLevel=1", "-XX:MaxTenuringThreshold=2",
         "-XX:InitiatingHeapOccupancyPercent=90", "-XX:-G1UseAdaptiveIHOP", "-Xlog:gc,gc+phases=debug:file=gc.log")


def resident_bytes(pid):
    return int(re.search(r"RssAnon:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) << 10


def measure(rig, jdk, collector, agent):
    """Returns the bytes resident, and the medians of the young pauses and of their phase for weak references."""
    with rig.start(jdk, ("Hoard",), agent, collector, FLAGS) as run:
        run.jvm.ask("fill", LIVE_MIB)
        run.jvm.ask("churn", 1024)  # promotes the last of it
        log = run.product.cwd / "gc.log"
        settled = len(log.read_text())
        run.jvm.ask("churn", 3072)
        text = log.read_text()[settled:]
        times = [statistics.median(map(float, pattern.findall(text) or [0])) for pattern in (YOUNG_PAUSE, WEAK_PHASE)]
        return resident_bytes(run.jvm.pid), *times


def report(rig):
    figures.heading("With 4 GB live", "JDK", "collector", "added memory", "young pause", "added to it",
                    "added to its weak-reference phase")
    for jdk in rig.jdks(17, 21, 25):
        for collector in rig.chosen("G1", "Parallel", "Z"):
            pairs = [(measure(rig, jdk, collector, None), measure(rig, jdk, collector, ""))
                     for _ in range(rig.repeats(3))]
            memory, pause, phase = (figures.mean(on[i] - off[i] for off, on in pairs) for i in range(3))
            figures.row(jdk.version, collector, memory.text(" MB", 1e-6),
                        figures.mean(off[1] for off, _ in pairs).text(" ms", digits=2),
                        pause.text(" ms", digits=2, sign="+"),
                        "" if collector == "Z" else phase.text(" ms", digits=2, sign="+"))
