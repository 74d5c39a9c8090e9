"""What a site's rules and settings permit. Everything shown or handed over passes through here."""

from dataclasses import replace
from enum import Enum

from bot.config import Config
from model.drafting.suggestion import Suggestion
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


def drafts_on(site: str, config: Config) -> DraftPolicy:
    setting = config.site(site).drafts
    if setting is not None:
        return DraftPolicy.HANDED_OVER if setting else DraftPolicy.HIDDEN
    name = site or config.first_site
    parent = name.removeprefix("meta.").removesuffix(".meta")  # a site's meta shares its rules
    return DraftPolicy.SHOWN if parent in BANS_GENERATED_TEXT else DraftPolicy.HANDED_OVER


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
