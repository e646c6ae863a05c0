"""What the agent costs a JVM with 4 GB live, in memory and in each young pause. JVMs with and without it alternate."""
import re
import statistics
from pathlib import Path

import figures

LIVE_MIB = 4096
YOUNG_PAUSE = re.compile(r"Pause (?:Young \((?:Normal|Allocation)|Mark|Relocate).* ([\d.]+)ms$", re.MULTILINE)

# With a fixed young generation and no compiler, the JVM's own memory is the same from run to run.
FLAGS = ("-Xms6g", "-Xmx6g", "-Xmn256m", "-XX:+AlwaysPreTouch", "-XX:TieredStopAtLevel=1", "-XX:MaxTenuringThreshold=2",
         "-XX:InitiatingHeapOccupancyPercent=90", "-XX:-G1UseAdaptiveIHOP", "-Xlog:gc,gc+phases:file=gc.log")


def resident_bytes(pid):
    return int(re.search(r"RssAnon:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) << 10


def measure(rig, jdk, collector, agent):
    """Returns the bytes resident, and the median young pause in milliseconds."""
    with rig.start(jdk, ("Hoard",), agent, collector, FLAGS) as run:
        run.jvm.ask("fill", LIVE_MIB)
        run.jvm.ask("churn", 2048)  # promotes the last of it
        log = run.product.cwd / "gc.log"
        settled = len(log.read_text())
        run.jvm.ask("churn", 4096)
        pauses = YOUNG_PAUSE.findall(log.read_text()[settled:])
        return resident_bytes(run.jvm.pid), statistics.median(map(float, pauses))


def report(rig):
    figures.heading("With 4 GB live", "JDK", "collector", "added memory", "young pause", "added to it")
    for jdk in rig.jdks(17, 21, 25):
        for collector in rig.chosen("G1", "Parallel", "Z"):
            pairs = [(measure(rig, jdk, collector, None), measure(rig, jdk, collector, ""))
                     for _ in range(rig.repeats(3))]
            figures.row(jdk.version, collector, figures.mean(on[0] - off[0] for off, on in pairs).text(" MB", 1e-6),
                        figures.mean(off[1] for off, _ in pairs).text(" ms", digits=2),
                        figures.mean(on[1] - off[1] for off, on in pairs).text(" ms", digits=2, sign="+"))
