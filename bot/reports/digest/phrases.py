"""The digest's figures in words, for every layout."""

from bot.reports.digest.gathering import Digest, Rate, Tally
from bot.reports.impact.phrases import digest_line
from bot.reports.wording import fault_text
from storage.figures import Funnel
from storage.log import Entry

PERIODS = {"1": "24 h", "7": "7 days", "30": "30 days"}
_FAULT_NAMES = {
    "grammar": "Broken grammar",
    "noise": "Shouts or pleads",
    "tag-prefix": "Tag bolted on",
    "vague": "Too vague",
    "keywords": "Only keywords",
    "bare-error": "Only an error",
    "story": "Tells a story",
    "pasted": "Pasted code",
    "run-on": "Rambles",
    "mismatch": "Does not match the body",
}


def subject(digest: Digest) -> str:
    alarm = "" if digest.healthy else f", {digest.alarm}"
    return f"Retitle digest, {digest.day}: {digest.open:,} waiting{alarm}"


def counts(figures: Funnel | Tally) -> str:
    """As in `9 seen, 4 reported`. The rare kinds are named only if there are any."""
    shown = {
        name: count
        for name, count in vars(figures).items()
        if count or name not in ("rolled_back", "pending", "rejected_on_site", "without_draft")
    }
    return ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in shown.items())


def share(rate: Rate | None) -> str:
    return f"{rate[0]} of {rate[1]} ({rate[0] / rate[1]:.0%})" if rate else "0 of 0"


def rejections(digest: Digest) -> str:
    blame = digest.rejected
    kinds = {"to close": blame.close, "duplicate": blame.duplicate}
    named = ", ".join(f"{count} {kind}" for kind, count in kinds.items() if count)
    selected = f"{blame.selector} wrongly selected" + (f" ({named})" if named else "")
    return f"Rejected in 7 days: {selected}, {blame.generator} poorly drafted"


def impact(digest: Digest) -> list[str]:
    """One line, once an edit has been accepted."""
    found = digest.impact
    return [digest_line(found)] if found and (found.n or found.left_out) else []


def group_name(digest: Digest, by: str, key: str) -> str:
    """What people call a key of `Digest.acceptance`: a fault, or a model's version."""
    if by == "fault":
        return _FAULT_NAMES.get(key, "No named fault")
    return digest.models.get(key, "Earlier model")


def drafts_used(digest: Digest) -> list[tuple[str, str, str]]:
    """Each fault and model, with its share over 7 days and over 30."""
    return [
        (group_name(digest, by, name), share(periods["7"].get(name)), share(rate))
        for by, periods in digest.acceptance.items()
        for name, rate in periods["30"].items()
    ]


def remedy(entry: Entry) -> str:
    return f"generated: {entry.titles[0]}" if entry.titles else fault_text(entry.faults)
