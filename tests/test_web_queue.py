"""The queue's routes, without a browser."""

import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from urllib.parse import urlsplit

import lxml.html
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.review.rendering import marked
from bot.stackexchange.standin import Reply
from bot.web.body import safe_body
from bot.web.server import serving
from storage import facts, log
from tests.fakes import DRAFT, WITH_DRAFTS, question, samples, seed, wait_until
from tests.signing_in import HOMES, client
from tests.web import Tab, fill_queue, posted


@pytest.fixture
def url(make_home, api, serve):
    home = make_home(WITH_DRAFTS)
    fill_queue(home, api)
    return serve(home)


def test_two_tabs_never_hold_one_card(url):
    tabs = [Tab(url) for _ in range(8)]
    with ThreadPoolExecutor(8) as threads:
        updates = list(threads.map(lambda tab: tab.do("next"), tabs))
    assert sorted(tab.card for tab in tabs) == [0, 0, 0, 0, 0, 1, 2, 3]
    assert sum("3 cards open in another tab" in update["card"] for update in updates) == 5


def test_a_card_says_why_it_takes_no_verdict(url, clock):
    first, second = Tab(url), Tab(url)
    first.do("next")
    assert "open in another tab" in second.do("open", card=1)["card"]
    assert "another tab" in second.do("accept", edit={"title": DRAFT})["error"]
    clock.sleep(601)
    assert "data-stamp" in second.do("open")["card"]
    second.do("accept", edit={"title": DRAFT, "draft": DRAFT})
    assert "accepted already, by you" in first.do("open")["card"]
    assert second.do("undo", target=1)["notice"] == "Undid your accept." and second.card == 1


def test_a_verdict_whose_reply_was_lost_does_not_pass_for_a_skip(url):
    tab = Tab(url)
    tab.do("reject", card=1, reason="fine")
    assert "rejected already, by you" in tab.do("skip", card=1)["error"]


def test_signing_out_frees_the_cards_of_that_browser_alone(url):
    laptop, second_tab, phone = Tab(url), Tab(url), Tab(url)
    second_tab.http = laptop.http
    for tab in (laptop, second_tab, phone):
        tab.do("next")
    laptop.http.post(f"{url}/sign-out")
    assert [bool(Tab(url).do("open", card=card)["lost"]) for card in (1, 2, 3)] == [0, 0, 1]


def test_opening_a_link_changes_nothing(url, db, api):
    browser = client(url)
    before = list(db.conn.iterdump())
    assert browser.get(f"{url}/review/stackoverflow/2").ok and browser.get(f"{url}/review").ok
    assert browser.get(f"{url}/review/skip").status_code in (404, 405)
    assert "not in the log" in browser.get(f"{url}/review/stackoverflow/99").text
    assert list(db.conn.iterdump()) == before and not api.calls


@pytest.mark.parametrize(
    ("action", "body"),
    [("skip", "{"), ("skip", '{"card": 99}'), ("open", f'{{"card": {2**63}}}'), ("reject", "{}")],
)
def test_a_malformed_action_is_refused(url, action, body):
    assert client(url).post(f"{url}/review/{action}", body).status_code in (400, 404)


def test_a_banned_draft_reaches_the_page_only_when_it_is_unfolded(home, api, serve, db):
    fill_queue(home, api)
    tab = Tab(serve(home))
    near = {"title": DRAFT.replace("remove", "drop")}
    sent = [tab.do("next"), tab.do("preview"), tab.do("check", edit=near)]
    assert "Python?" not in str(sent) and "too near" not in str(sent)
    assert DRAFT in tab.do("unfold")["card"] and DRAFT in tab.do("open")["card"]
    assert "too near a draft" in tab.do("check", edit=near)["notice"]
    assert "too near a draft" in tab.do("accept", edit=near | {"as_verdict": True})["error"]
    assert "Python?" not in tab.do("open", card=2, linked=True)["card"]
    assert "too near a draft" in tab.do("accept", edit=near)["error"]
    tab.do("open", card=3)
    assert near["title"] in tab.do("accept", edit=near)["handover"]


def test_with_drafts_off_a_card_has_none(make_home, api, serve):
    home = make_home("[sites.stackoverflow]\ndrafts = false")
    fill_queue(home, api)
    card = lxml.html.fromstring(Tab(serve(home)).do("next")["card"])
    assert "draft" not in card.text_content().lower() and card.xpath("//*[@data-start]")


def test_filters_are_remembered_and_the_second_tier_is_apart(url, home, db, api):
    api.add(asked := [question(4, tags=("c#",)), question(5, tags=("c#",))])
    seed(home, db, asked[0], confidence=0.1)
    seed(home, db, asked[1], state="unsure", titles=())
    tab = Tab(url)
    assert "1 waiting in your tags" in tab.do("filter", text="[C#], sql")["status"]
    assert facts.REVIEWER_TAGS.get(db, "ada") == ["c#", "sql"] and tab.card == 4
    assert "Other tags have 3 cards" in tab.do("skip")["card"]
    assert "List problem 5" in tab.do("next", second_tier=True)["card"]


def test_a_dead_poller_is_not_an_empty_queue(home, api, serve, clock):
    fill_queue(home, api, count=0)
    tab = Tab(serve(home))
    assert "All done" in tab.do("next")["card"]
    clock.sleep(86400)
    update = tab.do("next")
    assert "All done" not in update["card"] and "POLLER DOWN" in update["status"]


def test_a_card_is_checked_behind_the_page_and_then_says_that_it_is_gone(url, api, clock):
    api.add([question(1, closed=True)])
    clock.sleep(700)
    tab = Tab(url)
    assert "data-stamp" in tab.do("next")["card"] and tab.card == 1
    wait_until(lambda: "the question is closed" in tab.do("open")["card"])
    assert "closed" in tab.do("accept", edit={"title": DRAFT})["error"]


def test_a_failed_check_is_told_and_not_repeated_for_each_card(url, api, clock):
    api.script.extend([Reply("down", 503)] * 20)
    clock.sleep(700)
    tab = Tab(url)
    wait_until(lambda: "Cards may be stale" in tab.do("next")["status"])
    calls = len(api.calls)
    tab.do("skip")
    tab.do("skip")
    assert len(api.calls) == calls


def test_an_edit_of_a_body_that_has_changed_is_refused(url, api, clock, db):
    tab = Tab(url)
    version = int(re.search(r'data-version="(\d+)"', tab.do("next")["card"])[1])
    api.add([question(1, **posted("It is a tuple now."))])
    clock.sleep(700)
    wait_until(lambda: "a tuple now" in tab.do("open")["card"])
    assert "changed" in tab.do("accept", edit={"title": DRAFT, "version": version})["error"]


def test_added_links_come_first_and_are_drafted_without_a_daemon(url, api, db):
    api.add([replace(samples()[0], question_id=77, site="stackoverflow")])
    tab = Tab(url)
    assert "not a question's link" in tab.do("add", text="nonsense")["error"]
    update = tab.do("add", text="https://stackoverflow.com/q/77\nhttps://stackoverflow.com/q/78")
    assert "Added 1" in update["notice"] and "q/78" in update["notice"]
    assert log.get(db, tab.card).question_id == 77
    wait_until(lambda: "Generated draft" in tab.do("open")["card"])


def test_add_shows_a_question_that_was_skipped_or_is_outside_the_tags(url):
    tab = Tab(url)
    tab.do("skip", card=3)
    tab.do("filter", text="go")
    update = tab.do("add", text="stackoverflow.com/q/3 https://stackoverflow.com/q/3/x")
    assert update["notice"].startswith("Added 1 to the queue. Outside your tags: 1")
    assert tab.card == 3
    tab.do("filter", text="all")
    assert tab.card == 3


def test_a_misspelt_tag_is_not_an_empty_queue(url):
    card = Tab(url).do("filter", text="pyhton")["card"]
    assert "has the tag pyhton. Did you mean python?" in card and "All done" not in card


def test_the_second_tiers_drafts_are_marked_as_untrusted(url, home, db):
    seed(home, db, question(4), state="unsure")
    assert "trusted" not in Tab(url).do("next")["card"]
    assert "no draft here is trusted" in Tab(url).do("next", second_tier=True)["card"]


def test_the_demo_links_to_no_site(home, api):
    fill_queue(home, api)
    with serving(home, "127.0.0.1", 0, demo=True) as server:
        HOMES[urlsplit(server.url).port] = home
        tab = Tab(server.url)
        updates = [tab.do("next"), tab.do("accept", edit={"title": "A title of my own making"})]
    assert "DEMO" in updates[0]["status"] and "stackoverflow.com" not in str(updates)


def test_the_server_starts_without_a_model():
    script = "import sys, bot.cli.serve; sys.exit('onnxruntime' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_a_body_keeps_its_code_and_shows_images_as_links():
    body = """<p><a href="/q/2">a</a> <img alt="x" src="https://i.test/1.png?a&b">
        <a href="https://i.test/big.png"><img src="https://i.test/small.png"></a></p>
        <pre class="lang-py"><code>if a &lt; b:\n    print(&quot;&amp;amp;&quot;)\n</code></pre>"""
    page = lxml.html.fromstring(
        safe_body(marked(body, body), ["python-3.x"], "https://stackoverflow.com/q/1")
    )
    links = ["https://stackoverflow.com/q/2", "https://i.test/1.png?a&b", "https://i.test/big.png"]
    assert page.xpath("//a/@href") == links and page.xpath("//span[@class='k']/text()") == ["if"]
    assert page.find(".//pre").text_content() == 'if a < b:\n    print("&amp;")\n'


PIECES = """<pre> </pre> <img src=" " ” > <a href=" javascript:x </a> onerror=x <script> &lt;
    <style> <svg> <form> <button data-do=skip> <code> <!-- \u202e \0 <br>""".split()


@given(st.lists(st.sampled_from([*PIECES, " ", '<a href="', '<img src="', "<p id=a class=card>"])))
def test_no_body_becomes_anything_but_text_and_links(pieces):
    shown = safe_body(
        marked("<p>a</p>", "".join(pieces), ("a",)), [], "https://stackoverflow.com/q/1"
    )
    for node in lxml.html.fragment_fromstring(shown, create_parent="p").iter():
        assert (
            node.tag in ("p", "pre", "code", "a", "span", "br", "ins", "del", "mark")
            and "\u202e" not in shown
        )
        assert set(node.attrib) <= {"href", "rel", "target"} or node.tag in ("span", "pre")
        assert node.get("href", "https://").startswith("https://")
