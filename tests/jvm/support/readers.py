"""Opens snapshots with the parsers of jhat and VisualVM, through the programs of tests/readers."""
import os
import re
import subprocess
from collections import Counter
from pathlib import Path

import pytest

import harness

CHECKS = harness.CHECKOUT / "tests" / "readers"
VISUALVM_PARSER = Path("/usr/share/visualvm/visualvm/modules/org-graalvm-visualvm-lib-jfluid-heap.jar")


def visualvm_jar():
    jar = Path(os.environ.get("HEAPSAMPLE_VISUALVM_JAR", VISUALVM_PARSER))
    harness.require(jar.exists(), f"no {jar}: install visualvm, or set HEAPSAMPLE_VISUALVM_JAR")
    return jar


def compile_check(jdk, jar, name, built_once):
    """Returns the command that runs a program of tests/readers."""
    classes = built_once(name, lambda folder: subprocess.run(
        [jdk.tool("javac"), "-Xlint:all,-path", "-Werror", "-cp", jar, "-d", folder, CHECKS / f"{name}.java"],
        check=True))
    return [jdk.tool("java"), "-Dfile.encoding=UTF-8", "-cp", f"{jar}:{classes}", name]


def site_key(name):
    """Both readers turn the slash in a hidden class's name into a dot."""
    return name.replace("[", "{").replace("]", "}").replace("/", ".")


def check_sites(product, reader, path):
    """Checks that a reader opens a file with no warning and agrees with `top`. Returns the view and what it printed."""
    result = product.run(*reader, path)
    assert result.stderr == ""
    shown = Counter()
    for size, name in re.findall(r"^(\d+)\t\d+\t([^\t\n]* [^\t\n]*)", result.stdout, re.MULTILINE):
        shown[site_key(re.sub(r" \(\d+ of \d+\)$", "", name))] += int(size)
    top = product.json("top", path)
    expected = {site_key(f"{row['site']} {row['class']}"): row["live_bytes"]
                for row in top["rows"] if row["live_bytes"]}
    assert dict(shown) == pytest.approx(expected, rel=0.01)
    return top, result.stdout
