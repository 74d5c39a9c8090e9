"""A post's Markdown, with the fixes that are switched on and the changes made by hand.

What a reviewer types is turned into replacements in the asker's text, as fixes are. So each fix
that they have not typed over can still be switched.
"""

import re
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from bot.review.diff import Difference, Mark, differences, fix_diff, with_differences
from bot.review.edit_link import normalised
from model.editing import Fix, Kind, Tidied, apply_fixes, find_fixes
from model.editing.safety import valuables
from storage.verdicts import ListedFix
from storage.work import Rewrite

CONTEXT = 24  # characters on each side of a fix, at most


@dataclass(frozen=True)
class Switch:
    key: str  # in `Work.fixes`
    on: bool
    diff: list[tuple[Mark, str]]
    usual: bool = True  # it comes on with its group; an unsure fix does not
    locked: bool = False  # the reviewer has typed over its place


@dataclass(frozen=True)
class Group:
    """Switches of one kind, with one more switch for them all."""

    label: str
    switches: list[Switch]

    @property
    def on(self) -> bool:
        return any(switch.on and not switch.locked for switch in self.switches)


@lru_cache(maxsize=64)  # a card is made anew for each request
def tidied(markdown: str, title: str, tags: tuple[str, ...]) -> Tidied:
    return find_fixes(markdown, title, tags)


def version_of(markdown: str) -> int:
    return zlib.crc32(markdown.encode(errors="replace"))


def listed(source: str, fix: Fix) -> ListedFix:
    """With the whole words that stand beside it on its line."""
    before = source[max(0, fix.start - CONTEXT) : fix.start]
    after = source[fix.end : fix.end + CONTEXT]
    if "\n" not in before and len(before) == CONTEXT:
        before = re.sub(r"^\S* ", "", before)
    if "\n" not in after and len(after) == CONTEXT:
        after = re.sub(r" \S*$", "", after)
    before, after = before.rpartition("\n")[2], after.partition("\n")[0]
    return ListedFix(fix.id, fix.kind, fix.old, fix.new, before, after)


def _own_changes(source: str, made: Sequence[Fix], text: str) -> Iterator[Difference]:
    """What was typed over the source with the fixes `made`, as changes to the source itself.

    A change takes in each fix that it touches.
    """
    # Each has its place in the text that was opened, and the growth that it brought.
    spans, grown = [], 0
    for fix in made:
        growth = len(fix.new) - len(fix.old)
        spans.append((fix.start + grown, fix.end + grown + growth, False, growth))
        grown += growth
    typed = differences(apply_fixes(source, made), text)
    spans += [(change.start, change.end, True, change.growth) for change in typed]
    spans.sort(reverse=True)

    by_fixes = by_hand = 0  # the growth so far
    while spans:
        start, end, is_own = spans[-1][0], spans[-1][0], False
        in_source, in_text = start - by_fixes, start + by_hand
        while spans and spans[-1][0] <= end:
            _, last, own, growth = spans.pop()
            end, is_own = max(end, last), is_own or own
            by_hand += growth if own else 0
            by_fixes += 0 if own else growth
        if is_own:
            yield Difference(in_source, end - by_fixes, text[in_text : end + by_hand])


@dataclass(frozen=True)
class BodyEdit:
    source: str
    fixes: Sequence[Fix]
    switched: Mapping[str, bool] = field(default_factory=dict)  # by hand
    rewrite: Rewrite | None = None  # of this source

    @cached_property
    def keys(self) -> dict[str, Fix]:
        """Unlike its id, a fix's key outlasts the asker's changes to other lines."""
        keys, count = {}, Counter[int]()
        for fix in self.fixes:
            place = listed(self.source, fix)
            name = zlib.crc32(ascii((place.before, fix.old, fix.new, place.after)).encode())
            count[name] += 1
            keys[f"{name}-{count[name]}"] = fix
        return keys

    @cached_property
    def keys_on(self) -> list[str]:
        return [key for key, fix in self.keys.items() if self.switched.get(key, fix.on)]

    @cached_property
    def own_changes(self) -> list[Difference]:
        if not self.rewrite:
            return []
        keys = set(self.rewrite.fixes)
        made = [fix for key, fix in self.keys.items() if key in keys]
        return list(_own_changes(self.source, made, self.rewrite.text))

    @cached_property
    def _typed_over(self) -> dict[Fix, Difference]:
        found, changes = {}, iter(self.own_changes)
        change = next(changes, None)
        for fix in self.fixes:
            while change and change.end < fix.start:
                change = next(changes, None)
            if change and change.start <= fix.end:
                found[fix] = change
        return found

    @cached_property
    def markdown(self) -> str:
        on = (self.keys[key] for key in self.keys_on)
        fixes = [Difference(f.start, f.end, f.new) for f in on if f not in self._typed_over]
        return with_differences(self.source, fixes + self.own_changes)

    @cached_property
    def done(self) -> list[Fix]:
        """The fixes that the result has: those that are on, unless one was undone by hand."""

        def stands(fix: Fix) -> bool:
            if (change := self._typed_over.get(fix)) is None:
                return True
            if change.new == self.source[change.start : change.end]:
                return False
            if fix.kind in (Kind.BLOCK, Kind.INLINE) and "`" in fix.new:
                return "`" in change.new
            if fix.kind is Kind.NOISE or not fix.new:
                return fix.old not in change.new
            return fix.new in change.new

        return [self.keys[key] for key in self.keys_on if stands(self.keys[key])]

    @property
    def is_edited_by_hand(self) -> bool:
        return normalised(self.markdown) != normalised(apply_fixes(self.source, self.done))

    @cached_property
    def lost_code(self) -> list[str]:
        """The lines of the asker's blocks that typing has changed or deleted. One that has only
        moved, or has become prose, is still there."""
        if not self.own_changes:
            return []
        gone = valuables(self.source).lines - valuables(self.markdown).lines
        kept = {line.strip() for line in self.markdown.split("\n")}
        return [line for line in gone if line not in kept]

    @cached_property
    def groups(self) -> list[Group]:
        on, done, groups = set(self.keys_on), set(self.done), []
        for kind in Kind:
            fixes = {key: fix for key, fix in self.keys.items() if fix.kind is kind}
            all_unsure = not any(fix.on for fix in fixes.values())
            switches = [
                Switch(
                    key,
                    on=key in on and fix in done,
                    diff=fix_diff(listed(self.source, fix)),
                    usual=fix.on or all_unsure,
                    locked=fix in self._typed_over,
                )
                for key, fix in fixes.items()
            ]
            groups += [Group(kind.label, switches)] if switches else []
        return groups
