"""The queue and the log as plain lists."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from sqlite_utils import Database

from bot.config import Config
from bot.entries import as_json
from bot.reports import wording
from bot.reports.links import edit_link, question_link
from bot.review import site_review
from bot.stackexchange.policy import DraftPolicy, drafts_on, permitted
from model.text.visible import one_line
from storage import verdicts
from storage.log import Entry
from storage.states import WAITING, LearnedMove, State
from storage.suggested_edits import Fate, fate_of
from storage.verdicts import EDIT_FIELDS, Action, Changes

_MOVED = (LearnedMove.DOWN, LearnedMove.UP)


@dataclass(frozen=True)
class Listed:
    entry: Entry
    accepted: str | None  # the title that a reviewer chose
    banned: bool  # whether that is generated text, which the site bans
    edit: Changes  # the rest of what they chose
    fate: Fate | None  # of that edit

    def as_json(self) -> dict[str, Any]:
        edit = {name: getattr(self.edit, name) for name in EDIT_FIELDS} if self.accepted else None
        return as_json(self.entry) | {"accepted": self.accepted, "edit": edit, "fate": self.fate}

    def as_text(self, demo: bool = False) -> str:
        entry = self.entry
        facts = [
            f"made-up question {entry.question_id}" if demo else question_link(entry),
            entry.state,
            f"confidence {entry.confidence:.0%}",
            *entry.faults[:1],
            wording.server_model(entry.model) if entry.titles else "",
            wording.readers(entry),
            "moved by `bot learn`" if entry.learned_move in _MOVED else "",
            "may be deleted" if entry.missing_since else entry.note,
        ]
        lines = [
            one_line(" · ".join(filter(None, facts))),
            f"  now:       {wording.shown_title(entry.title)}",
        ]
        if entry.state in WAITING and (warning := wording.close_warning(entry)):
            lines.append(f"  warning:   {warning}")
        if self.accepted:
            lines.append(f"  accepted:  {self.accepted}")
            if status := site_review.status(self.fate):
                lines.append(f"  status:    {status}")
            if self.banned:
                lines.append("             The site bans generated text: write your own title.")
            elif self.edit.summary:
                lines.append(f"  summary:   {one_line(self.edit.summary)}")
            lines.append(f"  edit at:   {edit_link(entry)}")
        elif entry.titles:
            lines.append(f"  generated: {entry.titles[0]}")
        return "\n".join(lines)


def listed(db: Database, config: Config, entries: Iterable[Entry]) -> Iterator[Listed]:
    for entry in entries:
        verdict = verdicts.standing(db, entry.id) if entry.state is State.ACCEPTED else None
        edit = verdict.edit if verdict else Changes()
        is_draft = verdict and verdict.action is Action.ACCEPT
        drafted = bool(is_draft if edit.drafted is None else edit.drafted)
        banned = drafted and drafts_on(entry.site, config) is not DraftPolicy.HANDED_OVER
        title, fate = (verdict.title, fate_of(db, entry.id)) if verdict else (None, None)
        yield Listed(permitted(entry, config), title, banned, edit, fate)
