"""A report in a real browser."""

import base64
import io
import os
import shutil
import unicodedata

import pypdf
import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.print_page_options import PrintOptions
from selenium.webdriver.support.ui import Select, WebDriverWait

_OFFLINE = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]


def _program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    return found or pytest.skip(f"{names[0]} is not on the PATH")


def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = _program("chromium", "google-chrome")
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    for argument in ["--headless", "--disable-gpu", "--disable-dev-shm-usage", *_OFFLINE, *as_root]:
        options.add_argument(argument)
    return webdriver.Chrome(options, webdriver.ChromeService(_program("chromedriver")))


def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = _program("firefox-esr", "firefox")
    options.add_argument("--headless")
    return webdriver.Firefox(options, webdriver.FirefoxService(_program("geckodriver")))


class Page:
    def __init__(self, driver):
        self.driver = driver

    def open(self, folder, address=""):
        self.driver.get("about:blank")
        self.driver.get((folder / "report.html").as_uri() + address)
        assert self.count("#summary") == 1, self.text("body")
        return self

    def open_at_width(self, folder, width):
        """In a frame, since a desktop browser's window cannot be as narrow as a phone."""
        frame = folder.parent / f"{folder.name}-{width}.html"
        frame.write_text(f'<iframe src="{folder.name}/report.html" width="{width}" height="800">')
        self.driver.get(frame.as_uri())
        self.driver.switch_to.frame(0)
        assert self.count("#summary") == 1
        return self

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        """As they are shown, on one line each."""
        script = "return [...document.querySelectorAll(arguments[0])].map(own => own.innerText)"
        return [" ".join(text.split()) for text in self.run(script, selector)]

    def text(self, selector):
        return self.texts(selector)[0]

    def count(self, selector):
        return self.run("return document.querySelectorAll(arguments[0]).length", selector)

    def wait_for(self, selector, words):
        WebDriverWait(self.driver, 20, 0.05).until(lambda _: words in self.text(selector))

    def search(self, words):
        script = "arguments[0].value = arguments[1]; arguments[0].dispatchEvent(new Event('input'))"
        self.run(script, self.find("#search"), words)

    def choose(self, control, text):
        Select(self.find(control)).select_by_visible_text(text)

    def unfold(self):
        self.run(
            """for (let own; (own = document.querySelector("details:not([open])")); own.open = true)
                 own.dispatchEvent(new Event("toggle"))"""
        )

    def pdf(self):
        return base64.b64decode(self.driver.print_page(PrintOptions()))

    def printed(self):
        """The text of each sheet."""
        sheets = pypdf.PdfReader(io.BytesIO(self.pdf())).pages
        texts = (unicodedata.normalize("NFKC", sheet.extract_text()) for sheet in sheets)
        return [" ".join(text.split()) for text in texts]
