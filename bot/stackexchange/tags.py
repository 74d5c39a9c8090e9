"""The tags in the config, under the names that each site has for them."""

from collections.abc import Iterable
from unicodedata import normalize

from sqlite_utils import Database

from bot.config import Channel, Config
from storage import facts
from storage.facts import Tag
from storage.log import Entry


def configured(config: Config, site: str) -> list[str]:
    settings = config.sites[site]
    routed = (c.tags for c in config.channels.values() if not c.sites or site in c.sites)
    return sorted({*settings.tags, *settings.exclude_tags}.union(*routed))


def stored_tag(db: Database, site: str, tag: str) -> Tag:
    return facts.TAG.get(db, f"{site} {tag}")


def with_site_names(db: Database, site: str, tags: Iterable[str]) -> set[str]:
    names = (name for tag in tags for name in (tag, stored_tag(db, site, tag).name))
    return {normalize("NFC", name) for name in names if name}


def follows(db: Database, channel: Channel, entry: Entry) -> bool:
    """Whether the channel takes reports of the question's site and tags."""
    tags = with_site_names(db, entry.site, channel.tags)
    return (
        channel.reports
        and (not channel.sites or entry.site in channel.sites)
        and (not tags or not tags.isdisjoint(entry.tags))
    )


def unknown(db: Database, config: Config) -> list[str]:
    """The tags that were asked about, and that no site has."""
    verdicts = [
        (tag, stored_tag(db, site, tag))
        for site in config.sites
        for tag in configured(config, site)
    ]
    known = {tag for tag, stored in verdicts if stored.name or not stored.checked_at}
    return sorted({tag for tag, _ in verdicts} - known)
