"""A stored regular expression, with a bound on the work of matching it.

Python's matcher backtracks, and cannot be stopped from another thread. So its work is bounded
beforehand. An attempt at a match stays within one *run*: a stretch of characters that some part of
the pattern takes. In a run of n characters, an attempt has at most ``factor * n ** degree`` ways to
go, which the pattern's form tells. A pattern that has no such bound is refused, and so is a
document whose runs would take too many steps.
"""

import re
import sys
import warnings
from functools import cache
from typing import NamedTuple

from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted

MAX_PATTERN = 500
MAX_STEPS = 200_000_000
_MAX_DEGREE = 3
_MAX_FACTOR = 1000
_FEW_REPEATS = 8

_ATOM = (
    r"\[\^?+\]?+(?:\\.|[^\]\\])*\]"  # A class.
    r"|\\x[0-9a-fA-F]{2}|\\u[0-9a-fA-F]{4}|\\U[0-9a-fA-F]{8}"
    r"|\\[dDwWsStnrfv]|\\[^0-9A-Za-z]"
    r"|[^\\\[()|*+?{^$]"
)
_FLAGS = r"(?:\(\?[aimsu]+\))*"
_ANCHOR = r"\\[bBAZ]|[\^$]"
_OPENING = r"\((?:\?:|\?<?[=!]|\?P<\w+>|(?!\?))"
_REPEAT = r"(?:[*+?]|\{(?:[0-9]{1,3}|[0-9]{0,3},[0-9]{0,3})\})[?+]?"
_JOINED = rf"\((?:\?:)?({_ATOM})({_ATOM})[*+]?\)[*+]"  # As in (?:-\w+)*


class _Ways(NamedTuple):
    factor: int = 1
    degree: int = 0

    def then(self, other: "_Ways") -> "_Ways":
        return _Ways(self.factor * other.factor, self.degree + other.degree)

    def or_else(self, other: "_Ways") -> "_Ways":
        return _Ways(self.factor + other.factor, max(self.degree, other.degree))


def _most_repeats(repeat: str) -> int | None:
    """None if they are many."""
    if repeat.startswith("?"):
        return 1
    most = repeat.strip("{}?+*").rpartition(",")[2]
    return int(most) if most and int(most) <= _FEW_REPEATS else None


@cache
def _every_character() -> str:
    return "".join(map(chr, range(sys.maxunicode + 1)))


class _Walk:
    """One pass over a valid pattern. ``atoms`` collects the parts that each take one character."""

    def __init__(self, pattern: str) -> None:
        self._rest = pattern
        self.atoms: list[str] = []
        flags = self._take(_FLAGS)
        self.flags = flags[0] if flags else ""

    def _take(self, form: str) -> re.Match[str] | None:
        match = re.match(form, self._rest, re.DOTALL)
        if match:
            self._rest = self._rest[match.end() :]
        return match

    def alternatives(self) -> _Ways:
        ways = self._sequence()
        while self._take(r"\|"):
            ways = ways.or_else(self._sequence())
        return ways

    def _sequence(self) -> _Ways:
        ways = _Ways()
        while self._rest and self._rest[0] not in "|)":
            ways = ways.then(self._item())
            if ways.degree > _MAX_DEGREE or ways.factor > _MAX_FACTOR:
                raise InputError("it has too many repeats and choices in a row")
        return ways

    def _item(self) -> _Ways:
        if self._take(_ANCHOR):
            return _Ways()
        if joined := self._take(_JOINED):
            return self._joined(joined[1], joined[2])
        if self._take(_OPENING):
            return self._group()
        atom = self._take(_ATOM)
        if atom is None:
            raise InputError(f"the work of its part {quoted(self._rest[:8])} has no known bound")
        self.atoms.append(atom[0])
        repeat = self._take(_REPEAT)
        if repeat is None:
            return _Ways()
        most = _most_repeats(repeat[0])
        return _Ways(degree=1) if most is None else _Ways(factor=most + 1)

    def _joined(self, joint: str, atom: str) -> _Ways:
        """If no character is both, there is one way to reach each place."""
        if re.search(f"{self.flags}(?={joint}){atom}", _every_character()):
            raise InputError("it repeats a group that can match the same text in many ways")
        self.atoms += [joint, atom]
        self._take("[?+]")
        return _Ways(degree=1)

    def _group(self) -> _Ways:
        inside = self.alternatives()
        self._take(r"\)")
        repeat = self._take(_REPEAT)
        if repeat is None:
            return inside
        most = _most_repeats(repeat[0])
        if most is None:
            raise InputError("it repeats a group that may match the same text in many ways")
        return _Ways((inside.factor + 1) ** most, inside.degree * most)


def _compiled(pattern: str) -> re.Pattern[str]:
    if len(pattern) > MAX_PATTERN:
        raise InputError(f"it is over the limit of {MAX_PATTERN} characters")
    try:
        with warnings.catch_warnings(action="ignore"):
            compiled = re.compile(pattern)
    except (re.error, OverflowError, RecursionError, ValueError) as error:
        raise InputError(f"it is no regular expression ({error})") from None
    if compiled.groups > 1:
        raise InputError("it has more than one capturing group")
    return compiled


class WordPattern:
    """A word is a match, or if the pattern has a capturing group, what that group takes."""

    def __init__(self, pattern: str) -> None:
        try:
            self._compiled = _compiled(pattern)
            walk = _Walk(pattern)
            self._ways = walk.alternatives()
        except InputError as error:
            raise InputError(
                f"cannot use the pattern {quoted(pattern)}: {error}; "
                r"use a plainer one, such as \b\w\w+\b or \w+(?:-\w+)*"
            ) from None
        self._runs = f"{walk.flags}(?:{'|'.join(dict.fromkeys(walk.atoms))})++"

    def _steps(self, length: int) -> int:
        factor, degree = self._ways
        return int(factor * length ** (degree + 1))

    def _require_few_steps(self, text: str) -> None:
        if self._steps(len(text)) <= MAX_STEPS:
            return
        lengths = list(map(len, re.findall(self._runs, text)))
        if sum(map(self._steps, lengths)) > MAX_STEPS:
            raise InputError(
                f"finding its words could take over the limit of {MAX_STEPS:,} steps, since it has "
                f"an unbroken stretch of {max(lengths):,} characters; shorten it or break it up"
            )

    def words(self, text: str) -> list[str]:
        self._require_few_steps(text)
        return self._compiled.findall(text)

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where each match is, with whatever it takes around the word."""
        self._require_few_steps(text)
        return [match.span() for match in self._compiled.finditer(text)]
