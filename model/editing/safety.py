"""Check with a Markdown parser that a change loses no code and no link."""

from collections import Counter
from typing import NamedTuple
from urllib.parse import unquote

from markdown_it import MarkdownIt

_PARSER = MarkdownIt("commonmark")


class Valuables(NamedTuple):
    """What an edit must keep."""

    lines: Counter[str]  # of blocks, without their indentation
    spans: list[str]
    blocks: list[str]
    links: set[str]

    def survive_in(self, edited: "Valuables") -> bool:
        """Inline code may move into a block. So may an address, which was then no real link."""
        code = unquote("".join("".join([*edited.blocks, *edited.spans]).split()))
        lost = [*(Counter(self.spans) - Counter(edited.spans)), *(self.links - edited.links)]
        return not self.lines - edited.lines and all(
            "".join(unquote(text).split()) in code for text in lost
        )


def valuables(markdown: str) -> Valuables:
    found = Valuables(Counter(), [], [], set())
    for token in _PARSER.parse(markdown):
        if token.type in ("code_block", "fence"):
            found.blocks.append(token.content)
            found.lines.update(filter(None, map(str.strip, token.content.split("\n"))))
        for part in token.children or []:
            if part.type == "code_inline":
                found.spans.append(part.content)
            found.links.update(str(part.attrs[key]) for key in ("href", "src") if key in part.attrs)
    return found
