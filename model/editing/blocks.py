"""Measure how much each line outside a block is like code, an error, a log or data."""

import re
from collections.abc import Iterator
from itertools import pairwise
from statistics import fmean

from model.editing import lexicon
from model.editing.classifier import Example, linear_score
from model.editing.layout import Line, Post, Role
from model.editing.markup import FORMULA
from model.editing.names import COMMANDS
from model.text.words import FUNCTION_WORDS

READ = 240  # characters of a line, at most

_PIECE = re.compile(r"[A-Za-z]+(?:'[a-z]+)?|\d+|[^\w\s]|_")
_LINK = re.compile(
    r"!\[|\]\((?:https?:|/)|(?:[\w ]{4}|[.?!>)])\]\[\d+\](?![\[;=)]| ?=)"
    r"|<img [^>]{0,200}src=.http|imgur-embed|\A\s*<https?://\S*>\s*\Z|\A[\s*_]*<su[bp]>"
    r"|(?:\A\s*|\]|[Ll]ink: ?)\[https?://|//i\.(?:stack\.imgur\.com|sstatic\.net)/"
    r"|<IMG SRC=.http|\A\s*\]\[\d+\]|\A\[.*\]\[\d+\]\s*\Z"
)
ERROR = re.compile(r"(?i)error|exception|warning|failed|cannot|traceback|fatal|undefined|denied")
FRAME = re.compile(r"\bat [\w$.<>]+ ?\(|File \"|:\d+[:)]|\bline \d")
ERROR_OPENING = re.compile(
    r"""["“']?(?:Uncaught |Unhandled |Caused by: |PHP |[A-Z]\w+ (?=error:))?"""
    r"(?:[\w.$]{2,80}(?:Error|Exception|Warning)(?::| at )|(?i:error|warning|fatal|notice) ?[:\[(]"
    r"|Error (?:in \S+[(:]|Domain=|\d)|Exception in |Traceback \(|Msg \d+, Level|SQLSTATE"
    r"|[A-Z]{2,4}-?\d{4,5})"
)
# A call, an assignment or an import, with no word outside it
_STATEMENT = re.compile(
    r"(?:[\w<>\[\]]+ ){0,2}[\w.$\[\]]+ ?(?:=|<-) ?\S+(?: \S+\(.*\))?;?"
    r"|[\w$]+(?:(?:\.|->|::)\w+|\(\))+\(.*\);?|\w+ ?\(.*;|import \S+|class \w+:"
)
PLAINLY_CODE = re.compile(
    r"(?:Uncaught )?[\w.]{2,80}(?:Error|Exception): \S|<[A-Za-z?][^:]{2}.*>\Z"
)
_ONLY_MARKUP = re.compile(r"(?:\s*+</?(?:br|p|hr|strike|del) ?/?>)+\s*", re.IGNORECASE)
COMMENT = re.compile(r"\s*(?:#(?!#)|//|/\*|\*(?:[ /]|\Z)|--|\.\.\.|')")
LEADS_TO_OUTPUT = re.compile(r"error|exception|message|output|\blogs?\b|trace|warning|result|says")
_LEADS_TO_CODE = re.compile(r"code|command|\br[au]n|tried|query|line|like|follow|below|this\W*\Z")
_SETTING_OFF = re.compile(r"\A[-*+] |</?(?:br|code|b|i|strong) ?/?>|&nbsp;", re.IGNORECASE)
_TEX = re.compile(r"\\[A-Za-z]{2}|[_^]|^\$\S.*\S\$\W?$")


def _shape(piece: str) -> str:
    if piece[0].isalpha():
        return "a" if piece.islower() else "A" if piece.istitle() else "X"
    return "0" if piece.isdigit() else piece


def line_cues(text: str) -> list[str]:
    """What tells a line of code from a line of prose."""
    pieces = _PIECE.findall(text[:READ])[:30] or [""]
    shapes = ["^", *(_shape(piece) for piece in pieces if piece), "$"]
    return [
        "bias",
        f"length {len(pieces).bit_length()}",
        f"first {pieces[0]}",
        f"last {text.rstrip()[-1:]}",
        *(piece.lower() for piece in pieces if not piece.isdigit()),
        *("shape " + "".join(shapes[n : n + 3]) for n in range(len(shapes) - 2)),
    ]


def content(line: Line) -> str:
    """A line without the marks of a quotation."""
    return (line.text.lstrip(" \t>") if line.quoted else line.text).strip()


def lead_in_cues(text: str) -> list[str]:
    """What tells that code comes next, from the end of a paragraph."""
    last = ["^", *re.findall(r"[a-z']+|[:.?,]", text[-80:].lower())[-8:], "$"]
    return ["bias", *last, *map(" ".join, pairwise(last)), "end " + " ".join(last[-3:])]


def _bare(line: Line) -> str:
    """A line's content without the marks with which the asker set it off."""
    text = content(line)
    return _SETTING_OFF.sub("", text[:READ]).strip(" *`") or text[:READ]


def _may_move(line: Line, post: Post) -> bool:
    # A table stays, unless it is part of one that was drawn with borders.
    if line.role is Role.TABLE and not post.lines[max(0, line.block - 1)].text.startswith("+"):
        return False
    if line.is_code or line.role in (Role.KEPT, Role.RUN_TOGETHER) or _LINK.search(line.text):
        return False
    if _ONLY_MARKUP.fullmatch(line.text) and not line.quoted:
        return False
    # A dollar that follows a letter is part of a name, as in Java's `Outer$Inner`.
    formulas = FORMULA.finditer(re.sub(r"(?<=\w\w)\$(?=[\w$])", "", line.text))
    return not any(_TEX.search(formula[0]) for formula in formulas)


def _own_measures(line: Line, likeness: float) -> dict[str, float]:
    text, marked = _bare(line), content(line)[:READ]
    words = re.findall(r"[a-z']+", text.lower())
    chunks = text.split() or [""]
    return {
        "likeness": likeness,
        "length": len(text),
        "chunks": len(chunks),
        "plain": fmean(lexicon.is_word(chunk.rstrip(".,?:")) for chunk in chunks),
        "function words": sum(word in FUNCTION_WORDS for word in words) / len(chunks),
        "first person": sum(word in ("i", "my", "i'm", "me", "we") for word in words),
        "letters": sum(map(str.isalpha, text)) / (len(text) + 1),
        "digits": sum(map(str.isdigit, text)) / (len(text) + 1),
        "marks": sum(map(text.count, "{}()[]=;<>|$_")) / len(chunks),
        "indent": len(line.text.expandtabs(4)) - len(line.text.expandtabs(4).lstrip()),
        "gaps": len(re.findall(r"\S(?:  |\t)", text)),
        "ends as code": text.endswith((";", "{", "}", ">", "]")),
        "ends as prose": text.endswith((".", "?", "!")),
        "ends in a colon": text.rstrip("*").endswith(":"),
        "closes": text.startswith(("}", ")", "]", "</", "end", "End")),
        "error": len(ERROR.findall(text)),
        "named error": bool(PLAINLY_CODE.match(text)),
        "opens as an error": bool(ERROR_OPENING.match(text)),
        "statement": bool(_STATEMENT.fullmatch(text)),
        "frames": len(FRAME.findall(text)),
        "backticks": marked.count("`"),
        "in backticks": marked.startswith("`") + 2 * marked.rstrip(".").endswith("`"),
        "bold": marked.startswith("**"),
        "broken by hand": line.text.endswith(("  ", "<br>", "<br/>")),
        "address": text.startswith(("http", "<http")),
        "quoted": line.quoted,
        "listed": line.margin,
        "role": line.role.value,
        "in quotes": text.startswith(('"', "“", "'")) + content(line).endswith(('"', "”", "'")),
        "command": chunks[0].lstrip("$`") in COMMANDS or text.startswith(("$ ", "./", "C:\\")),
        "options": len(re.findall(r" --?[a-z]", text)),
        "odd chunks": sum(bool(re.search(r"\w[._/\\=(]\w|[a-z][A-Z]", chunk)) for chunk in chunks),
        "comment": bool(COMMENT.match(text)),
        "opens with a word": lexicon.count(lexicon.EDGE, *words[:1]),
        "opens with a phrase": lexicon.count(lexicon.EDGE, *words[:2]),
        "longest phrase": max(map(len, re.findall(r"(?:\b[a-z']+ )+", text)), default=0),
    }


def _outline(line: Line) -> str:
    return re.sub(r"(.)\1+", r"\1", "".join(map(_shape, _PIECE.findall(content(line)[:40]))))[:4]


def examples(post: Post) -> Iterator[tuple[Line, Example]]:
    """An example for each line that could move into a block."""
    lines = post.filled
    likeness = [
        0.0
        if line.is_code or line.role is Role.KEPT
        else linear_score("lines", line_cues(_bare(line)))
        for line in lines
    ]
    blocks: dict[int, list[float]] = {}
    for line, score in zip(lines, likeness, strict=True):
        blocks.setdefault(line.block, []).append(score)
    means = {block: (fmean(s), min(s), max(s), len(s)) for block, s in blocks.items()}
    introduction, since, leads = "", 0, 0.0
    for place, line in enumerate(lines):
        if _may_move(line, post):
            measures = _own_measures(line, likeness[place])
            names = ("block's mean", "block's least", "block's most", "block's lines")
            measures |= dict(zip(names, means[line.block], strict=True))
            measures |= {"since prose": since, "introduced": introduction.endswith(":")}
            lead_in = introduction[-80:].lower()
            measures["after talk of output"] = bool(LEADS_TO_OUTPUT.search(lead_in))
            measures["after talk of code"] = bool(_LEADS_TO_CODE.search(lead_in))
            measures["after a full stop"] = introduction.endswith((".", "?", "!"))
            above = content(lines[place - 1])[-80:].lower().rstrip("*- ") if place else ""
            measures["under a colon"] = above.endswith(":")
            measures["under talk of output"] = bool(LEADS_TO_OUTPUT.search(above))
            measures["under talk of code"] = bool(_LEADS_TO_CODE.search(above))
            measures["led up to"] = leads
            measures["led up to and alike"] = leads + likeness[place]
            measures["leads on"] = linear_score("lead-ins", lead_in_cues(_bare(line)))
            measures["post has code"] = bool(post.code)
            for step in (-2, -1, 1, 2):
                exists = 0 <= place + step < len(lines)
                other = lines[place + step] if exists else line
                measures |= {
                    f"{step} likeness": likeness[place + step] if exists else -30,
                    f"{step} is code": exists and other.is_code,
                    f"{step} distance": abs(other.number - line.number),
                    f"{step} alike": exists and _outline(other) == _outline(line),
                    f"{step} length": min(len(content(other)), READ) * exists,
                    f"{step} quoted": exists and other.quoted,
                }
            before = re.findall(r"[a-z]+|:", introduction[-60:].lower())[-6:]
            cues = line_cues(_bare(line)) + [f"after {word}" for word in before]
            yield line, Example(measures, cues)
        since += 1
        if place + 1 < len(lines) and (lines[place + 1].block != line.block or likeness[place] < 0):
            leads = 0.0 if line.is_code else linear_score("lead-ins", lead_in_cues(_bare(line)))
        if line.is_code:
            introduction = ""
        elif likeness[place] < -1 and not line.quoted:
            introduction, since = content(line).rstrip("* "), 0
