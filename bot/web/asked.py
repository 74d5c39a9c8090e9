"""Between the web tool's fields and the model."""

import html
from dataclasses import replace
from typing import Any

from model.questions.question import Question
from model.questions.readers.rows import Skip, to_question, within_limits
from model.text.extract import extract
from model.text.words import content_words, parts, split


def as_question(fields: Any) -> Question:
    """Takes a question's own fields, or `code`, `language` and `description`.

    Raises Skip if they make no question.
    """
    if not isinstance(fields, dict):
        raise Skip("send a JSON object")
    row = {"tags": fields.get("language")} | fields
    lines = str(fields.get("description") or "").splitlines()
    prose = "".join(f"<p>{html.escape(line)}</p>" for line in lines if line.strip())
    if not (fields.get("body") or fields.get("markdown")):
        return within_limits(to_question(row | {"body": prose}))
    question = to_question(row)
    return within_limits(replace(question, body=prose + question.body))


def marked(title: str, question: Question) -> list[tuple[str, bool]]:
    """The title in runs of text, each with whether it is a word copied from the question."""
    text = extract(question.body).with_heading(question.title, question.tags)
    copied = set(content_words(text))
    copied |= {word[start:end] for word in copied for start, end in parts(word)}
    runs, at = [], 0
    for word in split(title):
        start = title.index(word, at)
        runs += [(title[at:start], False), (word, word.lower() in copied)]
        at = start + len(word)
    return [run for run in runs if run[0]]
