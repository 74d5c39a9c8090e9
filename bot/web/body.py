"""A marked post, made safe to show on a page, with its code highlighted."""

import html
import re
from collections.abc import Sequence

import nh3
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.token import STANDARD_TYPES

from bot.review.highlighting import language_of, lexer_for
from bot.review.rendering import ATTRIBUTES, TAGS

MAX_HIGHLIGHTED = 4_000  # characters of code in a post; more would delay the card
USUAL_LANGUAGE = "javascript"  # its strings, comments and keywords suit most untagged code
# These patterns read only what nh3 wrote, and nh3 cleans the result again.
_CODE_BLOCK = re.compile(r"(<pre[^<>]*>)(.*?)</pre>", re.DOTALL)
_IMAGE = re.compile(r'(<a href="[^"]*"[^>]*>)?<img(?: src="([^"]*)")?>')
_TAG = re.compile(r"<[^<>]*>")
_MARKUP = re.compile(r"\s*<(?!\?php)")  # whatever the tags, a block may be a layout or a pom.xml
_FORMATTER = HtmlFormatter(nowrap=True)


def _highlighted(body: str, language: str) -> str:
    left = MAX_HIGHLIGHTED

    def block(found: re.Match[str]) -> str:
        nonlocal left
        marked = found[2].replace("<br>", "\n")
        code = html.unescape(_TAG.sub("", marked)).rstrip("\n")
        cut = len(code) if len(code) <= left else code.rfind("\n", 0, left) + 1
        left -= cut
        lexer = lexer_for("xml" if _MARKUP.match(code) else language)
        start = highlight(code[:cut], lexer, _FORMATTER) if cut else ""
        lines = (start + html.escape(code[cut:])).split("\n")
        for number, line in enumerate(marked.split("\n")[: len(lines)]):
            if "<mark>" in line:
                lines[number] = f"<mark>{lines[number]}</mark>"
        shown = "\n".join(lines)
        return f"{found[1]}<code>{shown}</code></pre>"

    return _CODE_BLOCK.sub(block, body)


def _image_as_link(found: re.Match[str]) -> str:
    """Loading an image would tell its host who is reviewing."""
    link, source = found.groups("")
    return f"{link}[image]" if link else f'<a href="{source}">[image]</a>'


def safe_body(marked: str, tags: Sequence[str], address: str) -> Markup:
    """For HTML from `rendering.marked`. Links that name no host are taken from `address`."""
    clean = nh3.clean(
        _highlighted(_IMAGE.sub(_image_as_link, marked), language_of(tags) or USUAL_LANGUAGE),
        tags={*TAGS, "ins", "mark", "span"} - {"img"},
        attributes=ATTRIBUTES,
        allowed_classes={"span": set(STANDARD_TYPES.values()), "pre": {"new"}},
        url_schemes={"http", "https"},
        url_relative=("rewrite_with_base", address),
        set_tag_attribute_values={"a": {"target": "_blank"}},
    )
    return Markup(clean)
