"""Headless Chromium, and a report as a reader handles it."""
import shutil

from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

FRAME_HEIGHT = 22


def start():
    """Debian's Chromium, which can resolve no host's name."""
    options = webdriver.ChromeOptions()
    # Its sandbox does not start as root, or in most containers.
    for flag in ("--headless=new", "--no-sandbox", "--disable-dev-shm-usage", "--disable-gpu", "--window-size=1280,999",
                 "--host-resolver-rules=MAP * ~NOTFOUND", "--disable-component-update", "--disable-smooth-scrolling"):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


class Page:
    def __init__(self, driver, path, scheme="light", width=1280):
        self.driver = driver
        driver.execute_cdp_cmd("Emulation.setEmulatedMedia",
                               {"features": [{"name": "prefers-color-scheme", "value": scheme}]})
        driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                               {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False})
        driver.get(path.as_uri())

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def text(self, selector):
        return self.find(selector).text

    def button(self, section, text):
        return self.driver.find_element(By.XPATH, f"//*[@id='{section}']//button[contains(., '{text}')]")

    def rows(self, section):
        """A table's rows, as dictionaries by heading."""
        titles, *rows = self.driver.execute_script(
            "return [...arguments[0].querySelectorAll('thead tr, tr.row')]"
            ".map(row => [...row.cells].map(cell => cell.textContent))", self.find(f"#{section}"))
        return [dict(zip(titles, row)) for row in rows]

    def point(self, selector, across, down):
        """Actions that start with the pointer at a share of an element's width, so many pixels below its top."""
        box = self.driver.execute_script(
            "arguments[0].scrollIntoView({block: 'center'}); return arguments[0].getBoundingClientRect()",
            self.find(selector))
        # A scroll hides the tooltip, and its event comes with the next frame.
        self.driver.execute_async_script("requestAnimationFrame(arguments[0])")
        actions = ActionChains(self.driver, duration=0)
        actions.w3c_actions.pointer_action.move_to_location(int(box["x"] + across * box["width"]), int(box["y"] + down))
        return actions

    def at_frame(self, depth, across=0.02):
        return self.point("#flame", across, (depth + 0.5) * FRAME_HEIGHT)

    def hover(self, depth, across=0.02):
        """The lines of a frame's tooltip."""
        self.at_frame(depth, across).perform()
        return self.text("#tooltip").splitlines()

    def has_colour(self, variable, depth, across=0.02, canvas="#flame"):
        """Whether a frame is painted in the colour of a CSS variable."""
        return self.driver.execute_script("""
            const [canvas, variable, across, y] = arguments;
            const pixel = canvas.getContext('2d').getImageData(across * canvas.width, y, 1, 1).data.slice(0, 3);
            const painted = '#' + [...pixel].map(part => part.toString(16).padStart(2, '0')).join('');
            return painted === getComputedStyle(canvas).getPropertyValue(variable).trim();
            """, self.find(canvas), variable, across, depth * FRAME_HEIGHT + 2)

    def complaints(self):
        """The console's errors since the last call, which include all that the page's policy refused."""
        return [entry["message"] for entry in self.driver.get_log("browser") if entry["level"] == "SEVERE"]
