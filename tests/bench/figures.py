"""Measurements with their spread, and the Markdown tables that show them."""
import math
import statistics
from typing import NamedTuple

# Student's t for 95%, by degrees of freedom.
T95 = {1: 12.71, 2: 4.30, 3: 3.18, 4: 2.78, 5: 2.57, 6: 2.45, 7: 2.36, 8: 2.31, 9: 2.26, 15: 2.13, 30: 2.04, 120: 1.98}


class Figure(NamedTuple):
    """A value, and half the width of its 95% interval."""
    value: float
    spread: float

    def text(self, unit="", scale=1, digits=1, sign=""):
        return f"{self.value * scale:{sign}.{digits}f} ± {self.spread * scale:.{digits}f}{unit}"

    def percent(self, digits=1, sign=""):
        return self.text("%", 100, digits, sign)


def mean(values):
    values = list(values)
    t = T95[max(freedom for freedom in T95 if freedom < len(values))]
    return Figure(statistics.fmean(values), t * statistics.stdev(values) / math.sqrt(len(values)))


def median(values):
    """The interval comes from the ranks alone, so the machine's hiccups don't widen it."""
    values = sorted(values)
    outside = max(0, math.floor((len(values) - 1.96 * math.sqrt(len(values))) / 2))
    return Figure(statistics.median(values), (values[-1 - outside] - values[outside]) / 2)


def ratio(part, whole):
    """As text. It is left out when `whole` can hardly be told from 0."""
    if whole.value < 2 * whole.spread:
        return ""
    value = part.value / whole.value
    return Figure(value, math.hypot(part.spread, value * whole.spread) / whole.value).text("×", digits=2)


def heading(title, *columns):
    print(f"\n### {title}\n")
    row(*columns)
    print("|" + "---|" * len(columns))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
