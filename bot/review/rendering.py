"""A post as its site would show it, with an edit's changes and the key passages marked."""

import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import nh3
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from bot.review.choices import Choices
from bot.review.diff import Difference, differences
from model.text.markdown import ALLOWED_TAG, formulas
from model.text.visible import visible

MAX_SHOWN = 100_000  # characters of HTML
TAGS = frozenset(
    """a b blockquote br code dd del dl dt em h1 h2 h3 h4 h5 h6 hr i img kbd li ol p pre s strike
    strong sub sup table tbody td th thead tr ul""".split()
)
ATTRIBUTES = {"*": set(), "a": {"href"}, "ol": {"start"}, "img": {"src"}}
NEW_BLOCK = '<pre class="new">'

_TAG_LINK = re.compile(r"\[(?:meta-)?tag:([\w+#.-]{1,35})\]")
_HIDDEN_TAG = re.compile(rf"(?!{ALLOWED_TAG})<[^<>]*>", re.IGNORECASE)
_SPOILER = re.compile(r"(?<=<blockquote>\n<p>)!.*?(?=</blockquote>|\Z)", re.DOTALL)
_MARKUP = re.compile(r"""(<(?:[^<>"]|"[^"]*")*>)""")  # reads only what nh3 wrote


def _tag_link(state: StateInline, silent: bool) -> bool:
    found = _TAG_LINK.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    if not silent:
        state.push("html_inline", "", 0).content = f"<kbd>{found[1]}</kbd>"
    state.pos = found.end()
    return True


def _raw_html(_renderer: object, tokens: Sequence[Token], index: int, *_: object) -> str:
    """The site hides a tag that it does not allow, such as `<div>`, and keeps what that holds."""
    return _HIDDEN_TAG.sub("", tokens[index].content)


_MARKDOWN = MarkdownIt("commonmark", {"linkify": True}).enable(["table", "linkify"]).use(formulas)
_MARKDOWN.inline.ruler.before("link", "tag", _tag_link)
_MARKDOWN.add_render_rule("html_inline", _raw_html)
_MARKDOWN.add_render_rule("html_block", _raw_html)
assert _MARKDOWN.linkify
_MARKDOWN.linkify.set({"fuzzy_link": False, "fuzzy_email": False})


def _spoiler(quote: re.Match[str]) -> str:
    """A reviewer has to read it, so it is named and not hidden."""
    return "<i>Spoiler:</i>" + re.sub(r"(?:^|(?<=<p>))!", "", quote[0], flags=re.MULTILINE)


@lru_cache(maxsize=32)
def rendered(markdown: str) -> str:
    """As untrusted as the Markdown, until `marked` has sanitised it."""
    return _SPOILER.sub(_spoiler, _MARKDOWN.render(markdown))


class _Piece(NamedTuple):
    """A tag, or the text between two."""

    start: int  # in the page's text
    tag: str
    text: str


class _Page:
    """Sanitised HTML, and the text that it shows."""

    def __init__(self, source: str) -> None:
        clean = nh3.clean(source[:MAX_SHOWN], tags=set(TAGS), attributes=ATTRIBUTES)
        self.pieces: list[_Piece] = []
        self.code: dict[int, tuple[str, str]] = {}  # tag and text, by the piece that opens it
        self.blocks: list[range] = []  # the places of code blocks in the text
        opened: dict[str, int] = {}
        size = 0
        for place, part in enumerate(_MARKUP.split(clean)):
            tag, text = (part, "") if place % 2 else ("", visible(html.unescape(part)))
            # `del` is kept for what an edit removes.
            self.pieces.append(_Piece(size, {"<del>": "<s>", "</del>": "</s>"}.get(tag, tag), text))
            size += len(text)
            if tag in ("<pre>", "<code>") and "pre" not in opened:
                opened[tag[1:-1]] = place
            elif tag[2:-1] in opened and tag[1] == "/":
                first = opened.pop(tag[2:-1])
                inner = "".join(piece.text for piece in self.pieces[first:])
                self.code[first] = (self.pieces[first].tag, inner.strip("\n"))
                self.blocks += [range(size - len(inner), size)] if tag == "</pre>" else []
        self.text = "".join(piece.text for piece in self.pieces)

    def in_blocks(self) -> bytearray:
        flags = bytearray(len(self.text) + 1)
        for block in self.blocks:
            flags[block.start : block.stop] = b"\1" * len(block)
        return flags


def _moved(place: int, changes: Sequence[Difference]) -> int:
    """Where a place in the old text is in the new."""
    moved = place
    for change in changes:
        if change.start < place:
            moved += change.growth if change.end <= place else change.start - place
    return moved


def _worth_showing(old: str, new: str) -> bool:
    """What a new capital or apostrophe replaces is plain without being shown."""
    is_respelt = new.strip() and re.sub(r"\W", "", old.lower()) == re.sub(r"\W", "", new.lower())
    return bool(old.strip() or (old == " " and not new)) and not is_respelt


class _Marks:
    """What to mark in the new page's text, by place."""

    def __init__(self, old: _Page, new: _Page, passages: Sequence[str]) -> None:
        changes = differences(old.text, new.text)
        self.added, self.key = bytearray(len(new.text)), bytearray(len(new.text))
        self.removed: dict[int, str] = {}
        cuts, grown = set(), 0
        was_code, self.is_code = old.in_blocks(), new.in_blocks()
        for change in changes:
            start, size = change.start + grown, len(change.new)
            grown += change.growth
            self.added[start : start + size] = b"\1" * size
            cuts |= {start, start + size}
            gone = old.text[change.start : change.end]
            stays_code = self.is_code[start] and (self.is_code[start - 1] or was_code[change.start])
            if _worth_showing(gone, change.new) and not stays_code:
                self.removed[start] = re.sub(r"\s+", " ", gone)
        for passage in passages:
            if found := re.search(r"\s*".join(map(re.escape, passage.split())), old.text):
                start, end = (_moved(place, changes) for place in found.span())
                self.key[start:end] = b"\1" * (end - start)
                cuts |= {start, end}
        self.cuts = sorted(cuts)

    def removal_at(self, place: int) -> str:
        gone = self.removed.pop(place, "")
        return gone and f"<del>{html.escape(gone)}</del>"

    def on(self, piece: _Piece) -> Iterator[str]:
        first, last = piece.start, piece.start + len(piece.text)
        inside = self.cuts[bisect_right(self.cuts, first) : bisect_left(self.cuts, last)]
        for start, end in pairwise([first, *inside, last] if piece.text else []):
            text = html.escape(piece.text[start - first : end - first], quote=False)
            if self.added[start] and not self.is_code[start] and (text.strip() or text == " "):
                text = f"<ins>{text}</ins>"
            is_key = self.key[start] and text.strip("\n")
            yield self.removal_at(start) + (f"<mark>{text}</mark>" if is_key else text)


@lru_cache(maxsize=16)  # the terminal asks at every key
def marked(before: str, after: str, passages: tuple[str, ...] = ()) -> str:
    """The HTML `after`, with only the tags that a site allows, and these marks: `ins` and `del` for
    what differs from `before`, `NEW_BLOCK` for a block of code that does, and `mark` for the
    `passages` of `before`. Its links and images are still the asker's."""
    new = _Page(after)
    old = new if before == after else _Page(before)
    marks, old_code = _Marks(old, new, passages), set(old.code.values())
    parts, closing = [], {}
    for place, piece in enumerate(new.pieces):
        is_new = place in new.code and new.code[place] not in old_code
        if piece.tag == "<pre>":
            parts += [marks.removal_at(piece.start), NEW_BLOCK if is_new else piece.tag]
        elif piece.tag == "<code>" and is_new:
            parts += [marks.removal_at(piece.start), "<ins><code>"]
            closing["</code>"] = "</code></ins>"
            size = len(new.code[place][1])
            marks.added[piece.start : piece.start + size] = bytes(size)
        else:
            parts += [closing.pop(piece.tag, piece.tag), *marks.on(piece)]
    rest = "<p><i>The rest is on the site.</i></p>" if len(after) > MAX_SHOWN else ""
    return "".join(parts) + marks.removal_at(len(new.text)) + rest


def marked_post(choices: Choices) -> str:
    """What the edit makes of a card's body. Without its Markdown, that is the site's own HTML."""
    card, body = choices.card, choices.body
    before, after = (rendered(body.source), rendered(body.markdown)) if body else [card.body] * 2
    return marked(before, after, card.passages)
