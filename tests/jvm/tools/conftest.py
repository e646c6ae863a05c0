"""The browser of the tests that read a page."""
import shutil

import pytest

import harness

try:
    import browser
except ImportError:
    browser = None


@pytest.fixture(scope="module")
def chromium():
    harness.require(browser and shutil.which("chromedriver"), "install chromium, chromium-driver and python3-selenium")
    driver = browser.start()
    yield driver
    driver.quit()


@pytest.fixture
def open_report(product, chromium):
    """open_report(TARGET, scheme=, width=) gives a browser.Page. An error in the console fails the test."""
    pages = []

    def open_page(*arguments, **options):
        pages.append(browser.Page(chromium, product.cwd / product.json("report", *arguments)["file"], **options))
        return pages[-1]
    yield open_page
    assert not pages or pages[-1].complaints() == []
