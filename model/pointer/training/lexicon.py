"""Learn the output vocabulary and the usual casing of names from training titles."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from tokenizers import Tokenizer

from model.pointer.text.vocabulary import SPECIAL, Vocabulary
from model.questions.question import Question
from model.text.words import CAPITAL, is_word, shape, split

SIZE = 5000
PUNCTUATION = ("?", ",", ".", ":", '"', "'", "(", ")", "()", "-", "/", "'s")
EDITED_WEIGHT = 10  # an editor's casing counts for this many askers'
_PLAIN = re.compile(r"[a-z]+(?:[-'][a-z]+)?")


def learn_forms(titles: Iterable[tuple[str, int]]) -> dict[str, list[str]]:
    """Each word's spellings inside titles, commonest first, unless it is always lower case."""
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    for title, weight in titles:
        words = [word for word in split(title)[1:] if is_word(word)]
        if weight > 1 or sum(shape(word) == CAPITAL for word in words) < 0.4 * len(words):
            for word in words:
                seen[word.lower()][word] += weight
    forms = {}
    for key, counts in seen.items():
        total = counts.total()
        common = [form for form, count in counts.most_common(3) if count >= 0.08 * total]
        if total >= 2 * EDITED_WEIGHT and common != [key]:
            forms[key] = common
    return forms


def learn_vocabulary(edited: list[Question], titles: list[str], tokenizer: Tokenizer) -> Vocabulary:
    """Keep common words that are English, rather than the name of a product or a function."""
    weighted = [(q.references[0], EDITED_WEIGHT) for q in edited] + [(t, 1) for t in titles]
    forms = learn_forms(weighted)
    counts: Counter[str] = Counter()
    for title, weight in weighted:
        counts.update(dict.fromkeys(split(title.lower()), weight))
    used: Counter[str] = Counter()
    tagged: Counter[str] = Counter()
    unprompted: Counter[str] = Counter()
    for question in edited:
        text = f"{question.title} {question.body} {question.tags}".lower()
        for word in set(split(question.references[0].lower())):
            used[word] += 1
            tagged[word] += word in question.tags
            unprompted[word] += word not in text
    english = dict(tokenizer.compile().get_vocab())

    def plain(word: str) -> bool:
        if not _PLAIN.fullmatch(word) or len(word) < 2 or forms.get(word, [word])[0] != word:
            return word in ("a", "i")
        if tagged[word] > 0.3 * used[word] and unprompted[word] < 0.03 * used[word] + 3:
            return False
        inflected = re.sub(r"(?:ing|ed|es|s)$", "", word)
        known = {word, inflected, inflected + "e"} & english.keys()
        return unprompted[word] >= 2 or (bool(known) and (len(word) > 3 or used[word] > 20))

    words = [*SPECIAL, *PUNCTUATION, *(word for word, _ in counts.most_common() if plain(word))]
    return Vocabulary(words[:SIZE], forms, tokenizer)
