"""From a reviewer's edit to a verdict, and to what they need to make that edit on the site."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from urllib.parse import quote

import msgspec

from bot.errors import BotError
from bot.reports.links import edit_link
from bot.review.card import Card
from bot.review.editing import Fix, TitleOrigin, edit_summary
from bot.stackexchange.policy import DraftPolicy
from model.drafting.rules import broken_rule, is_cosmetic, refused_word
from model.text.overlap import is_close
from model.text.visible import one_line
from storage.verdicts import Action, Verdict


@dataclass(frozen=True)
class Edit:
    """What a reviewer wants the question to become."""

    title: str
    draft: str = ""  # the draft that the title started from, if it did
    fixes: Sequence[int] = ()  # the ids of the card's fixes that are switched on
    add_tag: bool = False
    version: int | None = None  # of the card that was shown


@dataclass(frozen=True)
class Changes:
    """What an edit changes besides the title. The verdict keeps it."""

    summary: str = ""
    fixes: list[Fix] = field(default_factory=list)
    tag: str = ""


@dataclass(frozen=True)
class Handover:
    """What a person needs to make the edit."""

    title: str  # empty if the accepted title is generated text that the site bans
    summary: str
    link: str  # empty in the demo
    old_title: str
    fixes: list[Fix]
    tag: str

    @property
    def prefilled_link(self) -> str:
        """The edit link with the edit in its fragment, which the userscript reads."""
        names = ("title", "old_title", "summary", "fixes", "tag")
        edit = msgspec.json.encode({name: getattr(self, name) for name in names})
        return f"{self.link}#retitle={quote(edit, safe='')}" if self.link else ""


def is_banned(card: Card, title: str, judged: str = "") -> bool:
    """Whether the title is generated text that may not be handed over: a draft in all but case and
    punctuation, which is not also the asker's own words."""
    # A report may have shown another model's draft. Nobody can have copied a hidden one.
    seen = card.generated if card.drafts is DraftPolicy.SHOWN else ()
    return (
        card.drafts is not DraftPolicy.HANDED_OVER
        and any(is_cosmetic(title, draft) for draft in (*seen, judged) if draft)
        and not any(is_cosmetic(title, point.text) for point in card.starting_points)
    )


def objection(card: Card, title: str) -> str | None:
    """Why this title cannot be submitted."""
    if title == one_line(card.entry.title):
        return "it is the same as the current title"
    return broken_rule(title)


def warning(card: Card, title: str, refused: Sequence[str]) -> str | None:
    if is_banned(card, title):
        return "this is the generated draft, which the site bans; use your own words"
    word = refused_word(title, refused)
    return f'the site may refuse a title with "{word}"' if word else None


def _origin(card: Card, title: str, draft: str) -> TitleOrigin:
    if card.drafts is not DraftPolicy.HANDED_OVER:
        return TitleOrigin.OWN
    if title == draft or title in card.entry.titles:
        return TitleOrigin.DRAFT_CHECKED
    near = any(is_close(title, other) for other in card.entry.titles)
    return TitleOrigin.DRAFT_EDITED if draft or near else TitleOrigin.OWN


def judged_draft(card: Card, draft: str) -> str:
    """The draft that a verdict is about: the one picked, or else the best."""
    if card.drafts is DraftPolicy.HIDDEN:
        return ""
    return draft or next(iter(card.entry.titles), "")


def approval(card: Card, edit: Edit, reviewer: str) -> Verdict:
    title = " ".join(edit.title.split())
    if reason := objection(card, title):
        raise BotError(f"the title cannot be used: {reason}")
    if edit.version not in (None, card.version):
        raise BotError("the asker has changed the question; look at it again")
    fixes = [fix for fix in card.fixes if fix.id in edit.fixes] if edit.fixes else []
    tag = card.entry.missing_tag if edit.add_tag else ""
    summary = edit_summary(_origin(card, title, edit.draft), fixes, tag)
    draft = title if title in card.entry.titles else judged_draft(card, edit.draft)
    action = Action.ACCEPT if title == draft else Action.EDIT
    changes = msgspec.json.encode(Changes(summary, fixes, tag)).decode()
    return Verdict(reviewer, action, title, None, draft, changes)


def hand_over(card: Card, verdict: Verdict) -> Handover:
    """For an approval, new or old. It holds no generated text unless the site's policy allows."""
    changes = msgspec.json.decode(verdict.changes, type=Changes)
    title = "" if is_banned(card, verdict.title, verdict.draft) else verdict.title
    summary = changes.summary or edit_summary(_origin(card, title, verdict.draft))
    link = "" if card.demo else edit_link(card.entry)
    return Handover(title, summary, link, card.entry.title, changes.fixes, changes.tag)
