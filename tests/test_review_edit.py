"""The edit that a card makes: its fixes, Markdown, tags and summary, and whose title it has."""

import json
import re
from dataclasses import replace

import lxml.html
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.errors import BotError
from bot.review import tagging, wording
from bot.review.body_edit import BodyEdit, version_of
from bot.review.choices import Choices
from bot.review.diff import differences, with_differences
from bot.review.handover import Edit
from bot.review.notices import notices
from bot.review.rendering import marked, rendered
from bot.review.session import ReviewSession
from bot.web.body import safe_body
from model.editing import apply_fixes, find_fixes
from storage import bodies, drafts, facts, shown_drafts, verdicts, work
from storage.drafts import Draft
from storage.queue import View
from storage.states import State
from storage.verdicts import Action, Verdict
from storage.work import Rewrite, Typed, Work
from tests.fakes import DRAFT, WITH_DRAFTS, make_stale, question, seed
from tests.test_edit_link import spliced, unpacked
from tests.web import posted

POST = """Hi guys, i want to keep one of each item but i recieve a list that is shuffled.

items = load("orders.csv")
unique = list(set(items))
print(unique)

It doesnt keep their order. Thanks in advance"""
FIXES = find_fixes(POST).fixes
OWN = "Keeping one of each item in a list"
NEAR = DRAFT.replace("remove", "drop")


@pytest.fixture
def screen(make_home, db, api):
    def open_(config=WITH_DRAFTS, name="ada", titles=(DRAFT,), **changes):
        home, asked = make_home(config), question(1, **posted(POST) | changes)
        if not bodies.get(db, 1):
            api.add([asked], asked.site)
            seed(home, db, asked, titles=titles, tag="list")
        return ReviewSession(home, db, View(reviewer=name))

    return open_


def group(choices, label):
    return next(group for group in choices.groups if group.label == label).switches


WORDS = st.lists(st.sampled_from(["a", "i", "list", " ", " ", "\n", "`", "é", "."])).map("".join)


@given(WORDS, WORDS)
def test_differences_lead_from_one_text_to_the_other(old, new):
    assert with_differences(old, differences(old, new)) == new


@given(st.data())
def test_what_is_typed_is_the_result_and_outlasts_any_switch(data):
    def switches():
        return {key: data.draw(st.booleans()) for key in BodyEdit(POST, FIXES).keys}

    opened = BodyEdit(POST, FIXES, switches())
    text = opened.markdown
    for _ in range(data.draw(st.integers(0, 3))):
        start = data.draw(st.integers(0, len(text)))
        text = text[:start] + data.draw(WORDS) + text[start + data.draw(st.integers(0, 20)) :]
    place = data.draw(st.integers(0, len(text)))
    text = f"{text[:place]}MINE{text[place:]}"
    typed = replace(opened, rewrite=Rewrite("x", version_of(POST), opened.keys_on, text))
    assert typed.markdown == text
    assert "MINE" in replace(typed, switched=switches()).markdown


def test_fixes_can_be_switched_after_typing_and_the_summary_names_what_stands(screen):
    choices = Choices(screen().card(1))
    typed = choices.body.markdown.replace("receive", "recieve").replace("shuffled", "unordered")
    choices = choices.rewritten(typed)
    choices = choices.switched(group(choices, "Noise"))
    result = choices.body.markdown
    assert result.startswith("Hi guys") and "I recieve a list that is unordered" in result
    assert [(s.on, s.locked) for s in group(choices, "Spelling")] == [(False, True)]
    assert wording.summary(choices) == (
        "Clearer title (machine-drafted, checked by me); formatted code; fixed capitals; "
        "fixed punctuation; edited the text; added the list tag"
    )
    without = choices.switched(group(choices, "By hand"))
    assert "receive a list that is shuffled" in without.body.markdown
    assert [kept.text for kept in without.rewritten("Afresh.").set_aside] == [typed]


def test_the_summary_claims_no_fix_whose_text_has_gone_and_no_blank_line(screen):
    choices = Choices(screen("").card(1)).tagged(["python"])
    afresh = choices.rewritten("All gone, bar these words.")
    assert wording.summary(afresh) == "Clearer title; removed noise; edited the text"
    unfixed = choices.switched(choices.switches)
    assert wording.summary(unfixed.rewritten(POST + "\n")) == "Clearer title"


def test_an_unsure_fix_starts_off_and_does_not_come_on_with_its_kind(screen, monkeypatch):
    sure, unsure = replace(FIXES[0], kind=FIXES[1].kind), replace(FIXES[1], on=False)
    found = replace(find_fixes(POST), fixes=[sure, unsure], todo=["mend the grammar"])
    monkeypatch.setattr("bot.review.choices.tidied", lambda *_: found)
    ada = screen()
    choices = Choices(ada.card(1))
    for expected in ([sure], [], [sure]):
        assert choices.body.markdown == apply_fixes(POST, expected)
        choices = choices.switched(choices.switches)
    assert choices.switched(choices.switches[1:]).body.done == [unsure]
    assert [(n.label, n.text) for n in notices(ada.db, choices)] == [("To do", "mend the grammar")]


def test_typing_that_changes_a_line_of_code_is_pointed_out(screen):
    post = 'It prints this :\n\n    print("Error :")\n    That is all.'
    ada = screen(**posted(post))

    def told(text):
        choices = Choices(ada.card(1)).rewritten(text)
        return [notice.text for notice in notices(ada.db, choices) if notice.label == "Code"]

    assert told(post.replace(" :", ":")) == ['You changed a line of code: print("Error :")']
    assert told(post.replace("    That", "\nThat").replace("    print", "      print")) == []


def test_a_drafts_spelling_is_mended_unless_that_is_switched_off(screen, bot):
    misspelt = "How to seperate the duplicates in a list?"
    ada = screen(titles=[misspelt])
    choices = Choices(ada.card(1))
    handover = ada.approve(1, Edit(choices.title, misspelt, choices.work))
    assert "separate" in handover.title and "checked by me" in handover.summary
    ada.undo(1)
    assert ada.work(1).texts == []
    assert choices.switched(group(choices, "Title")).title == misspelt
    assert ada.approve(1, Edit(misspelt, misspelt, choices.work)).title == misspelt  # as typed
    ada.undo(1)
    assert bot("verdict", 1, "accept", "--fixes", "--json").rows[0]["title"] == handover.title


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda choices: choices.tagged([]), "1 to 5 tags"),
        (lambda choices: choices.tagged(list("abcdef")), "1 to 5 tags"),
        (lambda choices: choices.tagged(["<b>"]), "is no tag"),
        (lambda choices: choices.rewritten(" \n"), "body is empty"),
        (lambda choices: choices.rewritten("word " * 14_000), "over 65,536"),
    ],
)
def test_an_edit_that_the_site_would_refuse_is_not_accepted(screen, change, cause):
    ada = screen()
    choices = change(Choices(ada.card(1)))
    assert cause in notices(ada.db, choices)[0].text
    with pytest.raises(BotError, match=cause):
        ada.approve(1, Edit(OWN, work=choices.work))


def test_a_sixth_tag_starts_off_and_no_summary_is_too_long(screen):
    choices = Choices(screen(tags=tuple(letter * 35 for letter in "abcde")).card(1))
    assert "list" not in choices.tags
    summary = wording.summary(choices.tagged([letter * 35 for letter in "vwxyz"]))
    assert len(summary) <= 300 and summary.endswith("removed noise; retagged")


def test_tags_are_completed_from_the_log_and_the_sites_synonyms(screen, db):
    ada = screen()
    for number, tags in enumerate([("json", "node.js"), ("json",), ("jsp",)], 2):
        seed(ada.home, db, question(number, tags=tags))
    seed(ada.home, db, question(5, tags=("js-elsewhere",), site="gis"))
    facts.TAG.put(db, facts.Tag("javascript"), "stackoverflow js")
    choices = Choices(ada.card(1))
    assert tagging.completions(db, choices, "JS") == ["javascript", "json", "jsp"]
    assert tagging.completions(db, choices, "pyt") == []
    tags = tagging.named(db, "stackoverflow", "[JS], jsno json", [])
    assert tagging.unknown(db, choices.tagged(tags)) == ["jsno"] and tags[0] == "javascript"


def test_every_command_gives_the_edit_that_was_accepted(screen, db, bot):
    ada = screen()
    choices = Choices(ada.card(1)).tagged(["set"])
    choices = choices.rewritten(choices.body.markdown + " Why?")
    handover = ada.approve(1, Edit(OWN, work=choices.work))
    bodies.store_markdown(db, 1, "The asker has rewritten it since.")
    assert ada.handover(1) == handover
    assert spliced(POST, handover.prefilled_link) == handover.body == choices.body.markdown
    assert handover.summary.endswith("edited the text; added the set tag; removed the python tag")
    edit = {"summary": handover.summary, "tags": ["set"], "source": POST, "markdown": handover.body}
    assert bot("list", "--accepted", "--json").rows[0]["edit"] == edit
    exported = json.loads(bot("export", "verdicts", "--format", "jsonl").stdout)
    assert edit.items() <= exported.items()


def test_the_markdown_is_forgotten_with_the_body_once_the_verdict_is_as_old(screen, db, clock):
    ada = screen()
    clock.sleep(9)
    ada.keep(1, done := Choices(ada.card(1)).rewritten(POST + " Why?").work)
    handover = ada.approve(1, Edit(OWN, work=done))
    bodies.forget(db, clock.now() - 1)
    assert not bodies.get(db, 1) and ada.handover(1) == handover and ada.work(1) == done
    bodies.forget(db, clock.now() + 1)
    assert "orders.csv" not in "".join(db.conn.iterdump())
    later = ada.handover(1)
    assert (later.title, later.body, later.summary) == (
        OWN,
        "",
        "Clearer title; added the list tag",
    )


def test_a_script_gets_the_fixes_only_if_it_asks(screen, bot):
    screen()
    (bare,) = bot("verdict", 1, "accept", "--json").rows
    assert (bare["markdown"], bare["fixes"], bare["tag"]) == (POST, [], "")
    bot("verdict", 1, "undo")
    (whole,) = bot("verdict", 1, "accept", "--fixes", "--json").rows
    assert whole["markdown"] == spliced(POST, whole["prefilled_link"]) != POST
    assert (whole["title"], whole["old_title"], whole["tag"]) == (DRAFT, "List problem 1", "list")
    assert {"old": "recieve", "new": "receive"}.items() <= whole["fixes"][2].items()


def test_without_markdown_the_title_alone_is_offered_until_the_site_sends_it(screen, db):
    ada = screen()
    bodies.store_markdown(db, 1, "")
    card = ada.card(1)
    assert "Only the title" in notices(db, Choices(card))[0].text
    handover = ada.approve(1, Edit(OWN, work=Work()))
    assert list(handover.to_copy) == ["title", "summary", "link"]
    assert handover.summary == "Clearer title"
    ada.undo(1)
    ada.release()
    make_stale(db)
    with pytest.raises(BotError, match="new fixes"):
        screen().approve(1, Edit(OWN, work=Work(), version=card.version))
    assert Choices(ada.card(1)).body.done


def test_an_edit_from_before_the_upgrade_hands_over_its_title_and_lists_its_fixes(screen, db):
    fix = {"id": 1, "kind": "thanks", "old": " Thanks", "new": "", "before": "order.", "after": ""}
    old = {"summary": "Clearer title; removed thanks", "fixes": [fix], "tag": "list"}
    ada = screen("")
    verdicts.give(db, 1, Verdict("ada", Action.EDIT, OWN, None, DRAFT, json.dumps(old)), "x", 0)
    handover = ada.handover(1)
    assert wording.handover_parts(handover) == [
        ("Title", OWN),
        ("Summary", "Clearer title; removed thanks"),
        ("Tag", "list"),
        ("Fix", "order.[- Thanks-]"),
    ]
    assert unpacked(handover.prefilled_link)["body"] is None
    ada.undo(1)
    verdicts.give(db, 1, Verdict("ada", Action.ACCEPT, DRAFT, None, DRAFT), ada.holder, 0)
    assert ada.handover(1).title == "" and screen(WITH_DRAFTS).handover(1).title == DRAFT


def test_a_body_typed_on_another_screen_is_kept(screen, db):
    choices = Choices(screen().card(1))
    first, second = choices.rewritten("On a laptop."), choices.rewritten("On a phone.")
    work.put(db, 1, "ada", first.work, [])
    work.put(db, 1, "ada", second.work, [])
    work.put(db, 1, "ada", second.rewritten("On a phone, twice.").work, second.work.names)
    stored = Choices(choices.card, work.get(db, 1, "ada"))
    assert stored.body.markdown == "On a phone, twice."
    assert [kept.text for kept in stored.set_aside] == ["On a laptop."]


@pytest.mark.parametrize(("config", "site"), [("", "datascience"), (WITH_DRAFTS, "stackoverflow")])
def test_a_draft_is_handed_over_and_credited_while_its_site_allows(screen, config, site):
    ada = screen(config, site=site)
    assert "edited by me" in ada.approve(1, Edit(NEAR, DRAFT)).summary
    assert ada.handover(1).title == NEAR
    later = screen(f"[sites.{site}]\ndrafts = false").handover(1)
    assert (later.title, later.summary) == ("", "Clearer title")
    assert list(later.to_copy.values())[0] == "List problem 1"


def test_a_title_written_without_seeing_the_draft_is_the_reviewers_own(screen, db):
    ada = screen("")
    shown_drafts.record(db, {1: DRAFT})  # a report, whose link nobody has followed
    screen("", "bo").unfold(1)
    assert ada.card(1).entry.titles == []
    handover = ada.approve(1, Edit(DRAFT))
    assert (handover.title, handover.summary) == (DRAFT, "Clearer title")
    ada.note_drafts_seen(1)
    assert ada.handover(1) == handover and verdicts.standing(db, 1).draft == ""


@pytest.mark.parametrize("way", ["unfold", "link", "list"])
def test_once_the_draft_is_shown_a_near_copy_is_refused(screen, db, bot, way):
    ada = screen("")
    {"unfold": ada.unfold, "link": ada.note_drafts_seen, "list": lambda _: bot("list")}[way](1)
    assert bool(ada.card(1).entry.titles) == (way == "unfold")
    newer = Draft("m2", State.OPEN, ["Why does my list hold repeated items?"])
    drafts.store(db, 1, newer)
    drafts.publish(db, 1, newer, [], 0)
    for title in (DRAFT, DRAFT.lower().rstrip("?"), NEAR):
        assert "too near" in bot("verdict", 1, "edit", "--title", title, status=1).stderr
    assert ada.card(1).entry.titles == []
    assert ada.approve(1, Edit(newer.titles[0])).title == newer.titles[0]


@pytest.mark.parametrize("way", ["unfold", "link", "list"])
def test_a_title_typed_before_the_draft_was_shown_stays_the_reviewers_own(screen, bot, way):
    ada = screen("")
    ada.keep(1, Work([Typed("", NEAR)]))
    {"unfold": ada.unfold, "link": ada.note_drafts_seen, "list": lambda _: bot("list")}[way](1)
    ada.keep(1, Work([Typed("", DRAFT)], unprompted=[DRAFT]), [NEAR])
    with pytest.raises(BotError, match="too near"):
        ada.approve(1, Edit(DRAFT))
    assert ada.approve(1, Edit(NEAR)).title == NEAR


@pytest.mark.parametrize("redrafted", [False, True])
def test_a_reports_draft_counts_as_seen_even_if_the_card_has_lost_it(screen, db, redrafted):
    ada = screen("")
    shown_drafts.record(db, {1: DRAFT})
    drafts.discard(db, 1)
    if redrafted:
        drafts.store(db, 1, newer := Draft("m2", State.OPEN, ["Why does my list hold repeats?"]))
        drafts.publish(db, 1, newer, [], 0)
    ada.note_drafts_seen(1)
    with pytest.raises(BotError, match="too near"):
        ada.approve(1, Edit(NEAR))


def test_the_askers_own_words_are_no_copy_of_a_draft(screen):
    ada = screen(
        "", **posted("So how can I remove duplicates from a list in Python, if it is long?")
    )
    ada.unfold(1)
    theirs = "How can I remove duplicates from a list in Python?"
    assert ada.approve(1, Edit(theirs)).title == theirs


def test_a_script_may_accept_a_banned_draft_but_is_handed_no_title(screen, db, bot):
    screen("")
    (handed,) = bot("verdict", 1, "accept", "--json").rows
    assert (handed["title"], handed["summary"]) == ("", "Clearer title")
    assert unpacked(handed["prefilled_link"])["title"]["new"] == ""
    assert (verdicts.standing(db, 1).action, verdicts.standing(db, 1).draft) == ("accept", DRAFT)
    assert "bans generated text" in bot("list", "--accepted").stdout


def page_of(before, after, *passages):
    html = safe_body(marked(rendered(before), rendered(after), passages), [], "https://a.test/q/1")
    return lxml.html.fragment_fromstring(html, create_parent="div")


def texts(page, path):
    return [node.text_content().strip() for node in page.xpath(path)]


def test_the_result_is_shown_with_its_changes_and_passages_marked():
    page = page_of(POST, apply_fixes(POST, FIXES), "keep one of each item but i recieve a list")
    assert texts(page, "//del") == ["Hi guys, i", "i recieve", "Thanks in advance"]
    assert texts(page, "//ins") == ["I", "I receive", "doesn't"]
    assert texts(page, "//pre[@class='new']")[0].startswith("items = load")
    assert " ".join(texts(page, "//mark")) == "keep one of each item but I receive a list"


def test_markdown_is_rendered_as_the_site_does():
    text = """A <div> and <del>old</del> [tag:c++] at https://b.test/x, not in main.py: $a*b*c$.

>! Hidden
>! twice

| x |
|---|
| 1 |"""
    page = page_of(text, text)
    assert (
        re.search(r"A +and old c\+\+ at", page.text_content()) and "$a*b*c$" in texts(page, "p")[0]
    )
    assert page.xpath("//a/@href") == ["https://b.test/x"] and texts(page, "//td") == ["1"]
    assert texts(page, "//blockquote") == ["Spoiler: Hidden\n twice"] and not page.xpath("//del")
    assert texts(page_of("A <div> tag", "A `<div>` tag"), "//ins/code") == ["<div>"]


@given(WORDS, WORDS)
def test_marks_leave_the_result_as_it_is(before, after):
    page = page_of(before, after, "a list")
    for removed in page.xpath("//del"):
        removed.drop_tree()
    assert "".join(page.text_content().split()) == "".join(
        page_of(after, after).text_content().split()
    )
