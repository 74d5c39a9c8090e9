"""Code2Que's view of a question: NLTK tokens of its code, without comments or literals."""

import re
from collections.abc import Sequence

from model.pointer.text.passages import Part, Passage
from model.pointer.text.source import Source, SourceBuilder
from model.pointer.text.vocabulary import PAD, Vocabulary
from model.questions.question import Question
from model.text.extract import Content, extract
from model.text.privacy import scrub

MAX_TOKENS = 128
QUESTION_WORDS = frozenset(["how", "what", "why", "which", "when"])
_SLASHES = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
COMMENTS = {
    "python": r"#[^\n]*|\"\"\".*?(?:\"\"\"|\Z)|'''.*?(?:'''|\Z)",
    "java": _SLASHES,
    "javascript": _SLASHES,
    "c#": _SLASHES,
    "sql": r"--[^\n]*|/\*.*?(?:\*/|\Z)",
}
_STRING = r""""(?:\\.|[^"\\\n]){0,500}"|'(?:\\.|[^'\\\n]){0,500}'"""
_NUMBER = r"(?<![\w.])(?:0[xX][0-9a-fA-F]+|\d+(?:\.\d+)?(?:[eE][+-]?\d+)?)[fFdDlLmM]?\b"
_LEXERS = {
    language: re.compile(f"({comment})|({_STRING})|({_NUMBER})", re.DOTALL)
    for language, comment in (COMMENTS | {"": _SLASHES}).items()
}


def language_of(tags: Sequence[str]) -> str:
    return next((tag for tag in tags if tag in COMMENTS), "")


def code_of(content: Content) -> str:
    """Everything in <code> tags, as in the paper: blocks and inline spans, in order."""
    spans = ([b.text] if b.code else b.text.split("`")[1::2] for b in content.blocks)
    return "\n".join(span for found in spans for span in found)


def _tokenize(text: str) -> list[str]:
    from nltk.tokenize import wordpunct_tokenize  # slow to import, and only this preset needs it

    return list(wordpunct_tokenize(text))


def code_tokens(code: str, language: str) -> list[str]:
    def mask(match: re.Match[str]) -> str:
        _, string, number = match.groups()
        return " STRING " if string else " NUMBER " if number else " "

    return _tokenize(scrub(_LEXERS[language].sub(mask, code[:20_000])))


def pair_tokens(question: Question) -> list[str]:
    """The code's tokens if the question passes the paper's filters, else nothing."""
    title = _tokenize((question.references[0] if question.references else question.title).lower())
    language = language_of(question.tags)
    liked = question.score is None or question.score >= 1
    if not (language and liked and 4 <= len(title) <= 16 and QUESTION_WORDS.intersection(title)):
        return []
    tokens = code_tokens(code_of(extract(question.body)), language)
    return tokens if 16 <= len(tokens) <= MAX_TOKENS else []


def read_code(tags: Sequence[str], content: Content, vocabulary: Vocabulary) -> Source:
    tokens = code_tokens(code_of(content), language_of(tags))[:MAX_TOKENS]
    builder = SourceBuilder([Passage(Part.CODE, "", tokens)], vocabulary, Part.CODE)
    for at, token in enumerate(tokens, 1):
        builder.add_token(token.lower(), 0)  # this network reads no features
        builder.add_span(token, Part.CODE, at, at + 1, PAD)
    return builder.source
