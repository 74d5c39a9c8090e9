"""Plain rules for noise in a title: status marks, pleading, shouting and tag prefixes."""

import re
from collections.abc import Mapping, Sequence
from typing import Protocol

from model.drafting.rules import STATUSES
from model.text.words import split

_MARK = r"solved|resolved|urgent|help|beginner|newbie"
_STATUS = rf"[\[(](?:{_MARK}|{STATUSES}|updated|edited)[\])]"
_CRY = r"(?:please|pls|plz) help|help(?= me| please| needed)|thanks in advance|asap|please|pls|plz"
_PLEA = (
    rf"(?:{_CRY}|help|need help|urgent(?:ly)?|any (?:help|ideas?|suggestions?)|thanks)"
    r"(?: (?:me|needed|please))*"
)
_NOISE = re.compile(
    rf"^{_STATUS}|{_STATUS}$|^(?:{_MARK}) ?(?::|- )|^{_PLEA} ?[:,.!-]+"
    rf"|(?:(?<=[,.?!-]) ?{_PLEA}|(?<!\w)(?:{_CRY})(?: (?:me|needed|please))*)[ .!?]*$",
    re.IGNORECASE,
)
_LOOSE_ENDS = re.compile(r"^[ ,:]+|^-+ |(?:[ ,:]|(?<= )-)+$")
_PREFIX = re.compile(r"\[([^\]]{1,25})\] ?[:-]? ?(.+)|(.{1,25}?) ?(?::(?!:)| -| \|) (.+)")
_WORD = re.compile(r"(?<![\w.$@#:-])[A-Z]+(?:'[A-Z]+)?(?![\w(#+]|[.:-]+\w)")


class Spellings(Protocol):
    """What the rules need to know of a vocabulary."""

    @property
    def ids(self) -> Mapping[str, int]:
        """Its plain English words."""

    @property
    def forms(self) -> Mapping[str, list[str]]:
        """A name in lower case -> its spellings, commonest first."""


def is_noisy(title: str) -> bool:
    """Whether it starts or ends with a status mark or a plea."""
    return _NOISE.search(title) is not None


def without_noise(title: str) -> str:
    return _LOOSE_ENDS.sub("", _NOISE.sub("", _NOISE.sub("", title).strip()).strip())


def _unshout(title: str, code: str, vocabulary: Spellings) -> str:
    """Lower the case of English words, but not of those that the code has in capitals."""
    keep = set(re.findall(r"\w+", code))

    def calm(match: re.Match[str]) -> str:
        word = match.group().lower()
        if match.group() in keep or word == "i":
            return match.group()
        return word if word in vocabulary.ids else vocabulary.forms.get(word, [match.group()])[0]

    return _WORD.sub(calm, title)


def _move_tag(title: str, tags: Sequence[str], vocabulary: Spellings) -> str:
    match = _PREFIX.fullmatch(title)
    if not match:
        return title
    name, rest = (group.strip() for group in match.groups() if group)
    if name.lower().replace(" ", "-") not in tags or len(rest.split()) < 4:
        return title
    if f" {name.lower()} " in f" {' '.join(split(rest.lower()))} ":
        return rest
    name = vocabulary.forms.get(name.lower(), [name])[0]
    return f"{rest.rstrip('?. ')} in {name}{'?' if rest.endswith('?') else ''}"


def tidy(title: str, tags: Sequence[str], code: str, vocabulary: Spellings) -> str:
    title = without_noise(title)
    title = re.sub(
        r" ?\?[?!]+$| \?$", "?", re.sub(r"(?<=\w)[ !.]*[!.]$", "", " ".join(title.split()))
    )
    if len(_WORD.findall(title)) > max(3, 0.6 * len(title.split())):
        title = _unshout(title, code, vocabulary)
    title = _move_tag(title, tags, vocabulary)
    first = title.partition(" ")[0]
    if first.lower() in ("how", "why", "what") and title[-1].isalnum():
        title += "?"
    return title[:1].upper() + title[1:] if first in vocabulary.ids else title
