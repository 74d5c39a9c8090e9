"""Where a home's backups go, and who must have stopped before a restore."""

import time
from pathlib import Path

from bot.errors import BotError
from bot.home import Home
from storage import backup, sessions

WAIT_FOR_OTHER_BACKUP = 600  # seconds


def _stamp() -> str:
    return time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())


def back_up(home: Home, target: Path | None) -> Path:
    if not home.database.exists():
        raise BotError(f"there is no database at {home.database} to back up")
    if target is None:
        (target := home.folder / "backups").mkdir(exist_ok=True)
    with home.lock("backup", WAIT_FOR_OTHER_BACKUP):
        if target.is_dir():
            target = backup.unused_name(target / f"retitle-{_stamp()}.db")
        if target.exists():
            raise BotError(f"{target} exists; choose another name")
        backup.copy(home.database, target)
    return target


def restore(home: Home, file: Path) -> Path | None:
    """Returns where the database that was replaced is kept."""
    with home.lock():
        replaced = backup.restore(file, home.database, home.folder / f"replaced-{_stamp()}.db")
        with home.connect() as db:
            sessions.end_all(db)  # or those that ended since the backup would work again
    return replaced
