"""How a check fails, and how JSON is read.

A check that does not hold raises a Finding. Any other exception, such as a KeyError for an absent
key, is reported as malformed input. So no failure, foreseen or not, can end as acceptance.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, NoReturn, TypeVar

FALSE = 1
MALFORMED = 2
UNCONFIRMED = 3
FINDING_NAMES = {FALSE: "false", MALFORMED: "malformed", UNCONFIRMED: "unconfirmed"}

Json = Any  # A value from a file. Nothing is known of it until it has been through `typed`.
Record = dict[str, Json]

T = TypeVar("T")
K = TypeVar("K")


class Finding(Exception):
    """Why something is not accepted. The code is the exit code, and the least one wins."""

    def __init__(self, code: int, reason: str) -> None:
        super().__init__(code, reason)
        self.code = code
        self.reason = reason


def finding_from(error: Exception) -> Finding:
    if isinstance(error, Finding):
        return error
    if isinstance(error, KeyError):
        return Finding(MALFORMED, f"{error} is absent or unknown")
    return Finding(MALFORMED, str(error))


def need(holds: object, reason: str, code: int = FALSE) -> None:
    if not holds:
        raise Finding(code, reason)


def typed(value: object, kind: type[T]) -> T:
    """The value, if it has exactly this type. So true is not taken for 1."""
    if type(value) is not kind:
        raise Finding(MALFORMED, f"{value!r:.40} should be of type {kind.__name__}")
    return value


def typed_or_null(value: object, kind: type[T]) -> T | None:
    return None if value is None else typed(value, kind)


def typed_list(value: object, kind: type[T]) -> list[T]:
    return [typed(item, kind) for item in typed(value, list)]


def json_number(value: object) -> float:
    return value if type(value) is int else typed(value, float)


def only_keys(record: Mapping[str, object], known: Collection[str], code: int = MALFORMED) -> None:
    """An unknown key might be a claim that nothing here checks."""
    unknown = record.keys() - known
    if unknown:
        raise Finding(code, f"unknown keys: {sorted(unknown)}")


def without_repeats(pairs: Iterable[tuple[K, T]]) -> dict[K, T]:
    listed = list(pairs)
    found = dict(listed)
    need(len(found) == len(listed), "a key or name is repeated", MALFORMED)
    return found


def refuse_constant(name: str) -> NoReturn:
    raise Finding(MALFORMED, f"{name} is no usable number")


def parse_json(data: bytes, read_number: Callable[[str], object] | None = None) -> Json:
    """Refuses a repeated key, which two programs might read differently."""
    return json.loads(
        data.decode("utf-8-sig"),
        object_pairs_hook=without_repeats,
        parse_constant=refuse_constant,
        parse_int=read_number,
        parse_float=read_number,
    )
