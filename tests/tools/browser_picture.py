"""Takes the README's picture of the browser queue: `python -m tests.tools.browser_picture`."""

from bot.demo import demo_home
from bot.web.server import serving
from tests.browser import chromium
from tests.fakes import ROOT

SIZE = {"width": 1180, "height": 640}

if __name__ == "__main__":
    with demo_home() as home, serving(home, "127.0.0.1", 0, "you") as server, chromium() as browser:
        page = browser.new_page(viewport=SIZE)
        page.goto(f"{server.url}/review/stackoverflow/9000000007")
        page.wait_for_selector(".card")
        page.screenshot(path=ROOT / "docs" / "queue.png")
