"""What a site's rules and settings permit. Everything shown or handed over passes through here."""

from dataclasses import replace
from enum import Enum

from bot.config import Config
from model.drafting.suggestion import Suggestion
from model.questions.sites import NETWORK
from storage.log import Entry

# As listed on Meta Stack Exchange (question 396626) in February 2024
BANS_GENERATED_TEXT = frozenset(
    """stackoverflow pt.stackoverflow es.stackoverflow askubuntu superuser stackapps meta unix
    academia math diy politics scifi softwareengineering worldbuilding mechanics latin writing
    langdev dba money retrocomputing boardgames codereview movies crafts pets chemistry""".split()
)


class DraftPolicy(Enum):
    """How far a site's drafts may go."""

    HIDDEN = "hidden"  # nobody sees them
    SHOWN = "shown"  # reviewers see and judge them, but write the title themselves
    HANDED_OVER = "handed over"  # they reach the clipboard and the edit form


def _is_meta(site: str) -> bool:
    return "meta" in site.split(".")


def _main_site(site: str) -> str:
    """A site's meta shares its rules."""
    return site.removeprefix("meta.").removesuffix(".meta")


def drafts_on(site: str, config: Config) -> DraftPolicy:
    setting = config.site(site).drafts
    if setting is not None:
        return DraftPolicy.HANDED_OVER if setting else DraftPolicy.HIDDEN
    banned = _main_site(site or config.first_site) in BANS_GENERATED_TEXT
    return DraftPolicy.SHOWN if banned else DraftPolicy.HANDED_OVER


def is_known(site: str, config: Config) -> bool:
    return not site or site in config.sites or _main_site(site) in NETWORK


def may_reach_server(site: str, config: Config) -> bool:
    """Whether the site's questions may be sent to the operator's model server."""
    server = config.model.server
    return server is not None and (server.private_sites or _main_site(site) in NETWORK)


def server_drafts_for(site: str, config: Config) -> bool:
    return may_reach_server(site, config) and drafts_on(site, config) is not DraftPolicy.HIDDEN


def drafts_on_typed(site: str, config: Config) -> DraftPolicy:
    """For a name that a person typed. An unknown one may mean any site, so it lifts no ban."""
    if is_known(site, config):
        return drafts_on(site, config)
    hidden = any(settings.drafts is False for settings in config.sites.values())
    return DraftPolicy.HIDDEN if hidden else DraftPolicy.SHOWN


def permitted(entry: Entry, config: Config) -> Entry:
    """The entry as it may be shown."""
    hidden = drafts_on(entry.site, config) is DraftPolicy.HIDDEN
    return replace(entry, titles=[], passage="") if hidden else entry


def for_site(suggestion: Suggestion, site: str, config: Config) -> Suggestion:
    """A model's suggestion under the site's settings for drafts and for its threshold."""
    hidden = drafts_on(site, config) is DraftPolicy.HIDDEN
    if hidden:
        suggestion = suggestion.without_drafts()
    if (threshold := config.site(site).threshold) is None:
        if suggestion.report and not hidden and _is_meta(site or config.first_site):
            # Drafts often misread a discussion, so there they go no further than the second tier.
            return replace(suggestion, report=False, surest=False, surely_bad=True)
        return suggestion
    report = suggestion.confidence > 0 and suggestion.confidence >= threshold
    return replace(suggestion, report=report, surest=report and suggestion.surest)
