"""Split a question's HTML into prose and code, and find the error lines."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from model.errors import ModelError
from model.questions.question import MAX_BODY
from model.text.parsing import parse_html
from model.text.visible import visible

_BREAKS = {"p", "div", "li", "br", "hr", "tr", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6"}
_ERROR = re.compile(
    r"(?:Error|Exception|Warning|\berror|\bERROR|\bwarning|\bFatal|\bfatal|\bpanic)"
    r"(?: ?\[?\(?[A-Z]{0,4}\d{1,6}\)?\]?(?: \(\w{1,8}\))?)?: ?[^\s{\[]"
    r"|^(?:Uncaught|Unhandled|Exception in thread|Caused by:|npm ERR!|ORA-\d|Error in )"
    r"|Segmentation fault|undefined reference to|[a-z]\.[A-Z]\w{1,60}(?:Exception|Error)$"
)
_SOURCE_LINE = re.compile(
    r"\s*(?:except\b|catch\b|\}|throw\b|raise\b|import\b|at |//|# |case\b|error: ?(?:function|\())"
    r"|.{0,80}?(?:print(?:ln|f)?|log|Log\.\w|alert|echo|die|WriteLine|Show) ?[(\"']"
)
_SENTENCE_END = re.compile(
    r"(?<=[.?!])(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.) +"
    r"|(?<=[a-z)][.?!:])(?=(?:I|The|This|How|What|Why|Is|It|But|So|Here|When|My|Can|Any|If|In"
    r"|However|Now|For|Thanks|Does|There)[ ,'])"
)
_ERROR_NAME = re.compile(r"\b\w{0,60}(?:Error|Exception|Warning): ")


class Block(NamedTuple):
    """A paragraph, with inline code between backticks, or a block of code."""

    text: str
    code: bool


@dataclass(frozen=True)
class Content:
    blocks: list[Block]

    @property
    def prose(self) -> list[str]:
        return [block.text for block in self.blocks if not block.code]

    @property
    def code(self) -> list[str]:
        return [block.text for block in self.blocks if block.code]

    @property
    def sentences(self) -> list[str]:
        return [s for paragraph in self.prose for s in _SENTENCE_END.split(paragraph) if s]

    def with_heading(self, title: str, tags: Sequence[str]) -> str:
        """All the text of the question."""
        return " ".join([visible(title), *tags, *(b.text for b in self.blocks)]).replace("`", "")

    @property
    def errors(self) -> list[str]:
        """Error messages in the code blocks, each from the error's name on."""
        found = []
        for line in "\n".join(self.code).split("\n"):
            line = line.strip()[:400]
            if _ERROR.search(line) and not _SOURCE_LINE.match(line):
                name = _ERROR_NAME.search(line)
                found.append(line[name.start() :] if name else line)
        return list(dict.fromkeys(found))

    @property
    def main_error(self) -> str:
        """The root cause, if any. Python and Java print it last; compilers print it first."""
        errors = self.errors or [""]
        return errors[-1] if re.match(r"\w+(?:Error|Exception): ", errors[-1]) else errors[0]


class _Collector:
    """Gathers the blocks as the parser meets them."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.text: list[str] = []
        self.pre = self.hidden = 0

    def start(self, tag: str, _attributes: object) -> None:
        self._edge(tag, 1)

    def end(self, tag: str) -> None:
        self._edge(tag, -1)

    def _edge(self, tag: str, depth: int) -> None:
        if tag == "pre":
            self._flush()
            self.pre += depth
        elif tag in ("script", "style"):
            self.hidden += depth
        elif self.pre:
            self.text.append("\n" if tag == "br" and depth > 0 else "")
        elif tag in _BREAKS:
            self._flush()
        elif tag in ("code", "td", "th"):
            self.text.append("`" if tag == "code" else " ")

    def data(self, text: str) -> None:
        if not self.hidden:
            self.text.append(text if self.pre else text.replace("`", ""))

    def _flush(self) -> None:
        text = visible("".join(self.text))
        self.text = []
        if text.strip():
            code = self.pre > 0
            self.blocks.append(Block(text.strip("\n") if code else " ".join(text.split()), code))

    def close(self) -> list[Block]:
        self._flush()
        return self.blocks


def extract(body: str) -> Content:
    if len(body) > MAX_BODY:
        raise ModelError(f"the body has {len(body):,} characters; the limit is {MAX_BODY:,}")
    return Content(parse_html(visible(body), _Collector()))
