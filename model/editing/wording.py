"""The fixes to a paragraph's words and marks, put together."""

from collections.abc import Iterable

from model.editing import capitals, punctuation, spelling
from model.editing.fix import Change, Kind
from model.editing.layout import Paragraph, Post
from model.editing.markup import HIDDEN, hide_quoted
from model.editing.sentences import stands_free, words


def own_words(paragraph: Paragraph, code: Iterable[Change]) -> str:
    """The paragraph with quotations hidden, and the code that is about to get backticks."""
    text = list(paragraph.text)
    for change in code:
        start, end = change.start - paragraph.start, change.end - paragraph.start
        text[start:end] = HIDDEN * (end - start)
    return hide_quoted("".join(text))


def word_changes(paragraph: Paragraph, text: str, post: Post) -> list[Change]:
    """`text` is the paragraph's `own_words`. Where two changes overlap, the better comes first."""
    found = words(text)
    changes = [
        *punctuation.apostrophes(text, found),
        *capitals.names(text, found, post),
        *capitals.pronouns(text, found),
        *capitals.stray_capitals(text),
        *spelling.corrections(text, found, post),
    ]
    starts = capitals.sentence_starts(paragraph, text, post)
    changes = [
        change._replace(new=capitals.capitalised(change.new))
        if change.start in starts and change.new.islower()
        else change
        for change in changes
    ]
    changes += [
        Change(word.start, word.end, capitals.capitalised(word.text), Kind.CAPITALS)
        for word in found
        if word.start in starts
        and stands_free(text, word)
        and capitals.takes_capital(word.text, post)
    ]
    changes += [*punctuation.spacing(text), *punctuation.last_mark(paragraph, post)]
    offset = paragraph.start
    return [
        change._replace(start=offset + change.start, end=offset + change.end) for change in changes
    ]
