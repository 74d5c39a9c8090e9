"""Capitals for names, for "I" and for the start of a sentence."""

import re
from collections.abc import Iterator

from model.editing import lexicon
from model.editing.fix import Change, Kind
from model.editing.layout import Line, Paragraph, Post
from model.editing.names import ACCEPTED, ALSO_WORDS, NAMES
from model.editing.pronoun import is_pronoun, is_variable_in
from model.editing.punctuation import is_question
from model.editing.sentences import Word, is_abbreviation, sentences, stands_free
from model.text.words import FUNCTION_WORDS

NEARBY = 60  # characters on each side of a word that a rule may read

_NAME_START = re.compile(r"(?:(?<![^\s(,])|(?<=[A-Za-z]/))\.?[A-Za-z][\w#+]*")
_NAME_PART = re.compile(r"(?:[ .'-][\w#+]+)?")
_NAME_END = re.compile(r"(?:'s)?[.?!:;)]*(?:\s|\Z|,)|\.[A-Z][a-z]*\s|/[A-Za-z#+]+[\s.,]|-based\b")
# Here a word may be a command, a module or a variable, whose spelling matters.
_BEFORE_IDENTIFIER = re.compile(
    r"\b(?:named|called|variable|command|module|folder|directory|package|typed?|typing|ping|sudo"
    r"|which|word|column|class|user|key is|value is|name is|extension)\s+\Z"
    r"|(?:\s--?[a-z][\w-]*|\b(?:sudo|apt|apt-get|npm|pip3?|brew|yum|conda|gem|cd|ng|git)"
    r"|\b(?:docker|flutter|ionic|cordova|react-native|tns)\s+(?:run|build|pull|exec|platform|add))"
    r"(?:\s+(?!(?:and|to|in|on|for|with|but|is|the|or|from)\b)[\w.:/-]+){0,3}\s+\Z"
    r"|\bimport\s+\Z|[=<>]\s*\Z"
)
_AFTER_IDENTIFIER = re.compile(
    r"\s+(?:(?:variable|command|module|folder|directory|package|executable|binary|field|column"
    r"|property|attribute|parameter|param|prefix|namespace|artisan|run|install|-{1,2}\w+)\b|[=<>])"
    r"|\s+(?:build|serve|start|exec|ps|pull|push|add|commit|clone|doctor|create|cordova)\s+\w+\b"
    r"(?<! the)(?<! to)(?<! in)(?<! is)(?<! for)(?<! and)|\s+[\w/]+\.(?:py|php|js)\b"
)
_CONTRASTS = (", not ", " not ", " and ", " or ", " vs ", " vs. ", " to ")
_HALF_A_SENTENCE = re.compile(
    r"(?:\A|[.?!] )(?:(?:but|and|so|however),? )?(?:when|if|after) [^,.?!]*\Z", re.IGNORECASE
)
_STRAY = re.compile(
    r"(?<=[a-z]{2}) ?, (But|And|Which|Because|So|The|It|This|How|My) (?=[a-z]{2}|[Ii] )"
)
_KEYWORD_USE = re.compile(
    r"\w+\s+(?:is (?:undefined|null|not defined)|keyword|refers|statement|clause|operator|[=<>])"
    r"|(?:a|all|and|any|as|do|for|from|if|in|is|let|while|with)\s+(?:is|and|or|has|loop|block)\b"
)
_CARRIES_ON = re.compile(
    r"(?:and|but|or|so|then|where|which|with|without|to|in|into|as|because|from|for|on|at|by|of|is"
    r"|are|was|that|while|instead|rather|such|like|using|since|[a-z]{3,}(?<![su])s(?<!this)"
    r"(?<!thanks)(?<!times)|will|would|should|can|gives?|etc|vs|versus|not|than|given|be)\b(?!')"
)


def capitalised(word: str) -> str:
    return word[:1].upper() + word[1:]


def may_be_identifier(text: str, start: int, end: int) -> bool:
    before = text[max(0, start - NEARBY) : start]
    return bool(_BEFORE_IDENTIFIER.search(before) or _AFTER_IDENTIFIER.match(text, end))


def _is_vouched_for(name: str, before: str, after: str, post: Post) -> bool:
    """Whether a name that is also a word is the name here."""
    lower = name.lower()
    is_topic = lower in post.tag_words or (len(name) > 1 and name in post.title[1:].split())
    sides = [
        (lexicon.as_written(f"{before} {name}"), lexicon.count(before, lower)),
        (lexicon.as_written(f"{name} {after}"), lexicon.count(lower, after)),
    ]
    if len(name) == 1:
        is_language = before in ("in", "using", "learning") or after in ("program", "language")
        return is_topic and is_language and lower not in post.names_in_code
    if is_topic:
        return all(as_name > in_all - 2.2 for as_name, in_all in sides)
    is_noun = before in ("a", "an") and (after in FUNCTION_WORDS or not after.isalpha())
    return not is_noun and all(as_name > max(1, in_all - 1.2) for as_name, in_all in sides)


def _name_at(text: str, found: re.Match[str]) -> str:
    """The longest known name that starts here, as the asker wrote it."""
    ends = [found.end()]
    for _ in range(3):
        part = _NAME_PART.match(text, ends[-1])
        ends.append(part.end() if part else ends[-1])
    written = (text[found.start() : end] for end in reversed(ends) if _NAME_END.match(text, end))
    return next((name for name in written if name.lower() in NAMES), "")


def names(text: str, words: list[Word], post: Post) -> Iterator[Change]:
    neighbours, done = {word.start: (word.before[1], word.after[0]) for word in words}, 0
    for found in _NAME_START.finditer(text):
        start, old = found.start(), _name_at(text, found)
        if not old or start < done:
            continue
        done, new = start + len(old), NAMES[old.lower()]
        path = text[max(0, start - 20) : start].rpartition(" ")[2].strip("(/"), text[done:][:20]
        partner = (
            path[0]
            if text[start - 1 : start] == "/"
            else re.sub(r"\A/([\w#+]*).*|.*", r"\1", path[1], count=1, flags=re.S)
        )
        if old == new or old in ACCEPTED or (partner and partner.lower() not in NAMES):
            continue
        around = text[max(0, start - NEARBY) : done + NEARBY]
        is_contrasted = any(
            f"{a}{word}{b}" in around for a, b in ((old, new), (new, old)) for word in _CONTRASTS
        )
        if is_contrasted or (" " not in old and may_be_identifier(text, start, done)):
            continue
        if old.lower() in ALSO_WORDS and not _is_vouched_for(
            new, *neighbours.get(start, (".", ".")), post
        ):
            continue
        # In a post whose code has `url` or `Json`, the prose may mean that one.
        is_in_code = old in post.names_in_code or old in post.names_in_spans
        after_article = neighbours.get(start, ("", ""))[0] in ("the", "a", "an", "my", "this")
        is_sure = not is_in_code or old.lower() in post.tag_words or after_article
        # Among other capitals, as in "the INFO EMACS file", these may be meant.
        if old.isupper() and re.search(r"\b[A-Z]{3,} \Z", text[max(0, start - NEARBY) : start]):
            is_sure = False
        yield Change(start, done, new, Kind.CAPITALS, is_sure)


def pronouns(text: str, words: list[Word]) -> Iterator[Change]:
    has_variable = is_variable_in(text)
    for word in words:
        if word.text[0] == "i" and lexicon.plain(word.text) in ("i'm", "i've", "i'd", "i'll"):
            yield Change(word.start, word.end, capitalised(word.text), Kind.CAPITALS)
        elif word.text == "i" and stands_free(text, word) and is_pronoun(word, has_variable):
            yield Change(word.start, word.end, "I", Kind.CAPITALS)


def stray_capitals(text: str) -> Iterator[Change]:
    for found in _STRAY.finditer(text):
        yield Change(*found.span(1), found[1].lower(), Kind.CAPITALS)


def _awaits_main_clause(post: Post, code: Line) -> bool:
    """Whether the words that lead to this code are like "When I run"."""
    above = (post.lines[number] for number in range(code.number, -1, -1))
    lead_in = next((line.text for line in above if not line.is_code and line.text.strip()), "")
    return bool(_HALF_A_SENTENCE.search(lead_in[-120:]))


def _opens_sentence(paragraph: Paragraph, post: Post, text: str) -> bool:
    """False where the paragraph may carry on a sentence, as it often does after code."""
    before = paragraph.before
    if not paragraph.is_plain:
        return bool(paragraph.lines[0].margin) and text.rstrip().endswith((".", "?"))
    if before is None or is_question(text):
        return True
    if before.is_code and _awaits_main_clause(post, before):
        return False
    has_ended = not before.is_code and before.text.rstrip(" *").endswith((".", "?", "!"))
    return has_ended or not _CARRIES_ON.match(text.lstrip())


def sentence_starts(paragraph: Paragraph, text: str, post: Post) -> set[int]:
    """Where a word that needs a capital may stand."""
    starts, last = set(), 0
    for start, end in sentences(text):
        previous = text[max(0, last - NEARBY) : last].rstrip(")")
        if not last:
            opens = _opens_sentence(paragraph, post, text[start:])
        elif text[last - 1] in ')"”' and text[last - 2] in "?!":
            opens = False  # the mark ends only an aside or a quotation
        elif re.search(r"\s[b-z]!\Z", previous):
            opens = False  # a factorial
        elif previous.endswith("."):
            opens = not previous.endswith("..") and not is_abbreviation(previous, len(previous) - 1)
        else:
            opens = bool(re.search(r"(?<!\bthe)(?<!\ba)(?<=[\w)\x00]) ?(?:\?+|!)\Z", previous))
            opens &= not re.search(r" \?\?\Z", previous) or is_question(text[start:end])
        has_words = re.match(r"[a-z']+(?:,?\s+(?!\d+\.\d)\S|[.!?])", text[start:end])
        if opens and has_words and not _KEYWORD_USE.match(text, start):
            starts.add(start)
        last = end
    return starts


def takes_capital(word: str, post: Post) -> bool:
    """Whether a sentence's first word is plain English, and so no name in a program."""
    if not word.islower() or word == "i" or not lexicon.is_word(word.partition("'")[0] or word):
        return word.endswith("n't")
    if word in FUNCTION_WORDS:
        return True
    is_code = lexicon.in_spans(word) > lexicon.count(word) - 4 or word in post.tag_words
    is_used = word in post.names_in_code or word in post.names_in_spans
    usually_opens = lexicon.count(lexicon.EDGE, word) > lexicon.count(word) - 2
    return usually_opens if is_code else usually_opens or not is_used
