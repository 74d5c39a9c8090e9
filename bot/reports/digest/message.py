"""The digest as a message for the channels, and as a page."""

from dataclasses import replace
from typing import Any

import msgspec

from bot.config import Config
from bot.entries import as_json
from bot.reports import wording
from bot.reports.digest import phrases
from bot.reports.digest.gathering import Digest
from bot.reports.digest.phrases import PERIODS, counts
from bot.reports.links import card_link, question_link
from bot.reports.message import Line, Message, Span
from bot.reports.pages import page
from storage.log import Entry


def digest_json(digest: Digest) -> dict[str, Any]:
    data: dict[str, Any] = msgspec.to_builtins(digest)
    return data | {
        "type": "digest",
        "best": list(map(as_json, digest.best)),
        "misses": [as_json(miss.entry) | {"why": miss.why} for miss in digest.misses],
    }


def digest_page(digest: Digest, server: str, demo: bool = False) -> str:
    """`server` is where the browser queue is, if its cards should be linked: `.` if beside it.
    The demo's questions are made up, so they get no links to a site."""
    return page(
        "digest.html", digest=digest, server=server, demo=demo, phrases=phrases, wording=wording
    )


def _item(entry: Entry, note: str = "", server: str = "") -> list[Line]:
    asked = Span("question", question_link(entry))
    title, author = wording.shown_title(entry.title), wording.author(entry)
    after = [Span(" · "), Span("review", card_link(entry, server))] if server else []
    return [
        [Span(title), Span(" · "), asked, Span(f" by {author}")],
        [Span("  → "), Span(phrases.remedy(entry)), Span(f" [{note}]" if note else ""), *after],
    ]


def _credits(shown: list[Entry]) -> list[Line]:
    licences = [Span(*licence) for licence in sorted(set(map(wording.license_of, shown)))]
    credit = [span for licence in licences for span in (Span(" "), licence)]
    policy = [[Span(wording.POLICY)]] if any(entry.titles for entry in shown) else []
    return [*policy, [Span("Questions:"), *credit]]


def _sections(digest: Digest, server: str) -> list[tuple[str, list[Line]]]:
    def plain(*texts: str) -> list[Line]:
        return [[Span(text)] for text in texts]

    health = [("Problem", problem) for problem in digest.problems] + digest.health
    funnels = (f"{PERIODS[days]}: {counts(funnel)}" for days, funnel in digest.funnel.items())
    tallies = (f"{PERIODS[days]}: {counts(tally)}" for days, tally in digest.verdicts.items())
    used = (f"{name}: {week}; {month}" for name, week, month in phrases.drafts_used(digest))
    sections = {
        "Health": plain(*(f"{name}: {text}" for name, text in health)),
        "Best open items": [line for entry in digest.best for line in _item(entry, "", server)],
        "New questions, and what became of them": plain(*funnels, *phrases.impact(digest)),
        "Verdicts, on cards of any age": plain(*tallies, phrases.rejections(digest)),
        "Drafts used, unchanged or edited, over 7 and 30 days": plain(*used),
        "Worst misses in 7 days": [line for m in digest.misses for line in _item(m.entry, m.why)],
    }
    found = [(heading, lines or plain("None")) for heading, lines in sections.items()]
    shown = digest.best + [miss.entry for miss in digest.misses]
    return found + ([("", _credits(shown))] if shown else [])


def digest_message(digest: Digest, config: Config) -> Message:
    digest, server = digest.permitted(config), config.web.url
    subject = phrases.subject(digest)
    brief = [Span(subject), Span(f". In 24 h: {counts(digest.funnel['1'])}.")]
    fewer = replace(digest, best=digest.best[:2], misses=digest.misses[:1])
    shorter = Message(digest.name, subject, _sections(fewer, server), brief=brief)
    html = digest_page(digest, server)
    sections = _sections(digest, server)
    return Message(digest.name, subject, sections, digest_json(digest), html, brief, shorter)
