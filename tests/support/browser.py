"""The machine's own Chromium, kept from calling home."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
_MICROPHONE = ["--use-fake-device-for-media-stream"]


def find_chromium():
    """The program that CHROMIUM names, or the first one on PATH, or None."""
    named = os.environ.get("CHROMIUM")
    return next(filter(None, map(shutil.which, [named] if named else _NAMES)), None)


@contextmanager
def running_chromium(*, whole=True):
    """The headless shell opens a tab in half the time of the whole browser, but has no notifications or microphone."""
    shell = None if whole or os.environ.get("CHROMIUM") else shutil.which("chromium-headless-shell")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shell or find_chromium(), args=[*_QUIET, *_MICROPHONE])
        try:
            yield browser
        finally:
            browser.close()
