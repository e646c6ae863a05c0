"""How long the report's page takes to draw many stacks, in headless Chromium."""
import time

import figures
from scale import SAMPLES, STACKS, new_host

# Two frames later, the first has been painted.
PAINTED = "requestAnimationFrame(() => requestAnimationFrame(() => arguments[0](performance.now())))"
REDRAWN = f"const start = performance.now(), done = arguments[1]; arguments[0].click();" \
          f"(function () {{ {PAINTED} }})(now => done(now - start))"


def draw(page):
    """The milliseconds from the start of loading until it is painted, and from a click until that is."""
    loaded = page.driver.execute_async_script(PAINTED)
    inverted = page.driver.execute_async_script(REDRAWN, page.find("#flame-inverted"))
    assert "±" in page.hover(0)[1] and not page.complaints()
    return loaded, inverted


def report(rig):
    import browser  # only this part needs Selenium
    figures.heading(f"The report of {STACKS:,} stacks", "page", "size", "command", "first drawing", "inverting")
    with new_host(rig) as host, browser.start() as driver:
        loads = [host.connect(1, STACKS) for _ in range(2)]
        for load in loads:
            load.ask("allocate", SAMPLES, 1)
        host.check(len(loads), SAMPLES, SAMPLES)
        path = host.product.cwd / "report.html"
        for title, targets in (("one JVM", loads[:1]), ("the difference of two", loads)):
            runs = []
            for _ in range(rig.repeats(5)):
                start = time.monotonic()
                host.product.ctl("report", *(load.pid for load in targets), "--socket-dir", host.product.dir,
                                 "--force", "-o", path)
                runs.append((1e3 * (time.monotonic() - start), *draw(browser.Page(driver, path))))
            figures.row(title, f"{path.stat().st_size / 1e6:.0f} MB",
                        *(figures.mean(column).text(" ms", digits=0) for column in zip(*runs)))
