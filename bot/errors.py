import sqlite3

from model.errors import FileError, ModelError
from storage.database import StorageError, explain


class BotError(Exception):
    """A failure worded for the operator. It never holds a secret."""


EXPECTED = (BotError, FileError, ModelError, StorageError, sqlite3.Error, OSError)


def describe(error: BaseException) -> str:
    if isinstance(error, sqlite3.Error):
        return explain(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    return str(error)
