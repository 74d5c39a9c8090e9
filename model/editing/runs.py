"""Gather loose lines into the runs that each become a block, and say which are sure."""

import re
from itertools import groupby, pairwise
from statistics import fmean
from typing import NamedTuple

from model.editing import lexicon
from model.editing.blocks import (
    COMMENT,
    ERROR,
    ERROR_OPENING,
    FRAME,
    LEADS_TO_OUTPUT,
    PLAINLY_CODE,
    READ,
    content,
    examples,
)
from model.editing.classifier import Example, chance
from model.editing.layout import Line, Post, Role
from model.editing.markup import is_dump
from model.text.language import is_foreign
from model.text.markdown import ALLOWED_TAG

LINE = 0.4  # the chance from which a line joins a run
LINE_OF_WORDS = 0.55  # for one without marks, which may be a caption
NEXT_TO_CODE = 0.22
SURE = 0.65  # the chance of its likeliest line from which a run starts switched on
SURE_OF_MESSAGE = 0.5
SURE_OF_QUOTE = 0.8

_SHOWN_TAG = re.compile(ALLOWED_TAG, re.IGNORECASE)
_LIST_ITEM = re.compile(r"\s*(?:[-*+] |\**\d\d? *[-.)][ A-Za-z])")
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
_PERSONAL = re.compile(
    r"(?<!\S)[iI] (?:\S+ )*?(?:am|have|need|want|tried|get|got|use|read)(?!\S)"
    r"|\b(?:if|when|but) [iI] (?!not|and|mod|then)[a-z]{3,} "
)
_OF_PROSE = ("my", "we", "these", "may", "said", "etc", "causes")
_WORDS_ALONE = re.compile(r"[#*. ]*[A-Za-z][A-Za-z ]*[*:; ]*(?:<br ?/?>)?")
_LEADS_ON = re.compile(r" ?(?:[A-Za-z .-]+ ?:|to|or|and\b[a-z ]*|-{4,})\s*")
# Such as "The full error: ", on the line of what it leads to
LEAD_IN = re.compile(
    r"(?i)[ *]{0,5}(?:the|this|my|here|and|but|i|it)\b[a-z' ]{0,50}"
    r"\b(?:error|exception|message|output|code|line|query|command|result|is|says|get)s?"
    r" ?:\**+ +(?=\S)"
)
_PHRASE = re.compile(r"(?<!\S)(?:[A-Za-z][a-z']*,? +){2,}[a-z']+(?![^\s.,:?])")
_JOINS_WORDS = frozenset("the is are am this of after using only also but that which".split())
_LOGGED = re.compile(r"\d:\d\d|\b(?:INFO|DEBUG|WARN|[VDIWE]/\w)|\A\[[^\]\"]*\] ?[A-Z]")
_TELLS_OF_MESSAGE = re.compile(r"err|exception|message|warning|says|output|\blogs?\W*\Z|trace")
_VERSION = re.compile(
    r"(?i)[a-z][\w .#+-]{0,40}[ :-]v?\d+(?:\.[\dx]+)+[ ,.]*|.{0,30} version ?[:-].*"
)
_MENU_PATH = re.compile(r"\*?(?:[A-Z][\w /]*-?> ?){2,}[\w *]*")
_ADDRESSES_READER = re.compile(r"(?i)\b(?:i|my|me|we|thanks?|how|why|here|below|code)\b|[?:]\W*\Z")
_INTRODUCES = re.compile(r"[*#]*[A-Za-z][A-Za-z ']*[* ]*:[* ]*")
_PLEA = re.compile(r"(?i)(?:thanks?|(?:can|could) (?:you|any\w+|some\w+)|any (?:help|idea))\b")
_SAMPLE = re.compile(r"(?i)(?:sample|example|expected|desired|my)(?: [a-z]+){1,3} ?:?")
_ANNOUNCES = re.compile(r"\.*(?:[A-Za-z]+ ){2,}(?:says ?:?|(?:this|these|following) errors? ?:)")
_ASKS_AFTER = re.compile(
    r"[.!\"] +(?:(?:Has|Can|Does) any|How (?:do|can)|Any |I (?:am|have|tried) )"
)
_CONNECTS = re.compile(r"(?:to|or|and|and [a-z]+) ?:?\s*")
_REACH = 4  # lines that a run may gain to finish what it began


class Run(NamedTuple):
    lines: list[Line]  # none is blank
    on: bool


def _may_fill(gap: list[Line], chances: dict[int, float], least: float) -> bool:
    """Whether the lines between two pieces of code are code too, as comments are."""
    doubtful = [line for line in gap if not COMMENT.match(line.text)]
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


def _is_personal(text: str) -> bool:
    return bool(_PERSONAL.search(_STRING_OR_COMMENT.sub("", text[:READ])))


def _has_wording(line: Line) -> bool:
    """Whether a piece of a sentence stands in it, outside strings and comments."""
    text = content(line)[:READ]
    if line.is_code or COMMENT.match(text) or _LOGGED.search(text) or FRAME.search(text):
        return False
    if text.endswith(tuple(";{}")) or text.startswith("<"):
        return False
    phrases = (found.split() for found in _PHRASE.findall(_STRING_OR_COMMENT.sub("=", text)))
    return any(
        not _JOINS_WORDS.isdisjoint(words) and not {"null", "not", "select"} & set(words)
        for words in phrases
    )


def _is_plea(line: Line) -> bool:
    """Thanks or a request, which may have strayed into a quotation or under a log."""
    text = content(line)[:READ]
    return not line.is_code and " = " not in text and bool(_PLEA.match(text))


def _is_askers_own(line: Line) -> bool:
    """Whether it is a caption, a link or a remark, however much code it mentions."""
    text = content(line)[:READ]
    if _ADDRESS.fullmatch(text) or _WRITTEN_IN_HTML.match(text) or _HASH_TITLE.fullmatch(text):
        return True
    if line.quoted or COMMENT.match(text) or ERROR_OPENING.match(text):
        return False
    chunks = set(_STRING_OR_COMMENT.sub("", text).split())
    is_wordy = not chunks.isdisjoint(_OF_PROSE) and not ERROR.search(text)
    is_remark = _TELLS.match(text) or _is_personal(text) or is_wordy
    return bool(_CAPTION.fullmatch(text) or (is_remark and not text.endswith(tuple(";{}>"))))


def _reads_as_prose(text: str) -> bool:
    chunks = [chunk.strip(".,?!:;()\"'“”*") for chunk in text.split()]
    words = sum(lexicon.is_word(c) or (c.isalpha() and not c.isascii()) for c in chunks)
    return len(chunks) >= 8 and words >= 0.8 * len(chunks)


def _is_foreign_prose(line: Line) -> bool:
    """The model knows only English prose."""
    text = line.text.strip()[:READ]
    is_wordy = _reads_as_prose(text) or re.match(r"(?:[^\W\d_]+[,.]? ){12}", text)
    return bool(is_wordy) and is_foreign(text.lower()) and not COMMENT.match(text)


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
                connects = not is_tight and any(_CONNECTS.fullmatch(x.text) for x in gap)
                if not connects and _may_fill(gap, chances, least=0.03 if is_tight else 0.2):
                    chosen.update(x.number for x in gap)
            last, gap = line, []
        else:
            gap.append(line)
    # A quoted message that was wrapped over several lines moves whole or not at all.
    quoted = (line for line in post.filled if line.quoted and line.number in chances)
    for _, lines in groupby(quoted, lambda line: line.block):
        numbers = [line.number for line in lines]
        is_code = fmean(chances[number] for number in numbers) >= LINE - 0.1
        if is_code and not chosen.isdisjoint(numbers):
            chosen.update(numbers)
        else:
            chosen.difference_update(numbers)
    return chosen | _rest_of_quotations(post, chances, chosen)


def _quotations(post: Post) -> list[list[Line]]:
    """The lines of each, without a first one that only introduces the others."""
    groups = (lines for quoted, lines in groupby(post.lines, lambda x: x.quoted) if quoted)
    filled = ([line for line in lines if line.role is not Role.BLANK] for lines in groups)
    return [
        lines[1:] if len(lines) > 1 and _INTRODUCES.fullmatch(content(lines[0])[:READ]) else lines
        for lines in filled
    ]


def _rest_of_quotations(post: Post, chances: dict[int, float], chosen: set[int]) -> set[int]:
    """A quotation that is mostly a program's output is so to its end."""
    rest: set[int] = set()
    for lines in _quotations(post):
        loose = {line.number for line in lines if not line.is_code}
        if 2 * len(loose & chosen) > len(loose) and loose <= chances.keys():
            rest |= loose
    return rest


def _chance(line: Line, example: Example) -> float:
    """A bare error, or a line of tags that the site would hide, always goes into a block."""
    text = line.text.strip()
    if is_dump(text) and not _is_personal(text.partition("<")[0]):
        return 1.0
    text = text[lead_in.end() :] if (lead_in := LEAD_IN.match(text)) else text
    is_plain = not line.quoted and PLAINLY_CODE.match(text) and not _SHOWN_TAG.match(text)
    if _is_foreign_prose(line) or _is_askers_own(line):
        return min(chance("blocks", example), LINE / 4)
    return 1.0 if is_plain else chance("blocks", example)


def _lead_in(lines: list[Line], post: Post) -> str:
    return post.markdown[max(0, lines[0].start - 80) : lines[0].start].lower()


def _is_message(lines: list[Line], post: Post) -> bool:
    """Whether a program wrote it, so that its sentences are not the asker's."""
    openings = (content(line)[:READ] for line in lines if not line.is_code)
    return any(map(ERROR.search, openings)) or bool(_TELLS_OF_MESSAGE.search(_lead_in(lines, post)))


def _is_askers_layout(lines: list[Line]) -> bool:
    """A list, a heading, a caption, a path through menus or the versions in use."""
    texts = [content(line)[:READ] for line in lines]
    if 2 * sum(bool(_LIST_ITEM.match(text)) for text in texts) > len(texts):
        return True
    if len(lines) == 1 and (_is_words(lines[0]) or re.fullmatch(r"\w{1,20}|.{,2}", texts[0])):
        return True
    forms = (_HEADING, _VERSION, _MENU_PATH)
    return all(any(form.fullmatch(text) for form in forms) for text in texts)


def _is_unclosed(text: str) -> bool:
    return text.count('"') % 2 == 1 or any(text.count(a) > text.count(b) for a, b in ("()", "[]"))


def _is_part(lines: list[Line], chances: dict[int, float], post: Post) -> bool:
    """Whether more of the same quotation, or of the same listing, would stay outside."""
    numbers = {line.number for line in lines}
    for quotation in _quotations(post) if lines[0].quoted or lines[-1].quoted else ():
        whole = {line.number for line in quotation if not line.is_code}
        if whole & numbers and whole - numbers:
            return True
    beside = [(lines[0], lines[0].number - 1), (lines[-1], lines[-1].number + 1)]
    return any(
        chances.get(number, 0) > LINE / 4
        and post.lines[number].block == edge.block
        and not _ADDRESSES_READER.search(post.lines[number].text[-READ:])
        and not _is_words(post.lines[number])
        and any(map(str.isalnum, post.lines[number].text))
        and not _is_label(post.lines[number])
        for edge, number in beside
    )


def _carries_on_a_sentence(line: Line, post: Post) -> bool:
    above = post.lines[line.number - 1]
    opening = re.match(r"([a-z]+) ([a-z]+)[ ,]", line.text)
    if not opening or not line.number or above.block != line.block:
        return False
    is_open = above.text.rstrip().rpartition(" ")[2] in ("a", "an", "the", "of", "my", "to")
    return is_open and all(map(lexicon.is_word, opening.groups()))


def _is_sure(lines: list[Line], chances: dict[int, float], post: Post) -> bool:
    text = " ".join(map(content, lines))[:2000]
    lead_in = _lead_in(lines, post)[-50:]
    is_output = ERROR.search(text) or LEADS_TO_OUTPUT.search(lead_in)
    if not any(line.is_code for line in lines):
        if _is_askers_layout(lines) or (_reads_as_prose(text) and not is_output):
            return False
        if len(lines) == 1 and not is_output and _reads_as_prose(re.sub(r"\w+_\w+", "name", text)):
            return False
    if _is_part(lines, chances, post):
        return False
    if _carries_on_a_sentence(lines[0], post) or any(map(_is_plea, lines)):
        return False
    if any(
        _ASKS_AFTER.search(x.text) for x in lines if not x.is_code and not COMMENT.match(x.text)
    ):
        return False
    if not _is_message(lines, post) and any(
        _has_wording(line) or _is_foreign_prose(line) for line in lines
    ):
        return False
    # A long quotation that does not open as an error does is likelier to be from a manual.
    if lines[0].quoted and _reads_as_prose(text) and not ERROR.search(lead_in + text[:READ]):
        return False
    best = max(chances.get(line.number, 0) for line in lines)
    # A short message reads well enough as a quotation.
    if all(line.quoted for line in lines) and len(lines) <= 3 and not ERROR.search(text):
        return best >= SURE_OF_QUOTE
    return best >= (SURE_OF_MESSAGE if is_output else SURE)


def _is_remark(line: Line) -> bool:
    """The asker's words, where they open a paragraph that goes on with code."""
    text = content(line)[:READ]
    if line.number != line.block or line.is_code:
        return False
    is_about_error = re.match(r"(?:if|when|but|and|so|then) ", text) and _reads_as_prose(text)
    is_wording = text[:1].islower() and _has_wording(line) and not ERROR.search(text)
    is_own = is_wording or is_about_error
    return bool(
        _ANNOUNCES.fullmatch(text) or (not line.quoted and (is_own or _SAMPLE.fullmatch(text)))
    )


def _trimmed(lines: list[Line]) -> list[Line]:
    """Without the asker's words at the end, such as "and then:"."""
    while lines and not lines[-1].is_code:
        text = lines[-1].text[:READ]
        leads_on = _LEADS_ON.fullmatch(text) or (len(lines) > 1 and LEAD_IN.match(text))
        if not leads_on and not _is_plea(lines[-1]):
            break
        lines = lines[:-1]
    return lines


def _finished(lines: list[Line], free: set[int], post: Post) -> list[Line]:
    """With the rest of its paragraph, if that closes its quotes or brackets, or ends its error."""
    last = lines[-1]
    below = post.lines[last.number + 1 : last.number + 2 + _REACH]
    rest = [x for x in below if x.block == last.block and x.role is not Role.BLANK]
    text = "\n".join(line.text for line in lines)
    for size in range(1, min(len(rest), _REACH) + 1):
        if rest[size - 1].number not in free or _is_askers_own(rest[size - 1]):
            break
        more = "\n".join(line.text for line in rest[:size])
        closes = _is_unclosed(text) and not _is_unclosed(text + more)
        is_error = ERROR_OPENING.match(content(lines[0]).lstrip("*")) and more[:1].isupper()
        if closes or (is_error and size == len(rest) and not _ADDRESSES_READER.search(more)):
            return lines + rest[:size]
    return lines


def _stands_apart(line: Line, group: list[Line]) -> bool:
    """An error that follows code gets a block of its own, as does a quotation."""
    if not group or line.number == group[-1].number + 1:
        return False
    is_error = not line.is_code and ERROR_OPENING.match(line.text.strip())
    follows_code = group[-1].is_code and not any(
        FRAME.search(x.text[:READ]) or ERROR.search(x.text[:READ]) for x in group[-10:]
    )
    return line.quoted != group[-1].quoted or bool(is_error and follows_code)


def loose_runs(post: Post) -> list[Run]:
    """Each run of loose lines, with the indented code that it adjoins."""
    chances = {line.number: _chance(line, example) for line, example in examples(post)}
    chosen = {n for n in _filled_in(post, chances) if not _is_remark(post.lines[n])}
    groups: list[list[Line]] = [[]]
    for line in post.filled:
        belongs = line.number in chosen or line.role is Role.INDENTED
        if not belongs or _stands_apart(line, groups[-1]):
            groups.append([])
        if belongs:
            groups[-1].append(line)
    free = chances.keys() - chosen
    likely = [
        _finished(group, free, post)
        for group in map(_trimmed, groups)
        if any(line.number in chosen for line in group)
    ]
    by_role = groupby(post.filled, lambda line: line.role)
    return [
        *(Run(lines, _is_sure(lines, chances, post)) for lines in likely),
        *(Run(list(lines), True) for role, lines in by_role if role is Role.RUN_TOGETHER),
    ]
