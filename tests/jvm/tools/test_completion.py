"""The installed bash completion offers what the programs take."""
import os

import pytest

COMPLETE = """
source "$1"
shift
COMP_WORDS=("$@")
COMP_CWORD=$(($# - 1))
_heapsample "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
echo "${COMPREPLY[@]}"
"""


@pytest.mark.quick
@pytest.mark.parametrize("line, offered", [
    ("heapsamplectl gar", "garbage"),
    ("heapsamplectl help agent", "agent-path"),
    ("heapsamplectl --v", "--version"),
    ("heapsamplectl top --sor", "--sort"),
    ("heapsamplectl holders --max", "--max-pause"),
    ("heapsamplectl census --by ", "holder class"),
    ("heapsamplectl list --sor", ""),
    ("heapsamplectl top --sort ", "live alloc"),
    ("heapsamplectl top --sort = a", "alloc"),
    ("heapsamplectl snapshot -o ", ""),
    ("heapsamplectl run -- java --", ""),
    ("heapsampled --sock", "--socket-dir"),
])
def test_completion_offers_what_fits(product, prefix, line, offered):
    words = line.split(" ")
    script = prefix / "share" / "bash-completion" / "completions" / words[0]
    path = f"{os.path.dirname(product.program(words[0]))}:{os.environ['PATH']}"
    result = product.run("bash", "-c", COMPLETE, "bash", script, *words, env={**os.environ, "PATH": path})
    assert (result.stdout.strip(), result.stderr) == (offered, "")
