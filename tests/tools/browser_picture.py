"""Takes the README's picture of the browser queue: `python -m tests.tools.browser_picture`."""

from bot.cli.reviewers import new_link
from bot.demo import demo_home
from bot.web.server import serving
from tests.browser import chromium
from tests.fakes import ROOT

SIZE = {"width": 1180, "height": 900}

if __name__ == "__main__":
    with demo_home() as home, serving(home, "127.0.0.1", 0) as server, chromium() as browser:
        page = browser.new_page(viewport=SIZE)
        page.goto(new_link(home, server.url, "you"))
        with page.expect_navigation():
            page.evaluate("document.forms[0].elements.wanted.value = '/digest'")  # takes no card
            page.get_by_role("button", name="Sign in").click()
        page.goto(f"{server.url}/review/datascience/9000000101")
        page.wait_for_selector(".card")
        page.screenshot(path=ROOT / "docs" / "queue.png")
