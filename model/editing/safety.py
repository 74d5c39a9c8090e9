"""Check with a Markdown parser that a change loses no code and no link."""

from collections import Counter
from typing import NamedTuple
from urllib.parse import unquote

from markdown_it import MarkdownIt

PLACEHOLDER = "enter code here"  # what the site's editor types when nothing is selected
_PARSER = MarkdownIt("commonmark")


class Valuables(NamedTuple):
    """What an edit must keep."""

    lines: Counter[str]  # of blocks, without their indentation
    spans: list[str]
    blocks: list[str]
    links: set[str]
    worded: set[str]  # the web addresses of those links and pictures that have text of their own

    def survive_in(self, edited: "Valuables") -> bool:
        """Inline code may move into a block. So may a bare address, and code like `f[i](x)`."""
        code = unquote("".join("".join([*edited.blocks, *edited.spans]).split()))
        lost = [*(Counter(self.spans) - Counter(edited.spans)), *(self.links - edited.links)]
        return (
            not self.lines - edited.lines
            and self.worded <= edited.links
            and all("".join(unquote(text).split()) in code for text in lost)
        )


def valuables(markdown: str) -> Valuables:
    found = Valuables(Counter(), [], [], set(), set())
    for token in _PARSER.parse(markdown):
        if token.type in ("code_block", "fence"):
            found.blocks.append(token.content)
            found.lines.update(filter(None, map(str.strip, token.content.split("\n"))))
        for part in token.children or []:
            if part.type == "code_inline" and part.content != PLACEHOLDER:
                found.spans.append(part.content)
            for address in (str(part.attrs[key]) for key in ("href", "src") if key in part.attrs):
                found.links.add(address)
                if address.startswith("http") and part.markup != "autolink":
                    found.worded.add(address)
    return found
