"""Categories that are not text: numbers, dates, durations and intervals.

A model keeps every category as a label. One value has many spellings, though: ``1`` and ``1.0``,
or ``2020-01-01`` and ``2020-01-01T00:00:00``. So a category that has a type is matched by its
*key*, which is the same for all the spellings of one value.
"""

import numbers
import re
from collections.abc import Callable, Hashable
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Literal

CategoryType = Literal[
    "str", "int", "float", "bool", "date", "datetime", "duration", "interval", "object"
]
FIRST_TYPES: tuple[CategoryType, ...] = ("str", "int", "float", "bool")
"""The types that model files 1 and 2 can hold."""

Family = Literal["text", "number", "date", "datetime", "duration", "interval", "object"]
"""Values of one family can be equal, as ``1``, ``1.0`` and ``True`` are."""

_WHOLE = re.compile(r"[+-]?[0-9]{1,400}")
_REAL = re.compile(r"[+-]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]+)?|inf)")
_MOMENT = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[ T][0-9:]{5,8}(?:\.([0-9]+))?[Z+\-0-9:]*)?")
_DURATION = re.compile(r"(?:(-?[0-9]{1,9}) days?,?)? ?\+?(?:([0-9]+):([0-9]+):([0-9]+\.?[0-9]*))?")
_INTERVAL = re.compile(r"([\[(])([^,]+),([^,]+)([\])])")


class Day(date):
    """A date from NumPy or Polars. An estimator gets it as a time, which no plain date equals."""


def type_of(value: object) -> CategoryType:
    if isinstance(value, str):
        return "str"
    if isinstance(value, bool):
        return "bool"
    if isinstance(value, numbers.Integral):
        return "int"
    if isinstance(value, numbers.Real | Decimal):
        return "float"
    if isinstance(value, datetime | Day):
        return "datetime"
    if isinstance(value, date):
        return "date"
    if isinstance(value, timedelta):
        return "duration"
    return "interval" if type(value).__name__ == "Interval" else "object"


def family_of(kind: CategoryType) -> Family:
    match kind:
        case "str":
            return "text"
        case "int" | "float" | "bool":
            return "number"
        case _:
            return kind


def _number_key(text: str) -> int | float | None:
    word = text.strip().lower()
    if word in ("true", "false"):
        return int(word == "true")
    if _WHOLE.fullmatch(word):
        return int(word)
    return float(word) if _REAL.fullmatch(word) else None


def moment_key(text: str) -> tuple[datetime, str] | None:
    """An ISO date or time, with any digits that are too fine for a ``datetime``."""
    match = _MOMENT.fullmatch(text)
    if match is None:
        return None
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return moment, (match[1] or "")[6:].rstrip("0")


def _duration_key(text: str) -> Decimal | None:
    """The seconds in a duration as pandas or Python prints it."""
    match = _DURATION.fullmatch(text)
    if match is None or not any(match.groups()):
        return None
    days, hours, minutes, seconds = (Decimal(part or 0) for part in match.groups())
    return ((days * 24 + hours) * 60 + minutes) * 60 + seconds


def _interval_key(text: str) -> Hashable:
    """pandas prints the same interval as ``(0, 30]``, or as ``(0.0, 30.0]`` beside a missing one."""
    match = _INTERVAL.fullmatch(text)
    if match is None:
        return None
    opening, lower, upper, closing = match.groups()
    return opening, _end_key(lower.strip()), _end_key(upper.strip()), closing


def _end_key(text: str) -> Hashable:
    number = _number_key(text)
    return (moment_key(text) or text) if number is None else number


_KEYS: dict[Family, Callable[[str], Hashable]] = {
    "number": _number_key,
    "date": moment_key,
    "datetime": moment_key,
    "duration": _duration_key,
    "interval": _interval_key,
}


def key_of(text: str, family: Family) -> Hashable:
    """None if the text spells no value of the family, or if the family has no keys."""
    return _KEYS[family](text.strip()) if family in _KEYS else None


def has_time_zone(text: str) -> bool:
    key = moment_key(text.strip())
    return key is not None and key[0].tzinfo is not None
