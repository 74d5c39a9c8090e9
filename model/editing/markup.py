"""Hide, at the same length, the parts of a paragraph that are not the asker's running text."""

import re
from collections.abc import Container

from markdown_it.common.utils import normalizeReference

from model.text.markdown import ALLOWED_TAG

HIDDEN = "\x00"  # stands for code, a link or a formula
MARKUP = "\x1f"  # stands for a mark that shows no text; Python takes it for white space

_IN_PARAGRAPH = r"(?:(?!\n[ \t]*\n).)"
_UNTOUCHABLE = re.compile(
    rf"""
    (?<!`) (?P<ticks>`++) {_IN_PARAGRAPH}{{1,2000}}? (?<!`) (?P=ticks) (?!`)
    | (?P<code> <pre\b .*? (?:</pre>|\Z) | <code> .{{0,5000}}? </code> )
    | (?P<kept> <!--\ ?(?:language|begin\ snippet|end\ snippet) [^>]{{0,200}} >
      | (?<!\$) \$\$ (?![\w]+\s*=|Lambda|\w+\$) [^`]{{1,2000}}? \$\$
      | \\begin\{{(?P<environment>\w+\*?)\}} .{{0,3000}}? \\end\{{(?P=environment)\}} )
    """,
    re.VERBOSE | re.DOTALL,
)
_BRACKETS = r"\[(?>(?:[^\[\]]|\[[^\[\]]{0,300}\]){0,500})\]"
# A dollar before a name closes nothing, which leaves `$a = $b` and `$(a); $.get` to be code.
_FORMULA = r"""\$(?![(.][\w'"\#])[^$`]{1,400}\$(?![\w$({]|\.\w)|\$[^\s$`]{1,30}(?<![-.=,/>(\['"])\$
    | \\\\?\(.{1,400}?\\\) | \\\\\[.{1,400}?\\\]"""
FORMULA = re.compile(_FORMULA, re.VERBOSE | re.DOTALL)
_INLINE = re.compile(
    rf"""
    (?P<hidden> (?<!`) (?P<ticks>`++) .{{1,2000}}? (?<!`) (?P=ticks) (?!`)
      | {_FORMULA}
      | !? {_BRACKETS} \( (?>(?:[^()\s]|\([^()\s]*\))*) (?:\s+"[^"]*")? \s* \)
      | \[(?:meta-)?tag:[^\]\s]*\]
      | <(?P<element>a|kbd|code|s|strike|del)\b [^<>]*> .{{0,500}}? </(?P=element)>
      | <(?:https?|ftp|mailto):[^<>\s]*> | <[\w.+-]+@[\w.-]+> | <!-- .{{0,500}}? -->
      | \b(?:https?://|ftp://|www\.) [^\s<>]* (?<![.,;:?!)"'])
      | &\#?\w{{1,8}}; | \\[`<>*_\[\]\#$] )
    | (?P<link> !? (?P<text>{_BRACKETS}) (?:\ ?(?P<label>\[[^\[\]]{{0,100}}\]))? )
    | (?P<tag> (?i:{ALLOWED_TAG}) )
    | (?P<stars> (?<![\w*\\]) (?P<run>\*{{1,3}}+)
      (?=\S) [^*]{{1,1000}}+ (?<=\S) (?P=run) (?![\w*]) )
    | `+
    """,
    re.VERBOSE | re.DOTALL,
)
# A tag that the sites would render, but that the sentence is about: "the <li> element"
_NAMED_TAG = re.compile(r"<\w+>\s+(?:tag|element)")
_ANY_TAG = re.compile(r"(?<!`)</?[A-Za-z][\w:.-]*+(?:\s[^<>]{0,500}+)?/?>(?!`)")
_QUOTATION = re.compile(
    r"""["“„«] [^"“”„«»]{0,600} ["“”»] | ["“„«] [^\n]{0,200}
    | (?<![\w\x00)]) ['‘] (?>(?:[^'‘’\n]|(?<=\w)['’](?=\w)){0,300}) ['’]""",
    re.VERBOSE,
)
# From here to the end of the line, the text is a program's or its output.
_MESSAGE = re.compile(
    r"(?:(?:(?<=Error)|(?<=error)|(?<=ERROR)|(?<=xception)|(?<=arning)|(?<=says)|(?<=saying)"
    r"|(?<=message)|(?<=output)|(?<=prints)) ?:|(?<![\w:])//|/\*).+"
)


def _hidden(found: re.Match[str]) -> str:
    return HIDDEN * len(found[0])


def is_dump(text: str) -> bool:
    """Whether it is pasted HTML or XML, and no sentence that names a few tags."""
    hidden = [tag for tag in _ANY_TAG.findall(text) if not re.fullmatch(ALLOWED_TAG, tag, re.I)]
    return len(hidden) >= 5 and sum(tag.startswith("</") for tag in hidden) >= 2


def untouchable(source: str) -> tuple[str, str]:
    """The text with HTML's code hidden; and with that, editors' comments and formulas hidden."""
    code = _UNTOUCHABLE.sub(lambda m: _hidden(m) if m["code"] else m[0], source)
    return code, _UNTOUCHABLE.sub(lambda m: m[0] if m["ticks"] else _hidden(m), source)


def hide_markup(text: str, links: Container[str]) -> str:
    """`links` has the labels that the post defines; other brackets are text, as in `a[0][1]`."""

    def hide(found: re.Match[str]) -> str:
        whole = found[0]
        if found["link"]:
            labels = (label[1:-1] for label in (found["label"], found["text"]) if label)
            if not any(normalizeReference(label) in links for label in labels):
                return whole[0] + hide_markup(whole[1:], links)
        elif found["tag"]:
            return whole if _NAMED_TAG.match(text, found.start()) else MARKUP * len(whole)
        elif found["stars"]:
            size = len(found["run"])
            return MARKUP * size + hide_markup(whole[size:-size], links) + MARKUP * size
        elif not found["hidden"]:
            return whole
        return HIDDEN * len(whole)

    return _INLINE.sub(hide, text)


def hide_quoted(text: str) -> str:
    """Hide quotations and messages, whose words are not the asker's to mend."""
    return _MESSAGE.sub(_hidden, _QUOTATION.sub(_hidden, text))
