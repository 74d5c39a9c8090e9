"""From a reviewer's edit to a verdict, and to what they need to make that edit on the site."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec

from bot.errors import BotError
from bot.reports.links import edit_link
from bot.review.body_edit import listed
from bot.review.card import Card
from bot.review.choices import Choices
from bot.review.edit_link import Post, Summary, prefilled_link
from bot.review.own_words import is_near_copy, respelt
from bot.review.summary import TitleOrigin, edit_summary
from bot.stackexchange.policy import DraftPolicy
from model.drafting.rules import broken_rule, is_cosmetic, refused_word
from model.text.overlap import is_close
from model.text.visible import one_line
from storage.verdicts import Action, Changes, ListedFix, Verdict
from storage.work import Work

NEAR_COPY = "it is too near a draft that you were shown, which this site bans; use your own words"


@dataclass(frozen=True)
class Edit:
    """What a reviewer wants the question to become."""

    title: str
    draft: str = ""  # the draft that the title started from, if it did
    work: Work | None = None  # what was switched and typed; with none, only the title changes
    version: int | None = None  # of the card that was shown
    as_verdict: bool = False  # approves the draft even where it cannot be handed over


@dataclass(frozen=True)
class Handover:
    """What a person needs to make the edit."""

    reviewed: Post
    edited: Post  # with no title if the accepted one is generated text that the site bans
    phrases: Summary
    summary: str
    link: str  # empty in the demo
    fixes: list[ListedFix] = field(default_factory=list)
    status: str = ""  # in the site's review

    @property
    def title(self) -> str:
        return self.edited.title

    @property
    def old_title(self) -> str:
        return self.reviewed.title

    @property
    def body(self) -> str:
        """The new Markdown; empty if there is none to paste."""
        return "" if self.edited.markdown == self.reviewed.markdown else self.edited.markdown or ""

    @property
    def added_tags(self) -> list[str]:
        return [tag for tag in self.edited.tags if tag not in self.reviewed.tags]

    @property
    def removed_tags(self) -> list[str]:
        return [tag for tag in self.reviewed.tags if tag not in self.edited.tags]

    @property
    def prefilled_link(self) -> str:
        """The edit link with the edit in its fragment, which the userscript reads."""
        return self.link and prefilled_link(self.link, self.reviewed, self.edited, self.phrases)

    @property
    def to_copy(self) -> dict[str, str]:
        """By name. The first is always a title, so that it takes another question's text off the
        clipboard."""
        title = {"title": self.title} if self.title else {"asker's title": self.old_title}
        tags = " ".join(self.edited.tags) if self.added_tags or self.removed_tags else ""
        rest = {"body": self.body, "summary": self.summary, "tags": tags}
        parts = title | rest | {"link": self.prefilled_link}
        return {name: text for name, text in parts.items() if text}

    def as_json(self) -> dict[str, Any]:
        names = ("title", "summary", "link", "old_title", "prefilled_link")
        return {name: getattr(self, name) for name in names} | {
            "fixes": msgspec.to_builtins(self.fixes),
            "tag": next(iter(self.added_tags), ""),
            "tags": list(self.edited.tags),
            "source": self.reviewed.markdown,
            "markdown": self.edited.markdown,
        }


def objection(card: Card, title: str) -> str | None:
    """Why this title cannot be submitted."""
    if title == one_line(card.entry.title):
        return "it is the same as the current title"
    return broken_rule(title) or (NEAR_COPY if is_near_copy(card, title, card.seen) else None)


def remark(card: Card, title: str, refused: Sequence[str]) -> str:
    """What to say of a title while it is typed."""
    word = refused_word(title, refused)
    warning = f'the site may refuse a title with "{word}"' if word else ""
    return title and (objection(card, title) or warning)


def title_origin(card: Card, title: str, draft: str) -> TitleOrigin:
    if card.drafts is not DraftPolicy.HANDED_OVER:
        return TitleOrigin.OWN
    if title in (draft, *card.entry.titles) or title == respelt(card, draft):
        return TitleOrigin.DRAFT_CHECKED
    near = any(is_close(title, other) for other in card.entry.titles)
    return TitleOrigin.DRAFT_EDITED if draft or near else TitleOrigin.OWN


def judged_draft(card: Card, draft: str) -> str:
    """The draft that a verdict is about: the one picked, or else the best that was shown."""
    if card.drafts is DraftPolicy.HIDDEN:
        return ""
    return draft or next(iter(card.entry.titles or card.seen), "")


def _changes(card: Card, origin: TitleOrigin, work: Work | None) -> Changes:
    """Without work, the edit is of the title alone."""
    summary, fixes, markdown, tags = Summary(origin.value), [], card.markdown, card.entry.tags
    if work is not None:
        choices = Choices(card, work)
        if choices.objection:
            raise BotError(choices.objection)
        summary, tags = edit_summary(origin, choices), choices.tags
        if body := choices.body:
            fixes, markdown = [listed(body.source, fix) for fix in body.done], body.markdown
    return Changes(
        summary=summary.text,
        fixes=fixes,
        drafted=origin is not TitleOrigin.OWN,
        source=card.markdown,
        markdown=markdown,
        old_tags=card.entry.tags,
        tags=tags,
        body_summary=summary.body,
        tags_summary=summary.tags,
    )


def approval(card: Card, edit: Edit, reviewer: str) -> Verdict:
    title = " ".join(edit.title.split())
    origin = title_origin(card, title, edit.draft)
    reason = objection(card, title)
    if edit.as_verdict and card.drafts is DraftPolicy.SHOWN and reason in (None, NEAR_COPY):
        is_draft = is_near_copy(card, title, (edit.draft,))
        origin, reason = TitleOrigin.DRAFT_CHECKED if is_draft else TitleOrigin.OWN, None
    if reason:
        raise BotError(f"the title cannot be used: {reason}")
    if edit.version not in (None, card.version):
        raise BotError("the asker has changed the question, or it has new fixes; look at it again")
    draft = title if title in card.entry.titles else judged_draft(card, edit.draft)
    action = Action.ACCEPT if title == draft else Action.EDIT
    changes = msgspec.json.encode(_changes(card, origin, edit.work)).decode()
    return Verdict(reviewer, action, title, None, draft, changes)


def _older_edit(card: Card, verdict: Verdict) -> Changes:
    """For a verdict that kept no Markdown: its fixes are listed, to be made by hand."""
    old, tags = verdict.edit, card.entry.tags
    copied = (verdict.draft, *(card.generated if card.drafts is DraftPolicy.SHOWN else ()))
    same = tuple(draft for draft in copied if is_cosmetic(verdict.title, draft))
    return Changes(
        summary=old.summary or title_origin(card, verdict.title, verdict.draft).value,
        fixes=old.fixes,
        drafted=is_near_copy(card, verdict.title, same),
        old_tags=tags,
        tags=list(dict.fromkeys(filter(None, [*tags, old.tag]))),
        tags_summary=f"added the {old.tag} tag" if old.tag else "",
    )


def hand_over(card: Card, verdict: Verdict) -> Handover:
    """For an approval, new or old. It holds no generated text unless the site's policy allows."""
    edit = verdict.edit
    if edit.drafted is None:
        edit = _older_edit(card, verdict)
    if edit.body_summary and edit.source is None:  # the Markdown has been forgotten
        title_part = edit.summary.partition("; ")[0]
        edit = replace(
            edit, summary=Summary(title_part, "", edit.tags_summary).text, body_summary=""
        )
    is_banned = edit.drafted and card.drafts is not DraftPolicy.HANDED_OVER
    credit, semicolon, rest = edit.summary.partition("; ")
    if is_banned:
        credit = TitleOrigin.OWN.value
    return Handover(
        reviewed=Post(card.entry.title, edit.old_tags or [], edit.source),
        edited=Post("" if is_banned else verdict.title, edit.tags or [], edit.markdown),
        phrases=Summary(credit, edit.body_summary, edit.tags_summary),
        summary=credit + semicolon + rest,
        link="" if card.demo else edit_link(card.entry),
        fixes=edit.fixes,
    )
