"""Write a run of lines as a block of code, without changing what any line says."""

import html
import re
from collections.abc import Iterator
from itertools import groupby

from model.editing.blocks import ERROR
from model.editing.fix import Change, Kind
from model.editing.layout import Line, Post, Role
from model.editing.runs import LEAD_IN, Run
from model.editing.safety import PLACEHOLDER

_INDENT = re.compile(r"\A(?: {4}| {0,3}\t)")
_OPENS = re.compile(r"(?:[{(\[:]|<[^/<>][^<>]*(?<!/)>|\b(?:do|then|begin))\s*\Z|\A(?:def|Sub) ")
_DISPLAY_TAG = r"</?(?:br|b|i|em|strong|code) ?/?>"
_TAGS_AT_EDGES = re.compile(
    rf"(?i)\A(?:{_DISPLAY_TAG})+|(?: ? ?{_DISPLAY_TAG}){{1,9}}\s*\Z|\A<!-- language: .*-->\s*\Z"
)
# Marks round the whole of a line or a run, which may stand in quotes
_SET_OFF = re.compile(
    r"""\A(\s*+["“]?)(?:(\*{1,3}+)(?![\s/.])([^*]++)\2|(`++)([^`]++)\4)(["”]?[.,]?)\s*\Z"""
)
_BOLD = re.compile(r"""(?<![^\s"(])(\*\*\*?)([\w"'$<\[][^*\n]{0,300}+)(?<!\s)\1(?![\w*(])""")
_ENTITY = re.compile(r"&(?:lt|gt|amp|nbsp|quot);")
_STRING = re.compile(r""""[^"\n]*"|(?<!\w)'[^'\n]*'""")
_LEFT_OVER = re.compile(r"(?m)(?<![^\s\"])(?<!, )\*\*\*?[A-Za-z]|[A-Za-z.:]\*\* *+$|\W\*\*\w+\*\*")
# Where backticks are the language's own, or the program's
_HAS_OWN_TICKS = re.compile(
    r"(?i)\b(?:select|insert|update|table|sql\w*)\b|\$\{|`[^`\n]{1,300}'|[=(] ?`"
)


def _is_html(text: str) -> bool:
    return bool(re.search(r"</?[A-Za-z!?]", re.sub(f"(?i){_DISPLAY_TAG}|<!-- language", "", text)))


def _without_edge_tags(text: str) -> str:
    """Unless half of a pair would be left."""
    bare = _TAGS_AT_EDGES.sub("", text)
    return text if re.search(r"(?i)</?(?:b|i|em|strong|code)>", _STRING.sub("", bare)) else bare


def _unmarked(lines: list[Line]) -> list[str]:
    """The lines without the Markdown with which the asker tried to set them off."""
    texts = [re.sub(r"\A(?: {0,3}> ?)+", "", x.text) if x.quoted else x.text for x in lines]
    loose = [n for n, line in enumerate(lines) if not line.is_code and line.role is not Role.BLANK]
    if lines[0].role is Role.RUN_TOGETHER:
        return [html.unescape(re.sub(r"</?code>", "", text)) for text in texts]
    is_html = any(_is_html(texts[n]) for n in loose)
    for n in loose:
        text = texts[n].replace(f"`{PLACEHOLDER}`", "")
        if not is_html:
            text = _ENTITY.sub(lambda m: html.unescape(m[0]), _without_edge_tags(text))
        texts[n] = _BOLD.sub(r"\2", _SET_OFF.sub(r"\1\3\5\6", text))
    paragraphs = [list(numbers) for _, numbers in groupby(loose, lambda n: lines[n].block)]
    for numbers in (*paragraphs, loose):
        # Marks round several lines
        if found := _SET_OFF.match("\n".join(texts[n] for n in numbers)):
            bare = found.expand(r"\1\3\5\6").split("\n")
            for n in numbers:
                texts[n] = bare.pop(0) if bare else ""
    first, last = texts[loose[0]], texts[loose[-1]]
    inner = "\n".join(texts[n] for n in loose).strip()
    for mark in ("`", "**"):
        if mark not in inner.strip(mark[0]):
            if first.lstrip().startswith(mark):
                texts[loose[0]] = first.replace(re.findall(r"[`*]+", first)[0], "", 1)
            if last.rstrip().endswith(mark):
                texts[loose[-1]] = texts[loose[-1]].rstrip().rstrip(mark[0])
    return texts


def _shows_marks(post: Post, lines: list[Line], texts: list[str]) -> bool:
    """Whether marks that were meant for display would show, in the block or beside it."""
    moved = "\n".join(text for line, text in zip(lines, texts, strict=True) if not line.is_code)
    has_tags = not _is_html(moved) and re.search(f"(?i){_DISPLAY_TAG}", _STRING.sub("", moved))
    # An error may quote a name in backticks, but opens no line with one and leaves none unpaired.
    ticks = r"(?m)^ *+`|^[^`\n]*+` *+$" if ERROR.search(moved) or "ERR!" in moved else "`"
    has_ticks = re.search(ticks, moved) and not _HAS_OWN_TICKS.search(moved)
    above = (x.text for x in post.lines[: lines[0].number] if x.block == lines[0].block)
    splits_bold = "\n".join(above).count("**") % 2 and "**" in "".join(x.text for x in lines)
    is_shown = has_tags or has_ticks or splits_bold or _LEFT_OVER.search(moved)
    return bool(is_shown) and lines[0].role is not Role.RUN_TOGETHER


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
    on = run.on and not _shows_marks(post, lines, texts)
    lead_in = None if lines[0].is_code or lines[0].quoted else LEAD_IN.match(texts[0])
    is_nested = _indents_by_itself(lines)
    if not is_nested and not lead_in and not any(line.quoted or line.margin for line in lines):
        loose = [line for line in run.lines if not line.is_code]
        moved = texts[loose[0].number - lines[0].number : loose[-1].number - lines[0].number + 1]
        block = "\n".join(t if _INDENT.match(t) or not t.strip() else "    " + t for t in moved)
        block = _spaced(post, loose[0], loose[-1], block)
        yield Change(loose[0].start, loose[-1].end, block, Kind.BLOCK, on)
    if lead_in:
        texts[0] = texts[0][lead_in.end() :]
    if not is_nested:
        texts = [_INDENT.sub("", text) for text in texts]
    code = "\n".join(texts).strip("\n")
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", code))])
    is_item = lines[0].block == lines[0].number and not lines[0].text.startswith("  ")
    margin = " " * (0 if is_item or lines[0].quoted else lines[0].margin)
    if margin and not all(text.startswith(margin) for text in code.split("\n") if text.strip()):
        code = "\n".join(margin + text for text in code.split("\n"))
    words = f"{margin}{lead_in[0].strip()}\n\n" if lead_in else ""
    block = _spaced(post, lines[0], lines[-1], f"{words}{margin}{fence}\n{code}\n{margin}{fence}")
    yield Change(lines[0].start, lines[-1].end, block, Kind.BLOCK, on)
