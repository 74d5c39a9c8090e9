"""Apply the rules to each paragraph of a post, and give each change a place that can be found."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from bot.review.editing import noise
from bot.review.editing.fix import Change, Fix, Kind
from bot.review.editing.paragraphs import LINK, Paragraph, paragraphs
from bot.review.editing.protected import hide_protected
from bot.review.editing.wording import punctuation_changes, word_changes

MAX_FIXES = 60  # more than anyone will check
MAX_HTML = 200_000  # characters; a longer post is data, and gets no fixes
LONGEST_CLAUSE = 200
CONTEXT = 32  # characters on each side of a fix, at most

_WORD = re.compile(r"[a-z#+]+")
_CONTINUES = re.compile(r"\s*(?:and|but|so|then|where|which|with|to|in|as|because|from|for|on)\b")
_OPEN_CONDITION = re.compile(r"\b(?:if|when|after|once)\b[^.?!]*:\Z", re.IGNORECASE)
_STARTS_AFRESH = re.compile(r"\s*(?:how|why|what|please|my|here|any|can (?:i|you|any|some))")


def _changes(prose: str, removals: Sequence[Change], opens: bool) -> list[Change]:
    """The removals and the small changes around them, in order and without overlaps."""
    starts = {removal.end for removal in removals}
    if opens:
        starts.add(len(prose) - len(prose.lstrip()))
    small = {
        change.start: change
        for change in (*word_changes(prose, starts), *punctuation_changes(prose))
    }
    for removal in removals:
        # The capital that a removal calls for must be switched on and off with it.
        word = small.get(removal.end)
        small[removal.start] = removal._replace(end=word.end, new=word.new) if word else removal
    kept: list[Change] = []
    for change in sorted(small.values()):
        if not kept or kept[-1].end <= change.start:
            kept.append(change)
    return kept


def mend(text: str) -> str:
    """One sentence of plain text with every fix applied. Code stands between backticks."""
    prose = hide_protected(text)
    for change in reversed(_changes(prose, noise.removals(prose), opens=True)):
        text = text[: change.start] + change.new + text[change.end :]
    return text


def _opens_sentence(post: Sequence[Paragraph], index: int) -> bool:
    """False where the paragraph may carry on a sentence from before a block of code."""
    paragraph = post[index]
    if index == 0 or not paragraph.plain:
        return paragraph.plain
    previous = post[index - 1].text
    if previous.endswith((".", "?", "!")) or _STARTS_AFRESH.match(paragraph.prose):
        return True
    introduction = post[index - 2].text if index > 1 and not previous else ""
    if _OPEN_CONDITION.search(introduction[-LONGEST_CLAUSE:]):
        return False
    return introduction.endswith((".", "?", "!", ":")) and not _CONTINUES.match(paragraph.prose)


def _removals(post: Sequence[Paragraph], index: int, repeated: set[str]) -> list[Change]:
    paragraph, last = post[index], index == len(post) - 1
    if not paragraph.plain or (index and post[index - 1].text.endswith(":")):
        return []  # after a colon, "Thank you" may be what a program prints
    if last and index and noise.is_name(paragraph.prose) and noise.signs_off(post[index - 1].prose):
        return [Change(0, len(paragraph.text), "", Kind.SIGNATURE)]
    # Without the paragraph between them, two blocks of code or two lists would become one.
    separates = not last and not post[index + 1].plain
    return [
        removal
        for removal in noise.removals(paragraph.prose, repeated, index == 0, last)
        if removal.end - removal.start < len(paragraph.text) or not (separates or len(post) == 1)
    ]


def _fix(paragraph: Paragraph, change: Change) -> Fix | None:
    """The change with its context, unless markup would hide its place in the Markdown."""
    text, (start, end, new, kind) = paragraph.text, change
    if any(start < edge < end for edge in paragraph.emphasis):
        return None
    before, after = text[max(0, start - CONTEXT) : start], text[end : end + CONTEXT]
    if before.endswith(LINK) or after.startswith(LINK):
        return None
    # Cut at whole words, where there are any.
    if start > CONTEXT:
        before = before.partition(" ")[2] or before
    if end + CONTEXT < len(text):
        after = after.rpartition(" ")[0] or after
    return Fix(0, kind, text[start:end], new, before.split(LINK)[-1], after.split(LINK)[0])


def _all_fixes(post: Sequence[Paragraph]) -> Iterator[Fix]:
    words = Counter(word for paragraph in post for word in _WORD.findall(paragraph.text.lower()))
    repeated = {word for word, times in words.items() if times > 1}
    for index, paragraph in enumerate(post):
        removals = _removals(post, index, repeated)
        for change in _changes(paragraph.prose, removals, _opens_sentence(post, index)):
            if fix := _fix(paragraph, change):
                yield fix


def prose_fixes(body_html: str) -> list[Fix]:
    """The fixes for a post, in reading order. Their ids count from 1."""
    if len(body_html) > MAX_HTML:
        return []
    fixes = list(islice(_all_fixes(paragraphs(body_html)), MAX_FIXES))
    # Two fixes with the same context could not be told apart in the Markdown.
    times = Counter(fixes)
    distinct = [fix for fix in fixes if times[fix] == 1]
    return [replace(fix, id=number) for number, fix in enumerate(distinct, 1)]
