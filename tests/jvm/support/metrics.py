"""The daemon's /metrics, and the programs of Prometheus that read them."""
import os
import re
import shutil

import harness
import jdks

SERIES = re.compile(r'heapsample_(\w+(?:\{.*\})?) (\S+)')


def tool(name):
    path = f"{os.environ['PATH']}:{jdks.CACHE / 'prometheus/usr/bin'}"
    return harness.require(shutil.which(name, path=path), f"no {name}: run scripts/setup, or put it on PATH")


def scrape(port, query=""):
    return port.get(f"/metrics{query}").decode()


def series_of(port, query=""):
    pairs = [SERIES.fullmatch(line).groups() for line in scrape(port, query).splitlines() if line[0] != "#"]
    assert len(pairs) == len(dict(pairs)), "two series are equal"
    return {name: float(value) for name, value in pairs}
