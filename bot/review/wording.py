"""What both review screens say."""

from bot.clock import ago
from bot.reports import wording
from bot.review.card import Card
from bot.review.diff import fix_diff
from bot.review.handover import Handover
from bot.review.session import ReviewSession
from bot.stackexchange.policy import DraftPolicy
from model.text.visible import one_line
from storage.log import Entry
from storage.states import State
from storage.verdicts import Reason

REASON_KEYS = {"f": Reason.FINE, "m": Reason.MEANING, "v": Reason.VAGUE, "b": Reason.HOPELESS}
POLICIES = {
    DraftPolicy.HANDED_OVER: "Drafts are generated text; the edit summary says so.",
    DraftPolicy.SHOWN: "This site bans generated text: write the title in your own words.",
    DraftPolicy.HIDDEN: "",
}
NO_TITLE = "write your own, since this site bans generated text"
STARTS = {
    "title": "the asker's title",
    "question": "their asking sentence",
    "error": "their error line",
    "passage": "a passage of theirs",
}
_TITLE_KEYS = {
    DraftPolicy.HANDED_OVER: {
        "a": "Accept the draft. You get the title, an edit summary and the edit link.",
        "e": "Edit the draft, then accept it.",
        "1-4": "Pick one of the alternatives as the draft.",
    },
    DraftPolicy.SHOWN: {
        "a e": "Accept, and write the title: this site bans the generated drafts.",
        "1-4": "Pick the draft that your verdict is about.",
    },
    DraftPolicy.HIDDEN: {"a e": "Accept, and write the title."},
}
_OTHER_KEYS = {
    "w": "Write your own title, from the asker's title, question or error line.",
    "f": "See the body's fixes, and switch each off or on.",
    "t": "Switch the missing tag off or on.",
    "r": "Reject, then say why with one more key.",
    "s": "Skip. Others may take the card; you will see it again in 12 hours.",
    "u": "Undo your last verdict or skip.",
    "o": "Open the question on its site.",
    "g": "After accepting: go to the edit page, which the userscript fills in.",
    "c": "After accepting: copy the next part of the edit.",
    "p": "List your accepted edits that are not yet live.",
}


def key_help(drafts: DraftPolicy) -> dict[str, str]:
    """What each key does on a site with this policy."""
    return _TITLE_KEYS[drafts] | _OTHER_KEYS


def reason_keys(card: Card) -> dict[str, Reason]:
    """A card without a draft cannot be rejected for its draft."""
    keys = REASON_KEYS.items()
    return {key: reason for key, reason in keys if card.entry.titles or not reason.blames_draft}


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or f'{one}s'}"


def fault(card: Card) -> str:
    """What is wrong with the title, and how cards with that fault have fared."""
    past = " (accepted {} of {})".format(*card.record) if card.record[1] else ""
    return wording.fault_text(card.entry.faults) + past


def facts(entry: Entry, now: float) -> list[str]:
    answered = "answered" if entry.answered else "0 answers"
    parts = [
        wording.readers(entry),
        f"asked {ago(entry.creation_date or entry.seen_at, now)}",
        f"score {entry.score or 0}",
        counted(entry.answer_count, "answer") if entry.answer_count else answered,
    ]
    return [part for part in parts if part]


def handover_parts(handover: Handover) -> list[tuple[str, str]]:
    """All that someone without the userscript needs to make the edit, with labels."""
    parts = [("Title", handover.title or NO_TITLE), ("Summary", one_line(handover.summary))]
    parts += [("Tag", one_line(handover.tag))] if handover.tag else []
    diffs = map(fix_diff, handover.fixes)
    return parts + [("Fix", "".join(mark.around(text) for mark, text in diff)) for diff in diffs]


def headline(session: ReviewSession, dropped: int = 0) -> str:
    polling, view = session.polling(), session.view
    last = polling.last_good
    polled = f"polled {ago(last, session.home.clock.now())}" if last else "never polled"
    tier = " in the second tier" if view.state is State.UNSURE else ""
    parts = [f"{session.waiting():,} waiting{tier}{' in your tags' if view.tags else ''}"]
    parts.append(f"POLLER DOWN: {polled}" if polling.problem else polled)
    parts += [f"{dropped} dropped as already fixed"] if dropped else []
    return " · ".join(parts)


def why_empty(session: ReviewSession, all_tags: str = "", second_tier: str = "") -> str:
    """`all_tags` and `second_tier` end their sentences, to say how this screen gets there."""
    more, tags = session.elsewhere(), session.view.tags
    if session.polling().problem:
        text = "No cards, but the poller is not working, so there may be more. See `bot status`."
    elif more.held_by_others:
        text = "Other reviewers hold the remaining cards."
    else:
        text = f"All done in {one_line(', '.join(tags))}." if tags else "All done."
    if more.skipped:
        text += f" The {more.skipped} that you skipped will come back within 12 hours."
    if more.in_other_tags:
        text += f" Other tags have {counted(more.in_other_tags, 'card')}{all_tags}."
    if more.in_second_tier:
        text += f" The second tier has {counted(more.in_second_tier, 'card')}{second_tier}."
    return text
