"""Learn what each site calls the tags in the config, since a synonym matches no question."""

import logging
from collections.abc import Iterable
from difflib import get_close_matches

from sqlite_utils import Database

from bot.home import Home
from bot.stackexchange.client import Client
from bot.stackexchange.tags import configured, stored_tag
from model.questions.question import Question
from storage import facts
from storage.facts import Tag

RECHECK_DOUBTFUL, RECHECK_KNOWN = 6 * 3600, 30 * 86400
logger = logging.getLogger("bot")


def _site_name(tag: str, tagged: Iterable[Question]) -> str:
    """Asked for a synonym, the API answers with questions that share the tag it stands for."""
    tag_sets = [set(question.tags) for question in tagged]
    if any(tag in tags for tags in tag_sets):
        return tag
    shared = set.intersection(*tag_sets) if tag_sets else set()
    return next(iter(get_close_matches(tag, sorted(shared), n=1, cutoff=0)), "")


def learn(home: Home, db: Database, client: Client, site: str) -> None:
    for tag in configured(home.config, site):
        known, now = stored_tag(db, site, tag), home.clock.now()
        lasts = RECHECK_KNOWN if known.name == tag else RECHECK_DOUBTFUL
        if 0 <= now - known.checked_at < lasts or not client.allowance.can_spare():
            continue
        tagged = client.newest(site, tag).questions
        if _site_name(tag, tagged) != tag:  # one odd reply must not change what the polls pass over
            tagged += client.most_voted(site, [tag], "", 1, None).questions
        name = _site_name(tag, tagged) or known.name
        facts.TAG.put(db, Tag(name, now), f"{site} {tag}")
        if not name:
            logger.warning("%s: no question has the tag %s; is it misspelled?", site, tag)
        elif name not in (tag, known.name):
            logger.info("%s: the tag %s stands for %s", site, tag, name)
