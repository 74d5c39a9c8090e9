"""Help in typing a tag, from what the log and earlier lookups know of a site's tags."""

from collections.abc import Sequence

from sqlite_utils import Database

from bot.review.choices import Choices
from storage import tags

OFFERED = 3


def named(db: Database, site: str, text: str, kept: Sequence[str]) -> list[str]:
    """The tags in a line of text, each under the site's own name unless it is one of `kept`."""
    names = tags.looked_up(db, site) | {tag: tag for tag in kept}
    typed = (word.strip("[]") for word in text.lower().replace(",", " ").split())
    return list(dict.fromkeys(names.get(tag, tag) for tag in typed if tag))


def completions(db: Database, choices: Choices, begun: str) -> list[str]:
    """A synonym's main tag, then the most used tags that begin so, then those that contain it."""
    site, begun = choices.card.entry.site, begun.lower()
    if not begun:
        return []
    names = tags.looked_up(db, site)
    found = [(tag, tag) for tag in tags.containing(db, site, begun)]
    found += [(tag, name) for tag, name in names.items() if begun in tag]
    found.sort(key=lambda pair: (pair[0] != begun, not pair[0].startswith(begun)))
    offers = dict.fromkeys(names.get(tag, name) for tag, name in found)
    present = set(choices.tags) - {names.get(begun, begun)}
    return [tag for tag in offers if tag not in present][:OFFERED]


def unknown(db: Database, choices: Choices) -> list[str]:
    """The added tags that the site may not have."""
    entry = choices.card.entry
    typed = [tag for tag in choices.added_tags if tag != entry.missing_tag]
    names = tags.looked_up(db, entry.site).values() if typed else ()
    return [t for t in typed if t not in names and t not in tags.containing(db, entry.site, t)]
