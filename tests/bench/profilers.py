"""The profilers under comparison. Each can be switched on and off in a running JVM, and then tells bytes by method."""
import json
import os
import re
import subprocess
from collections import Counter
from pathlib import Path


def attach(run, *words, timeout=None):
    result = subprocess.run(["jattach", str(run.jvm.pid), *map(str, words)], capture_output=True, text=True,
                            timeout=timeout)
    assert result.returncode == 0, f"jattach {words} failed:\n{result.stdout}{result.stderr}{run.jvm.stderr}"
    return result.stdout


class Off:
    name = "no profiler"

    def start(self, run):
        run.post("stop")  # changes nothing, but disturbs the next round as much as a start does

    def stop(self, run):
        pass


class Heapsample:
    """Needs the agent in the JVM."""
    name = "heapsample"

    def start(self, run):
        run.post("start")

    def stop(self, run):
        run.post("stop")

    def allocated(self, run, key="alloc_bytes"):
        totals = Counter()
        for row in run.ctl("top")["rows"]:
            totals[row["site"].rpartition(":")[0]] += row[key]
        return totals


class Baseline:
    name = "baseline"

    def __init__(self, library):
        self.library = library

    def start(self, run):
        attach(run, "load", self.library, "true", "start")

    def stop(self, run):
        attach(run, "load", self.library, "true", run.product.cwd / "baseline.txt")

    def allocated(self, run):
        lines = (run.product.cwd / "baseline.txt").read_text().splitlines()
        return Counter({method: int(count) for method, count in map(str.split, lines)})


class Jfr:
    """Only its two memory events, as its `profile` settings have them."""
    name = "JFR"

    def start(self, run):
        attach(run, "jcmd", f"JFR.start name=bench settings={Path(__file__).resolve().with_name('memory.jfc')}")

    def stop(self, run):
        attach(run, "jcmd", f"JFR.stop name=bench filename={run.product.cwd / 'bench.jfr'}")

    def allocated(self, run):
        printed = run.product.run(run.jdk.tool("jfr"), "print", "--json", "--stack-depth", 1,
                                  "--events", "jdk.ObjectAllocationSample", "bench.jfr").stdout
        totals = Counter()
        for event in json.loads(printed)["recording"]["events"]:
            for frame in (event["values"]["stackTrace"] or {}).get("frames", []):
                totals[f"{frame['method']['type']['name']}.{frame['method']['name']}"] += event["values"]["weight"]
        return totals


class AsyncProfiler:
    """With `live` it reports only what survived, so its allocation totals come from runs without."""
    name = "async-profiler"

    def __init__(self, library, live):
        self.library, self.options = library, "alloc=512k,live" if live else "alloc=512k"

    def start(self, run):
        attach(run, "load", self.library, "true", f"start,{self.options},loglevel=error")

    def stop(self, run):
        stacks = run.product.cwd / "stacks.txt"
        attach(run, "load", self.library, "true", f"stop,collapsed,total,loglevel=error,file={stacks}")

    def allocated(self, run):
        totals = Counter()
        stacks = (run.product.cwd / "stacks.txt").read_text()
        for method, count in re.findall(r"([^;\n]+);[^;\n]+ (\d+)$", stacks, re.MULTILINE):
            totals[method] += int(count)
        return totals


def rivals(options, live):
    """The last is the one that the targets are measured against."""
    library = os.environ.get("ASYNC_PROFILER_LIB")
    return [Jfr(), Baseline(options.baseline), *([AsyncProfiler(library, live)] if library else [])]
