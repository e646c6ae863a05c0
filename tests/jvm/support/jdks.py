"""Finds the JDKs that the scenarios run on. As a program, prints the version and cache folder of each missing one."""
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

SUPPORTED = (11, 17, 21, 25)
# conda-forge's first build of each, the last 17, which the system's JDK may hide, and the last with JDK-8319935.
BUILDS = ("11.0.1", "17.0.3", "17.0.18", "21.0.0", "21.0.1", "25.0.1")
WITH_JHAT = 8
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "heapsample")


@dataclass(frozen=True)
class Jdk:
    version: int
    home: Path

    def tool(self, name):
        return str(self.home / "bin" / name)

    @lru_cache(maxsize=None)
    def accepts(self, *flags):
        return subprocess.run([self.tool("java"), *flags, "-Xmx256m", "-version"], capture_output=True).returncode == 0


@lru_cache(maxsize=None)
def at(folder):
    """The JDK in a folder, which is its home or a conda environment; None if there is none."""
    javac = Path(folder, "bin", "javac")
    if not javac.exists():
        return None
    home = javac.resolve().parent.parent
    banner = subprocess.run([home / "bin" / "java", "-version"], capture_output=True, text=True).stderr
    version = re.search(r'version "(?:1\.)?(\d+)', banner)
    return Jdk(int(version[1]), home) if version else None


def system():
    """The JDK of JAVA_HOME, else that of the javac on PATH, else None."""
    javac = shutil.which("javac")
    home = os.environ.get("JAVA_HOME") or javac and Path(javac).resolve().parent.parent
    return at(home) if home else None


def cache_folder(version):
    return CACHE / f"jdk{version}"


def find(version):
    """The JDK that HEAPSAMPLE_JDK<version> names, else the system's, else the one from scripts/setup, else None."""
    variable = f"HEAPSAMPLE_JDK{version}"
    named = os.environ.get(variable)
    for jdk in [at(named)] if named else [system(), at(cache_folder(version))]:
        if jdk and jdk.version == version:
            return jdk
    if named:
        raise LookupError(f"{variable} is {named}, which is not a JDK {version}")
    return None


def builds():
    """The exact versions that are tested beside SUPPORTED."""
    return os.environ.get("HEAPSAMPLE_BUILDS", "").split() or BUILDS


if __name__ == "__main__":
    for wanted in (WITH_JHAT, *SUPPORTED):
        if not find(wanted):
            print(wanted, cache_folder(wanted))
    for wanted in dict.fromkeys((*BUILDS, *builds())):
        if not at(cache_folder(wanted)):
            print(wanted, cache_folder(wanted))
