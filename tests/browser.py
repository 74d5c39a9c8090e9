"""Chromium for tests and tools. It can reach loopback and nothing else."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium")
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 760}, "is_mobile": True, "has_touch": True}
SMALL_PHONE = PHONE | {"viewport": {"width": 320, "height": 568}}
TEAM_HOST = "retitle.test"  # loopback under another name, so a page there is not a secure context
_HOSTS = f"MAP {TEAM_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=CHROMIUM,
            args=[f"--host-resolver-rules={_HOSTS}", "--no-proxy-server"],
            ignore_default_args=["--disable-popup-blocking"],
        )
