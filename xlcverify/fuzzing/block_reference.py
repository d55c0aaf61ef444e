"""The right answers for joint terms and exclusions, by computing the score at every point of the domain.

It takes no range of a formula, and knows nothing of blocks. Numbers must be whole, to be few.
"""

import math
import operator
import struct
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Context, Decimal
from fractions import Fraction
from functools import cached_property
from itertools import combinations, product
from typing import Any

from xlcverify.fuzzing.general_reference import GeneralTruth
from xlcverify.fuzzing.reference import Entry, Term

_Cell = str | None
_DIGITS = Context(60)
_REACH_OF_BINS = (
    10  # Every edge, code and end of an exclusion that the generator makes is within it.
)

_OPERATIONS: Mapping[str, Callable[..., float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "**": lambda base, power: float(_DIGITS.power(Decimal(base), Decimal(power))),
    "min": min,
    "max": max,
    "abs": abs,
    "sqrt": math.sqrt,
    "log": lambda x: float(_DIGITS.ln(Decimal(x))),
    "log1p": lambda x: float(_DIGITS.ln(Context(1500).add(Decimal(x), 1))),
    "exp": lambda x: float(_DIGITS.exp(Decimal(x))),
    "float32": lambda x: struct.unpack("f", struct.pack("f", x))[0],
}


def _value(formula: Any, point: Mapping[str, _Cell]) -> float | None:
    """None if it is missing. Raises ArithmeticError or ValueError if it has no finite value."""
    if isinstance(formula, str):
        return float(formula)
    if isinstance(formula, dict):
        cell = point[formula["column"]]
        if "is" in formula:
            return float(cell == formula["is"])
        return None if cell is None else float(cell)
    operands = [_value(operand, point) for operand in formula[1:]]
    if formula[0] == "fill":
        return operands[operands[0] is None]
    if None in operands:
        return None
    if not math.isfinite(result := _OPERATIONS[formula[0]](*operands)):
        raise ArithmeticError
    return result


def joint_term(joint: Entry, k: int, point: Mapping[str, _Cell]) -> Fraction:
    def number(weight: str | list[str]) -> Fraction:
        return Fraction(weight if isinstance(weight, str) else weight[k])

    if (value := _value(joint["formula"], point)) is None:
        if "missing" not in joint:
            raise ArithmeticError
        return number(joint["missing"])
    passed = sum(value >= float(edge) for edge in joint.get("edges", ()))
    offset = number(joint["offsets"][passed]) if "offsets" in joint else 0
    return number(joint["weights"][passed]) * Fraction(value) + offset


def passes_test(test: Any, entry: Entry, cell: _Cell) -> bool:
    if isinstance(test, list):
        return cell in test
    if "not" in test:
        return cell not in test["not"]
    if cell is None or cell in [*entry.get("special", ()), *entry.get("missing_codes", ())]:
        return False
    return int(test.get("lower", cell)) <= int(cell) <= int(test.get("upper", cell))


def ordinary_cells(term: Term) -> list[_Cell]:
    """The labels, or the numbers that are no codes."""
    if term.entry["kind"] == "categorical":
        return list(term.entry["weights"])
    if not term.entry.get("integer"):
        raise ValueError('give every number of a case with blocks "integer": true')
    spans = [(int(low), int(high)) for low, high, _, _ in term.pieces]
    spans = spans or [(-_REACH_OF_BINS, _REACH_OF_BINS)]
    numbers = (x for low, high in spans for x in range(low, high + 1))
    return [str(x) for x in numbers if x not in term.codes]


def _divisors(formula: Any) -> Iterator[Any]:
    if isinstance(formula, list):
        yield from formula[2:] if formula[0] == "/" else ()
        for operand in formula[1:]:
            yield from _divisors(operand)


class BlockTruth(GeneralTruth):
    """A feature's options are its cells. An exclusion that the row itself meets is void."""

    def __init__(self, document: Entry, cells: Sequence[_Cell]) -> None:
        self._entries = {entry["name"]: entry for entry in document["features"]}
        self._joints, stated = document.get("joint", []), document.get("exclude", [])
        own = dict(zip(self._entries, cells, strict=True))
        self._exclusions = [tests for tests in stated if not self._meets(tests, own)]
        self._breaks_an_exclusion = len(self._exclusions) < len(stated)
        super().__init__(document, cells)

    def _meets(self, tests: Entry, point: Mapping[str, _Cell]) -> bool:
        return all(
            passes_test(test, self._entries[name], point[name]) for name, test in tests.items()
        )

    def _seen(self, cells: Sequence[_Cell]) -> list[Any]:
        return list(cells)

    def ordinary(self, place: int) -> list[_Cell]:
        return ordinary_cells(self._terms[place][0])

    def _options(self, place: int) -> list[Any]:
        entry = self._terms[place][0].entry
        cells = [*self.ordinary(place), *entry.get("special", ())]
        cells += ["\0unlisted"] if "other" in entry else []
        return [*cells, None] if "missing" in entry else cells

    def scores(self, point: Sequence[Any]) -> list[Fraction]:
        named, scores = dict(zip(self._entries, point, strict=True)), []
        for k, bias in enumerate(self._biases):
            own = (terms[k].at(cell) for terms, cell in zip(self._terms, point, strict=True))
            joint = (joint_term(term, k, named) for term in self._joints)
            scores.append(sum((*own, *joint), bias))
        return scores

    def _label(self, point: Sequence[Any]) -> str:
        """Empty if the point is outside the domain."""
        named = dict(zip(self._entries, point, strict=True))
        if any(self._meets(tests, named) for tests in self._exclusions):
            return ""
        try:
            return super()._label(point)
        except (ArithmeticError, ValueError):
            return ""

    def is_possible(self, point: Sequence[Any]) -> bool:
        return bool(self._label(point))

    def is_an_escape(self, point: Sequence[Any]) -> bool:
        return self._label(point) not in ("", self.prediction)

    def fewest_changes(self, allowed: Sequence[Sequence[_Cell]]) -> int | None:
        """To these cells, that give a possible row of another class."""
        choices = ([own, *cells] for own, cells in zip(self.own, allowed, strict=True))
        escapes = filter(self.is_an_escape, product(*choices))
        return min((sum(map(operator.ne, point, self.own)) for point in escapes), default=None)

    @cached_property
    def _has_a_zero_divisor(self) -> bool:
        for divisor in (part for joint in self._joints for part in _divisors(joint["formula"])):
            if isinstance(divisor, dict):
                place = list(self._entries).index(divisor["column"])
                if "is" in divisor or "0" in self.options[place]:
                    return True
        return False

    def corners(self) -> dict[str, bool]:
        pairs = combinations(map(set, self._exclusions), 2)
        return super().corners() | {
            "row breaks an exclusion": self._breaks_an_exclusion,
            "exclusions that chain": any(one & other and one != other for one, other in pairs),
            "divisor that can be 0": self._has_a_zero_divisor,
        }
