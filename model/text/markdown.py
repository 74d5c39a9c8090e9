"""Markdown to HTML, as the sites render it: CommonMark, tables, a few HTML tags and MathJax."""

import html
import re
from collections.abc import Sequence
from typing import Any

from markdown_it import MarkdownIt, rules_block, rules_inline
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

# The HTML that the sites allow. Anything else in angle brackets, like `List<String>`, is text.
_NAMES = (
    "a|b|blockquote|br|code|d[dlt]|del|em|h[1-6r]|i|img|kbd|li|[ou]l|p|pre|s|strike|strong|su[bp]"
)
_ATTRIBUTE = r"""\s+(?:href|src|alt|title|width|height|class|rel|start)=(?:"[^"<]*"|'[^'<]*'|\w+)"""
ALLOWED_TAG = rf"<(?:/?(?:{_NAMES})(?:{_ATTRIBUTE})*\s*/?>|!--[^<>]*-->)"
_TAG = re.compile(ALLOWED_TAG, re.IGNORECASE)
_OTHER_BRACKET = re.compile(rf"(?!{ALLOWED_TAG})<", re.IGNORECASE)

# A dollar before a letter or digit closes nothing, which leaves `$HOME/$USER` and prices alone.
_FORMULA = re.compile(r"\$\$[^`$]+\$\$|\$(?:[^`$\\]|\\[^`])+\$(?![\w$({])")
_FORMULA_LINES = re.compile(r"\$\$(?:[^`$\n]|\n(?![ \t]*\n))+\$\$[ \t]*$", re.MULTILINE)


def _inline_html(state: StateInline, silent: bool) -> bool:
    return bool(_TAG.match(state.src, state.pos)) and rules_inline.html_inline(state, silent)


def _block_html(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    allowed = _TAG.match(state.src, state.bMarks[line] + state.tShift[line])
    return bool(allowed) and rules_block.html_block(state, line, end, silent)


def _inline_formula(state: StateInline, silent: bool) -> bool:
    """Keeps a formula's `_`, `*` and `\\` from being read as Markdown."""
    formula = _FORMULA.match(state.src, state.pos, state.posMax)
    if not formula:
        return False
    if not silent:
        state.push("formula", "", 0).content = formula[0]
    state.pos = formula.end()
    return True


def _block_formula(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Keeps the lines of a displayed formula from being read as a list or a heading."""
    start = state.bMarks[line] + state.tShift[line]
    formula = _FORMULA_LINES.match(state.src, start, state.eMarks[end - 1])
    if not formula or state.is_code_block(line):
        return False
    if not silent:
        state.line = line + formula[0].count("\n") + 1
        state.push("paragraph_open", "p", 1)
        text = state.getLines(line, state.line, state.blkIndent, False)
        state.push("formula", "", 0).content = text.strip()
        state.push("paragraph_close", "p", -1)
    return True


def _render_formula(_renderer: object, tokens: Sequence[Token], index: int, *_: Any) -> str:
    return f'<span class="math-container">{html.escape(tokens[index].content, quote=False)}</span>'


def _render_block_html(_renderer: object, tokens: Sequence[Token], index: int, *_: Any) -> str:
    return _OTHER_BRACKET.sub("&lt;", tokens[index].content)


def formulas(parser: MarkdownIt) -> None:
    """A plugin that leaves the text of MathJax formulas as it was written."""
    parser.inline.ruler.before("escape", "formula", _inline_formula)
    parser.block.ruler.before("html_block", "formula", _block_formula, {"alt": ["paragraph"]})
    parser.add_render_rule("formula", _render_formula)


_MARKDOWN = MarkdownIt("commonmark").enable("table").use(formulas)
_MARKDOWN.inline.ruler.at("html_inline", _inline_html)
_MARKDOWN.block.ruler.at("html_block", _block_html, {"alt": ["paragraph", "blockquote"]})
_MARKDOWN.add_render_rule("html_block", _render_block_html)


def to_html(markdown: str) -> str:
    """The result is as untrusted as any question's HTML: sanitise it before showing it."""
    return str(_MARKDOWN.render(markdown))


def split_heading(markdown: str) -> tuple[str, str]:
    """A document's title, and the rest. That is the heading that opens it, or its first top one.

    One that does not open it also stays in place, since it may be a comment in unformatted code.
    """
    tokens, lines = _MARKDOWN.parse(markdown), markdown.split("\n")
    for index, token in enumerate(tokens):
        is_heading = token.type == "heading_open" and token.level == 0
        if is_heading and token.map and (index == 0 or token.tag == "h1"):
            rest = markdown if index else "\n".join(lines[token.map[1] :])
            return " ".join(tokens[index + 1].content.split()), rest
    return "", markdown
