"""Apostrophes, the spaces around marks, and the mark that ends a paragraph."""

import re
from collections.abc import Iterator

from model.editing import lexicon
from model.editing.fix import Change, Kind
from model.editing.layout import Paragraph, Post, Role
from model.editing.sentences import Word, is_abbreviation, sentences, stands_free
from model.text.words import FUNCTION_WORDS

CONTRACTIONS = {
    word.replace("'", "").lower(): word
    for word in """aren't can't couldn't didn't doesn't don't hadn't hasn't haven't isn't shouldn't
    wasn't weren't won't wouldn't I'm I've here's that's there's they're what's you're we've you've
    it's let's I'd I'll""".split()
}
# These are words or names as they stand, so what follows them must fit the contraction.
_AMBIGUOUS = {
    "im": None,
    "its": """a an the not been just only because very too so like working showing giving getting
    going still also always in on from possible ok okay fine really about all saying throwing being
    taking returning coming happening that my something impossible hard easy better pretty quite
    supposed there kind clear necessary doing printing displaying failing for an actually""",
    "lets": "say assume suppose consider take call imagine have",
    "id": "like love prefer rather appreciate",
    "ill": "be have try post get need just add explain use",
}
_QUESTION = re.compile(
    r"\s*(?:(?:so|but|and|also),? )?(?:(?:how|what|why|where|which)(?: \w+)?? )?"
    r"(?:can|could|should|would|do|does|did|is|are|am|will|has) "
    r"(?:i|we|you|it|there|this|that|any ?\w+|some ?\w+|my)\b(?! \w+ing \w+ (?:is|then))",
    re.IGNORECASE,
)
# Words that start sentences, and are seldom the names of members or the ends of domains
_OPENERS = frozenset(
    """i i'm i've the this that how what why but here my can could if however thanks does there
    please also below even currently""".split()
)
_OPENS = "|".join(
    [*sorted(_OPENERS), *map(str.capitalize, sorted(_OPENERS))]
    + "Is It So When Any In Now For And Then After As We Thank".split()
)
_SPACING = re.compile(
    rf"""
    (?:(?<=[A-Za-z]{{2}})|(?<=[\w\x00][)\x00])|(?<=\ I))
    (?: [ ]{{0,2}} (?P<marks> \?[?!]*+ | !++ ) (?=\s|\Z)                  # "why ??"
      | [ ]{{1,2}} (?P<stop> \.(?=\s+[A-Za-z]|\s*\Z) | :(?=\s*(?:\n|\Z)) )    # "it fails ."
      | [ ]{{0,2}} (?P<comma> , ) [ ]? (?=[A-Za-z]{{2}}|[iIa][ ']|(?<=\ )[\x00"]|\s*\n)
      | [ ]? (?P<run_on> [.?] ) (?=(?:{_OPENS})[ ,])                           # "it fails.How"
    )
    | (?<=[a-z]{{3}}) (?P<bracket> \( ) (?=(?:[A-Za-z'.,]+\ ){{2,}}[A-Za-z]+\))  # "it(as I do)"
    | (?<=\s) \( [ ] (?P<padded> [A-Za-z][^()\n]{{3,80}}? ) [ ]? \)
    """,
    re.VERBOSE,
)
# The mark is what the sentence is about, as in "what does the ?? do".
_BEFORE_NAMED_MARK = re.compile(
    r"\b(?:the|an?|with|by|and|or|of|as|is|like|use|using|does|between|operator|character|symbol"
    r"|mark|sign|get|gets|shows|prints|displays|returns|becomes?|comma|dot|add|write)\Z"
)
_SENTENCE_FOLLOWS = re.compile(r"\s*(?:\Z|\n|[A-Z]|(?:i|please|thanks?|any|can|how|what|is)\b)")


# The subject asks for another form of the verb.
_AGREEING = {
    ("i", "weren't"): "wasn't",
    ("it", "weren't"): "wasn't",
    ("i", "doesn't"): "don't",
    ("it", "don't"): "doesn't",
}
_BEFORE_CLAUSE = frozenset(
    """. , ( and but so that because if then now what which also know sure me see understand out
    idea explain wondering wonder ideas ask clue exactly basically ideally""".split()
)


def is_question(sentence: str) -> bool:
    return bool(_QUESTION.match(sentence))


def is_run_on(text: str) -> bool:
    """Whether "fails.but" is two sentences, and no name like "items.length"."""
    last, _, first = text.partition(".")
    return first.lower() in _OPENERS and len(last) > 1 and lexicon.count(last.lower()) > 4


def _is_contraction(word: Word, new: str) -> bool:
    lower, before, after = word.text.lower(), word.before[1], word.after[0]
    if before in ("the", "a", "an", "variable", "named", "called", "for", "my", "of"):
        return False
    if lower in ("id", "ill", "whats") and before not in _BEFORE_CLAUSE:
        return lower == "whats" and after not in ("the", "i", "you", "a")
    if lower not in _AMBIGUOUS:
        return after[0].isalpha() or after in (lexicon.EDGE, ",")
    if followers := _AMBIGUOUS[lower]:
        is_possessive = lower == "its" and before in (
            "in",
            "on",
            "to",
            "with",
            "from",
            "by",
            "all",
            "show",
        )
        has_subject = lower == "lets" and before in ("it", "that", "which", "this")
        return after in followers.split() and not is_possessive and not has_subject
    fit = lexicon.count(new.lower(), after) - lexicon.count(new.lower())
    return after.endswith("ing") or (
        lexicon.count(new.lower(), after) > 2
        and fit > lexicon.count("in", after) - lexicon.count("in") - 1
    )


def apostrophes(text: str, words: list[Word]) -> Iterator[Change]:
    for word in words:
        new = CONTRACTIONS.get(word.text.lower())
        if (
            new
            and not word.text.isupper()
            and stands_free(text, word)
            and _is_contraction(word, new)
        ):
            new = _AGREEING.get((word.before[1], new), new)
            new = new if word.text.islower() else new[0].upper() + new[1:]
            yield Change(word.start, word.end, new, Kind.APOSTROPHE)


def _respaced(found: re.Match[str], text: str) -> str:
    before = text[max(0, found.start() - 30) : found.start()]
    last = re.split(r"[\s(]", before)[-1]
    if found["padded"]:
        return (
            f"({found['padded']})" if " " in found["padded"] and "," not in found[0] else found[0]
        )
    if _BEFORE_NAMED_MARK.search(before) and not found["comma"] and text[found.end() :].strip():
        return found[0]
    if marks := found["marks"]:
        # Kotlin's `user!!` and C#'s `a ?? b` are no exclamations.
        if not _SENTENCE_FOLLOWS.match(text, found.end()):
            return found[0]
        is_operator = (
            marks == "!!"
            and found[0] == marks
            and lexicon.in_blocks(last) > lexicon.count(last) - 1.5
        )
        return found[0] if is_operator else "?" if "?" in marks else "!"
    if found["comma"]:
        following = re.match(r"[\w']*", text[found.end() : found.end() + 30])
        after = following[0] if following else ""
        is_tight = found[0] == "," and after
        is_prose = after.lower() in FUNCTION_WORDS | {"but", "because", "however", "please"}
        if is_tight and not (
            is_prose and last.replace("'", "").isalpha() and len(after + last) > 4
        ):
            return found[0]  # data, as in "name,age"
        return "," if not after and not found[0].endswith(" ") else ", "
    if found["run_on"]:
        is_word = lexicon.is_word(last) or lexicon.count(last.lower()) > 5 or not last.isalpha()
        return (
            f"{found['run_on']} "
            if is_word and not is_abbreviation(before, len(before))
            else found[0]
        )
    if found["bracket"]:
        return " (" if lexicon.is_word(last) and lexicon.in_spans(last + "()") < 1 else found[0]
    return found["stop"]


def spacing(text: str) -> Iterator[Change]:
    for found in _SPACING.finditer(text):
        new = _respaced(found, text)
        if new != found[0]:
            yield Change(*found.span(), new, Kind.SPACING)


def last_mark(paragraph: Paragraph, post: Post) -> Iterator[Change]:
    """The full stop or question mark that a paragraph's last sentence lacks."""
    text, after = paragraph.text.rstrip(" \t"), paragraph.after
    if not paragraph.is_plain or not re.search(r"(?:\A|\s)[A-Za-z']{2,}\Z", text[-40:]):
        return
    start, end = list(sentences(text))[-1]
    sentence, last = text[start:end], text.rsplit(None, 1)[-1].lower()
    is_closed = after is None or (after.role is Role.KEPT and after.text.lstrip().startswith("["))
    if not is_closed and after:
        opens = re.match(
            r"(?:I|The|This|How|What|Why|Is|It|So|Here|When|My|Can|Any|Thank|Please)\b", after.text
        )
        is_closed = (
            bool(opens)
            and after.role is Role.TEXT
            and after.number > paragraph.lines[-1].number + 1
        )
    leads_on = re.search(
        r"(?i)\b(?:following|follows|below|like|says?|shows?|error|message|text|output)\b",
        sentence[-30:],
    )
    has_subject = re.search(r"(?i)\b(?:i|my|it|we|you|this|there|is|are)\b", sentence)
    if not is_closed or leads_on or sentence.count(" ") < 4 or not has_subject:
        return
    if lexicon.count(last) < 5:
        return
    if last in FUNCTION_WORDS - {"it", "this", "that", "me", "do"} or sentence.count('"') % 2:
        return
    if is_question(sentence):
        yield Change(end, end, "?", Kind.SPACING)
    elif not re.search(
        r"(?i)\b(?:how|what|why|where|which|any\w*|is there|can (?:i|you))\b", sentence
    ):
        yield Change(end, end, ".", Kind.SPACING)
