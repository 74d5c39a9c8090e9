"""Read TOML and convert its tables, and word each mistake so that an operator can mend it."""

import re
import tomllib
from collections.abc import Collection
from difflib import get_close_matches
from typing import TypeVar

import msgspec
from msgspec import inspect

from bot.errors import BotError

Table = dict[str, object]
Settings = TypeVar("Settings", bound=msgspec.Struct)
_TYPE_NAMES: dict[type[inspect.Type], str] = {
    inspect.BoolType: "true or false",
    inspect.IntType: "a whole number",
    inspect.FloatType: "a number",
    inspect.StrType: 'text in quotes, like "this"',
    inspect.VarTupleType: 'a list of quoted words, like ["a", "b"]',
}
BACKSLASH_FIX = r"put text that has backslashes in single quotes, like 'C:\models'"
# What a line that TOML refuses may hold, and the fix. The line is never quoted: it may be a secret.
_FIXES = {
    r"\x00": "the file seems to be UTF-16; save it as UTF-8",
    r"^\{\\rtf": "the file is rich text; save it as plain text",
    r"^```": "remove the ``` lines, which are Markdown and not TOML",
    r"[=\[,]\s*[“”„‘’‚«»]|[“”‘’»]\s*[\],]?\s*$": 'use straight quotes, like "this"',
    r"[\u00a0\u202f\u3000\u200b\ufeff]": "it has a no-break or invisible space; retype the line",
    r"\"[^\"]*\\": BACKSLASH_FIX,
    r"=\s*-?\d+,\d": "write numbers with a decimal point and no commas, like 0.5",
    r"=\s*[−–]": "write a minus sign as a plain hyphen, like -1",
    r"=\s*(?!true|false)(?i:true|false|yes|no|on|off)\s*$": "write true or false, in lower case",
    r"=\s*(?!true|false)[^\W\d]|=\s*\d+:\d": 'put text in quotes, like "this"',
}
_COMMENT = re.compile(r"\s#.*")
_PLACE = re.compile(r"at line (\d+)")


def as_table(value: object, where: str) -> Table:
    if not isinstance(value, dict):
        raise BotError(f"{where} must be a table; start it with the line [{where}]")
    return value


def refuse_unknown_keys(table: Table, known: Collection[str], where: str) -> None:
    for key in table:
        if key not in known:
            near = get_close_matches(key, known, 1)
            fix = f"did you mean {near[0]}?" if near else f"use one of {', '.join(known)}"
            raise BotError(f"{f'{where}.{key}'.lstrip('.')} is not a setting; {fix}")


def convert(value: object, settings: type[Settings], where: str) -> Settings:
    table = as_table(value, where)
    refuse_unknown_keys(table, settings.__struct_fields__, where)
    try:
        return msgspec.convert(table, settings)
    except msgspec.ValidationError:
        raise BotError(f"{where}.{_first_mistake(table, settings)}") from None


def _first_mistake(table: Table, settings: type[msgspec.Struct]) -> str:
    types = {field.name: field.type for field in msgspec.structs.fields(settings)}
    for key, value in table.items():
        try:
            msgspec.convert(value, types[key])
        except msgspec.ValidationError:
            return f"{key} must be {_wanted(inspect.type_info(types[key]), value)}"
    raise AssertionError("the caller checks for required keys")


def _wanted(expected: inspect.Type, given: object) -> str:
    if isinstance(expected, inspect.UnionType):  # a key that may be left unset
        return _wanted(expected.types[0], given)
    if isinstance(expected, inspect.LiteralType):
        return f"one of {', '.join(map(str, expected.values))}"
    if isinstance(expected, inspect.IntType | inspect.FloatType) and type(given) is int:
        return _limit(expected, given)
    if isinstance(expected, inspect.FloatType) and type(given) is float:
        return _limit(expected, given)
    return _TYPE_NAMES[type(expected)]


def _limit(number: inspect.IntType | inspect.FloatType, given: float) -> str:
    too_large = number.le is not None and given > number.le
    return f"at most {number.le:g}" if too_large else f"at least {number.ge:g}"


def read_toml(text: str) -> Table:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        place = _PLACE.search(str(error))  # there is none at the end of the text
        line = _COMMENT.sub("", text.split("\n")[int(place[1]) - 1 if place else -1])
        fixes = (f"; {fix}" for mistake, fix in _FIXES.items() if re.search(mistake, line))
        raise BotError(f"{error}{next(fixes, '')}") from None
