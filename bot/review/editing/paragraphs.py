"""Read a post's HTML as paragraphs, each knowing which of its characters may be changed."""

from dataclasses import dataclass, field

from bot.review.editing.protected import HIDDEN, hide_protected
from model.text.parsing import parse_html

# Stands for a link or an image, whose Markdown cannot be told from what is displayed.
LINK = "\ufffc"

_SKIPPED_BLOCKS = frozenset("pre blockquote table script style".split())
_BLOCKS = _SKIPPED_BLOCKS | frozenset("p div ul ol li dl dt dd hr h1 h2 h3 h4 h5 h6".split())
_EMPHASIS = frozenset("b strong i em".split())
_PAGE = frozenset(("html", "body"))


@dataclass(frozen=True)
class Paragraph:
    """`prose` is `text` with HIDDEN for each character that must stay as it is.

    A block of code, a quotation or a table is a paragraph with no text.
    """

    text: str
    prose: str
    plain: bool = True  # not a heading, a list item or a block without text
    emphasis: tuple[int, ...] = ()  # the offsets at which bold or italics start or end


@dataclass
class _Collector:
    """Parser target. It keeps no tree, so unclosed and deeply nested tags cost nothing."""

    paragraphs: list[Paragraph] = field(default_factory=list)
    text: list[str] = field(default_factory=list)
    prose: list[str] = field(default_factory=list)
    emphasis: list[int] = field(default_factory=list)
    # How many elements of each sort are open
    skipped: int = 0
    structure: int = 0
    links: int = 0
    code: int = 0

    def start(self, tag: str, _attributes: object) -> None:
        self._edge(tag, 1)

    def end(self, tag: str) -> None:
        self._edge(tag, -1)

    def _edge(self, tag: str, step: int) -> None:
        if tag in _BLOCKS:
            self._end_paragraph()
            if tag in _SKIPPED_BLOCKS:
                self.skipped += step
                if not self.skipped:
                    self.paragraphs.append(Paragraph("", "", plain=False))
            elif tag != "p":
                self.structure += step
        elif tag in ("a", "img"):
            self.data(LINK if step > 0 else "")
            self.links += step
        elif tag in _EMPHASIS:
            self.emphasis.append(len(self.text))
        elif tag != "br" and tag not in _PAGE:
            self.code += step  # also keys, formulas, and whatever is unknown
        elif tag == "br" and step > 0:
            self.data("\n")

    def data(self, text: str) -> None:
        if not self.skipped and not self.links:
            self.text += text
            self.prose += HIDDEN * len(text) if self.code else text

    def _end_paragraph(self) -> None:
        text = "".join(self.text).rstrip()
        if text:
            prose = hide_protected("".join(self.prose)[: len(text)].replace(LINK, HIDDEN))
            self.paragraphs.append(Paragraph(text, prose, not self.structure, tuple(self.emphasis)))
        self.text, self.prose, self.emphasis = [], [], []

    def close(self) -> list[Paragraph]:
        self._end_paragraph()
        return self.paragraphs


def paragraphs(body_html: str) -> list[Paragraph]:
    return parse_html(body_html, _Collector())
