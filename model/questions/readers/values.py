"""Numbers, dates, tags and text, as programs and spreadsheets in any locale write them."""

import re
import unicodedata
from collections.abc import Mapping
from datetime import date, datetime
from decimal import Decimal
from typing import Any

_MOST_DIGITS = 18  # what SQLite's integers hold
_LONGEST_DATE = 80  # characters
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}([,.' ’])[0-9]{3}(?:\1[0-9]{3})*(?:(?!\1)[.,]0+)?")
_DECIMAL = re.compile(r"[+-]?[0-9]{1,19}(?:[.,][0-9]{1,20})?(?:[eE][+-]?[0-9]{1,2})?")
_ACCOUNTING = re.compile(r"\((.+)\)|(.+)-")  # (2) and 2- for -2
_AS_ON_A_PAGE = re.compile(
    r"(?:viewed )?(.{1,24}?) ?([km]?)(?: ?(?:vote|view|answer|time)s?)?", re.IGNORECASE
)
_MULTIPLIERS = {"k": 1000, "m": 1_000_000}
_SURROGATE = re.compile("[\ud800-\udfff]")
_TAG = re.compile(r"""[^<>|,;\s\[\](){}"']+""")

_EPOCH = datetime(1970, 1, 1)
_DAY = 86_400
_UNIX_SECONDS = (10**8, 10**10)  # 1973 to 2286
_SERIAL_DAYS = (36_526, 73_051)  # 2000 to 2100, as spreadsheets count them
_SERIAL_OF_1970 = 25_569


class Unreadable(ValueError):
    """Why a value is left out. It does not quote the value, so that like faults count as one."""


def text(value: Any) -> str:
    if isinstance(value, bytes):  # some Parquet writers do not mark their text as such
        value = value.decode(errors="replace")
    if not isinstance(value, str):
        raise Unreadable("is not text")
    try:
        if not value.isascii():
            value.encode()  # far quicker than a search for the lone surrogates that JSON can hold
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", value)
    return value


def texts(value: Any) -> tuple[str, ...]:
    items = value if isinstance(value, list) else [value]
    return tuple(found for item in items if item is not None and (found := text(item).strip()))


def titles_by_name(value: Any) -> dict[str, str]:
    if not isinstance(value, Mapping):
        raise Unreadable("is not an object of names and titles")
    return {name: text(title or "") for name, title in value.items()}


def tags(value: Any) -> tuple[str, ...]:
    if isinstance(value, list):
        value = " ".join(texts([v.get("name") if isinstance(v, dict) else v for v in value]))
    return tuple(_TAG.findall(text(value).lower().removeprefix("c(")))  # R writes c("a", "b")


def is_set(value: Any) -> bool:
    """For a field that some files fill with a date or a reason, and others with yes or no."""
    return bool(value) and str(value).strip().lower() not in ("false", "no", "f", "0", "0.0", "-")


def _number(value: Any) -> Decimal:
    written = unicodedata.normalize("NFKC", str(value)).strip().replace("−", "-")
    if negative := _ACCOUNTING.fullmatch(written):
        written = f"-{negative[1] or negative[2]}"
    if isinstance(value, str) and (grouped := _GROUPED.fullmatch(written)):
        if re.fullmatch(r"[^.]*\.000", written):
            raise Unreadable("may have a thousands point or a decimal point")
        written = written.replace(grouped[1], "")
    if not _DECIMAL.fullmatch(written):
        raise Unreadable("is not a number")
    return Decimal(written.replace(",", "."))


def whole(value: Any) -> int:
    """A count has no fractions, so `1,250` and `1.250` both mean 1250."""
    if (
        isinstance(value, str)
        and value.removeprefix("-").isdecimal()
        and len(value) <= _MOST_DIGITS
    ):
        return int(value)
    number = value if type(value) is int else _number(value)
    if abs(number) >= 10**_MOST_DIGITS or number != int(number):
        raise Unreadable(f"is not a whole number of up to {_MOST_DIGITS} digits")
    return int(number)


def count(value: Any) -> int:
    """A whole number, also as a page shows it: `83k`, `3 answers`, `Viewed 1.1m times`."""
    if isinstance(value, list):  # the API's `answers`
        return len(value)
    if not isinstance(value, str) or value.removeprefix("-").isdecimal():
        return whole(value)
    if not (shown := _AS_ON_A_PAGE.fullmatch(" ".join(value.split()))):
        return whole(value)
    if not shown[2]:
        return whole(shown[1])
    return whole(round(_number(shown[1]) * _MULTIPLIERS[shown[2].lower()]))


def identifier(value: Any) -> int:
    number = whole(value)
    in_exponent_form = isinstance(value, str) and "e" in value.lower()
    if in_exponent_form and len(_number(value).as_tuple().digits) < len(str(number)):
        raise Unreadable("may have been rounded by a spreadsheet")
    return number


def _counted_date(number: Decimal | int) -> int:
    """Seconds, or thousandths, millionths or billionths of them: each has a range of its own."""
    if _SERIAL_DAYS[0] <= number < _SERIAL_DAYS[1]:
        return round((number - _SERIAL_OF_1970) * _DAY)
    for per_second in (1, 10**3, 10**6, 10**9):
        if _UNIX_SECONDS[0] <= (seconds := int(number) // per_second) < _UNIX_SECONDS[1]:
            return seconds
    raise Unreadable("is not in Unix time")


def _offset(zone: str | None, offset: int | None) -> int:
    if zone and offset is None:
        raise Unreadable("names a time zone without its offset")
    return offset or 0


def _written_date(written: str) -> datetime:
    from dateutil import parser  # slow to import, and most files do without

    written = re.sub(r"(?:GMT|UTC)(?=[+-])", "", written)  # dateutil would reverse the sign
    if re.match(r"\d{4}", written):
        orders = (False, False)
    elif re.match(r"\d\d?\.\d\d?\.\d", written):  # every country that uses dots puts the day first
        orders = (True, True)
    else:
        orders = (False, True)
    # Two readings differ if the day and month can be swapped, or if a default fills in a gap.
    defaults = (datetime(2000, 1, 1), datetime(2004, 3, 3))
    try:
        one, other = (
            parser.parse(written, dayfirst=day_first, default=default, tzinfos=_offset)
            for day_first, default in zip(orders, defaults, strict=True)
        )
        same = one == other
    except Unreadable:
        raise
    except (ValueError, ArithmeticError):
        raise Unreadable("is not a date like 2024-01-31 09:30") from None
    if not same:
        raise Unreadable("can be read in two ways; write it like 2024-01-31 09:30")
    return one


def _moment(value: str) -> datetime | int:
    written = value.strip().removesuffix(" UTC")
    if len(written) > _LONGEST_DATE:
        raise Unreadable("is not a date like 2024-01-31 09:30")
    if _DECIMAL.fullmatch(written) and len(written) != len("20240131"):
        return _counted_date(_number(written))
    try:
        return datetime.fromisoformat(written)
    except ValueError:
        return _written_date(written)


def timestamp(value: Any) -> int:
    """Unix seconds. A date without a zone is in UTC."""
    if type(value) is int and 0 <= value < _SERIAL_DAYS[0]:
        return value
    if isinstance(value, (str, date)):
        moment = _moment(str(value))
    else:
        moment = _counted_date(value if type(value) is int else _number(value))
    if isinstance(moment, int):
        return moment
    return int(moment.timestamp() if moment.tzinfo else (moment - _EPOCH).total_seconds())
