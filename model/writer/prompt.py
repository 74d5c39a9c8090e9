"""A question's body as the text that the writer reads.

The adapter was tuned on exactly this text, so any change here needs a new adapter. That is why
the small model's extraction, which differs in small ways, is not used.
"""

import re
from collections.abc import Sequence

from model.text.extract import Block
from model.text.parsing import parse_html

# Room is counted in characters.
TOTAL_ROOM = 1900
PROSE_ROOM = 1300  # prose gets at least this, and whatever the code leaves
CODE_ROOM = 900
LINE_ROOM = 160  # of one line of code; an error line gets twice as much
LEAST_LINE_ROOM = 16
FIRST_BLOCKS, LAST_BLOCKS = 11, 5  # kept from a body that has more

_BREAKS = {"p", "div", "li", "br", "hr", "tr", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6"}
_ERROR = re.compile(
    r"(?:Error|Exception)\b[:(]|\b(?:error|fatal|Caused by|ERROR|Warning)\b.{0,12}:"
)
_BOILERPLATE = re.compile(r"[\W_]*$|(?:import|using|package|#include|from \S+ import)\b|at \S+\(")


class _Collector:
    """Parser target. It keeps no tree, so deeply nested tags cost nothing."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.lines: list[str] = []  # of the block being read
        self.line: list[str] = []  # pieces of the line being read
        self.code_depth = 0  # elements open since, and including, the outermost <pre> or <code>

    def start(self, tag: str, _attributes: object) -> None:
        if self.code_depth:
            self.code_depth += 1
        elif tag == "pre":
            self.code_depth = 1
            self._end_block(code=False)
        elif tag == "code":
            self.code_depth = 1
            self.line.append("`")
        elif tag == "img":
            self.line.append("[image]")
        else:
            self._edge(tag)

    def end(self, tag: str) -> None:
        if not self.code_depth:
            self._edge(tag)
            return
        self.code_depth -= 1
        if self.code_depth == 0 and tag == "pre":
            self._end_block(code=True)
        elif self.code_depth == 0:
            self.line.append("`")

    def data(self, text: str) -> None:
        self.line.append(text)

    def close(self) -> list[Block]:
        self._end_block(code=False)
        return self.blocks

    def _edge(self, tag: str) -> None:
        if tag in _BREAKS:
            self._end_line()
        elif tag in ("td", "th"):
            self.line.append(" ")

    def _end_line(self) -> None:
        self.lines.append("".join(self.line))
        self.line = []

    def _end_block(self, code: bool) -> None:
        self._end_line()
        lines = "".join(self.lines).split("\n") if code else self.lines
        text = "\n".join(" ".join(line.split()) for line in lines if line.strip())
        self.lines = []
        if text:
            self.blocks.append(Block(text, code))


def _blocks(body: str) -> list[Block]:
    """Code blocks, and the prose between them with one paragraph a line."""
    return parse_html(body, _Collector())


def _share(room: int, sizes: Sequence[int]) -> list[int]:
    """Split the room equally, passing on what the small ones leave."""
    shares = [0] * len(sizes)
    smallest_first = sorted(range(len(sizes)), key=lambda i: sizes[i])
    for served, i in enumerate(smallest_first):
        shares[i] = min(sizes[i], room // (len(sizes) - served))
        room -= shares[i]
    return shares


def _cut_prose(text: str, room: int) -> str:
    """Keep whole words from the start and, half as many, from the end."""
    if len(text) <= room:
        return text
    head = text[: room * 2 // 3].rpartition(" ")[0]
    tail = text[len(text) - room // 3 :].partition(" ")[2]
    return f"{head} ... {tail}".strip()


def _cut_code(text: str, room: int) -> str:
    """Keep the first two and the last error line, then working lines, then boilerplate."""
    if len(text) <= room:
        return text
    lines = text.split("\n")
    errors = [i for i, line in enumerate(lines) if _ERROR.search(line)]
    if len(errors) > 3:
        errors = [*errors[:2], errors[-1]]
    others = [i for i in range(len(lines)) if i not in errors]
    others.sort(key=lambda i: bool(_BOILERPLATE.match(lines[i])))
    kept = {}
    for i in errors + others:
        if room < LEAST_LINE_ROOM:
            break
        width = max(2 * LINE_ROOM if i in errors else LINE_ROOM, room // len(lines))
        kept[i] = lines[i][: min(room, width)]
        room -= len(kept[i]) + 1
    return "\n".join([*(kept[i] for i in sorted(kept)), "..."])


def body_text(body: str, code_only: bool = False) -> str:
    """HTML as about 2,000 characters of prose and fenced code, in reading order."""
    blocks = [block for block in _blocks(body) if block.code or not code_only]
    if len(blocks) > FIRST_BLOCKS + LAST_BLOCKS:
        blocks = blocks[:FIRST_BLOCKS] + blocks[-LAST_BLOCKS:]
    prose_sizes = [len(block.text) for block in blocks if not block.code]
    code_sizes = [len(block.text) for block in blocks if block.code]
    prose_rooms = _share(max(PROSE_ROOM, TOTAL_ROOM - sum(code_sizes)), prose_sizes)
    code_rooms = _share(min(CODE_ROOM, TOTAL_ROOM - sum(prose_rooms)), code_sizes)
    parts = []
    for block in blocks:
        if block.code:
            parts.append(f"```\n{_cut_code(block.text, code_rooms.pop(0))}\n```")
        else:
            parts.append(_cut_prose(block.text, prose_rooms.pop(0)))
    return "\n".join(parts)
