"""What each key does, and the bar that names the main ones."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from bot.review import wording
from bot.review.terminal.desk import Desk, Mode, switch_rows
from storage.verdicts import REASONS, Reason

COMPLETION_KEYS = {"tab": "Tab", "down": "↓", "up": "↑"}
TYPING = (Mode.EDIT, Mode.TAGS)
_QUEUE = (Mode.CARD, Mode.EMPTY)
_LINE_BY_LINE = (Mode.CARD, Mode.HELP)


class Binding(NamedTuple):
    keys: str  # prompt_toolkit's names, with spaces between
    modes: tuple[Mode, ...]
    action: Callable[[], object]
    when: Callable[[], bool] = lambda: True


def _moving(desk: Desk, page: Callable[[], int]) -> Iterator[Binding]:
    def scroll(lines: int) -> None:
        desk.scroll = max(0, desk.scroll + lines)

    def to_fix(steps: int) -> None:
        desk.cursor = (desk.cursor + steps) % max(1, len(switch_rows(desk.choices)))

    def to_pending(steps: int) -> None:
        desk.handing.move(steps)
        desk.scroll = 0

    for arrow, letter, step in (("down", "j", 1), ("up", "k", -1)):
        yield Binding(f"{arrow} {letter}", _LINE_BY_LINE, partial(scroll, step))
        yield Binding(arrow, (Mode.EDIT,), partial(scroll, step), lambda: bool(desk.editor.draft))
        yield Binding(f"{arrow} {letter}", (Mode.FIXES,), partial(to_fix, step))
        yield Binding(f"{arrow} {letter}", (Mode.PENDING,), partial(to_pending, step))
    paged = (*_LINE_BY_LINE, Mode.PENDING)
    yield Binding("space", paged, lambda: scroll(page()))
    yield Binding("pagedown", (*paged, *TYPING), lambda: scroll(page()))
    yield Binding("pageup", (*paged, *TYPING), lambda: scroll(-page()))


def bindings(
    desk: Desk, page: Callable[[], int], leave: Callable[[], None], edit_body: Callable[[], None]
) -> Iterator[Binding]:
    """`page` gives the lines by which Space scrolls."""
    close, editor, handing = partial(desk.open, None), desk.editor, desk.handing
    on_card: dict[str, Callable[[], object]] = {
        "a": desk.accept,
        "e": desk.edit,
        "w": desk.write,
        "r": desk.ask_why,
        "s": desk.skip,
        "f": desk.show_fixes,
        "t": desk.edit_tags,
        "b": edit_body,
        "o": desk.visit,
        **{key: partial(desk.pick, number) for number, key in enumerate("1234")},
    }
    for key, action in on_card.items():
        yield Binding(key, (Mode.CARD,), action)
    yield Binding("d", (Mode.CARD,), desk.unfold, lambda: bool(desk.card.folded))
    as_close = partial(desk.reject, Reason.CLOSE)
    yield Binding("x", (Mode.CARD,), as_close, lambda: desk.card.entry.surely_close)
    yield Binding("y", (Mode.CARD,), desk.copy_set_aside, lambda: bool(desk.choices.set_aside))
    yield Binding("u", (*_QUEUE, Mode.LOST), desk.undo)
    yield Binding("m", (*_QUEUE, Mode.LOST), desk.take_over, lambda: bool(desk.movable))
    yield Binding("c", (Mode.LOST,), desk.copy_typed, lambda: bool(desk.to_copy))
    yield Binding("n", (Mode.LOST,), desk.move_on)
    yield Binding("p", _QUEUE, desk.show_pending)
    yield Binding("? h", _QUEUE, partial(desk.open, Mode.HELP))
    yield Binding("q", (*_QUEUE, Mode.LOST), leave)
    yield Binding("c-c", tuple(Mode), leave)
    yield Binding("g", (*_QUEUE, Mode.PENDING), lambda: desk.hand(handing.go()))
    yield Binding("c", (*_QUEUE, Mode.PENDING), lambda: desk.hand(handing.copy_next()))

    def copy(name: str) -> None:
        desk.hand(handing.copy(name))

    def completes() -> bool:
        return desk.mode is Mode.TAGS or not editor.draft

    for name in ("title", "body", "summary"):
        yield Binding(name[0].upper(), (*_QUEUE, Mode.PENDING), partial(copy, name))
    for number, key in enumerate(COMPLETION_KEYS):
        yield Binding(key, TYPING, partial(desk.complete, number), completes)
    yield Binding("enter", (Mode.EDIT,), desk.save)
    yield Binding("s-tab", (Mode.EDIT,), editor.next_start)
    yield Binding("c-s", (Mode.EDIT,), desk.respell)
    yield Binding("escape enter", (Mode.TAGS,), close)
    yield Binding("c-t", (Mode.EDIT,), editor.insert_next_start)
    yield Binding("space x", (Mode.FIXES,), desk.switch)
    yield Binding("n", (Mode.FIXES,), partial(desk.switch, everything=True))
    yield Binding("escape", (Mode.EDIT, Mode.REJECT), close)
    yield Binding("escape enter f q", (Mode.FIXES,), close)
    yield Binding("escape enter p q", (Mode.PENDING,), close)
    yield Binding("escape enter <any>", (Mode.HELP,), close)

    def offered(key: str) -> bool:
        return key in wording.reason_keys(desk.card)

    for key, reason in wording.REASON_KEYS.items():
        yield Binding(key, (Mode.REJECT,), partial(desk.reject, reason), partial(offered, key))
    yield from _moving(desk, page)


def _named_keys(desk: Desk) -> tuple[list[str], list[str]]:
    """Those that are named as far as there is room, and those that always are."""
    move = ["m move it here"] if desk.movable else []
    match desk.mode:
        case Mode.LOST:
            copy = ["c copy yours"] if desk.to_copy else []
            return ["u undo"], [*move, *copy, "n next card", "q quit"]
        case Mode.CARD:
            rest = ["y copy your text"] if desk.choices.set_aside else []
            rest += ["s skip", "u undo", "↓ more"]
            if desk.card.has_usable_draft:
                named = ["a accept", "r reject", "e edit", "w write", *rest]
            else:
                named = ["a write title", "r reject", *rest, "o open"]
            first = ["x should be closed", "o open"] if desk.card.entry.surely_close else []
            first += ["m your typed card"] if desk.movable else []
            return list(dict.fromkeys(first + named)), ["? help", "q quit"]
        case Mode.EDIT:
            tab = ["Shift-Tab swap", "Ctrl-T insert"] if len(desk.editor.titles) > 1 else []
            return ["Enter accept", *tab, "PgDn more", "Ctrl-U clear"], ["Esc back"]
        case Mode.TAGS:
            return ["Type to add", "Ctrl-W remove"], ["Enter done"]
        case Mode.REJECT:
            reasons = wording.reason_keys(desk.card).items()
            return [], [f"{key} {REASONS[reason]}" for key, reason in reasons]
        case Mode.FIXES:
            return ["Space on/off", "↓ next", "n none/all"], ["Esc back"]
        case Mode.PENDING if desk.handing.pending and desk.handing.handover:
            copy = [f"c copy {desk.handing.next_part}", "T B S title, body, summary"]
            return ["g go", copy[0], "↓ next", copy[1], "Space more"], ["Esc back"]
        case Mode.PENDING | Mode.HELP:
            return ["↓ more"] if desk.mode is Mode.HELP else [], ["Esc back"]
    return ["u undo", "p not yet live"], [*move, "? help", "q quit"]


def key_bar(desk: Desk, width: int) -> list[str]:
    optional, always = _named_keys(desk)
    while optional and len("  ".join(optional + always)) > width:
        optional.pop()
    rows: list[str] = []
    for key in optional + always:
        if rows and len(f"{rows[-1]}  {key}") <= width:
            rows[-1] += f"  {key}"
        else:
            rows.append(key)
    return rows
