"""Find what says nothing about the question: greetings, thanks, pleas and signatures."""

import re
from collections.abc import Iterator
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from model.editing import lexicon
from model.editing.classifier import Example, chance
from model.editing.fix import Change, Kind
from model.editing.layout import Paragraph, Post, Role
from model.editing.markup import HIDDEN, MARKUP
from model.editing.names import is_name
from model.editing.phrases import CHATTER, GREETING, NOISE
from model.editing.punctuation import is_question
from model.editing.sentences import sentences
from model.text.words import FUNCTION_WORDS

OFFERED, SURE = 0.25, 0.45  # chances
SURE_IF_TELLING = 0.7  # for text with a word that noise seldom has
LONGEST = 260  # characters

_WORD = re.compile(r"[a-z]+(?:'[a-z]+)?|\x00+|[?!:]|\d+")
_LEADING = re.compile(
    rf"\A(?:{GREETING})\b[ ,]*(?::-?\) +)?(?:so,? )?"
    r"|(?:\s*[,;:]|\s-)\s*(?:(?:and|but|so),?\s+)?|\s+(?:and|but|so),?\s+",
    re.IGNORECASE,
)
_NEW_SENTENCE = re.compile(
    r"(?:i|i'?m|i'?ve|iam|my|we|how|what|why|can|could|is (?:it|there)|does|the|this|it|it's|here"
    r"|there|please|below|currently|now|any\w*|some(?:one|body)|when|in my"
    r"|on (?:my|every|the)|after|while)\b",
    re.IGNORECASE,
)
_ONGOING = re.compile(r"(?:(?:still|currently|now|just) )?[a-z]{2,}ing\b")
_ASKS = re.compile(r"(?i:can|could|would|will|please|if|when|as soon)\b")
_TRAILING = re.compile(
    r"(?:\s*[,;]\s*|\s+-\s+"
    r"|\s+(?=(?:so |and )?(?:thank|please|pl[sz]\b|any help|can (?:any|some))"
    r"|(?:and|but|because|since|as) i(?: a|'|’)?m (?:\w+ ){0,3}(?:new|beginner|newbie)\b))"
    r"(?!thanks to)(?=(?:(?:so|and|but) )?(?:thank|thx|please|pl[sz]|kindly|any|can|could|help"
    r"|sorry|hope|i(?: a|')?m (?:\w+ )?new|i would"
    r"|(?:as|since|because|but|and) i|if (?:any|some|you)))",
    re.IGNORECASE,
)
_UNFINISHED = re.compile(
    r"\b(?:\w*one|\w*body|you|u|so|and|but|to|find|found|get|got|need|for|without|of|with)\Z",
    re.IGNORECASE,
)
_ASIDE = re.compile(r" ?\([^()]{6,200}\)")
_I_AM = re.compile(r"i(?: am|'m) ", re.IGNORECASE)
_SIGN_OFF = re.compile(r"(?i:thanks|thank you|regards|cheers|advance|best|sincerely)[\s,.!]*\Z")
_SIGNED = re.compile(r"(?i:(?:thanks|thank you|advance),|(?:regards|cheers|sincerely)[,.]?)\s*\Z")
_NAME = re.compile(r"[-~ ]*[A-Z][^\W\d_]*\.?(?: [A-Z][^\W\d_]*\.?)?")
# What follows these may be a program's output, however much it looks like thanks.
_INTRODUCES = re.compile(
    r"(?::|\b(?:shows?|prints?|displays?|says?|outputs?|returns?|texts?|messages?|strings?|reads?)"
    r"\b[^.?!\n]{0,30})\s*\Z",
    re.IGNORECASE,
)
_REFERS_BACK = re.compile(r"(?:\S+\s+){0,7}?(?:it|its|them|there)\b", re.IGNORECASE)
_LEADS_UP = re.compile(r"\b(?:with|using|is|are|like|as|get|of|to|in|on)\Z")
_TELLS = re.compile(
    r"(?i)\bplease,? do ?n[o']t (?!down|mark|close|mind)|\bi(?: am|'m) (?:making|using)"
    r"|\bduplicate\b.*\bdifferent|\bdifferent\b.*\bduplicate|\bis there an?y? (?:way|package)"
    r"|\b(?:other|another|better|alternative) (?:solution|way|approach|method|option)"
    r"|\b(?:suggest|share|recommend)\b.*\b(?:tutorial|sample|workaround|best practice|librar)"
    r"|\A(?:here(?:'s| is)|below is) (?:my|the) code"
)
_STANDS_FOR = re.compile(r"(?:[\w']+,? ){0,8}?(?:one|it|them)\b")
_GOAL = re.compile(
    r"(?i)\b(?:help|guide|tell|show)(?: me)? (?:to|how to|in|with) "
    r"(?!solv|fix|resolv|understand|figur|find|sort|debug|correct|achiev|do|this|that|it|my|the)"
)
_PARTS = ("sentence", "leading", "trailing", "aside")


class Candidate(NamedTuple):
    paragraph: Paragraph
    start: int  # in the paragraph
    end: int
    part: str
    new: str = ""

    @property
    def text(self) -> str:
        return self.paragraph.text[self.start : self.end]


def _parts(paragraph: Paragraph, start: int, end: int) -> Iterator[Candidate]:
    """A sentence, and each part of it that would leave a sentence behind."""
    text = paragraph.text[start:end]
    yield Candidate(paragraph, start, end, "sentence")
    for cut in list(_LEADING.finditer(text[:LONGEST]))[:3]:
        rest = text[cut.end() :]
        subject = _I_AM.match(text) if cut[0].rstrip().endswith(("and", "but")) else None
        subject = subject if NOISE.match(text) else None
        if rest.count(" ") < 2 or (_ASKS.match(text) and not rest.startswith(("I", "i "))):
            continue
        if _NEW_SENTENCE.match(rest):
            yield Candidate(paragraph, start, start + cut.end(), "leading")
        elif subject and _ONGOING.match(rest):  # "I am new and trying to" keeps its subject
            yield Candidate(paragraph, start, start + cut.end(), "leading", "I" + subject[0][1:])
        elif subject and lexicon.count("i", rest.split()[0]) > 5.5:
            yield Candidate(paragraph, start, start + cut.end(), "leading", "I ")
    for cut in list(_TRAILING.finditer(text, max(0, len(text) - LONGEST)))[-2:]:
        head = text[: cut.start()]
        is_clause = head.count(" ") >= 3 and not re.match(r"(?i:if|when|since|as)\b", head)
        if is_clause and not _UNFINISHED.search(head[-20:]):
            asks = is_question(head) or re.fullmatch(r"\W*\w+ ?\?+", text[cut.start() :])
            stop = "" if head.endswith((".", "?", "!")) else "?" if asks else "."
            stop = ":" if text.endswith(":") else stop
            gap = " " * paragraph.text[end : end + 1].isalpha()
            yield Candidate(paragraph, start + cut.start(), end, "trailing", stop + gap)
    for aside in _ASIDE.finditer(text):
        if aside[0].count(" ") > 2 and len(aside[0]) < len(text) - 1:
            yield Candidate(paragraph, start + aside.start(), start + aside.end(), "aside")


def _lead_in(candidate: Candidate) -> str:
    paragraph = candidate.paragraph
    earlier = paragraph.text[max(0, candidate.start - 80) : candidate.start]
    if earlier.strip() or not paragraph.before:
        return earlier
    return HIDDEN if paragraph.before.is_code else paragraph.before.text[-80:]


def _may_go(candidate: Candidate, post: Post, is_last: bool) -> bool:
    text = re.sub(r":-?\(+", "", candidate.text)  # a sad face opens no bracket
    if len(text) > LONGEST or HIDDEN in text or "`" in text or text.count("(") > text.count(")"):
        return False
    before = candidate.paragraph.text[max(0, candidate.start - 600) : candidate.start]
    if before.count('"') % 2 or text.count('"') % 2 or before.count("(") > before.count(")"):
        return False
    is_label = text.count(" ") < 3 and candidate.paragraph.text[: candidate.start].endswith(MARKUP)
    if is_label and not NOISE.search(text):
        return False  # such as "**Solution**"
    if candidate.part in ("trailing", "aside"):
        return True
    core = text.strip(" ,.!")
    is_printed = f'"{core}' in post.code or f"'{core}" in post.code
    introduction = _INTRODUCES.search(_lead_in(candidate))
    # After a colon the asker may have meant to paste something, and then signed off.
    is_thanks = is_last and core.lower() == "thanks"
    signs_off = is_thanks or bool(re.search(r"(?i)in advance|\bhelp\b|appreciate", text))
    return not is_printed and (not introduction or signs_off)


def _is_signature(candidate: Candidate, post: Post, left: int) -> bool:
    """A name alone on the last line, under words such as "Regards,"."""
    names = re.findall(r"[\w#+]+", candidate.text.lower())
    return bool(
        not left
        and _SIGNED.search(_lead_in(candidate))
        and _NAME.fullmatch(candidate.text)
        and not any(is_name(n) or n in post.tag_words or post.words[n] > 1 for n in names)
        and not (candidate.paragraph.after and candidate.paragraph.after.role is not Role.KEPT)
    )


def _is_content(text: str, post: Post) -> bool:
    """Whether a line that stands where a signature would names something of the question's."""
    names = re.findall(r"[\w#+]+", text.lower()) if not text.endswith(("?", "!")) else []
    if not 0 < len(names) <= 3 or not text.strip("-~ ").istitle() or NOISE.search(text):
        return False
    return any(is_name(n) or n in post.tag_words or post.words[n] > 1 for n in names) or all(
        lexicon.is_word(name) and lexicon.count(name) > 5 for name in names
    )


def _example(candidate: Candidate, post: Post, place: int, left: int) -> Example:
    paragraph, text = candidate.paragraph, lexicon.plain(candidate.text)
    found = _WORD.findall(text)
    terms = [w if w not in post.tag_words and not is_name(w) else "TOPIC" for w in found]
    topical = [w for w in found if w.isalpha() and w not in FUNCTION_WORDS] or [""]
    phrases = list(NOISE.finditer(text))
    following = paragraph.text[candidate.end : candidate.end + 120].strip()
    title = post.title.lower()
    outside = _WORD.findall(NOISE.sub(" ", text))
    telling = [w for w in outside if w.isalpha() and w not in FUNCTION_WORDS and w not in CHATTER]
    tokens = [lexicon.EDGE, *(word for word in found if word not in "?!:"), lexicon.EDGE]
    usual = [lexicon.count(*tokens[n : n + 3]) for n in range(len(tokens) - 2)] or [0]
    topicality = sorted([-9.0, -9.0, *map(lexicon.topicality, telling)])
    measures: dict[str, float] = {
        "part": _PARTS.index(candidate.part),
        "words": len(found),
        "set phrases": sum(len(p[0]) for p in phrases) / (len(text.strip(" .,!?")) + 1),
        "starts with one": bool(phrases) and phrases[0].start() < 3,
        "sentences before": place,
        "sentences after": left,
        "opens paragraph": not paragraph.text[: candidate.start].strip(),
        "ends paragraph": not following,
        "code follows": bool(paragraph.after and paragraph.after.is_code),
        "referred to": bool(_REFERS_BACK.match(following)),
        "after a sign-off": bool(_SIGN_OFF.search(_lead_in(candidate))),
        "question": "?" in text,
        "colon": text.rstrip().endswith(":"),
        "capitals": sum(map(str.isupper, candidate.text)) / (len(found) + 1),
        "marks": len(re.findall(r"[^a-z\s.,!?']", text)),
        "topics": terms.count("TOPIC"),
        "rarest": min(map(lexicon.count, topical)),
        "rare": sum(lexicon.count(word) < 7 for word in topical),
        "unknown": sum(not lexicon.is_word(word) for word in topical) / len(topical),
        "usual": fmean(usual),
        "least usual": min(usual),
        "telling words": len(telling),
        "share of them": len(telling) / (len(found) + 1),
        "rarest of them": min(map(lexicon.count, telling), default=13),
        "of them elsewhere": sum(post.words[word] > 1 for word in telling),
        "most topical": topicality[-1],
        "next most topical": topicality[-2],
        "topical words": sum(value > -1.5 for value in topicality),
        "mean topicality": fmean(map(lexicon.topicality, topical)),
        "least topical": min(map(lexicon.topicality, topical)),
        "topics outside phrases": sum(w in post.tag_words or is_name(w) for w in outside),
        "numbers": sum(map(str.isdigit, found)),
        "says how": bool(re.search(r"\b(?:how (?:to|can|do)|using|want to|need to)\b", text)),
        "in title": sum(len(word) > 3 and word in title for word in topical),
        "repeated": sum(post.words[word] > 1 for word in topical),
        "in its code": sum(word in post.lower_names_in_code for word in topical),
    }
    pairs = map(" ".join, pairwise(["^", *terms, "$"]))
    stems = (f"{term[:5]}-" for term in terms if len(term) > 5)
    cues = ["bias", candidate.part, f"length {len(found).bit_length()}", *terms, *pairs, *stems]
    return Example(measures, cues + [f"phrase {phrase.lastgroup}" for phrase in phrases])


def examples(post: Post, paragraphs: list[Paragraph]) -> Iterator[tuple[Candidate, Example]]:
    spans = [(p, *span) for p in paragraphs if p.is_plain for span in sentences(p.text)]
    for place, span in enumerate(spans):
        left = len(spans) - place - 1
        for candidate in _parts(*span):
            is_content = _is_content(candidate.text, post)
            if _may_go(candidate, post, not left) and (
                not is_content or _is_signature(candidate, post, left)
            ):
                yield candidate, _example(candidate, post, place, left)


def _names_the_subject(found: Candidate) -> bool:
    """As "I am new to kilns and" does, if "I want to fire one" follows."""
    topic = re.search(r"(?i)\b(?:new\w*|beginner|noob) (?:to|in|with|at) (\w+)", found.text)
    following = found.paragraph.text[found.end : found.end + 120].lstrip()
    refers = _STANDS_FOR.match(following)
    return bool(topic and refers and topic[1].lower() not in refers[0].lower())


def _is_needed(found: Candidate, measures: dict[str, float]) -> bool:
    """Whether it leads up to what follows, ends what went before, or says what would answer."""
    text, paragraph = found.text.strip(), found.paragraph
    after = paragraph.after if measures["ends paragraph"] else None
    is_set_off = after and (after.is_code or after.quoted or after.margin)
    ends_open = _LEADS_UP.search(text[-20:]) or (text.endswith(":") and found.part == "sentence")
    is_remnant = text.islower() and " " not in text and not re.match("th|he|hi|pl|an|ch|re", text)
    states_goal = _GOAL.search(text) and measures["telling words"] > 1
    tells = states_goal or (_TELLS.search(text) and (measures["telling words"] or "?" in text))
    return bool((is_set_off and ends_open) or is_remnant or tells or _names_the_subject(found))


def _offered(post: Post, paragraphs: list[Paragraph]) -> Iterator[tuple[Candidate, bool]]:
    """Each likely candidate, and whether it is sure."""
    scored = [(found, e, chance("noise", e)) for found, e in examples(post, paragraphs)]
    cuts = {
        (found.paragraph.start, found.start if found.part == "leading" else found.end): found
        for found, _, value in scored
        if found.part in ("leading", "trailing") and value >= SURE_IF_TELLING
    }
    for found, example, value in scored:
        measures = example.measures
        first, last = (cuts.get((found.paragraph.start, n)) for n in (found.start, found.end))
        start = first.end if first and first.part == "leading" else found.start
        end = last.start if last and last.part == "trailing" else found.end
        # "Hi all, my kiln is cold" looks like noise for its greeting, so judge the rest alone.
        if found.part == "sentence" and 0 < end - start < len(found.text):
            place = int(measures["sentences before"]), int(measures["sentences after"])
            rest = _example(found._replace(start=start, end=end), post, *place)
            if rest.measures["telling words"]:
                value = min(value, chance("noise", rest))
        if _is_signature(found, post, int(measures["sentences after"])):
            yield found, True
        elif value >= OFFERED:
            needed = SURE_IF_TELLING if measures["telling words"] else SURE
            yield found, value >= needed and not _is_needed(found, measures)


def _chosen(post: Post, paragraphs: list[Paragraph]) -> list[tuple[Candidate, bool]]:
    """The candidates to offer, in order, with neighbours in one paragraph joined."""
    offered = list(_offered(post, paragraphs))
    taken, kept = bytearray(len(post.markdown)), []
    for found, on in sorted(offered, key=lambda entry: (not entry[1], -len(entry[0].text))):
        start, end = found.paragraph.start + found.start, found.paragraph.start + found.end
        if not any(taken[start:end]):
            taken[start:end] = b"\1" * (end - start)
            kept.append((start, found, on))
    joined: list[tuple[Candidate, bool]] = []
    for _, found, on in sorted(kept, key=lambda entry: entry[0]):
        last, was_on = joined[-1] if joined else (found, not on)
        is_next = last.paragraph is found.paragraph and on == was_on
        if is_next and not found.paragraph.text[last.end : found.start].strip():
            if found.part == "trailing" and last.part == "leading":
                found = found._replace(part="sentence", new="")
            if last.part == "sentence" or found.part == "sentence" and not last.new:
                joined[-1] = found._replace(start=last.start), on
                continue
        joined.append((found, on))
    return joined


def _paragraph_removal(paragraph: Paragraph, on: bool, follows_prose: bool) -> Change | None:
    before, after, end = paragraph.before, paragraph.after, paragraph.lines[-1].end
    if before is None:
        return Change(0, after.start, "", Kind.NOISE, on) if after else None
    if after and after.role is not Role.KEPT:
        # Without the paragraph between them, two blocks, lists or quotations would become one.
        is_set_off = after.is_code or after.margin or after.quoted or after.text.startswith("  ")
        if (is_set_off and not follows_prose) or after.number == paragraph.lines[-1].number + 1:
            return None
    return Change(before.end, end, "", Kind.NOISE, on)


def _removal(found: Candidate, on: bool, post: Post, follows_prose: bool) -> Change | None:
    """The change that takes a candidate out, with the white space that would be left over."""
    paragraph, start, end, part, new = found
    text, offset = paragraph.text, paragraph.start
    if not text[:start].strip() and not text[end:].strip() and not new:
        return _paragraph_removal(paragraph, on, follows_prose)
    if text[start - 1 : start] == MARKUP and post.markdown[offset + start - 1] == "*" and not new:
        if text[end : end + 1] == MARKUP:
            return None  # a pair of marks would be left with nothing between them
        end += len(text[end:]) - len(text[end:].lstrip(" "))  # no space may follow an opening mark
    head, tail = text[:start], text[end:]
    if (
        part == "sentence"
        and (not head.strip() or head.rstrip(" ").endswith("\n"))
        and tail.strip()
    ):
        end += len(tail) - len(tail.lstrip(" \t\n"))
        if not re.match(r"[A-Za-z\x00\x1f]", text[end:]):
            return None  # what follows might turn into a list or a heading
    elif part == "sentence" and (tail[:1].isspace() or not tail):
        start = len(head.rstrip(" \t\n"))
    marks = "".join(post.markdown[offset + n] for n in range(start, end) if text[n] == MARKUP)
    if re.sub(r"<br ?/?>", "", marks):
        return None  # half of a pair of marks would be left
    return Change(offset + start, offset + end, new, Kind.NOISE, on)


def removals(post: Post, paragraphs: list[Paragraph]) -> list[Change]:
    chosen = _chosen(post, paragraphs)
    letters = sum(sum(map(str.isalpha, paragraph.text)) for paragraph in paragraphs)
    # A post that is all noise needs closing, and no choice of fixes may leave it empty.
    for fewer in ([entry for entry in chosen if entry[1]], []):
        if sum(sum(map(str.isalpha, found.text)) for found, _ in chosen) >= letters:
            chosen = fewer
    whole = {f.paragraph.start for f, _ in chosen if f.text.strip() == f.paragraph.text.strip()}
    follows_prose, is_prose = {}, False  # prose that stays, with only noise after it
    for previous, paragraph in zip([None, *paragraphs], paragraphs, strict=False):
        if previous is None or previous.lines[-1] is not paragraph.before or not previous.is_plain:
            is_prose = False
        elif previous.start not in whole:
            is_prose = True
        follows_prose[paragraph.start] = is_prose
    changes = (_removal(f, on, post, follows_prose[f.paragraph.start]) for f, on in chosen)
    return sorted(filter(None, changes), key=lambda change: not change.on)
