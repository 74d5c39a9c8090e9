"""What a post needs that no fix may do, since it would take rewording or retyping."""

import re
from itertools import pairwise

from model.editing import lexicon
from model.editing.classifier import Example, chance
from model.editing.layout import Paragraph, Post, Role
from model.editing.sentences import sentences

HEAVY = 0.4  # the chance from which grammar is named
WALL = 750  # characters in a paragraph

_PICTURE = re.compile(r"!\[|<img |//i\.(?:stack\.imgur\.com|sstatic\.net)/")
_OF_CODE = re.compile(
    r"\b(?:code|error|exception|stack ?trace|traceback|log|logcat|query)\b[^.?!\n]{0,40}[.:]?\W*\Z"
    r"|(?:screenshot|image|picture|pic) of (?:the |my )?(?:code|error)",
    re.IGNORECASE,
)


def grammar_example(paragraphs: list[Paragraph]) -> Example:
    prose = "\n".join(paragraph.text for paragraph in paragraphs)[:3000]
    tokens = [lexicon.token_of(found) for found in lexicon.TOKEN.finditer(prose)]
    pairs = [
        p for p in pairwise(tokens) if min(map(lexicon.count, p)) > 6.5 and "".join(p).isalpha()
    ]
    # How much commoner each pair is than its two words would make it by chance
    fits = [lexicon.count(*pair) - sum(map(lexicon.count, pair)) + 16.5 for pair in pairs] or [0]
    lengths = [prose.count(" ", *span) for span in sentences(prose)] or [0]
    size = len(tokens) + 1
    measures: dict[str, float] = {
        "tokens": size,
        "mean fit": sum(fits) / len(fits),
        "misfits": sum(fit < -1 for fit in fits),
        "share of misfits": sum(fit < -1 for fit in fits) / len(fits),
        "articles": sum(token in ("a", "an", "the") for token in tokens) / size,
        "small i": len(re.findall(r"\bi ", prose)) / size,
        "unknown": sum(token.isalpha() and lexicon.count(token) < 2 for token in tokens) / size,
        "small starts": len(re.findall(r"(?:^|[.?] *)[a-z]+ ", prose, re.MULTILINE)) / size,
        "longest sentence": max(lengths),
        "mean sentence": sum(lengths) / len(lengths),
        "commas": tokens.count(",") / size,
        "contractions": sum("'" in token for token in tokens) / size,
    }
    return Example(measures, ["bias", *(token for token in tokens if lexicon.count(token) > 7)])


def _has_code_in_picture(post: Post) -> bool:
    for place, line in enumerate(post.filled):
        picture = None if line.is_code else _PICTURE.search(line.text)
        if picture and line.role is not Role.KEPT:
            earlier = (
                post.filled[place - 1].text if place and not post.filled[place - 1].is_code else ""
            )
            caption = line.text[picture.end() :].partition("]")[0][:80]
            if _OF_CODE.search(
                f"{earlier} {line.text[: picture.start()]}"[-120:]
            ) or _OF_CODE.search(caption):
                return True
    return False


def still_to_do(post: Post, paragraphs: list[Paragraph], is_english: bool) -> list[str]:
    longest = max(
        (len(p.text) for p in paragraphs if p.is_plain and "  \n" not in p.text), default=0
    )
    needs = {
        "not in English, so only formatted": not is_english,
        "mend the grammar": is_english and chance("grammar", grammar_example(paragraphs)) >= HEAVY,
        "split the long paragraph": longest > WALL,
        "code or an error seems to be in a picture": _has_code_in_picture(post),
    }
    return [phrase for phrase, is_needed in needs.items() if is_needed]
