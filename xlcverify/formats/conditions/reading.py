"""Reading conditions joined by "and". They are parsed, and never run.

Names and labels may hold operators and the word "and". So every way of cutting the text is tried,
and the model's own names and categories settle which is meant.
"""

import math
import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache
from itertools import pairwise, product

from xlcverify.claims.condition_text import MISSING, UNLISTED
from xlcverify.formats.conditions.names import (
    NUMBER,
    Names,
    between_commas,
    require_short,
    unquoted,
)
from xlcverify.model.blocks.exclusions import Exclusion, Test
from xlcverify.model.categorical import Categorical, spelling_key
from xlcverify.model.classifier import Feature
from xlcverify.model.grid import Grid
from xlcverify.model.numeric import Interval, Numeric, number_of
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted, some, suggestion

MAX_ALTERNATIVES = 100
_MAX_CONDITIONS = 30
_MOST_SUGGESTED = 20

_AND = re.compile(r"\s+(?:and|&&?)\s+", re.IGNORECASE)
_OPERATOR = re.compile(
    r"<=|>=|==|!=|<>|[<>=≤≥≠]|(?<=\s)(?:is\s+not|not\s+in|is|in)\b", re.IGNORECASE
)
_USUAL = {"==": "=", "is": "=", "<>": "!=", "≠": "!=", "is not": "!=", "≤": "<=", "≥": ">="}
_ORDER = r"(<=|>=|[<>≤≥])"
_NUMBER_FIRST = re.compile(rf"([-+]?{NUMBER})\s*{_ORDER}(.+?)(?:{_ORDER}\s*([-+]?{NUMBER}))?")
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_THOUSANDS = re.compile(r"(?<![\w.])[0-9]{1,3},[0-9]{3}(?![0-9])")
_CODES_ASIDE = re.compile(r"\s+\(not ([-+0-9.e, ]+)\)$")

Alternatives = list[Test]
"""A condition holds if any of these does."""


def _usual(operator: str) -> str:
    operator = " ".join(operator.lower().split())
    return _USUAL.get(operator, operator)


def label_named(feature: Categorical, text: str) -> str:
    for spelling in (text.strip(), unquoted(text)):
        if (label := feature.read(spelling)) in feature.weights:
            return str(label)
    raise InputError(
        f"{quoted(feature.name)} has no category {quoted(unquoted(text))}"
        f"{suggestion(unquoted(text), feature.weights)}; use one of {some(list(feature.weights))}"
    )


def _number(text: str, grid: Grid) -> Fraction:
    number = number_of(unquoted(text), Grid(grid.inputs))
    if number is None:
        raise InputError(f"{quoted(text)} is no number; for an empty cell, write 'is missing'")
    return number


def _among_labels(feature: Categorical, members: Sequence[str], negated: bool) -> Test:
    listed = dict.fromkeys(
        None if member == MISSING else label_named(feature, member)
        for member in members
        if member != UNLISTED
    )
    if UNLISTED not in members:
        return Test(feature.name, tuple(listed), negated)
    others = [label for label in (*feature.weights, None) if label not in listed]
    return Test(feature.name, tuple(others), not negated)


def _among_numbers(feature: Numeric, members: Sequence[str], negated: bool) -> Alternatives:
    grid = feature.grid
    values = dict.fromkeys(None if m == MISSING else _number(m, grid) for m in members)
    codes = tuple(value for value in values if value is None or value in feature.special)
    numbers = sorted(value for value in values if value is not None and value not in codes)
    if not all(map(grid.holds, numbers)):
        raise InputError(f"{quoted(feature.name)} takes only whole numbers; give one")
    if not numbers:
        return [Test(feature.name, codes, negated)]
    intervals = [Interval(number, number) for number in numbers]
    if negated:
        gaps = (Interval(*ends, True, True) for ends in pairwise([None, *numbers, None]))
        intervals = [_closed(gap, grid) for gap in gaps]
        empty = () if feature.missing is None else (None,)
        codes = tuple(code for code in (*feature.special, *empty) if code not in codes)
    tests = [Test(feature.name, interval=own) for own in intervals if not _is_empty(own)]
    return [*tests, Test(feature.name, codes)] if codes else tests


def _among(feature: Feature, members: Sequence[str], negated: bool) -> Alternatives:
    if isinstance(feature, Categorical):
        return [_among_labels(feature, members, negated)]
    return _among_numbers(feature, members, negated)


def _is_empty(interval: Interval) -> bool:
    lower, upper = interval.lower, interval.upper
    if lower is None or upper is None:
        return False
    return lower > upper or (lower == upper and lower not in interval)


def _closed(interval: Interval, grid: Grid) -> Interval:
    """Between its first and last values. Among all rationals, an open end has no such value."""
    if not grid.discrete:
        return interval
    lower, upper = interval.lower, interval.upper
    return Interval(
        None if lower is None else grid.beside(lower, 1, strictly=interval.lower_open),
        None if upper is None else grid.beside(upper, -1, strictly=interval.upper_open),
    )


def _ordered(feature: Feature, limits: Sequence[tuple[str, str]]) -> Alternatives:
    """Each limit is an operator and a number. Categories that are numerals have their order."""
    grid = feature.grid if isinstance(feature, Numeric) else Grid("float64")
    ends: dict[int, Fraction] = {}
    is_open = {1: False, -1: False}
    for operator, text in limits:
        side = 1 if operator.startswith(">") else -1
        if side in ends:
            raise InputError("its two signs point different ways; write it as 1 <= x < 5")
        ends[side], is_open[side] = _number(text, grid), "=" not in operator
    interval = _closed(Interval(ends.get(1), ends.get(-1), is_open[1], is_open[-1]), grid)
    if _is_empty(interval):
        raise InputError(f"no value of {quoted(feature.name)} is between these; swap them")
    if isinstance(feature, Numeric):
        return [Test(feature.name, interval=interval)]
    if any(isinstance(spelling_key(label), str) for label in feature.weights):
        raise InputError(
            f"the categories of {quoted(feature.name)} have no order; "
            f"list some of {some(list(feature.weights))} with 'in {{..}}'"
        )
    within = [label for label in feature.weights if _number(label, grid) in interval]
    if not within:
        raise InputError(f"no category of {quoted(feature.name)} is like that; correct the number")
    return [Test(feature.name, tuple(within))]


def _members(listed: str) -> list[str]:
    """Of a list in brackets. One of numbers is refused if it can be read in two ways."""
    members = between_commas(listed[1:-1])
    if not all(re.fullmatch(rf"[-+]?{NUMBER}", member) for member in members):
        return members
    if found := _THOUSANDS.search(listed):
        raise InputError(
            f"{quoted(found[0])} may be one number or two; drop the comma, or put a space after it"
        )
    if len(members) == 2 and not listed.startswith("{"):
        low, high = members
        raise InputError(
            f"{quoted(listed)} may be an interval or two values; "
            f"write {low} <= x <= {high}, or x in {{{low}, {high}}}"
        )
    return members


def _compared(feature: Feature, spelling: str, value: str) -> Alternatives:
    operator = _usual(spelling)
    if spelling.lower().startswith("is"):
        if value.lower() == "missing":
            value = MISSING
        elif operator == "=" and value.lower() == "a number" and isinstance(feature, Numeric):
            return [Test(feature.name, interval=Interval())]
    if operator in ("=", "!="):
        return _among(feature, [value], operator == "!=")
    if value[:1] + value[-1:] not in ("{}", "[]", "()"):
        raise InputError(f"{quoted(value)} is no list; write it as {{a, b}}")
    return _among(feature, _members(value), operator == "not in")


def _require_left_out(feature: Feature, tests: Alternatives, codes: str) -> None:
    """A range is printed with the special codes that it leaves out, and can leave out nothing else."""
    is_range = all(test.interval for test in tests)
    for code in between_commas(codes):
        is_special = isinstance(feature, Numeric) and _number(code, feature.grid) in feature.special
        if not (is_range and is_special):
            raise InputError(
                f"{quoted(code)} is no special code that a range of {quoted(feature.name)} "
                f"leaves out; write 'and {feature.name} != {code}'"
            )


class _Reader:
    """With ``whole_ranges``, a range is refused if it would miss numbers that the model takes."""

    def __init__(
        self, names: Names, feature_named: Callable[[str], Feature], *, whole_ranges: bool
    ) -> None:
        self._names, self._feature_named = names, feature_named
        self._whole_ranges = whole_ranges

    def _range(self, feature: Feature, limits: Sequence[tuple[str, str]]) -> Alternatives:
        tests = _ordered(feature, limits)
        if self._whole_ranges and isinstance(feature, Categorical) and feature.other is not None:
            members = ", ".join(map(str, tests[0].listed[:_MOST_SUGGESTED]))
            raise InputError(
                f"the model also takes values of {quoted(feature.name)} that it does not list, and a "
                f"range would miss those; list the ones meant, as in '{feature.name} in {{{members}}}', "
                "or name the rest with 'not in'"
            )
        return tests

    def _condition(self, text: str) -> Alternatives:
        text = text.strip()
        if (aside := _CODES_ASIDE.search(text)) is None:
            return self._bare_condition(text)
        if tests := self._bare_condition(text[: aside.start()]):
            _require_left_out(self._feature_named(tests[0].name), tests, aside[1])
        return tests

    def _bare_condition(self, text: str) -> Alternatives:
        signs = list(_OPERATOR.finditer(text))
        if not signs:
            raise InputError(f"{quoted(text)} is no condition; write one such as a = x, or b > 3")
        for sign in reversed(signs):
            if (name := self._names.find(text[: sign.start()])) is not None:
                feature = self._feature_named(name)
                if isinstance(feature, Categorical) and text in feature.weights:
                    return [Test(name, (text,))]  # A band, such as "age > 48".
                value = text[sign.end() :].strip()
                if _usual(sign[0]) in _MIRRORED:
                    return self._range(feature, [(_usual(sign[0]), value)])
                return _compared(feature, sign[0], value)
        if found := _NUMBER_FIRST.fullmatch(text):
            feature = self._feature_named(self._names.require(found[3]))
            if isinstance(feature, Categorical) and text in feature.weights:
                return [Test(feature.name, (text,))]
            limits = [(_MIRRORED[_usual(found[2])], found[1])]
            limits += [(_usual(found[4]), found[5])] if found[4] else []
            return self._range(feature, limits)
        if text.startswith("(") and text.endswith(")"):
            return self._condition(text[1:-1])
        raise self._names.unknown(text[: signs[0].start()])

    def conditions(self, text: str) -> list[Alternatives]:
        """If no way of cutting it works, the error is from the one that got furthest."""
        joins = list(_AND.finditer(text))
        if len(joins) >= _MAX_CONDITIONS:
            raise InputError(f"it has over {_MAX_CONDITIONS} conditions; drop some")
        starts = [0, *(join.end() for join in joins)]
        ends = [*(join.start() for join in joins), len(text)]
        errors: dict[int, InputError] = {}

        @cache
        def from_part(first: int) -> list[Alternatives] | None:
            if first == len(starts):
                return []
            for last in range(first, len(starts)):
                piece = text[starts[first] : ends[last]]
                try:
                    condition = self._condition(piece)
                except InputError as error:
                    if _OPERATOR.search(piece) or last == len(joins):
                        errors.setdefault(first, error)
                    continue
                if (rest := from_part(last + 1)) is not None:
                    return [condition, *rest]
            return None

        if (conditions := from_part(0)) is None:
            raise errors[max(errors)]
        return conditions


def read_conditions(
    text: str, names: Names, feature_named: Callable[[str], Feature], *, whole_ranges: bool = False
) -> list[Alternatives]:
    require_short(text)
    return _Reader(names, feature_named, whole_ranges=whole_ranges).conditions(text)


def read_exclusions(
    text: str, names: Names, feature_named: Callable[[str], Feature]
) -> list[Exclusion]:
    """There are several if a condition on a number is no one interval, as with ``!=``."""
    conditions = read_conditions(text, names, feature_named)
    if math.prod(map(len, conditions)) > MAX_ALTERNATIVES:
        raise InputError(f"it stands for over {MAX_ALTERNATIVES} cases; give intervals, not lists")
    return list(product(*conditions))
