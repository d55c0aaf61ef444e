"""JSON that keeps its numbers as text, and typed access that says what was expected."""

import json
import numbers
import re
from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import accumulate
from typing import Any, TypeVar

from xlcverify.support.errors import InputError
from xlcverify.support.numbers import parse_number
from xlcverify.support.text import quoted, some, suggestion

MAX_DEPTH = 64

_S = TypeVar("_S", bound=str)
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_NOT_BRACKETS = re.compile(r"[^\[\]{}]+")
_SURROGATE = re.compile("[\ud800-\udfff]")


class NumberText(str):
    """A JSON number, as it was written."""


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    document = dict(pairs)
    if len(document) < len(pairs):
        seen: set[str] = set()
        for key, _ in pairs:
            if key in seen:
                raise InputError(f"duplicate key {quoted(key)}; keep one of them")
            seen.add(key)
    return document


def loads(text: str) -> Any:
    brackets = _NOT_BRACKETS.sub("", _STRING.sub("", text))
    if any(depth > MAX_DEPTH for depth in accumulate(1 if c in "[{" else -1 for c in brackets)):
        raise InputError(
            f"the JSON is nested deeper than the limit of {MAX_DEPTH}; check that it is the right file"
        )
    try:
        return json.loads(
            text,
            parse_float=NumberText,
            parse_int=NumberText,
            parse_constant=NumberText,
            object_pairs_hook=_without_repeats,
        )
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        if not text.strip():
            raise InputError("the file is empty; write it again") from None
        if error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated"):
            raise InputError(f"{place}: the JSON is cut short; copy the whole file again") from None
        found = quoted(text[error.pos : error.pos + 12])
        mend = "JSON has double quotes, no comments and no trailing commas"
        raise InputError(f"{place}: not valid JSON at {found} ({error.msg}); {mend}") from None


def _expected(what: str, value: object) -> InputError:
    found = {dict: "an object", list: "a list", type(None): "null"}.get(type(value)) or quoted(
        value
    )
    return InputError(f"expected {what}, found {found}")


def mapping(value: object) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise _expected("an object", value)
    for key in value:
        text(key)
    return value


def record(
    value: object, required: Collection[str], optional: Collection[str] = ()
) -> Mapping[str, Any]:
    """An object with these keys and no others."""
    document, known = mapping(value), [*required, *optional]
    for key in document:
        if key not in known:
            raise InputError(
                f"unknown key {quoted(key)}{suggestion(key, known)}; the keys are {', '.join(known)}"
            )
    if lacking := [key for key in required if key not in document]:
        raise InputError(f"{some(lacking)} is required; add it")
    return document


def sequence(value: object) -> Sequence[Any]:
    if not isinstance(value, list | tuple):
        raise _expected("a list", value)
    return value


def text(value: object) -> str:
    if not isinstance(value, str):
        raise _expected("text in quotes", value)
    if not value.isascii() and _SURROGATE.search(value):
        raise InputError(f"{quoted(value)} holds half of a Unicode pair; remove it")
    return str(value)


def choice(value: object, choices: Sequence[_S]) -> _S:
    value = value.strip().lower() if isinstance(value, str) else value
    if value not in choices:
        raise _expected(f"one of {some(choices)}", value)
    return choices[choices.index(value)]


def flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise _expected("true or false", value)
    return value


def number(value: object) -> Fraction:
    if isinstance(value, Fraction) or type(value) is int:
        return Fraction(value)
    if isinstance(value, bool) or not isinstance(value, str | Decimal | numbers.Real):
        raise _expected("a number", value)
    return parse_number(str(value).strip())


def row_number(value: object) -> int:
    found = number(value)
    if found < 1 or found.denominator != 1 or found > 1 << 62:
        raise _expected("a row number, counting from 1", value)
    return int(found)
