"""Counts the test cases that `make check` ran in some build folders, and prints "N passed, N failed"."""
import argparse
import re
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree


def count_unit_program(result_file):
    """A program that fails outside its cases, by a crash or a leak, counts as one failure."""
    counts = Counter()
    log = result_file.with_suffix(".log").read_text(errors="replace")
    for checks, failures, errors in re.findall(r"Checks: (\d+), Failures: (\d+), Errors: (\d+)", log):
        failed = int(failures) + int(errors)
        counts.update(passed=int(checks) - failed, failed=failed)
    if ":test-result: PASS" not in result_file.read_text():
        counts["failed"] = max(counts["failed"], 1)
    return counts


def outcome(case):
    tags = {child.tag for child in case}
    return "failed" if tags & {"failure", "error"} else "skipped" if "skipped" in tags else "passed"


def count_build(folder):
    counts = Counter()
    for result_file in folder.glob("tests/**/*.trs"):
        counts.update(count_unit_program(result_file))
    for report in folder.glob("tests/scenarios.xml"):
        counts.update(outcome(case) for case in ElementTree.parse(report).iter("testcase"))
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--broken", type=Path, action="append", default=[], help="a folder where make failed")
    parser.add_argument("folders", type=Path, nargs="+")
    arguments = parser.parse_args()
    total = Counter()
    for folder in arguments.folders:
        counts = count_build(folder)
        if not counts["failed"] and (folder in arguments.broken or not counts["passed"]):
            print(f"{folder} did not build, or its tests did not run to their end")
            counts["failed"] = 1
        total.update(counts)
    if total["skipped"]:
        print(f"{total['skipped']} skipped, for the reasons above")
    print(f"{total['passed']} passed, {total['failed']} failed")
    return 1 if total["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
