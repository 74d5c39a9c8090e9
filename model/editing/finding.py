"""Gather every finder's changes, settle their overlaps, and check the result."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence

from model.editing import capitals, inline, noise
from model.editing.fencing import ways_to_block
from model.editing.fix import Change, Fix, Kind, Tidied, apply_fixes
from model.editing.layout import Paragraph, Post, Role, is_english
from model.editing.runs import Run, loose_runs
from model.editing.safety import Valuables, valuables
from model.editing.todo import still_to_do
from model.editing.wording import own_words, word_changes

MAX_POST = 65_536  # characters, which is the most that any site takes
MAX_BLOCKS = 20  # each is checked by parsing the whole post


def settled(changes: Iterable[Change], size: int) -> list[Change]:
    """In reading order, without each change that overlaps one given before it."""
    taken, kept = bytearray(2 * size + 1), []
    for change in changes:
        # Even cells are the gaps between characters, where an insertion goes.
        start, end = 2 * change.start, 2 * change.end
        cells = slice(start + 1, end) if end > start else slice(max(0, start), start + 2)
        if not any(taken[cells]):
            taken[cells] = b"\1" * len(taken[cells])
            kept.append(change)
    return sorted(kept)


def numbered(markdown: str, changes: Iterable[Change]) -> list[Fix]:
    real = (change for change in changes if markdown[change.start : change.end] != change.new)
    return [
        Fix(number, kind, start, end, markdown[start:end], new, on)
        for number, (start, end, new, kind, on) in enumerate(real, 1)
    ]


def _after(markdown: str, changes: Iterable[Change]) -> Valuables:
    return valuables(apply_fixes(markdown, numbered(markdown, changes)))


def _block_changes(post: Post, runs: list[Run], before: Valuables) -> Iterator[Change]:
    """For each run, the first way that makes code of its lines and of no others."""
    # A loose `<?php` turns the blocks after it into HTML, and they come back with it.
    swallowed = sum(line.role is Role.HTML for line in post.lines)
    for run in runs[:MAX_BLOCKS]:
        loose = sum(not line.is_code for line in run.lines)
        for change in ways_to_block(post, run):
            after = _after(post.markdown, [change])
            gained = after.lines.total() - before.lines.total()
            most = loose + (swallowed if run.lines[0].role is Role.HTML else 0)
            if before.survive_in(after) and loose / 2 <= gained <= most:
                yield change
                break


def _with_next_word(removal: Change, words: dict[int, Change], post: Post) -> Change:
    """A removal that takes a sentence's opening gives the capital to the word that it leaves."""
    word = re.match(r"[a-z']+(?=,?\s)", post.markdown[removal.end : removal.end + 30])
    if removal.new or not word or post.markdown[removal.end - 1] not in " ,":
        return removal
    if mended := words.get(removal.end):
        return removal._replace(end=mended.end, new=capitals.capitalised(mended.new))
    if capitals.takes_capital(word[0], post):
        return removal._replace(end=removal.end + word.end(), new=capitals.capitalised(word[0]))
    return removal


def prose_changes(post: Post, paragraphs: list[Paragraph], code: list[Change]) -> list[Change]:
    """Noise, then words and marks. `code` has the sure changes to backticks, in order."""
    words: list[Change] = []
    for paragraph in paragraphs:
        first, last = (
            bisect_left(code, (end,)) for end in (paragraph.start, paragraph.lines[-1].end)
        )
        words += word_changes(paragraph, own_words(paragraph, code[first:last]), post)
    sure = {change.start: change for change in reversed(words) if change.on}
    removals = [_with_next_word(found, sure, post) for found in noise.removals(post, paragraphs)]
    ends = {removal.end for removal in removals}  # a deleted sentence needs no full stop
    return removals + [c for c in words if c.start < c.end or c.start not in ends]


def _harmless(markdown: str, changes: list[Change], before: Valuables) -> list[Change]:
    """The changes, or if together they would do harm, those of the kinds that do none."""

    def is_safe(some: list[Change]) -> bool:
        sure = [change for change in some if change.on]
        return all(
            before.survive_in(_after(markdown, each))
            for each in {len(sure): sure, len(some): some}.values()
            if each
        )

    if is_safe(changes):
        return changes
    kept: list[Change] = []
    for kind in Kind:
        more = sorted(kept + [change for change in changes if change.kind is kind])
        if len(more) > len(kept) and is_safe(more):
            kept = more
    return kept


def _outside(blocks: list[Change], changes: Iterable[Change]) -> list[Change]:
    """The changes, with those off that would mark or delete a piece of what may be a block."""

    def is_piece(change: Change, block: Change) -> bool:
        is_small = change.end - change.start < (block.end - block.start) / 2
        return is_small and block.start <= change.start < block.end

    return [c._replace(on=False) if any(is_piece(c, b) for b in blocks) else c for c in changes]


def find_fixes(markdown: str, title: str = "", tags: Sequence[str] = ()) -> Tidied:
    """The fixes for a post's Markdown, whose lines end in LF."""
    if len(markdown) > MAX_POST:
        return Tidied([], [f"not checked: the post has over {MAX_POST:,} characters"])
    post, before = Post(markdown, title, tuple(tags)), valuables(markdown)
    runs = loose_runs(post)
    new_blocks = list(_block_changes(post, runs, before))
    post = post.with_code(line for run in runs if run.on for line in run.lines)
    paragraphs = post.paragraphs()
    english = is_english(paragraphs)
    spans = [*inline.hidden_tags(paragraphs), *inline.inline_code(post, paragraphs)]
    spans = _outside(new_blocks, spans)
    code = settled((span for span in spans if span.on), len(markdown))
    prose = prose_changes(post, paragraphs, code) if english else []
    removals = _outside(new_blocks, (change for change in prose if change.kind is Kind.NOISE))
    words = [change for change in prose if change.kind is not Kind.NOISE]
    ranked = sorted([*new_blocks, *removals, *spans, *words], key=lambda change: not change.on)
    changes = _harmless(markdown, settled(ranked, len(markdown)), before)
    todo = still_to_do(post, paragraphs, english)
    if sum(run.on for run in runs) > sum(c.on and c.kind is Kind.BLOCK for c in changes):
        todo.append("put the remaining code into blocks")
    return Tidied(numbered(markdown, changes), todo)
