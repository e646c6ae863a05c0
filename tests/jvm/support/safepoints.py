"""A JVM's pauses as it logs them itself, for the scenarios and the benchmarks."""
import re

HEAP_WALK = "HeapWalkOperation"
SINCE_JDK_13 = re.compile(r'Safepoint "(\w+)".* Total: (\d+) ns')
BEFORE_JDK_13 = re.compile(r"Entering safepoint region: (\w+).*?threads were stopped: ([\d.]+) seconds", re.DOTALL)


class Log:
    """Start the JVM with `flag`."""

    def __init__(self, path):
        self._path, self._seen = path, 0
        self.flag = f"-Xlog:safepoint:file={path}::filecount=0"

    def take(self, operation=None):
        """The milliseconds of the pauses since the last call: of all, or of those for one operation."""
        text = self._path.read_text()
        pauses = [(name, int(ns) / 1e6) for name, ns in SINCE_JDK_13.findall(text)]
        pauses += [(name, float(seconds) * 1e3) for name, seconds in BEFORE_JDK_13.findall(text)]
        new, self._seen = pauses[self._seen:], len(pauses)
        return [ms for name, ms in new if operation in (None, name)]
