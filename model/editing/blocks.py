"""Find the lines of code, errors, logs and data that stand outside a block."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import fmean
from typing import NamedTuple

from model.editing import lexicon
from model.editing.classifier import Example, chance, linear_score
from model.editing.layout import Line, Post, Role
from model.editing.markup import FORMULA
from model.editing.names import COMMANDS
from model.text.language import is_foreign
from model.text.markdown import ALLOWED_TAG
from model.text.words import FUNCTION_WORDS

LINE = 0.4  # the chance from which a line joins a run
LINE_OF_WORDS = 0.55  # for one without marks, which may be a caption
NEXT_TO_CODE = 0.22
SURE = 0.65  # the chance of its likeliest line from which a run starts switched on
SURE_OF_MESSAGE = 0.5
SURE_OF_QUOTE = 0.8
READ = 240  # characters of a line, at most

_PIECE = re.compile(r"[A-Za-z]+(?:'[a-z]+)?|\d+|[^\w\s]|_")
_LINK = re.compile(
    r"!\[|\]\((?:https?:|/)|(?:[\w ]{4}|[.?!>)])\]\[\d+\](?![\[;=)]| ?=)"
    r"|<img [^>]{0,200}src=.http|imgur-embed|\A\s*<https?://\S*>\s*\Z|\A[\s*_]*<su[bp]>"
    r"|<IMG SRC=.http|\A\s*\]\[\d+\]|\A\[.*\]\[\d+\]\s*\Z"
)
_ERROR = re.compile(r"(?i)error|exception|warning|failed|cannot|traceback|fatal|undefined|denied")
_FRAME = re.compile(r"\bat [\w$.<>]+ ?\(|File \"|:\d+[:)]|\bline \d")
_ERROR_OPENING = re.compile(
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
_PLAINLY_CODE = re.compile(
    r"(?:Uncaught )?[\w.]{2,80}(?:Error|Exception): \S|<[A-Za-z?][^:]{2}.*>\Z"
)
_ONLY_MARKUP = re.compile(r"(?:\s*+</?(?:br|p|hr|strike|del) ?/?>)+\s*", re.IGNORECASE)
_SHOWN_TAG = re.compile(ALLOWED_TAG, re.IGNORECASE)
_COMMENT = re.compile(r"\s*(?:#(?!#)|//|/\*|\*(?:[ /]|\Z)|--|\.\.\.|')")
_LEADS_TO_OUTPUT = re.compile(r"error|exception|message|output|\blogs?\b|trace|warning|result|says")
_LEADS_TO_CODE = re.compile(r"code|command|\br[au]n|tried|query|line|like|follow|below|this\W*\Z")
_LIST_ITEM = re.compile(r"\s*(?:[-*+] |\**\d\d? *[-.)][ A-Za-z])")
_SETTING_OFF = re.compile(r"\A[-*+] |</?(?:br|code|b|i|strong) ?/?>|&nbsp;", re.IGNORECASE)
_LABEL = re.compile(r"\*\*[^*;{}=]+\*\*\W*|[A-Z][A-Za-z ]+(?::|<br ?/?>)\s*")
_HEADING = re.compile(r"#+ ?[\w ():]+#*|<h\d>.*|\W*|-+<br>")
_TELLS = re.compile(
    r"(?:(?i:gives|returns|says?|for example|e\.g|i\.e|ex|but|so on|p\.?s|edit(?:ed)?|please)"
    r"|and|then|I|i|we|[Ww]hen I|This is|Here is|Let)(?:[ ,:)](?! ?[-+<]?=)|\.(?!\w)|\Z)"
)
# The name of the file that follows, as in "3. kiln.py:"
_CAPTION = re.compile(r"[#*\[]*(?:\d\. ?)?[\w/-]+(?:\.[a-z]+){1,3}[ :#*\]]*|\[\*\*.*\*\*\]")
_ADDRESS = re.compile(r"(?:\[\d\] ?|[\w .]{1,30}: )?https?://(?!localhost|\d)\S+")
_WRITTEN_IN_HTML = re.compile(r"<(?:p|s|h\d)>(?:[\w.,']+ ){5}|</?h\d>\Z")
_HASH_TITLE = re.compile(r"#+[A-Z][\w ]*#*|##+ ?[\w .:]+#*")
_STRING_OR_COMMENT = re.compile(r"""["'].*["']|(?:#|//|/\*|--|<!).*|>.*<""")
_AFTER_I = ("am", "have", "need", "want", "tried", "get", "got", "use", "read")
_OF_PROSE = ("my", "we", "these", "may", "said", "etc", "causes")
_WORDS_ALONE = re.compile(r"[#*. ]*[A-Za-z][A-Za-z ]*[*:; ]*(?:<br ?/?>)?")
_LEADS_ON = re.compile(r" ?(?:[A-Za-z .]+ ?:|to|or|and\b[a-z ]*|-{4,})\s*")
_TEX = re.compile(r"\\[A-Za-z]{2}|[_^]|^\$\S.*\S\$\W?$")


class Run(NamedTuple):
    lines: list[Line]  # none is blank
    on: bool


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
        "error": len(_ERROR.findall(text)),
        "named error": bool(_PLAINLY_CODE.match(text)),
        "opens as an error": bool(_ERROR_OPENING.match(text)),
        "statement": bool(_STATEMENT.fullmatch(text)),
        "frames": len(_FRAME.findall(text)),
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
        "comment": bool(_COMMENT.match(text)),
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
            measures["after talk of output"] = bool(_LEADS_TO_OUTPUT.search(lead_in))
            measures["after talk of code"] = bool(_LEADS_TO_CODE.search(lead_in))
            measures["after a full stop"] = introduction.endswith((".", "?", "!"))
            above = content(lines[place - 1])[-80:].lower().rstrip("*- ") if place else ""
            measures["under a colon"] = above.endswith(":")
            measures["under talk of output"] = bool(_LEADS_TO_OUTPUT.search(above))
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


def _may_fill(gap: list[Line], chances: dict[int, float], least: float) -> bool:
    """Whether the lines between two pieces of code are code too, as comments are."""
    doubtful = [line for line in gap if not _COMMENT.match(line.text)]
    return (
        len(doubtful) <= 3
        and all(chances.get(x.number, 0) >= 0.01 and x.role is not Role.RULE for x in gap)
        and all(chances[x.number] >= least and not _is_label(x) for x in doubtful)
    )


def _is_label(line: Line) -> bool:
    """Such as "**Expected result**", with which the asker names a block."""
    return bool(_LABEL.fullmatch(line.text.strip()[:READ]))


def _is_words(line: Line) -> bool:
    return bool(_WORDS_ALONE.fullmatch(line.text.strip()[:READ]))


def _is_askers_own(line: Line) -> bool:
    """Whether it is a caption, a link or a remark, however much code it mentions."""
    text = content(line)[:READ]
    if _ADDRESS.fullmatch(text) or _WRITTEN_IN_HTML.match(text) or _HASH_TITLE.fullmatch(text):
        return True
    if line.quoted or _COMMENT.match(text) or _ERROR_OPENING.match(text):
        return False
    chunks = set(_STRING_OR_COMMENT.sub("", text).split())
    is_personal = not chunks.isdisjoint(("i", "I")) and not chunks.isdisjoint(_AFTER_I)
    is_wordy = not chunks.isdisjoint(_OF_PROSE) and not _ERROR.search(text)
    is_remark = _TELLS.match(text) or is_personal or is_wordy
    return bool(_CAPTION.fullmatch(text) or (is_remark and not text.endswith(tuple(";{}>"))))


def _reads_as_prose(text: str) -> bool:
    chunks = [chunk.strip(".,?!:;()\"'“”*") for chunk in text.split()]
    words = sum(lexicon.is_word(c) or (c.isalpha() and not c.isascii()) for c in chunks)
    return len(chunks) >= 8 and words >= 0.8 * len(chunks)


def _filled_in(post: Post, chances: dict[int, float]) -> set[int]:
    """The likely lines, and the doubtful ones that stand between them."""
    chosen = {
        number
        for number, value in chances.items()
        if value >= (LINE_OF_WORDS if _is_words(post.lines[number]) else LINE)
    }
    # Less is asked of a line that touches a likely one in the same paragraph.
    for order in (post.filled, post.filled[::-1]):
        for line, neighbour in pairwise(order):
            is_joined = line.number in chosen and line.block == neighbour.block
            is_likely = chances.get(neighbour.number, 0) >= NEXT_TO_CODE
            if is_joined and is_likely and not _is_label(neighbour) and not _is_words(neighbour):
                chosen.add(neighbour.number)
    gap: list[Line] = []
    last: Line | None = None
    for line in post.filled:
        if line.number in chosen or line.role is Role.INDENTED:
            if last and gap and not (last.is_code and line.is_code):
                is_tight = line.number - last.number == len(gap) + 1
                if _may_fill(gap, chances, least=0.03 if is_tight else 0.2):
                    chosen.update(x.number for x in gap)
            last, gap = line, []
        else:
            gap.append(line)
    # A quoted message that was wrapped over several lines moves whole or not at all.
    quotes: dict[int, list[int]] = {}
    for line in post.filled:
        if line.quoted and line.number in chances:
            quotes.setdefault(line.block, []).append(line.number)
    for numbers in quotes.values():
        is_code = fmean(chances[number] for number in numbers) >= LINE - 0.1
        if is_code and not chosen.isdisjoint(numbers):
            chosen.update(numbers)
        else:
            chosen.difference_update(numbers)
    return chosen


def _chance(line: Line, example: Example) -> float:
    """A bare error, or a line of tags that the site would hide, always goes into a block."""
    text = line.text.strip()
    is_plain = not line.quoted and _PLAINLY_CODE.match(text) and not _SHOWN_TAG.match(text)
    # The model knows only English prose.
    is_foreign_prose = (
        is_foreign(text[:READ].lower())
        and _reads_as_prose(text[:READ])
        and not _COMMENT.match(text)
    )
    if is_foreign_prose or _is_askers_own(line):
        return min(chance("blocks", example), LINE / 4)
    return 1.0 if is_plain else chance("blocks", example)


def _is_sure(lines: list[Line], chances: dict[int, float], post: Post) -> bool:
    """A list, or a quotation from a book, is the asker's own formatting."""
    text = " ".join(map(content, lines))[:2000]
    lead_in = post.markdown[max(0, lines[0].start - 100) : lines[0].start].lower()
    is_message = _ERROR.search(text) or _LEADS_TO_OUTPUT.search(lead_in[-50:])
    if not any(line.is_code for line in lines):
        is_list = 2 * sum(bool(_LIST_ITEM.match(content(line))) for line in lines) > len(lines)
        if is_list or (_reads_as_prose(text) and not is_message):
            return False
        if all(_HEADING.fullmatch(x.text.strip()[:READ]) for x in lines) or len(text) < 3:
            return False
    is_short_quote = all(line.quoted for line in lines) and len(lines) <= 3
    best = max(chances.get(line.number, 0) for line in lines)
    if len(lines) == 1 and _is_words(lines[0]):
        return False
    # A long quotation that has no error's marks is likelier to be from a manual.
    if lines[0].quoted and _reads_as_prose(text) and not _ERROR.search(lead_in[-50:] + text):
        return False
    # A short message reads well enough as a quotation.
    if is_short_quote and not _ERROR.search(text):
        return best >= SURE_OF_QUOTE
    return best >= (SURE_OF_MESSAGE if is_message else SURE)


def _trimmed(lines: list[Line]) -> list[Line]:
    """Without the words or the rule that lead to the next thing, as "and then:" does."""
    while lines and not lines[-1].is_code and _LEADS_ON.fullmatch(lines[-1].text[:READ]):
        lines = lines[:-1]
    return lines


def runs(post: Post) -> list[Run]:
    """Each run of loose lines, with the indented code that it adjoins."""
    chances = {line.number: _chance(line, example) for line, example in examples(post)}
    chosen = _filled_in(post, chances)
    groups: list[list[Line]] = [[]]
    for line in post.filled:
        belongs = line.number in chosen or line.role is Role.INDENTED
        last = groups[-1][-1] if groups[-1] else line
        # A quotation that follows code is its error, and gets a block of its own.
        if not belongs or (line.quoted != last.quoted and line.number > last.number + 1):
            groups.append([])
        if belongs:
            groups[-1].append(line)
    likely = [
        Run(group, _is_sure(group, chances, post))
        for group in map(_trimmed, groups)
        if any(line.number in chosen for line in group)
    ]
    by_role = groupby(post.filled, lambda line: line.role)
    return likely + [Run(list(lines), True) for role, lines in by_role if role is Role.RUN_TOGETHER]
