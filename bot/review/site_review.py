"""What reviewers are told about the site's own review of edits, and about its limits."""

from collections.abc import Iterator, Sequence

from sqlite_utils import Database

from bot.home import Home
from model.text.visible import one_line
from storage import suggested_edits
from storage.log import Entry
from storage.states import WAITING
from storage.suggested_edits import FOLLOW_SECONDS, Accepted, Fate, Settled, Status

HOUR = 3600
OLD_POST = 30 * 86400  # seconds since it was asked
MANY_BUMPS = 5  # old posts edited within an hour; the sites name no number
HELD_BACK = (
    "Someone's edit to this question waits for review, and the site takes no second one. "
    "Skip it: the card comes back, with what you typed, unless that edit changes the title."
)
STATUSES = {
    Fate.PENDING: "waits for review on the site",
    Fate.REJECTED: "rejected by the site's reviewers",
    Fate.LIVE: "approved by the site's reviewers",
}


def _near_the_limit(accepted: Sequence[Accepted], limit: int, now: float) -> str:
    """An edit of the last hour that the site has not shown yet may be pending too, unless this
    reviewer's latest edit needed no review."""
    pending = sum(edit.fate is Fate.PENDING for edit in accepted)
    made = (e for e in accepted if e.fate in STATUSES and e.was_suggested is not None)
    needs_review = next((edit.was_suggested for edit in made), True)
    unseen = sum(edit.fate is Fate.UNSEEN and now - edit.at < HOUR for edit in accepted)
    most = pending + (unseen if needs_review else 0)
    if not limit or most < max(limit - 1, 1):
        return ""
    if most == pending:
        return f"Your edits that wait for review: {pending}. The site takes {limit} at a time."
    return f"Up to {most} of your edits may wait for review. The site takes {limit} at a time."


def _many_bumps(accepted: Sequence[Accepted], entry: Entry, now: float) -> str:
    bumped = sum(now - edit.at < HOUR and edit.at - edit.asked_at > OLD_POST for edit in accepted)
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
        yield "Pending", HELD_BACK
    lately = suggested_edits.accepted_by(db, reviewer, now - FOLLOW_SECONDS)
    accepted = [edit for edit in lately if edit.site == entry.site]
    if text := _near_the_limit(accepted, home.config.site(entry.site).max_pending_edits, now):
        yield "Limit", text
    if text := _many_bumps(accepted, entry, now):
        yield "Bumps", text


def news(settled: Sequence[Settled]) -> str:
    """The site's decisions on a reviewer's edits, in one or two sentences."""
    sentences = []
    for status in (Status.REJECTED, Status.APPROVED):
        titles = [one_line(edit.title) for edit in settled if edit.status is status]
        if len(titles) == 1:
            sentences.append(f'The site {status} your edit "{titles[0]}".')
        elif titles:
            sentences.append(f"The site {status} {len(titles)} of your edits.")
    return " ".join(sentences)
