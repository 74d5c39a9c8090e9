"""Which language a post's code is highlighted as, on either screen."""

from collections.abc import Sequence
from functools import cache

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name

from model.text.code import LANGUAGES


def language_of(tags: Sequence[str]) -> str:
    """Empty if no tag names one."""
    stems = (tag.partition("-")[0] for tag in tags)  # as in python-3.x
    return next((stem for stem in stems if stem in LANGUAGES.values()), "")


@cache
def lexer_for(language: str) -> Lexer:
    name = "splus" if language == "r" else language
    return get_lexer_by_name(name, startinline=True, stripnl=False)
