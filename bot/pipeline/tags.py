"""Learn what each site calls the tags that people give, since a synonym matches no question."""

import logging
from collections import Counter
from collections.abc import Iterable

from sqlite_utils import Database

from bot.home import Home
from bot.stackexchange.client import Client, Refusal
from bot.stackexchange.tags import stored_tag
from storage import facts
from storage.facts import Tag

RECHECK_DOUBTFUL, RECHECK_KNOWN = 6 * 3600, 30 * 86400
CANDIDATES = 5  # of the tags on its questions, for the one that a synonym stands for
logger = logging.getLogger("bot")


def _carried(client: Client, site: str, tag: str) -> Counter[str]:
    """The tags on the newest questions that the site gives for this one."""
    return Counter(name for asked in client.newest(site, tag).questions for name in asked.tags)


def _ask(client: Client, site: str, tag: str) -> tuple[str, bool]:
    """The site's name for the tag, and whether two replies bear that out.

    What the API says about a synonym is not documented, and an old question may still carry one.
    So neither the tag's info nor its questions are believed alone.
    """
    named = client.tag_names(site, tag)
    carried = _carried(client, site, tag)
    for name in named:
        if carried and carried[name] == max(carried.values()):
            return name, True
    candidates = sorted({*named, *(name for name, _ in carried.most_common(CANDIDATES))} - {tag})
    if candidates and (main := client.main_tag(site, tag, candidates)):
        return main, True
    return (tag if tag in named or tag in carried else ""), False


def learn(home: Home, db: Database, client: Client, site: str, tags: Iterable[str]) -> None:
    for tag in tags:
        known, now = stored_tag(db, site, tag), home.clock.now()
        lasts = RECHECK_KNOWN if known.confirmed else RECHECK_DOUBTFUL
        if 0 <= now - known.checked_at < lasts or not client.allowance.can_spare():
            continue
        try:
            name, confirmed = _ask(client, site, tag)
        except Refusal:
            # Polling goes on, unless this may be a synonym, whose questions it would pass over.
            if not known.name and tag not in _carried(client, site, tag):
                raise
            name, confirmed = tag, False
        if not confirmed:  # an odd reply must not change what the polls pass over
            name = known.name or name
        facts.TAG.put(db, Tag(name, now, confirmed), f"{site} {tag}")
        if not name:
            logger.warning("%s: no question has the tag %s; is it misspelled?", site, tag)
        elif name not in (tag, known.name):
            logger.info("%s: the tag %s stands for %s", site, tag, name)
