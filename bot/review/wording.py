"""What both review screens say."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

from bot.clock import ago
from bot.reports import wording
from bot.reports.links import post_link
from bot.review.card import Card
from bot.review.choices import Choices
from bot.review.diff import Mark, differences, fix_diff
from bot.review.handover import Handover, remark, title_origin
from bot.review.session import ReviewSession
from bot.review.summary import TitleOrigin, edit_summary
from bot.stackexchange.policy import DraftPolicy
from model.drafting.rules import MAX_LENGTH
from model.questions.sites import parse_link
from model.text.visible import one_line
from storage import queue
from storage.log import Entry, Related
from storage.states import State
from storage.verdicts import Reason

REASON_KEYS = {
    "f": Reason.FINE,
    "m": Reason.MEANING,
    "v": Reason.VAGUE,
    "b": Reason.HOPELESS,
    "c": Reason.CLOSE,
    "d": Reason.DUPLICATE,
}
MAX_RELATED = 3
POLICIES = {
    DraftPolicy.HANDED_OVER: "Drafts are generated text: the edit summary says so.",
    DraftPolicy.SHOWN: "This site bans generated text: write the title in your own words.",
    DraftPolicy.HIDDEN: "",
}
NO_TITLE = "write your own, since this site bans generated text"
FOLDED = "A generated draft is folded away. Once you see it, a title like it is refused."
SEEN = "You have been shown a generated draft, so a title like it is refused."
NO_FIXES = "No fixes were found."
LOCKED = "You have typed over that place. Change it in the Markdown."
NO_SITE = "The demo's questions are made up, so they have no page on a site."
STARTS = {
    "title": "the asker's title",
    "question": "their asking sentence",
    "error": "their error line",
    "passage": "a passage of theirs",
}
_TITLE_KEYS = {
    DraftPolicy.HANDED_OVER: {
        "a": "Accept the draft. The edit has the fixes and the tags too.",
        "e": "Edit the draft, then accept it.",
        "1-4": "Pick one of the alternatives as the draft.",
    },
    DraftPolicy.SHOWN: {
        "a e": "Write the title, then accept: this site bans the generated drafts.",
        "d": "Unfold the drafts. A title like them is then refused.",
        "1-4": "Pick the unfolded draft that your verdict is about.",
    },
    DraftPolicy.HIDDEN: {"a e": "Write the title, then accept."},
}
_OTHER_KEYS = {
    "w": "Write your own title. Tab, ↓ and ↑ complete it from the asker's words.",
    "f": "Switch each fix, or each kind of fix, off or on.",
    "b": "Edit the body's Markdown.",
    "t": "Add or remove tags.",
    "r": "Reject, then say why with one more key.",
    "x": "On a card with a close warning: reject it as one that should be closed.",
    "s": "Skip. Others may take the card; you will see it again in 12 hours.",
    "u": "Undo your last verdict or skip.",
    "m": "Move a card here that you have open in another tab or terminal.",
    "o": "Open the question on its site.",
    "g": "After accepting: go to the edit page, which the userscript fills in on one key.",
    "T B S": "After accepting: copy the title, the body or the summary.",
    "c": "After accepting: copy each part of the edit in turn, and its link.",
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


def duplicates(card: Card) -> list[Related]:
    return [
        Related(
            f"{wording.shown_title(each.title)} ({counted(each.answer_count, 'answer')})",
            "" if card.demo else post_link(card.entry.site, each.question_id),
            each.similarity,
        )
        for each in card.duplicates
    ]


def related(card: Card) -> list[Related]:
    """The likely duplicates after the first, which has a notice, and then the log's nearest."""
    found = {(card.entry.site, each.question_id) for each in card.duplicates}
    logged = [other for other in card.entry.related if parse_link(other.link) not in found]
    return [*duplicates(card)[1:], *logged][:MAX_RELATED]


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
    parts += [("Tag", one_line(tag)) for tag in handover.added_tags]
    parts += [("Untag", one_line(tag)) for tag in handover.removed_tags]
    diffs = map(fix_diff, handover.fixes)
    return parts + [("Fix", "".join(mark.around(text) for mark, text in diff)) for diff in diffs]


def folded(card: Card) -> str:
    """What stands in the place of drafts that are folded away."""
    return "" if not card.folded else SEEN if card.seen else FOLDED


def typing_status(card: Card, title: str, refused: Sequence[str]) -> str:
    """The length of a title that is being typed, and anything that is wrong with it."""
    names = {point.text: STARTS[point.label] for point in card.starting_points}
    # A starting point is there to be changed, so no fault of it is named.
    said = f"from {names[title]}" if title in names else remark(card, title, refused)
    return " · ".join(filter(None, [f"{len(title)}/{MAX_LENGTH}", said]))


def respelling(title: str, mended: str) -> str:
    """The words that mending a title would change."""
    changes = differences(title, mended.strip())
    return ", ".join(new.strip() or f'drop "{title[start:end]}"' for start, end, new in changes)


def closely(diff: list[tuple[Mark, str]]) -> list[tuple[Mark, str]]:
    """A fix for a narrow place: with a word on each side if it is too short to tell by itself."""
    changed = [part for part in diff if part[0] is not Mark.KEPT]
    if not changed or any(len(text.strip()) > 2 for _, text in changed):
        return changed or diff
    before = [(m, "".join(re.findall(r"\S+ ?$", text))) for m, text in diff[:1] if m is Mark.KEPT]
    after = [(m, "".join(re.findall(r"^ ?\S+", text))) for m, text in diff[-1:] if m is Mark.KEPT]
    return before + changed + after


def lost(why: str) -> str:
    return f"This card takes no verdict: {why}."


def undone(action: str) -> str:
    return f"Undid your {action}." if action else "This card has no verdict or skip of yours."


def unchecked(trouble: str) -> str:
    """What an accept adds if the site could not be asked."""
    return f"The question may have changed: {one_line(trouble)}." if trouble else ""


def summary(choices: Choices) -> str:
    """As it would be if the card were accepted now, with its draft if that may be used."""
    card, draft = choices.card, choices.draft
    origin = title_origin(card, draft, draft) if draft else TitleOrigin.OWN
    return edit_summary(origin, choices).text


def headline(session: ReviewSession, dropped: int = 0) -> str:
    polling, view = session.polling(), session.view
    last = polling.last_good
    polled = f"polled {ago(last, session.home.clock.now())}" if last else "never polled"
    tier = " in the second tier" if view.state is State.UNSURE else ""
    parts = [f"{session.waiting():,} waiting{tier}{' in your tags' if view.tags else ''}"]
    if session.demo:
        parts.append("DEMO: made-up questions")
    else:
        parts.append(f"POLLER DOWN: {polled}" if polling.problem else polled)
    parts += [f"{dropped} dropped as already fixed"] if dropped else []
    return " · ".join(parts)


def unknown_tags(session: ReviewSession) -> str:
    """Names the view's tags that no question has, since they may be misspelt."""
    unknown = [tag for tag in session.view.tags if not queue.is_known_tag(session.db, tag)]
    if not unknown:
        return ""
    waiting = queue.waiting_tags(session.db)
    near = [match for tag in unknown for match in get_close_matches(tag, waiting, 1, 0.75)]
    guess = f" Did you mean {', '.join(near)}?" if near else ""
    return one_line(f"No question in the log has the tag {' or '.join(unknown)}.{guess}")


def why_empty(session: ReviewSession, all_tags: str = "", second_tier: str = "") -> str:
    """`all_tags` and `second_tier` end their sentences, to say how this screen gets there."""
    more, tags = session.elsewhere(), session.view.tags
    own, unknown = len(session.on_own_screens()), unknown_tags(session)
    if own:
        text = f"You have {counted(own, 'card')} open in another tab or terminal."
    elif session.polling().problem and not session.demo:
        text = "No cards, but the poller is not working, so there may be more. See `bot status`."
    elif more.held_by_others:
        text = "Other reviewers hold the remaining cards."
    else:
        done = f"All done in {one_line(', '.join(tags))}." if tags else "All done."
        text = "No cards." if unknown else done
    if unknown:
        text += f" {unknown}"
    if more.skipped:
        text += f" The {more.skipped} that you skipped will come back within 12 hours."
    if more.held_back:
        text += f" Pending edits on the site hold back {counted(more.held_back, 'card')}."
    if more.in_other_tags:
        text += f" Other tags have {counted(more.in_other_tags, 'card')}{all_tags}."
    if more.in_second_tier:
        text += f" The second tier has {counted(more.in_second_tier, 'card')}{second_tier}."
    return text
