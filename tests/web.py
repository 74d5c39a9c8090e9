"""For tests of the served pages: a queue of cards, and a client like the page's script."""

import re
import secrets

import requests
from playwright.sync_api import expect

from model.text.markdown import to_html
from storage import polls
from tests.fakes import DRAFT, question, seed
from tests.signing_in import client

TEAM = '[web]\nurl = "http://retitle.test"\n'
MARKDOWN = "Hi guys, i want to remove the duplicates from a list. How can i keep their order?"


def posted(markdown):
    """A question's body, in both forms."""
    return {"body": to_html(markdown), "markdown": markdown}


MESSY = posted(MARKDOWN)


def fill_queue(home, api, count=3, **changes):
    """Cards 1, 2, ... in that order, which the site has too."""
    with home.connect() as db:
        polls.record(db, "stackoverflow", home.clock.now())
        for number in range(1, count + 1):
            asked = question(number, home.clock.now() - 900, **MESSY | changes)
            api.add([asked])
            titles = (DRAFT, "How to keep the order of a list without duplicates?")
            seed(home, db, asked, titles=titles, confidence=1 - number / 100, tag="list")


def shows(page, number):
    expect(page.locator(".card[data-stamp] h1")).to_contain_text(f"List problem {number}")


class Tab:
    """Sends what the queue's script would, and remembers the card that it was shown."""

    def __init__(self, url, token=""):
        self.url, self.http, self.card = url, requests.Session() if token else client(url), 0
        self.name = secrets.token_hex(16)
        self.http.headers["Accept"] = "application/json"
        if token:
            self.http.headers["Authorization"] = f"Bearer {token}"

    def do(self, action, **fields):
        ask = {"tab": self.name, "card": self.card} | fields
        reply = self.http.post(f"{self.url}/review/{action}", json=ask)
        assert reply.ok, reply.text
        update = reply.json()
        if update["card"] is not None:
            found = re.search(r'data-id="(\d+)"', update["card"])
            self.card = int(found[1]) if found else 0
        return update
