"""The time that each profiler adds, from blocks of rounds in one JVM with the profilers switched in between."""
import random
from pathlib import Path
from typing import NamedTuple

import figures
import profilers
import rig as rigs

WARM_UP_SECONDS = {"H2": 10, "javac": 25}
BLOCK_SECONDS = 0.15

# A cycle has a block for each profiler. heapsample adds so little to real programs that it needs more of them.
CYCLES = 12
PAIR_CYCLES = {"Deep": 12, "H2": 150, "javac": 150}


class Block(NamedTuple):
    seconds: float
    pause_seconds: float
    daemon_seconds: float


def daemon_seconds(run):
    return int(Path(f"/proc/{run.daemon.process.pid}/schedstat").read_text().split()[0]) / 1e9


def pause_seconds(run):
    return int(run.jvm.ask("pause-ms")) / 1000


def measure_block(run, profiler, rounds):
    profiler.start(run)
    run.rounds(max(1, rounds // 3))  # the switch itself is not what is measured
    paused, served = pause_seconds(run), daemon_seconds(run)
    seconds = run.rounds(rounds)
    block = Block(seconds, pause_seconds(run) - paused, daemon_seconds(run) - served)
    profiler.stop(run)
    return block


def measure_cycles(run, compared, count, rounds):
    """Each cycle is a dict of blocks by profiler, measured in a new order."""
    return [{profiler.name: measure_block(run, profiler, rounds) for profiler in random.sample(compared, len(compared))}
            for _ in range(count)]


def warm_up(run, seconds):
    """Returns the number of rounds in a block."""
    while seconds > 0:
        last = run.rounds(1)
        seconds -= last
    return max(1, round(BLOCK_SECONDS / last))


def added(cycle, name, field="seconds"):
    """As a share of the time with no profiler."""
    off = cycle[profilers.Off.name]
    return (getattr(cycle[name], field) - getattr(off, field)) / off.seconds


def measure(rig, jdk, workload, rivals):
    ours = profilers.Heapsample()
    with rig.start(jdk, rigs.PROGRAMS[workload], flags=("-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch")) as run:
        rounds = warm_up(run, WARM_UP_SECONDS.get(workload, 3))
        before = run.ctl("status")["agent"]
        run.rounds(10 * rounds)
        agent = run.ctl("status")["agent"]
        agent["share"] = ((agent["agent_cpu_ns"] - before["agent_cpu_ns"]) /
                          (agent["process_cpu_ns"] - before["process_cpu_ns"]))
        ours.stop(run)
        pairs = measure_cycles(run, [profilers.Off(), ours], rig.repeats(PAIR_CYCLES.get(workload, 0)), rounds)
        everyone = [profilers.Off(), ours, *rivals]
        measure_cycles(run, everyone, 1, rounds)  # loads them
        return pairs, measure_cycles(run, everyone, rig.repeats(CYCLES), rounds), agent


def report(rig):
    rivals = profilers.rivals(rig.options, live=True)
    ours, target = profilers.Heapsample.name, rivals[-1].name
    names = [ours, *(rival.name for rival in rivals)]
    figures.heading("Added time", "workload", "JDK", *names, f"against {target}", "JVM's interval")
    details = []
    for workload in rig.chosen("Deep", "Mix", "Tasks", "Crowd", "H2", "javac"):
        for jdk in rig.jdks(17, 21, 25):
            pairs, cycles, agent = measure(rig, jdk, workload, rivals)
            of = {name: pairs + cycles if name == ours else cycles for name in names}
            times = {name: figures.median(added(cycle, name) for cycle in of[name]) for name in names}
            figures.row(workload, jdk.version, *(times[name].percent(sign="+") for name in names),
                        figures.ratio(times[ours], times[target]), f"{agent['jvm_interval'] >> 10} KiB")
            pauses = [figures.mean(added(cycle, name, "pause_seconds") for cycle in of[name]) for name in names]
            daemon = figures.mean(cycle[ours].daemon_seconds / cycle[ours].seconds for cycle in of[ours])
            details.append([workload, jdk.version, *(pause.percent(sign="+") for pause in pauses),
                            daemon.percent(2), f"{agent['share']:.2%}"])
    figures.heading("Added time in pauses, and CPU", "workload", "JDK", *names, "daemon, of a core",
                    "agent, by `status`")
    for cells in details:
        figures.row(*cells)
