"""Headless Chromium, in which any error on a page fails the test."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright
from support import ROOT

NAMES = ["chromium", "chromium-browser", "google-chrome"]
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
SCREENSHOTS = ROOT / "out" / "screenshots"
HOSTILE = '</script><img src=x onerror="window.injected=1">\'&amp;'


@contextmanager
def new_page():
    """Uses $CHROMIUM, else one on the PATH, else the one that scripts/test has downloaded."""
    found = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=found, args=QUIET)
        page = browser.new_page(viewport={"width": 1360, "height": 820})
        page.set_default_timeout(60_000)
        errors = []
        page.on("pageerror", lambda error: errors.append(str(error)))
        # A request fails when a run ends, which the page expects.
        page.on(
            "console",
            lambda line: (
                line.type == "error"
                and not line.text.startswith("Failed to load resource")
                and errors.append(line.text)
            ),
        )
        yield page
        browser.close()
        assert not errors, errors


def screenshot(page, name):
    page.screenshot(path=SCREENSHOTS / f"{name}.png", full_page=True)
