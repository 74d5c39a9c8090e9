"""Phrases that several screens and reports share."""

import re
from urllib.parse import quote

from model.questions.faults import FAULTS
from model.questions.sites import domain, license_at
from model.text.visible import visible
from storage.log import Entry

POLICY = "Drafts are generated text, which Stack Overflow and other sites ban."
REASONS = {
    "fine": "original is fine",
    "meaning": "changes the meaning",
    "vague": "still vague",
    "hopeless": "beyond saving",
}


def one_line(text: str) -> str:
    """Untrusted text without controls, direction overrides or line breaks."""
    return " ".join(visible(text).split())


def shown_title(title: str) -> str:
    return one_line(title) or "(no visible title)"


def duration(seconds: float) -> str:
    for unit, size in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= size * (1 if unit == "min" else 2):
            return f"{seconds / size:.0f} {unit}"
    return f"{max(seconds, 0):.0f} s"


def ago(then: float | None, now: float) -> str:
    return "never" if then is None else f"{duration(now - then)} ago"


def safe_url(url: str) -> str:
    """A web address that no markup can break out of, or nothing."""
    if not re.match(r"https?://[\w.-]+(?:[:/]|$)", url, re.ASCII) or len(url) > 400:
        return ""
    return quote(url, safe="/:%?=#", errors="replace")


def question_link(entry: Entry) -> str:
    return f"https://{domain(entry.site)}/q/{entry.question_id}"


def edit_link(entry: Entry) -> str:
    return f"https://{domain(entry.site)}/posts/{entry.question_id}/edit"


def fault_text(faults: list[str]) -> str:
    return FAULTS[faults[0]] if faults else "The title could be clearer"


def author(entry: Entry) -> str:
    return one_line(entry.author) or "an unnamed user"


def license_of(entry: Entry) -> tuple[str, str]:
    """The licence's name and link."""
    stated = re.fullmatch(r"CC BY-SA \d\.\d", entry.license)
    name = entry.license if stated else license_at(entry.creation_date)
    return name, f"https://creativecommons.org/licenses/by-sa/{name[9:] or '4.0'}/"
