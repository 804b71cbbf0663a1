"""Headless Chromium on the web UI, logged in by the link in WEB_LINK."""
import os
import shutil
import urllib.parse

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--no-proxy-server",
         "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--window-size=1280,900"]


class Browser:
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        self.driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")),
                                       options=options)
        self.driver.execute_cdp_cmd("Browser.setDownloadBehavior",
                                    {"behavior": "allow", "downloadPath": os.getcwd()})
        self.link = os.environ["WEB_LINK"]
        self.base = self.link.split("#")[0]
        self.visit(self.link)

    def wait(self, condition):
        return WebDriverWait(self.driver, 60, 0.05).until(lambda _: condition())

    def settle(self):
        """Wait until the page has answered whatever was last done to it."""
        self.driver.execute_async_script("setTimeout(arguments[0])")
        self.wait(lambda: self.script("""return document.querySelector('main > *') &&
            !document.querySelector('[aria-busy=true]')"""))

    def visit(self, url):
        self.script("document.querySelector('main')?.replaceChildren()")
        if url == self.driver.current_url:
            self.driver.refresh()
        else:
            self.driver.get(url)
        self.settle()

    def open(self, page, **state):
        query = urllib.parse.urlencode(state, doseq=True)
        self.visit(f"{self.base}#{page}" + (query and f"?{query}"))

    def state(self):
        return urllib.parse.parse_qs(self.driver.current_url.partition("?")[2], True)

    def script(self, source, *arguments):
        return self.driver.execute_script(source, *arguments)

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.script(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector)

    def click(self, text):
        """Click the first button, link or summary that has just this text."""
        self.script("""return [...document.querySelectorAll('button, a, summary')]
            .find(e => e.textContent === arguments[0])""", text).click()
        self.settle()

    def choose(self, name, label):
        Select(self.find(f"select[name={name}]")).select_by_visible_text(label)
        self.settle()

    def press(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()
        self.settle()

    def focus(self):
        """The name of the control that has the focus."""
        return self.driver.switch_to.active_element.accessible_name

    def rows(self):
        return self.script("""return [...document.querySelectorAll('tbody tr')]
            .map(row => [...row.cells].map(cell => cell.textContent))""")

    def lines(self):
        """What the first chart draws, by label."""
        return dict(self.script("""return Chart.getChart(document.querySelector('canvas'))
            .data.datasets.map(set => [set.label, set.data])"""))

    def complaints(self):
        """Exceptions and breaches of the content security policy, since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser")
                if entry["source"] != "network"]

    def emulate(self, width, height, scheme):
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": scheme}]})
