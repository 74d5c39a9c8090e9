"""Phrases that several screens and reports share."""

import re
from urllib.parse import quote

from bot.clock import duration
from model.questions.faults import FAULTS
from model.questions.sites import domain, license_at
from model.text.visible import visible
from storage.log import Entry
from storage.states import Origin
from storage.verdicts import Reason

POLICY = "Drafts are generated text, which Stack Overflow and other sites ban."
GET_THE_WRITER = "`bot model get` installs the writer, which finds far more"
REASONS = {
    Reason.FINE: "original is fine",
    Reason.MEANING: "changes the meaning",
    Reason.VAGUE: "still vague",
    Reason.HOPELESS: "beyond saving",
}


def one_line(text: str) -> str:
    """Untrusted text without controls, direction overrides or line breaks."""
    return " ".join(visible(text).split())


def shown_title(title: str) -> str:
    return one_line(title) or "(no visible title)"


def ago(then: float | None, now: float) -> str:
    if then is not None and then > now + 60:
        return f"{duration(then - now)} from now"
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


def card_link(entry: Entry, server: str) -> str:
    """The entry's card in the browser queue at that address."""
    return f"{server}/review/{entry.site}/{entry.question_id}"


def fault_text(faults: list[str]) -> str:
    return FAULTS[faults[0]] if faults else "The title could be clearer"


def readers(entry: Entry) -> str:
    """An old question's views. A new one's say nothing yet."""
    old = entry.origin is not Origin.POLL and entry.view_count is not None
    return f"{entry.view_count:,} views" if old else ""


def author(entry: Entry) -> str:
    return one_line(entry.author) or "an unnamed user"


def license_of(entry: Entry) -> tuple[str, str]:
    """The licence's name and link."""
    stated = re.fullmatch(r"CC BY-SA \d\.\d", entry.license)
    name = entry.license if stated else license_at(entry.creation_date)
    return name, f"https://creativecommons.org/licenses/by-sa/{name[9:] or '4.0'}/"
