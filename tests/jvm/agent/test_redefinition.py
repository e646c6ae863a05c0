"""A sample has the lines of the code that ran, after a class has been redefined or retransformed."""
from collections import Counter

import pytest

from harness import line_of, rows_at


@pytest.fixture
def jvm(profiled_jvm, java_agent, jdk):
    """Its arrays are 256 intervals long, so each is a sample."""
    return profiled_jvm("Redefined", jdk=jdk, agent="interval=16k,rate=0", flags=[java_agent("Redefined")])


def arrays_by_line(product):
    """The large arrays that each line of the redefined method has allocated, by itself or through its callee."""
    counts = Counter()
    for row in product.json("top", "--by", "stack")["rows"]:
        for frame in row["stack"]:
            if frame.startswith("Redefined$Version1.work:") and row["class"] == "byte[]":
                counts[int(frame.partition(":")[2])] += round(row["alloc_bytes"] / (4 << 20))
    return +counts


def rounds_in(*rounds):
    """What arrays_by_line gives after so many rounds in version 1, 2 and 3."""
    return +Counter({line_of("Redefined", f"{marker} {version}"): count
                     for version, count in enumerate(rounds, 1) for marker in ("own", "call")})


def test_new_samples_have_the_new_lines_and_code_that_is_still_running_has_its_own(product, jvm):
    jvm.ask("work")
    jvm.ask("retransform", 2)
    jvm.ask("work")
    assert arrays_by_line(product) == rounds_in(2, 2)

    jvm.ask("linger")
    jvm.ask("redefine", 3)
    jvm.ask("work")
    jvm.ask("resume")
    assert arrays_by_line(product) == rounds_in(2, 4, 2)

    jvm.ask("gc")
    jvm.ask("redefine", 1)
    jvm.ask("work")
    assert arrays_by_line(product) == rounds_in(4, 4, 2)
    rows = rows_at(product.json("top"), "Redefined$Version1.work")
    assert sum(row["class"] == "byte[]" for row in rows) == 3, "a line that comes back is the site that it was"
