"""The promises that every draft keeps, whichever model wrote it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from model.drafting.copying import garbled, is_balanced, misquoted
from model.drafting.names import invented
from model.drafting.prepare import Prepared
from model.drafting.rules import broken_rule, refused_word
from model.text.privacy import scrub
from model.text.words import FORMULA

_MARKUP = re.compile(r"[\\{}^_]")  # a formula without any reads the same outside its dollars


@dataclass(frozen=True)
class Original:
    """A question's text, as drafts are checked against it."""

    title: str
    body: str
    formulas: list[str]
    text: str  # title, tags and body, less the formulas, so that no part of one is a source

    @classmethod
    def of(cls, prepared: Prepared) -> "Original":
        content = prepared.content
        text = content.with_heading(prepared.title, prepared.tags)
        formulas = FORMULA.findall("\n".join([prepared.title, *content.prose]))
        if marked_up := set(filter(_MARKUP.search, formulas)):
            text = FORMULA.sub(lambda found: " " if found[0] in marked_up else found[0], text)
        body = " ".join(block.text for block in content.blocks)
        return cls(prepared.title, body, formulas, text)

    def without_formulas(self, title: str) -> str:
        """The title less the formulas that it copies whole, be they inline or displayed."""
        whole = {formula.strip("$ ") for formula in self.formulas}
        return FORMULA.sub(lambda found: "x" if found[0].strip("$ ") in whole else found[0], title)


def broken_promise(title: str, original: Original, refused: Iterable[str] = ()) -> str | None:
    """Why a draft may not be shown, if it may not."""
    if reason := broken_rule(title):
        return reason
    if word := refused_word(title, refused):
        return f"it has the refused word {word}"
    if scrub(title) != title:
        return "it holds something private"
    if not is_balanced(title):
        return "it has a bracket or a quote mark without its partner"
    if quotations := misquoted(title, original.title, original.body):
        return f"it misquotes: {quotations[0]}"
    words = original.without_formulas(title)
    if names := invented(words, original.text):
        return f"it invents {names[0]}"
    if code := garbled(words, original.text):
        return f"it garbles {code[0]}"
    return None
