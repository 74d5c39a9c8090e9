"""The suggested-edit report."""

from bot.entries import as_json
from bot.reports import wording
from bot.reports.links import card_link, edit_link, question_link, safe_url
from bot.reports.message import Message, Span
from model.questions.sites import domain
from storage.log import Entry


def report(entry: Entry, server: str = "") -> Message:
    """Links sit on fixed words, so that no title can break or hide one.

    `server` is the address of `bot serve`, if the operator has given it.
    """
    old, fault = Span(wording.shown_title(entry.title)), wording.fault_text(entry.faults)
    edit = Span("Edit the question", edit_link(entry))
    card = Span("Review it", card_link(entry, server)) if server else None
    author = Span(wording.author(entry), entry.author_link)
    asked = Span(f"Question {entry.question_id}", question_link(entry))
    licence = Span(*wording.license_of(entry))
    draft = [Span("Generated draft: "), Span(entry.titles[0])] if entry.titles else []
    model = wording.server_model(entry.model)
    lines = [
        [Span("Current title: "), old],
        draft,
        *([Span("Generated alternative: "), Span(title)] for title in entry.titles[1:]),
        [Span("The draft is by "), Span(model)] if draft and model else [],
        [Span(f"Fault: {fault} (confidence {entry.confidence:.0%})")],
        [Span("Tags: " + ", ".join(entry.tags))] if entry.tags else [],
        [card, Span(" · "), edit] if card else [edit],
        [asked, Span(" by "), author, Span(f" on {domain(entry.site)}, "), licence],
        [Span(wording.POLICY)] if draft else [],
    ]
    data = as_json(entry) | {
        "type": "report",
        "generated": bool(draft),
        "edit_link": edit.url,
        "review_link": card.url if card else None,
        "author": author.text,
        "author_link": safe_url(author.url),
        "license": licence.text,
    }
    gap = Span(" · ")
    brief = [asked, Span(": "), old, gap, *([*draft, gap] if draft else [])]
    brief += [Span(entry.faults[0] if entry.faults else "unclear"), gap]
    brief += [card._replace(text="review") if card else edit._replace(text="edit")]
    brief += [Span(" · by "), author, Span(f", {licence.text}")]
    subject = f"{'Suggested title' if draft else 'Unclear title'} on {domain(entry.site)}"
    name = f"{entry.site}-{entry.question_id}"
    return Message(name, subject, [("", [line for line in lines if line])], data, brief=brief)


def trial(now: float) -> Message:
    line = [Span("This is a test message from Retitle. The channel works.")]
    return Message(f"test-{now:.0f}", "Retitle test", [("", [line])], {"type": "test"}, brief=line)
