"""Take docs/images/ui.png from the real page and the default model: python benchmarks/screenshot.py [FILE]"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

CONVERSATIONS = [
    ["what is the time in Tokyo?"],
    ["my email tech@example.com is locked and i cant login"],
    ["is the api service down?", "Please refund order ORD-1002."],
]

with tempfile.TemporaryDirectory() as data_directory, sync_playwright() as playwright:
    options = [
        "--customer",
        "ana@example.com",
        "--data",
        data_directory,
        "--store",
        f"{data_directory}/runs.db",
        "--port",
        "0",
    ]
    with subprocess.Popen(
        [sys.executable, "-m", "agentkit", "ui", *options], stdout=subprocess.PIPE
    ) as server:
        try:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1200, "height": 860}, device_scale_factor=1.5)
            page.set_default_timeout(600_000)
            page.goto(server.stdout.readline().decode().strip())
            for conversation in CONVERSATIONS:
                page.get_by_role("button", name="New conversation").click()
                for index, message in enumerate(conversation):
                    page.get_by_label("Message").fill(message)
                    page.get_by_role("button", name="Send").click()
                    page.locator(".run").nth(index).locator("footer .badge:not(.busy)").wait_for()
            page.locator("#runs .badge.wait").wait_for()
            page.screenshot(
                path=sys.argv[1] if sys.argv[1:] else Path(__file__).parents[1] / "docs/images/ui.png"
            )
        finally:
            server.terminate()
