"""The edit that a reviewer's work makes of a card. Both screens show this, and verdicts keep it."""

import re
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from bot.review.body_edit import BodyEdit, Group, Switch, tidied, version_of
from bot.review.card import Card
from bot.review.diff import Mark, differences
from bot.review.own_words import respelt
from model.editing import Tidied
from storage.work import Rewrite, Work

MAX_TAGS, LONGEST_TAG = 5, 35  # the sites' limits
LONGEST_BODY = 65_536
TITLE_KEY = "title"  # of the switch for the draft's spelling
_TAG = re.compile(rf"[\w+#.-]{{1,{LONGEST_TAG}}}")


@dataclass(frozen=True)
class Choices:
    """Each method that changes something gives new choices."""

    card: Card
    work: Work = field(default_factory=Work)

    def _is_on(self, key: str) -> bool:
        return self.work.fixes.get(key, True)

    @property
    def number(self) -> int:
        """Of the picked draft, from 0. A newer version of the card may lack the one picked."""
        titles = self.card.entry.titles
        return titles.index(self.work.draft) if self.work.draft in titles else 0

    @property
    def draft(self) -> str:
        titles = self.card.entry.titles
        return titles[self.number] if titles else ""

    @property
    def title(self) -> str:
        """A draft may copy the asker's misspellings. They are mended, unless switched off."""
        is_mended = self.card.has_usable_draft and self._is_on(TITLE_KEY)
        return respelt(self.card, self.draft) if is_mended else self.draft

    @cached_property
    def _tidied(self) -> Tidied:
        card = self.card
        if card.markdown is None:
            return Tidied([], [])
        return tidied(card.markdown, card.entry.title, tuple(card.entry.tags))

    @property
    def todo(self) -> list[str]:
        return self._tidied.todo

    @cached_property
    def _rewrite(self) -> Rewrite | None:
        """The newest of the bodies that were typed over today's Markdown."""
        today = None if self.card.markdown is None else version_of(self.card.markdown)
        return next((rewrite for rewrite in self.work.rewrites if rewrite.version == today), None)

    @property
    def set_aside(self) -> list[Rewrite]:
        """What was typed over an earlier Markdown, on another screen, or before a fresh start."""
        return [rewrite for rewrite in self.work.rewrites if rewrite is not self._rewrite]

    @cached_property
    def body(self) -> BodyEdit | None:
        if self.card.markdown is None:
            return None
        rewrite = self._rewrite if self._rewrite and self._is_on(self._rewrite.id) else None
        return BodyEdit(self.card.markdown, self._tidied.fixes, self.work.fixes, rewrite)

    @cached_property
    def groups(self) -> list[Group]:
        groups = list(self.body.groups) if self.body else []
        if self.card.has_usable_draft and (mended := respelt(self.card, self.draft)) != self.draft:
            diff = []
            for start, end, new in differences(self.draft, mended):
                diff += [(Mark.REMOVED, self.draft[start:end]), (Mark.ADDED, new), (Mark.KEPT, " ")]
            shown = [part for part in diff[:-1] if part[1]]
            groups.insert(0, Group("Title", [Switch(TITLE_KEY, self._is_on(TITLE_KEY), shown)]))
        if self._rewrite:
            key, said = self._rewrite.id, [(Mark.KEPT, "what you typed in the Markdown")]
            groups.append(Group("By hand", [Switch(key, self._is_on(key), said)]))
        return groups

    @property
    def switches(self) -> list[Switch]:
        return [switch for group in self.groups for switch in group.switches]

    @property
    def found(self) -> list[Switch]:
        """All but the switch for what was typed by hand."""
        own = self._rewrite and self._rewrite.id
        return [switch for switch in self.switches if switch.key != own]

    def switched(self, switches: Iterable[Switch]) -> "Choices":
        """One switch, or several as one: all off if any is on, or else the usual ones on."""
        free = [switch for switch in switches if not switch.locked]
        on = not any(switch.on for switch in free)
        changed = {switch.key: on and (switch.usual or len(free) == 1) for switch in free}
        return self.with_work(fixes=self.work.fixes | changed)

    def rewritten(self, text: str) -> "Choices":
        """`text` was typed over `body.markdown`."""
        if not self.body or text == self.body.markdown:
            return self
        new = Rewrite(secrets.token_hex(8), version_of(self.body.source), self.body.keys_on, text)
        others = [other for other in self.work.rewrites if other is not self.body.rewrite]
        return self.with_work(rewrites=[new, *others])

    @cached_property
    def tag_switches(self) -> dict[str, bool]:
        """The asker's tags, the one that seems to be missing, and those added by hand."""
        entry = self.card.entry
        tags = dict.fromkeys(entry.tags, True)
        if not self.body:
            return tags
        if entry.missing_tag:
            tags.setdefault(entry.missing_tag, len(tags) < MAX_TAGS)
        return tags | self.work.tags

    @property
    def tags(self) -> list[str]:
        return [tag for tag, on in self.tag_switches.items() if on]

    def tagged(self, tags: Sequence[str]) -> "Choices":
        usual = Choices(self.card).tags
        removed = dict.fromkeys((tag for tag in usual if tag not in tags), False)
        added = dict.fromkeys((tag for tag in tags if tag not in usual), True)
        return self.with_work(tags=removed | added)

    @property
    def added_tags(self) -> list[str]:
        return [tag for tag in self.tags if tag not in self.card.entry.tags]

    @property
    def removed_tags(self) -> list[str]:
        return [tag for tag in self.card.entry.tags if tag not in self.tags]

    @property
    def objection(self) -> str:
        """Why the site would refuse the body or the tags, if it would."""
        if (self.added_tags or self.removed_tags) and not 1 <= len(self.tags) <= MAX_TAGS:
            return f"a question has 1 to {MAX_TAGS} tags, and this has {len(self.tags)}"
        if wrong := [tag for tag in self.added_tags if not _TAG.fullmatch(tag)]:
            rule = f"at most {LONGEST_TAG} letters, digits or + # - ."
            return f'"{wrong[0][:60]}" is no tag; a tag has {rule}'
        if self.body and self.body.rewrite:
            if not self.body.markdown.strip():
                return "the body is empty"
            if len(self.body.markdown) > LONGEST_BODY:
                return f"the body has over {LONGEST_BODY:,} characters"
        return ""

    def with_work(self, **fields: Any) -> "Choices":
        return Choices(self.card, replace(self.work, **fields))
