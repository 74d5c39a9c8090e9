"""Write a run of lines as a block of code, without changing what any line says."""

import html
import re
from collections.abc import Iterator

from model.editing.blocks import Run
from model.editing.fix import Change, Kind
from model.editing.layout import Line, Post, Role

_INDENT = re.compile(r"\A(?: {4}| {0,3}\t)")
_OPENS = re.compile(r"(?:[{(\[:]|<[^/<>][^<>]*(?<!/)>|\b(?:do|then|begin))\s*\Z|\A(?:def|Sub) ")
_BREAK = re.compile(r"(?: ? ?</?br ?/?>){1,9}\s*\Z", re.IGNORECASE)
_SET_OFF = re.compile(r"\A(\s*+)(\*\*\*?|`++)([^*`]++)\2\s*\Z")
_ENTITY = re.compile(r"&(?:lt|gt|amp|nbsp|quot);")


def _unmarked(lines: list[Line]) -> list[str]:
    """The lines without the Markdown with which the asker tried to set them off."""
    texts = [re.sub(r"\A(?: {0,3}> ?)+", "", x.text) if x.quoted else x.text for x in lines]
    loose = [n for n, line in enumerate(lines) if not line.is_code and line.role is not Role.BLANK]
    if lines[0].role is Role.RUN_TOGETHER:
        return [html.unescape(re.sub(r"</?code>", "", text)) for text in texts]
    is_html = any("<" in _BREAK.sub("", texts[n][-500:]).replace("< ", "") for n in loose)
    for n in loose:
        if not is_html:
            texts[n] = _ENTITY.sub(lambda m: html.unescape(m[0]), _BREAK.sub("", texts[n]))
        texts[n] = _SET_OFF.sub(r"\1\3", texts[n])
    first, last = texts[loose[0]], texts[loose[-1]]
    inner = "\n".join(texts[n] for n in loose).strip()
    for mark in ("`", "**"):
        if mark not in inner.strip(mark[0]):
            if first.lstrip().startswith(mark):
                texts[loose[0]] = first.replace(re.findall(r"[`*]+", first)[0], "", 1)
            if last.rstrip().endswith(mark):
                texts[loose[-1]] = texts[loose[-1]].rstrip().rstrip(mark[0])
    return texts


def _indents_by_itself(lines: list[Line]) -> bool:
    """Whether the indented lines are the body of a loose one, and not indented for Markdown."""
    loose = (x.text for x in lines[:-1] if not x.is_code and not _INDENT.match(x.text))
    return not any(line.is_code for line in lines) or any(_OPENS.search(t[-300:]) for t in loose)


def _spaced(post: Post, first: Line, last: Line, block: str) -> str:
    """The block, with a blank line between it and any text that touches it."""
    above, below = post.lines[: first.number][-1:], post.lines[last.number + 1 :][:1]
    gaps = ["\n" * any(x.text.strip() and not x.is_code for x in side) for side in (above, below)]
    return gaps[0] + block + gaps[1]


def ways_to_block(post: Post, run: Run) -> Iterator[Change]:
    """Changes that should each make one block of the run, the smallest first."""
    lines = post.lines[run.lines[0].number : run.lines[-1].number + 1]
    texts = _unmarked(lines)
    is_nested = _indents_by_itself(lines)
    if not is_nested and not any(line.quoted or line.margin for line in lines):
        loose = [line for line in run.lines if not line.is_code]
        moved = texts[loose[0].number - lines[0].number : loose[-1].number - lines[0].number + 1]
        block = "\n".join(t if _INDENT.match(t) or not t.strip() else "    " + t for t in moved)
        block = _spaced(post, loose[0], loose[-1], block)
        yield Change(loose[0].start, loose[-1].end, block, Kind.BLOCK, run.on)
    if not is_nested:
        texts = [_INDENT.sub("", text) for text in texts]
    code = "\n".join(texts).strip("\n")
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", code))])
    is_item = lines[0].block == lines[0].number and not lines[0].text.startswith("  ")
    margin = " " * (0 if is_item or lines[0].quoted else lines[0].margin)
    if margin and not all(text.startswith(margin) for text in code.split("\n") if text.strip()):
        code = "\n".join(margin + text for text in code.split("\n"))
    block = _spaced(post, lines[0], lines[-1], f"{margin}{fence}\n{code}\n{margin}{fence}")
    yield Change(lines[0].start, lines[-1].end, block, Kind.BLOCK, run.on)
