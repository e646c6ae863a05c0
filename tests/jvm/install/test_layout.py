"""scripts/check_layout.py, on small trees."""
import sys

import pytest

from harness import CHECKOUT

pytestmark = pytest.mark.quick


@pytest.fixture
def problems(product):
    """problems({"a/b.c": ["a/c.h"]}) makes those files with those includes, and returns the lines of the check."""
    def check(tree):
        for name, headers in tree.items():
            (product.cwd / name).parent.mkdir(parents=True, exist_ok=True)
            (product.cwd / name).write_text("".join(f'#include "{header}"\n' for header in headers))
        result = product.run(sys.executable, "-B", CHECKOUT / "scripts" / "check_layout.py", *tree, status=None)
        assert result.returncode == (1 if result.stderr else 0), result.stderr
        return result.stderr.splitlines()
    return check


def test_includes_may_point_down_and_sideways(problems):
    assert problems({"daemon/main.c": ["daemon/store/a.h", "profile/generated.h"],
                     "daemon/store/a.c": ["daemon/store/a.h", "daemon/store/b.h", "daemon/base/c.h", "wire/d.h"],
                     "daemon/store/a.h": [], "daemon/store/b.h": [], "daemon/base/c.h": [], "wire/d.h": []}) == []


@pytest.mark.parametrize("source, header", [
    ("daemon/base/a.c", "daemon/store/b.h"), ("daemon/base/a.h", "daemon/b.h"), ("wire/a.c", "profile/model/b.h"),
    ("tools/cmd/a.c", "agent/base/b.h"),
], ids=["a higher folder", "the top of its part", "a higher part", "a part that it may not use"])
def test_an_upward_include_is_named(problems, source, header):
    assert problems({source: [header], header: []}) == [f"{source}: includes {header}, which is not below it"]


def test_each_ring_is_named_once_though_only_c_files_close_it(problems):
    tree = {"wire/outside.c": ["wire/a.h"]}
    for module, used in ("ab", "bc", "ca", "xy", "yx"):
        tree |= {f"wire/{module}.c": [f"wire/{module}.h", f"wire/{used}.h"], f"wire/{module}.h": []}
    rings = [line.partition("in a ring: ")[2].replace("wire/", "").replace(" -> ", "") for line in problems(tree)]
    short, long = sorted(rings, key=len)
    assert short in ("xyx", "yxy") and long in ("abca", "bcab", "cabc")


def test_a_folder_may_have_forty_files_beside_its_sub_folders(problems):
    tree = {f"docs/{folder}{number}.md": [] for folder in ("", "man/") for number in range(40)}
    assert problems(tree) == []
    (line,) = problems({**tree, "docs/more.png": []})
    assert line.startswith("docs: has 41 files")


def test_a_new_folder_must_be_given_its_place(problems):
    (line,) = problems({"agent/novel/a.c": []})
    assert line.startswith("agent/novel/a.c: its folder has no place in PARTS")
