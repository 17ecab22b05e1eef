"""Headless Chromium, through the ChromeDriver on PATH."""

import os
import shutil

from selenium import webdriver

QUIET = ("disable-gpu", "disable-quic", "disable-background-networking", "disable-component-update", "disable-sync")


def find_chromium():
    """The browser and its driver, or None. Given both, Selenium downloads nothing."""
    found = shutil.which(os.environ.get("CHROMIUM") or "chromium"), shutil.which("chromedriver")
    return found if all(found) else None


def start_chromium():
    browser, driver = find_chromium()
    options = webdriver.ChromeOptions()
    options.binary_location = browser
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in ("headless", "no-first-run", *QUIET, *["no-sandbox"] * is_root):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"performance": "ALL", "browser": "ALL"})
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


def show(chromium, file, width=1280, height=800):
    metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
    chromium.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    chromium.get(file.as_uri())
