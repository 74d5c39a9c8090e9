"""How every screen and report names a logged question, its fault and its author."""

import re

from bot.config.settings import SERVER_PREFIX
from model.questions.faults import FAULTS
from model.questions.sites import license_at
from model.text.visible import one_line
from storage.log import Entry
from storage.states import Origin

POLICY = "Drafts are generated text, which Stack Overflow and other sites ban."
CLOSE_REASONS = {
    "details": "it lacks the code, error or goal that an answer needs",
    "broad": "it is too broad, or asks several things",
    "opinion": "it asks for opinions",
    "recommendation": "it asks for a tool, library or tutorial",
    "off-topic": "it is off topic for the site",
    "language": "it is not in English",
}


def shown_title(title: str) -> str:
    return one_line(title) or "(no visible title)"


def fault_text(faults: list[str]) -> str:
    return FAULTS[faults[0]] if faults else "The title could be clearer"


def close_warning(entry: Entry) -> str:
    """Empty unless its model is sure."""
    why = CLOSE_REASONS.get(entry.close_reason, "no edit can cure it")
    return f"Probably should be closed: {why}." if entry.surely_close else ""


def server_model(version: str) -> str:
    """The name of the model behind a first draft, if it is on the operator's server."""
    return version.removeprefix(SERVER_PREFIX) if version.startswith(SERVER_PREFIX) else ""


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
