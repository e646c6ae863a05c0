"""What the manual says, found by its words, so that no test depends on the name of a page."""
import re

from harness import CHECKOUT

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]


def text():
    return "\n".join(page.read_text() for page in PAGES)


def recipes(page):
    """The blocks of code in a page, fenced or indented."""
    blocks = re.findall(r"(?ms)^```\w*\n(.*?)^```$|\n\n((?:    [^\n]*\n)+)", page.read_text())
    return [fenced or indented for fenced, indented in blocks]


def recipe(*words):
    """The one block of code that has all of these words."""
    found = {block for page in PAGES for block in recipes(page) if all(word in block for word in words)}
    assert len(found) == 1, f"the manual should have one block of code with {words}"
    return found.pop()
