"""What reviewers are told about the site's own review of edits, and about its limits."""

from collections import Counter
from collections.abc import Iterator, Sequence

from sqlite_utils import Database

from bot.home import Home
from model.text.visible import one_line
from storage import suggested_edits
from storage.database import writing
from storage.log import Entry
from storage.states import WAITING
from storage.suggested_edits import FOLLOW_SECONDS, Accepted, Fate, Status

HOUR = 3600
OLD_POST = 30 * 86400  # seconds since it was asked
MANY_BUMPS = 5  # old posts edited within an hour; the sites name no number
ANOTHERS_EDIT = "Someone's edit waits for review here, and the site takes no second one."
HELD_BACK = f"{ANOTHERS_EDIT} Skip the card: what you typed is kept for when it comes back."
PENDING = "Pending"  # its label
_STATUSES = {
    Fate.PENDING: "Waits for review on the site",
    Fate.REJECTED: "Rejected on the site",
    Fate.LIVE: "Live on the site",
}


def _of_the_last_hour(accepted: Sequence[Accepted], now: float) -> list[Accepted]:
    return [edit for edit in accepted if abs(now - edit.at) < HOUR]


def _near_the_limit(accepted: Sequence[Accepted], limit: int, now: float) -> str:
    """An edit of the last hour that the site has not shown yet may be pending too, unless this
    reviewer's latest edit needed no review."""
    pending = sum(edit.fate is Fate.PENDING for edit in accepted)
    made = (e for e in accepted if e.fate in _STATUSES and e.was_suggested is not None)
    needs_review = next((edit.was_suggested for edit in made), True)
    unseen = sum(edit.fate is Fate.UNSEEN for edit in _of_the_last_hour(accepted, now))
    most = pending + (unseen if needs_review else 0)
    if not limit or most < max(limit - 1, 1):
        return ""
    if most == pending:
        return f"Your edits that wait for review: {pending}. The site takes {limit} at a time."
    return f"Your edits that may be in review: {most}. The site takes {limit} at a time."


def _many_bumps(accepted: Sequence[Accepted], entry: Entry, now: float) -> str:
    bumped = sum(edit.at - edit.asked_at > OLD_POST for edit in _of_the_last_hour(accepted, now))
    if bumped < MANY_BUMPS or now - (entry.creation_date or now) <= OLD_POST:
        return ""
    return (
        f"You have edited {bumped} old posts within an hour, and each edit bumps its post to the "
        "front page. Leave the rest for later."
    )


def warnings(home: Home, db: Database, entry: Entry, reviewer: str) -> Iterator[tuple[str, str]]:
    """What to know before editing this question, each with a label."""
    now = home.clock.now()
    if entry.state not in WAITING:
        return
    if suggested_edits.is_held_back(db, entry.id, now):
        yield PENDING, HELD_BACK
    lately = suggested_edits.accepted_by(db, reviewer, now - FOLLOW_SECONDS)
    accepted = [edit for edit in lately if edit.site == entry.site]
    if text := _near_the_limit(accepted, home.config.site(entry.site).max_pending_edits, now):
        yield "Limit", text
    if text := _many_bumps(accepted, entry, now):
        yield "Bumps", text


def status(fate: Fate | None) -> str:
    """For the list of accepted edits. Empty if the site has no suggestion of this one."""
    return _STATUSES.get(fate, "") if fate else ""


def record(db: Database, reviewer: str, now: float) -> str:
    """How a reviewer's latest suggested edits have fared, since approved ones leave their list."""
    accepted = suggested_edits.accepted_by(db, reviewer, now - FOLLOW_SECONDS)
    fates = Counter(edit.fate for edit in accepted if edit.was_suggested)
    counts = f"{fates[Fate.LIVE]} approved, {fates[Fate.REJECTED]} rejected"
    return f"Your latest suggested edits: {counts}, {fates[Fate.PENDING]} pending." if fates else ""


def take_news(db: Database, reviewer: str) -> str:
    """The site's decisions on a reviewer's edits. Each is given once, and must be shown."""
    if not suggested_edits.untold(db, reviewer):  # the usual case takes no lock
        return ""
    with writing(db):
        settled = suggested_edits.untold(db, reviewer)
        for edit in settled:
            suggested_edits.mark_told(db, edit)
    sentences = []
    for decision in (Status.REJECTED, Status.APPROVED):
        titles = [one_line(edit.title) for edit in settled if edit.status is decision]
        if len(titles) == 1:
            sentences.append(f"The site {decision} your edit “{titles[0]}”.")
        elif titles:
            sentences.append(f"The site {decision} {len(titles)} of your edits.")
    return " ".join(sentences)
