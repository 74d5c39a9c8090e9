"""Mend misspelled words: list what each might have been, and rank that by the words around it."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from model.editing import lexicon
from model.editing.capitals import capitalised, may_be_identifier
from model.editing.classifier import NEVER, Example, chance
from model.editing.fix import Change, Kind
from model.editing.layout import Post
from model.editing.lexicon import count
from model.editing.names import ALSO_WORDS, NAMES, is_name
from model.editing.punctuation import CONTRACTIONS
from model.editing.sentences import Word, stands_free
from model.editing.slips import SLIPS, pairs, slips_in_phrases
from model.text.words import FUNCTION_WORDS

OFFERED, SURE = 0.25, 0.75  # chances
SURE_OF_NO_WORD = 0.3  # where the asker wrote what hardly anyone does
RIVALS = 5  # candidates that are ranked for a word, at most
EVERYDAY = 3000  # a real word may be a slip for one of the so many commonest
ALL_TOKENS = 16.5  # the log of the number that were counted
BACKING_OFF = 1.0  # what a shorter context costs, as a log


# Words that are taken for each other though they are not one keystroke apart, or are both common
_CONFUSED = pairs(
    """then:than than:then to:too too:to there:their their:there loose:lose loosing:losing
    weather:whether wether:whether setup:set_up login:log_in logout:log_out anyway:any_way
    cause:because it's:its you're:your your:you're whose:who's where:were were:where of:off
    affect:effect effect:affect advice:advise advise:advice threw:through trough:through
    though:through though:thought thought:though quite:quiet quit:quite except:expect expect:except
    accept:except expect:accept know:now now:know no:know write:right right:write hole:whole
    sight:site peace:piece chose:choose choose:chose choosen:chosen past:paste
    everyday:every_day maybe:may_be backup:back_up lookup:look_up workout:work_out im:in
    u:you ur:your r:are n:and iam:i_am wont:want its:it bellow:below principle:principal
    threat:treat massage:message filed:field form:from from:form dose:does tanks:thanks
    tired:tried an:and and:an sever:server serve:server specially:especially
    fro:for fro:from seamed:seemed became:become sometime:sometimes event:even"""
)
_NEVER_TWICE = frozenset(
    "the an and but of with from my have are be when how would will can".split()
)
_PARTICLES = ("up", "down", "in", "out")
_ENDINGS = re.compile(r"(?:e?[sd]|ing|e|t|n|ly|'s)\Z")
_KEYBOARD = "qwertyuiop asdfghjkl zxcvbnm"
_SOURCES = ("near", "split", "joined", "confused", "doubled")


class Candidate(NamedTuple):
    word: Word
    end: int  # past the next word, if the two become one
    new: str  # in lower case
    source: str


def _likelihood(tokens: list[str]) -> float:
    """The log of the chance of all the tokens but the first two, each given those before it."""
    total = 0.0
    for a, b, c in zip(tokens, tokens[1:], tokens[2:], strict=False):
        pair = count(b, c)
        if pair and (triple := count(a, b, c)):
            total += triple - max(triple, count(a, b))
        elif pair:
            total += pair - max(pair, count(b)) - BACKING_OFF
        else:
            total += count(c) - ALL_TOKENS - BACKING_OFF - max(0, count(b) - 8) / 2
    return total


@cache
def _words_by_length(most: int | None) -> dict[int, list[str]]:
    grouped: dict[int, list[str]] = {}
    for word in lexicon.common_words()[:most]:
        grouped.setdefault(len(word), []).append(word)
    return grouped


@lru_cache(maxsize=20_000)
def _near(word: str) -> list[str]:
    is_real = lexicon.is_word(word)
    reach = 1 if is_real or len(word) < 4 else 2 if len(word) < 9 else 3
    grouped = _words_by_length(EVERYDAY if is_real else None)
    found = [
        (3 * distance - count(other), other)
        for length in range(len(word) - reach, len(word) + reach + 1)
        for other, distance, _ in process.extract(
            word, grouped.get(length, []), scorer=OSA.distance, score_cutoff=reach, limit=30
        )
        # Another form of the same word is grammar, which is not ours to change.
        if distance
        and not (is_real and _ENDINGS.sub("", word) in (other, _ENDINGS.sub("", other)))
        and not (
            is_real and _ENDINGS.sub("", other) == word and len(word) > 3 and other[-1] in "sd"
        )
    ]
    return [other for _, other in sorted(found)[:12]]


@cache
def _confusions() -> dict[str, list[str]]:
    grouped: dict[str, list[str]] = {}
    for wrong, right in _CONFUSED:
        grouped.setdefault(wrong, []).append(right)
    return grouped


def _candidates(word: Word, following: Word | None) -> Iterator[Candidate]:
    lower, before, after = lexicon.plain(word.text), word.before[1], word.after[0]
    for new in _confusions().get(lower, ()):
        yield Candidate(word, word.end, new, "confused")
    if following:
        if lower == after and lower not in ("that", "had", "very"):
            yield Candidate(word, following.end, lower, "doubled")
        elif count(lower + after) > count(lower, after) + 1 and lexicon.is_word(lower + after):
            yield Candidate(word, following.end, lower + after, "joined")
    is_real = lexicon.is_word(lower) or lower.endswith("'s")
    fits = min(count(before, lower), count(lower, after)) > (2.5 if is_real else 4)
    if fits or len(lower) < 2 or is_name(lower) or lower.endswith("'s") or lower in CONTRACTIONS:
        return
    if lower.endswith("ys") and not is_real and lexicon.is_word(lower[:-2] + "ies"):
        yield Candidate(word, word.end, lower[:-2] + "ies", "confused")
        return
    for new in _near(lower):
        is_dialect = new.replace("iz", "is").replace("yz", "ys") == lower  # as in "deserialised"
        if new.replace("'", "") != lower and not is_dialect:
            yield Candidate(word, word.end, new, "near")
    for cut in range(1, len(lower) - 1) if not is_real else ():
        if count(lower[:cut], lower[cut:]) > 2.5 and lexicon.is_word(lower[cut:]):
            yield Candidate(word, word.end, f"{lower[:cut]} {lower[cut:]}", "split")


def _gain(candidate: Candidate) -> float:
    """How much likelier the text would be, as a log."""
    word = candidate.word
    taken = candidate.end > word.end
    old = [*word.before, lexicon.plain(word.text), *word.after[: 2 + taken]]
    new = [*word.before, *candidate.new.split(), *word.after[taken : 2 + taken]]
    return _likelihood(new) - _likelihood(old)


def _cost(candidate: Candidate) -> float:
    """How unlikely it is that the asker typed the word for this candidate."""
    old = lexicon.plain(candidate.word.text)
    if candidate.source != "near":
        return 7 if candidate.source == "split" else 2
    return 1.5 * lexicon.slip_cost(old, candidate.new) - 3 * lexicon.is_known_slip(
        old, candidate.new
    )


def _skeleton(word: str) -> str:
    """Roughly how a word sounds."""
    consonants = re.sub(r"(?<=.)[aeiouyh']", "", word.replace("ph", "f"))
    return re.sub(r"(.)\1+", r"\1", consonants.translate(str.maketrans("ckqz", "ssss")))


def _example(
    candidate: Candidate, gain: float, lead: float, others: list[Candidate], post: Post
) -> Example:
    """`lead` is the candidate's score over that of the best of the `others` for its word."""
    word, new = candidate.word, candidate.new
    old, before, after = lexicon.plain(word.text), word.before[1], word.after[0]
    first, last = new.split()[0], new.split()[-1]
    edits = [edit[1:] for edit in lexicon.edits(old, new)]
    keys = edits[0].replace(">", "") if edits else ""
    measures: dict[str, float] = {
        "source": _SOURCES.index(candidate.source),
        "gain": gain,
        "lead": lead,
        "gain in context": gain - count(new) + count(old),
        "cost": _cost(candidate),
        "gain less cost": gain - _cost(candidate),
        "cost over the least": _cost(candidate) - min(map(_cost, others), default=30),
        "nearer than others": min((OSA.distance(old, x.new) for x in others), default=4)
        - OSA.distance(old, new),
        "another is known": any(lexicon.is_known_slip(old, other.new) for other in others),
        "others": len(others),
        "only the ending": _ENDINGS.sub("", old) in (new, _ENDINGS.sub("", new)),
        "stem's count": count(_ENDINGS.sub("", old)) * bool(_ENDINGS.search(old)),
        "distance": OSA.distance(old, new),
        "share changed": OSA.normalized_distance(old, new),
        "length": len(old),
        "longer by": len(new) - len(old),
        "same letters": sorted(old) == sorted(new),
        "same sound": _skeleton(old) == _skeleton(new),
        "same but doubles": re.sub(r"(.)\1", r"\1", old) == re.sub(r"(.)\1", r"\1", new),
        "same start": old[0] == new[0],
        "same end": old[-1] == new[-1],
        "part of it": old.startswith(new) + 2 * old.endswith(new) + 4 * new.startswith(old),
        "next key": len(keys) == 2 and (keys in _KEYBOARD or keys[::-1] in _KEYBOARD),
        "known slip": lexicon.is_known_slip(old, new),
        "old is a word": lexicon.is_word(old) + lexicon.is_listed(old),
        "old's stem is a word": lexicon.is_word(_ENDINGS.sub("", old)),
        "new is a word": lexicon.is_word(last) + lexicon.is_listed(last),
        "old count": count(old),
        "new count": count(new),
        "commoner by": count(new) - count(old),
        "old in code": lexicon.in_blocks(word.text) + lexicon.in_spans(word.text),
        "old as a name": lexicon.as_written(old.title())
        + lexicon.as_written(old.upper())
        - count(old),
        "old before": count(before, old),
        "old after": count(old, after),
        "new before": count(before, first),
        "new after": count(last, after),
        "old between": count(before, old, after),
        "new between": count(before, new, after),
        "new triples": count(*word.before, first) + count(last, *word.after[:2]),
        "old triples": count(*word.before, old) + count(old, *word.after[:2]),
        "rarer neighbour": min(count(before), count(after)),
        "capital": word.text[0].isupper() * (1 if before == lexicon.EDGE else 2),
        "old in post": post.words[old],
        "new in post": post.words[new],
        "old in its code": old in post.lower_names_in_code or word.text in post.names_in_spans,
        "new in its code": new in post.lower_names_in_code,
        "old is a tag": old in post.tag_words,
        "new is a tag": new in post.tag_words,
    }
    pair = f"{old}>{new}"
    cues = [candidate.source, pair, f"from {old}", f"{pair} {after}", f"{before} {pair}"]
    return Example(measures, cues + [f"edit {edit}" for edit in edits])


def _is_open_to_change(text: str, word: Word) -> bool:
    is_plain = word.text.islower() or word.text[1:].islower()
    return is_plain and len(word.text) < 25 and stands_free(text, word)


def examples(text: str, words: list[Word], post: Post) -> Iterator[tuple[Candidate, Example]]:
    for word, following in zip(words, [*words[1:], None], strict=False):
        if not _is_open_to_change(text, word) or word.text.lower() in SLIPS:
            continue
        if following and (
            text[word.end : following.start] != " " or not stands_free(text, following)
        ):
            following = None
        is_real = lexicon.is_word(word.text)
        gains = {
            (found.end, found.new): (_gain(found), found)
            for found in reversed(list(_candidates(word, following)))
        }
        scores = {
            key: gain - _cost(found)
            for key, (gain, found) in gains.items()
            if gain > (3 if is_real and found.source == "near" else 0)
        }
        ranked = sorted(scores, key=lambda key: -scores[key])[:RIVALS]
        for key in ranked:
            rival = max(
                (scores[other] for other in ranked if other != key), default=scores[key] - 15
            )
            gain, found = gains[key]
            if scores[key] - rival > -6:
                others = [other for _, other in gains.values() if other is not found]
                yield found, _example(found, gain, scores[key] - rival, others, post)


def _cased_like(word: Word, new: str, post: Post) -> str:
    if new in NAMES and (new not in ALSO_WORDS or new in post.tag_words):
        return NAMES[new]
    return capitalised(new) if word.text[0].isupper() or new.startswith("i ") else new


def _is_term(candidate: Candidate, post: Post) -> bool:
    """Whether the asker seems to mean it: it recurs, or is paired with another unknown word."""
    word, old = candidate.word, lexicon.plain(candidate.word.text)
    if lexicon.is_known_slip(old, candidate.new) or post.words[candidate.new]:
        return False
    if sorted(old) == sorted(candidate.new) or candidate.new in post.tag_words:
        return False
    partner = word.after[1] if word.after[0] in ("and", "or") else ""
    is_paired = partner.isalpha() and not lexicon.is_listed(partner) and count(partner) < 3
    return is_paired or (post.words[old] > 1 and not lexicon.is_word(old))


def _may_start_on(candidate: Candidate, post: Post) -> bool:
    """The counts are of programmers' prose, and take other fields' words and names for slips."""
    word, new = candidate.word, candidate.new
    old = lexicon.plain(word.text)
    if word.text in post.names_in_code and not lexicon.is_word(old):
        return False
    if word.before[1] == lexicon.NUMBER and len(old) <= 3:
        return False  # an ordinal's ending or a unit, as in "5 th"
    if candidate.source == "split" and not CONTRACTIONS.keys().isdisjoint(new.split()):
        return False
    if candidate.source in ("near", "split") and _is_term(candidate, post):
        return False
    if candidate.source == "doubled" and new in ("and", "how"):
        return word.before[1] != "," and word.after[1] != "to"  # "a, and and b" for "and an"
    if new == "every day":
        return word.after[0] in FUNCTION_WORDS or not word.after[0].isalpha()
    if candidate.source != "near" or lexicon.is_known_slip(old, new) or new in post.tag_words:
        return True
    if word.text[0].isupper() and word.before[1] != lexicon.EDGE:
        return is_name(new) or post.words[new] > 0
    return not lexicon.is_word(old) or (
        2 < len(old) <= 4 and lexicon.count(old) < lexicon.count(new) - 3
    )


def _is_doubtful_join(candidate: Candidate, text: str) -> bool:
    """Such as "should look up", "log in to", "use less" and "through PUT", which are right."""
    word = candidate.word
    second = text[word.end + 1 : candidate.end]
    is_verb = second in _PARTICLES and word.before[1] not in ("a", "an", "the", "my", "on", "at")
    is_phrasal = word.text == "in" and word.before[1].startswith(("log", "sign", "plug", "check"))
    is_own_word = second == "less" or len(second) < 2 or not second.islower()
    # "any one element", where "any one can" is a slip
    counts = second == "one" and count("one", word.after[1]) > count("anyone", word.after[1]) + 1
    return is_verb or is_phrasal or counts or is_own_word


def _needed(candidate: Candidate, measures: dict[str, float]) -> float:
    """The chance from which a fix starts switched on."""
    old, new = lexicon.plain(candidate.word.text), candidate.new
    if candidate.source != "near":
        return SURE
    if measures["known slip"]:
        is_clear = not lexicon.is_listed(old) and len(old) >= 5 and not measures["another is known"]
        return SURE_OF_NO_WORD if is_clear else SURE
    has_rival = measures["lead"] < 2.5 or measures["another is known"]
    is_jargon = not measures["old is a word"] and (len(old) < 4 or count(old) > 3.5)
    is_plural = old.endswith("s") and lexicon.is_word(old[:-1]) and not old.endswith("ss")
    if has_rival or is_jargon or is_plural or measures["nearer than others"] < 0:
        return NEVER
    is_other_letter = len(old) == len(new) and not (
        measures["next key"] or measures["same letters"] or measures["same sound"]
    )
    is_slip = len(old) > 5 and count(old) < 2 and measures["distance"] == 1 and new not in old
    is_clear = is_slip and not is_other_letter and not lexicon.is_listed(old)
    return SURE_OF_NO_WORD if is_clear else SURE


def looks_misspelled(word: str) -> bool:
    """Whether it is a rare string of letters one keystroke from a word that is well known."""
    is_rare = word.isalpha() and len(word) > 4 and word[1:].islower() and count(word.lower()) < 3
    return (
        is_rare
        and not lexicon.is_listed(word)
        and any(
            OSA.distance(word.lower(), other) == 1 and count(other) > 4.5 and other not in word
            for other in _near(word.lower())
        )
    )


def corrections(text: str, words: list[Word], post: Post) -> Iterator[Change]:
    for word in words:
        new = SLIPS.get(word.text.lower())
        if new and _is_open_to_change(text, word) and word.text not in post.names_in_code:
            on = not may_be_identifier(text, word.start, word.end)
            yield Change(word.start, word.end, _cased_like(word, new, post), Kind.SPELLING, on)
    yield from slips_in_phrases(text)
    best: dict[Word, tuple[float, Candidate, Example]] = {}
    for candidate, example in examples(text, words, post):
        is_stutter = candidate.source == "doubled" and candidate.new in _NEVER_TWICE
        value = 1 if is_stutter else chance("spelling", example)
        if value >= best.get(candidate.word, (OFFERED,))[0]:
            best[candidate.word] = value, candidate, example
    for word, (value, candidate, example) in best.items():
        on = value >= _needed(candidate, example.measures) and _may_start_on(candidate, post)
        on = on and not (candidate.source == "joined" and _is_doubtful_join(candidate, text))
        yield Change(
            word.start, candidate.end, _cased_like(word, candidate.new, post), Kind.SPELLING, on
        )
