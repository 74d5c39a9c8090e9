"""A question's HTML, made safe to show, with its code highlighted."""

import html
import re
from collections.abc import Sequence
from functools import cache

import nh3
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import STANDARD_TYPES

from model.text.code import LANGUAGES
from model.text.visible import visible

MAX_SHOWN = 100_000  # characters of HTML
MAX_HIGHLIGHTED = 4_000  # characters of code in a post; more would delay the card
_TAGS = frozenset(
    """a b blockquote br code dd del dl dt em h1 h2 h3 h4 h5 h6 hr i kbd li ol p pre s span strike
    strong sub sup table tbody td th thead tr ul""".split()
)
# These patterns read only what nh3 wrote, and nh3 cleans the result again.
_CODE_BLOCK = re.compile(r"<pre>(.*?)</pre>", re.DOTALL)
_IMAGE = re.compile(r'(<a href="[^"]*"[^>]*>)?<img(?: src="([^"]*)")?>')
_TAG = re.compile(r"<[^<>]*>")
_MARKUP = re.compile(r"\s*<(?!\?php)")  # whatever the tags, a block may be a layout or a pom.xml
_FORMATTER = HtmlFormatter(nowrap=True)


@cache
def _lexer(language: str) -> Lexer:
    return get_lexer_by_name({"r": "splus"}.get(language, language), startinline=True)


def _language(tags: Sequence[str]) -> str:
    """JavaScript's strings, comments and keywords suit most code whose language is not tagged."""
    stems = (tag.partition("-")[0] for tag in tags)  # as in python-3.x
    return next((stem for stem in stems if stem in LANGUAGES.values()), "javascript")


def _highlighted(body: str, language: str) -> str:
    left = MAX_HIGHLIGHTED

    def block(found: re.Match[str]) -> str:
        nonlocal left
        code = html.unescape(_TAG.sub("", found[1].replace("<br>", "\n"))).strip("\n")
        cut = len(code) if len(code) <= left else code.rfind("\n", 0, left) + 1
        left -= cut
        lexer = _lexer("xml" if _MARKUP.match(code) else language)
        start = highlight(code[:cut], lexer, _FORMATTER) if cut else ""
        return f"<pre><code>{start}{html.escape(code[cut:])}</code></pre>"

    return _CODE_BLOCK.sub(block, body)


def _image_as_link(found: re.Match[str]) -> str:
    """Loading an image would tell its host who is reviewing."""
    link, source = found.groups("")
    return f"{link}[image]" if link else f'<a href="{source}">[image]</a>'


def safe_body(body: str, tags: Sequence[str], address: str) -> Markup:
    """Links in the post that name no host are taken from `address`."""
    attributes = {"*": set(), "a": {"href"}, "ol": {"start"}}
    tidy = nh3.clean(
        body[:MAX_SHOWN], tags={*_TAGS, "img"}, attributes=attributes | {"img": {"src"}}
    )
    tidy = _highlighted(_IMAGE.sub(_image_as_link, tidy), _language(tags))
    clean = nh3.clean(
        visible(tidy),
        tags=set(_TAGS),
        attributes=attributes,
        allowed_classes={"span": set(STANDARD_TYPES.values())},
        url_schemes={"http", "https"},
        url_relative=("rewrite_with_base", address),
        set_tag_attribute_values={"a": {"target": "_blank"}},
    )
    rest = "<p><i>The rest is on the site.</i></p>" if len(body) > MAX_SHOWN else ""
    return Markup(clean + rest)
