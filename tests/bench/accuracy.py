"""Estimates against the exact truth."""
from concurrent.futures import ThreadPoolExecutor

import figures
import harness
import profilers
import rig as rigs

COLLECTORS = ("G1", "Parallel", "Z")

# Runs, and rounds in each. Together they give each site about 26,000 samples, whose noise is ±1.2%.
EFFORT = {"Tasks": (8, 66)}
DEFAULT_EFFORT = (4, 52)


def repeat(count, measure):
    """No time is taken here, so two run at once."""
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(lambda _: measure(), range(count)))


def worst_site(rig, jdk, collector, workload, profiler):
    """The relative error in allocated bytes of the site whose mean is furthest from the truth."""
    runs, rounds = EFFORT.get(workload, DEFAULT_EFFORT)
    ours = isinstance(profiler, profilers.Heapsample)

    def measure():
        with rig.start(jdk, rigs.PROGRAMS[workload], "rate=0" if ours else None, collector) as run:
            profiler.start(run)
            run.rounds(rounds)
            profiler.stop(run)
            estimates = profiler.allocated(run)
            return {method: estimates[method] / exact - 1 for method, exact in run.truth("allocated").items()}

    errors = repeat(rig.repeats(runs), measure)
    return max((figures.mean(run[method] for run in errors) for method in errors[0]), key=lambda it: abs(it.value))


def report_bias(rig):
    collectors = rig.chosen(*COLLECTORS)
    figures.heading("Worst site's error in allocated bytes, `rate=0`", "workload", "JDK", *collectors)
    for workload in rig.chosen("Mix", "Tasks", "Crowd", "Mix 16k", "Crowd 256k"):
        for jdk in rig.jdks(11, 17, 21, 25):
            figures.row(workload, jdk.version, *(
                "" if jdk.version == 11 and collector != "G1"
                else worst_site(rig, jdk, collector, workload, profilers.Heapsample()).percent(sign="+")
                for collector in collectors))


def report_rivals(rig):
    rivals = profilers.rivals(rig.options, live=False)
    figures.heading("The same for the others, on G1", "workload", "JDK", *(rival.name for rival in rivals))
    for workload in rig.chosen("Mix", "Tasks"):
        for jdk in rig.jdks(17, 25):
            figures.row(workload, jdk.version,
                        *(worst_site(rig, jdk, "G1", workload, rival).percent(sign="+") for rival in rivals))


def intervals(run, kind, key):
    """For each method with a row: the truth, the estimate and its stated error."""
    rows = run.ctl("top", "--gc")
    return {method: (exact, row[key], row[f"{key}_error"]) for method, exact in run.truth(kind).items()
            for row in harness.rows_at(rows, method) if row["class"] == "byte[]"}


def held(found):
    return [abs(estimate - exact) <= error for exact, estimate, error in found]


def blend(rig, jdk, collector):
    with rig.start(jdk, ("Blend",), collector=collector) as run:
        run.rounds(25)
        return [held(intervals(run, *kind).values()) for kind in (("live", "live_bytes"), ("allocated", "alloc_bytes"))]


def leak_under_churn(rig, jdk, collector):
    with rig.start(jdk, ("Deep", 1024), collector=collector) as run:
        run.rounds(100)
        return intervals(run, "live", "live_bytes")["Deep.keep"]


def report_intervals(rig):
    figures.heading("Stated intervals, at the defaults", "JDK", "collector", "live bytes held", "allocated bytes held",
                    "100 MiB leak: error", "its stated interval")
    for jdk in rig.jdks(17, 21, 25):
        for collector in rig.chosen(*COLLECTORS):
            runs = repeat(rig.repeats(12), lambda: blend(rig, jdk, collector))
            covers = [sum((run[kind] for run in runs), []) for kind in (0, 1)]
            leaks = repeat(rig.repeats(4), lambda: leak_under_churn(rig, jdk, collector))
            figures.row(jdk.version, collector, *(f"{sum(cover)} of {len(cover)}" for cover in covers),
                        figures.mean(estimate / exact - 1 for exact, estimate, _ in leaks).percent(0, "+"),
                        figures.mean(error / exact for exact, _, error in leaks).percent())
