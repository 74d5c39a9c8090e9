"""Between the web tool's fields and the model."""

import html
from dataclasses import replace
from typing import Any

from model.questions.question import MAX_BODY, Question
from model.questions.readers.rows import OVER_LIMIT, Skip, to_question, within_limits
from model.questions.sites import site_typed
from model.text.extract import extract
from model.text.words import content_words, parts, split


def as_question(fields: Any) -> Question:
    """Takes a question's own fields, or `code`, `language` and `description`.

    Raises Skip if they make no question.
    """
    if not isinstance(fields, dict):
        raise Skip("send a JSON object")
    # A browser sends each line break that was typed as two characters.
    row = {"tags": fields.get("language")} | {
        name: value.replace("\r\n", "\n") if isinstance(value, str) else value
        for name, value in fields.items()
    }
    body, markdown, description, code = (
        str(row.get(name) or "") for name in ("body", "markdown", "description", "code")
    )
    if max(len(body), len(markdown)) + len(description) + len(code) > MAX_BODY:
        raise Skip(OVER_LIMIT)
    if isinstance(site := row.get("site"), str):
        row["site"] = site_typed(site)
    lines = description.splitlines()
    prose = "".join(f"<p>{html.escape(line)}</p>" for line in lines if line.strip())
    if body or markdown:
        question = to_question(row)
        question = replace(question, body=prose + question.body)
    else:
        question = to_question(row | {"body": prose})
    # The limit is on what was typed. As HTML that can be longer, and the models read no further.
    return within_limits(replace(question, body=question.body[:MAX_BODY]))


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
