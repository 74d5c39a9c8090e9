"""Read a post's Markdown: what each line is, and which of its text is prose."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from itertools import accumulate

from markdown_it import MarkdownIt

from model.editing import lexicon
from model.editing.markup import HIDDEN, MARKUP, hide_markup, hide_quoted, untouchable
from model.text.language import is_foreign

BLOCK_PARSER = MarkdownIt("commonmark").enable("table").disable(["inline", "text_join"])

_NAME = re.compile(r"[A-Za-z_]\w*")
_MARKERS = re.compile(r"(?:[ \t]*(?:>!?|(?:[-*+]|\d{1,3}[.)]|#{1,6})(?=[ \t])))*")
_DEFINITION = re.compile(r" {0,3}\[[^\]]+\]: *\S+\s*")
_CODE_TAGS = re.compile(r"^<code>[^<]{1,5000}+</code>[ \t]*$", re.MULTILINE)


class Role(Enum):
    BLANK = auto()
    TEXT = auto()
    HEADING = auto()
    HTML = auto()
    TABLE = auto()
    RULE = auto()
    INDENTED = auto()  # code
    FENCED = auto()  # code between fences or `pre` tags
    KEPT = auto()  # a link's definition, a comment or a displayed formula
    RUN_TOGETHER = auto()  # lines in `code` tags without `pre`, which show as one line


_ROLES = {
    "paragraph_open": Role.TEXT,
    "heading_open": Role.HEADING,
    "html_block": Role.HTML,
    "table_open": Role.TABLE,
    "hr": Role.RULE,
    "code_block": Role.INDENTED,
    "fence": Role.FENCED,
}


@dataclass
class Line:
    number: int  # from 0
    start: int
    text: str
    role: Role = Role.KEPT
    block: int = -1  # the number of the first line of its paragraph or other block
    quoted: bool = False
    margin: int = 0  # the indentation of the list item that holds it

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_code(self) -> bool:
        return self.role in (Role.INDENTED, Role.FENCED)


@dataclass(frozen=True)
class Paragraph:
    """Lines of prose. `text` is as long as their source, with markup and code hidden."""

    lines: list[Line]
    text: str
    before: Line | None  # the nearest lines that are not blank
    after: Line | None

    @property
    def start(self) -> int:
        return self.lines[0].start

    @cached_property
    def unquoted(self) -> str:
        return hide_quoted(self.text)

    @property
    def is_plain(self) -> bool:
        """Not a heading, a list item, a table or HTML."""
        return self.lines[0].role is Role.TEXT and not self.lines[0].margin


class Post:
    def __init__(self, markdown: str, title: str = "", tags: tuple[str, ...] = ()) -> None:
        self.markdown, self.title, self.tags = markdown, title, tags
        texts = markdown.split("\n")
        starts = accumulate((len(text) + 1 for text in texts), initial=0)
        self.lines = [Line(n, *line) for n, line in enumerate(zip(starts, texts, strict=False))]
        self._links: set[str] = set()
        self._assign_roles()
        self.filled = [line for line in self.lines if line.role is not Role.BLANK]

    def _assign_roles(self) -> None:
        found: dict[str, dict[str, object]] = {}
        # To the parser a stray CR would end a line, and the numbers would no longer agree.
        for token in BLOCK_PARSER.parse(self.markdown.replace("\r", " "), found):
            lines = self.lines[slice(*token.map)] if token.map else []
            for line in lines:
                if token.type in _ROLES:
                    line.role, line.block = _ROLES[token.type], lines[0].number
                elif token.type == "blockquote_open":
                    line.quoted = True
                elif token.type == "list_item_open":
                    line.margin = _markers_end(lines[0]) + 1
        self._links = set(found.get("references", ()))
        source = "\n".join(" " * len(x.text) if x.is_code else x.text for x in self.lines)
        code, kept = untouchable(source)
        for line in self.lines:
            if not line.text.strip(" \t\r>" if line.quoted else None):
                line.role = Role.BLANK
            elif code[line.start : line.end].count(HIDDEN) > len(line.text.strip()) / 2:
                line.role = Role.FENCED
            elif (
                not kept[line.start : line.end].strip(HIDDEN + " \t")
                and not line.is_code
                or _DEFINITION.fullmatch(line.text)
                and not line.is_code
            ):
                line.role = Role.KEPT
        self._kept = kept
        for tags in _CODE_TAGS.finditer(source):
            first = source.count("\n", 0, tags.start())
            lines = self.lines[first : first + tags[0].count("\n") + 1]
            if len(lines) > 1 and "<pre" not in source[max(0, tags.start() - 60) : tags.start()]:
                for line in lines:
                    line.role = line.role if line.role is Role.BLANK else Role.RUN_TOGETHER

    def with_code(self, lines: Iterable[Line]) -> "Post":
        """The post as it will be once these lines are in blocks."""
        numbers = {line.number for line in lines if not line.is_code}
        if not numbers:
            return self
        post = Post(self.markdown, self.title, self.tags)
        for number in numbers:
            post.lines[number].role = Role.FENCED
        return post

    def paragraphs(self) -> list[Paragraph]:
        """The asker's own prose, so no quotation."""
        runs: list[list[int]] = []
        for place, line in enumerate(self.filled):
            is_prose = line.role in (Role.TEXT, Role.HEADING, Role.HTML, Role.TABLE)
            if not is_prose or line.quoted:
                continue
            previous = self.filled[runs[-1][-1]] if runs else None
            if previous and (previous.block, previous.number + 1) == (line.block, line.number):
                runs[-1].append(place)
            else:
                runs.append([place])
        return [self._paragraph(run[0], run[-1] + 1) for run in runs]

    def _paragraph(self, first: int, last: int) -> Paragraph:
        lines = self.filled[first:last]
        markers = _markers_end(lines[0])
        text = MARKUP * markers + self._kept[lines[0].start + markers : lines[-1].end]
        before = self.filled[first - 1] if first else None
        after = self.filled[last] if last < len(self.filled) else None
        return Paragraph(lines, hide_markup(text, self._links), before, after)

    @cached_property
    def code(self) -> str:
        return "\n".join(line.text for line in self.lines if line.is_code)

    @cached_property
    def names_in_code(self) -> Counter[str]:
        return Counter(_NAME.findall(self.code))

    @cached_property
    def lower_names_in_code(self) -> frozenset[str]:
        return frozenset(name.lower() for name in self.names_in_code)

    @cached_property
    def spans(self) -> list[str]:
        """What the asker put in backticks."""
        return [s for x in self.lines if not x.is_code for s in re.findall("`+([^`]+)`+", x.text)]

    @cached_property
    def names_in_spans(self) -> frozenset[str]:
        return frozenset(_NAME.findall(" ".join(self.spans)))

    @cached_property
    def words(self) -> Counter[str]:
        """Every word of the title and the prose, in lower case."""
        prose = " ".join([self.title, *(line.text for line in self.lines if not line.is_code)])
        return Counter(re.findall(r"[a-z]+(?:'[a-z]+)?", lexicon.plain(prose)))

    @cached_property
    def tag_words(self) -> frozenset[str]:
        """Each tag, whole and in parts."""
        parts = re.findall(r"[a-z][a-z#+]*", " ".join(self.tags))
        return frozenset([*self.tags, *parts, *(re.sub(r"[-.\d]", "", t) for t in self.tags)])


def _markers_end(line: Line) -> int:
    """Where the marks of a list item, a heading or a quotation end."""
    markers = _MARKERS.match(line.text)
    return markers.end() if markers else 0


def is_english(paragraphs: list[Paragraph]) -> bool:
    prose = " ".join(paragraph.text for paragraph in paragraphs).lower()
    words = re.findall(r"(?<!\S)[^\W\d_]{3,}(?=[.,?!]?(?:\s|$))", prose)[:300]
    known = sum(lexicon.is_word(word) or lexicon.count(word) > 4 for word in words)
    return not is_foreign(prose[:4000]) and known + 1 >= 0.6 * len(words)
