"""The models that a replay or a study names, opened in one place."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from bot.errors import BotError
from bot.home import Home
from bot.pipeline.draft_cache import DraftCache, Drafted
from bot.pipeline.server_drafter import ServerDrafter
from model.drafting.cluster import AnyDrafter
from model.drafting.manifest import SHIPPED, holds_writer
from model.drafting.suggestion import Suggestion
from model.questions.question import Question
from model.training.seen import trained_on
from model.writer import store

DEFAULT_NAME = "model"  # of the serving model, when none is named
Progress = Callable[[Drafted, str, int], Drafted]  # given the model's name, and how many are to do
logger = logging.getLogger("bot")


@dataclass(frozen=True)
class Model:
    name: str
    drafter: AnyDrafter | ServerDrafter
    style: str
    learned: Callable[[Question], bool]  # whether it was trained on a question
    cache_folder: Path | None  # for a model that is slow enough to need one
    progress: Progress

    def drafted(self, questions: Iterable[Question], skip_good: bool) -> Drafted:
        """What is in the cache is not drafted again."""
        if not self.cache_folder:
            return self.drafter.suggest(questions, self.style, skip_good)
        return DraftCache(self.cache_folder, self.drafter, self.style, skip_good).suggest(questions)

    def draft(self, questions: Sequence[Question], skip_good: bool = False) -> list[Suggestion]:
        """A suggestion for each question."""
        drafted = self.progress(self.drafted(questions, skip_good), self.name, len(questions))
        made = [suggestion for _, suggestion in drafted]
        if isinstance(self.drafter, ServerDrafter):
            count = sum(suggestion.model == self.drafter.version for suggestion in made)
            logger.info("The server gave %d of %d titles, and Retitle the rest.", count, len(made))
        return made


def _with_server(home: Home, ours: Model) -> Model:
    drafter = ServerDrafter(home, ours.drafted, f"{ours.drafter.version} {ours.style}")
    return replace(ours, drafter=drafter, style="", cache_folder=home.folder / "cache")


def _folder(home: Home, name: str) -> Path:
    match name:
        case "current" | "server":  # the server is given what the current model finds unclear
            return home.best_folder()
        case "small":
            return home.small_folder()
        case "shipped":
            return SHIPPED
        case "writer":
            if folder := home.writer_folder() or store.installed():
                return folder
            raise BotError("there is no writer here; `bot model get` installs it")
    return Path(name)


def open_models(
    home: Home, names: Sequence[str], progress: Progress, style: str = "", ray: str = ""
) -> list[Model]:
    """`style` applies to the models that have styles, so a writer can be set beside a small one."""
    short = [Path(name).name for name in names]
    shown = short if len(set(short)) == len(short) else names
    folders = {label: _folder(home, name) for label, name in zip(shown, names, strict=True)}
    folders = folders or {DEFAULT_NAME: home.best_folder()}
    drafters = {folder: home.drafter_on(ray, folder) for folder in dict.fromkeys(folders.values())}
    styled = [folder for folder, drafter in drafters.items() if style in drafter.styles]
    models = [
        Model(
            name,
            drafters[folder],
            style if folder in styled or not styled else "",  # if none has it, drafting says so
            trained_on(folder),
            home.folder / "cache" if holds_writer(folder) else None,
            progress,
        )
        for name, folder in folders.items()
    ]
    given = dict(zip(shown, names, strict=True))
    return [_with_server(home, m) if given.get(m.name) == "server" else m for m in models]


def unseen(questions: Iterable[Question], models: Sequence[Model]) -> list[Question]:
    """The questions that none of the models was trained on."""
    return [q for q in questions if not any(model.learned(q) for model in models)]
