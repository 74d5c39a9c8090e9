"""Word the digest's facts as a message, for the terminal, the channels and the page."""

from dataclasses import replace
from typing import Any

import msgspec

from bot.config import Config
from bot.entries import as_json
from bot.reports.message import Line, Message, Span
from bot.reports.pages import page
from bot.reports.wording import POLICY, author, fault_text, license_of, question_link, shown_title
from bot.stackexchange.policy import permitted
from storage.log import Entry

_FUNNEL = (
    "{seen:,} seen, {reported:,} reported, {reviewed:,} reviewed, {accepted:,} accepted, "
    "{live:,} live, {rolled_back:,} rolled back"
)
_REJECTED = "Rejected in 7 days: {selector} wrongly selected, {generator} poorly drafted"


def _share(counts: list[int] | None) -> str:
    return f"{counts[0]} of {counts[1]} ({counts[0] / counts[1]:.0%})" if counts else "0 of 0"


def _item(entry: Entry, note: str = "") -> list[Line]:
    outcome = f"generated: {entry.titles[0]}" if entry.titles else fault_text(entry.faults)
    asked = Span("question", question_link(entry))
    return [
        [Span(shown_title(entry.title)), Span(" · "), asked, Span(f" by {author(entry)}")],
        [Span("  → "), Span(outcome), Span(f" [{note}]" if note else "")],
    ]


def digest_message(facts: dict[str, Any], config: Config) -> Message:
    fewer = {"best": facts["best"][:2], "misses": facts["misses"][:1]}
    return replace(_message(facts, config), shorter=_message(facts | fewer, config))


def _message(facts: dict[str, Any], config: Config) -> Message:
    best = [permitted(msgspec.convert(row, Entry), config) for row in facts["best"]]
    misses = [
        (permitted(msgspec.convert(m["entry"], Entry), config), m["why"]) for m in facts["misses"]
    ]
    acceptance = [
        (f"{by.capitalize()} {name or 'unnamed'}", _share(spans["7"].get(name)), _share(counts))
        for by, spans in facts["acceptance"].items()
        for name, counts in spans["30"].items()
    ]
    state = f"{facts['open']:,} waiting" + ("" if facts["healthy"] else ", POLLER NOT WORKING")
    subject = f"Retitle digest, {facts['day']}: {state}"
    day, week = (_FUNNEL.format(**facts["funnel"][days]) for days in ("1", "7"))
    rejected = _REJECTED.format(**facts["rejected"])
    sections: list[tuple[str, list[Line]]] = [
        ("Health", [[Span(f"{name}: {text}")] for name, text in facts["health"]]),
        ("Best open items", [line for entry in best for line in _item(entry)]),
        ("Funnel", [[Span(text)] for text in (f"24 h: {day}", f"7 days: {week}", rejected)]),
        ("Accepted, over 7 and 30 days", [[Span("{}: {}; {}".format(*row))] for row in acceptance]),
        ("Worst misses in 7 days", [line for miss in misses for line in _item(*miss)]),
    ]
    sections = [(heading, lines or [[Span("None")]]) for heading, lines in sections]
    shown = best + [entry for entry, _ in misses]
    if shown:
        licences = [Span(*licence) for licence in sorted(set(map(license_of, shown)))]
        credit = [span for licence in licences for span in (Span(" "), licence)]
        policy = [[Span(POLICY)]] if any(entry.titles for entry in shown) else []
        sections.append(("", [*policy, [Span("Questions:"), *credit]]))
    data = facts | {
        "type": "digest",
        "best": [as_json(entry) for entry in best],
        "misses": [as_json(entry) | {"why": why} for entry, why in misses],
    }
    words = {"author": author, "fault": fault_text, "licence": license_of, "link": question_link}
    shown_as = {"best": best, "misses": misses, "acceptance": acceptance, "policy": POLICY}
    shown_as["rejected"] = rejected
    html = page(
        "digest.html", subject=subject, facts=facts, title_of=shown_title, **shown_as, **words
    )
    brief = [Span(subject), Span(f". In 24 h: {day}.")]
    return Message(facts.get("name", "digest"), subject, sections, data, html, brief)
