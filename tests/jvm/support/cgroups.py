"""A real memory limit."""
import re
from pathlib import Path

from harness import MIB


class Cgroup:
    """A memory cgroup of version 1 or 2 below the test's own, so the limits above it still hold."""

    def __init__(self, name):
        groups = dict(line.split(":", 2)[1:] for line in Path("/proc/self/cgroup").read_text().splitlines())
        self.old = "memory" in groups
        own = "/memory" + groups["memory"] if self.old else groups[""]
        self.path = Path("/sys/fs/cgroup" + own, name)
        self.limit = self.path / ("memory.limit_in_bytes" if self.old else "memory.max")

    def leave_room(self, mib):
        used = int((self.path / ("memory.usage_in_bytes" if self.old else "memory.current")).read_text())
        self.limit.write_text(str(used + mib * MIB))

    @property
    def times_at_limit(self):
        if self.old:
            return int((self.path / "memory.failcnt").read_text())
        return int(re.search(r"^max (\d+)", (self.path / "memory.events").read_text(), re.MULTILINE)[1])
