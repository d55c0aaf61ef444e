"""Running the part of a graph that depends on one column: at a value, and over all of them.

For numbers, the graph is run on a whole interval of the column's grid at once. A node is then a
plain value, or a ``_Varying`` one with an exact form. Rounding keeps order, so a chain of steps
with constants is monotone in floats too. If such a chain is on the same side of a constant at both
ends, a comparison holds or fails throughout. Otherwise bisection finds the very float at which it
changes, and each half goes on alone.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from xlcverify.importers.graphs.forms import LINEAR, ZERO_FORM, Form, form_of
from xlcverify.importers.graphs.nodes import Input, Node, in_order
from xlcverify.importers.graphs.operations import (
    ARITHMETIC,
    COMPARISONS,
    INEXACT,
    REWRITINGS,
    UNLISTED,
    Undefined,
    Value,
    computed,
    has_no_value,
    unit,
)
from xlcverify.importers.scikit_learn.probing import halfway
from xlcverify.model.grid import Grid
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted

MAX_CASES = 5_000_000
"""A column's operations, times its categories or stretches."""

_LONGEST_CHAIN = 100
_INPUT_ROUNDINGS = 4
_SIGNED_OPERAND = {"log": 0, "sqrt": 0, "pow": 0, "/": 1}
"""The operand on whose sign it hangs whether there is a value, and which way that runs."""

Terms = tuple[Form, ...] | Undefined
"""The form of each of a column's results."""


class Stretch(NamedTuple):
    """A closed interval of the grid. It is a ``code`` if it is one number that the file names."""

    lower: float
    upper: float
    terms: Terms
    is_code: bool = False


class _Step(NamedTuple):
    """An operation whose operands are constant, but for the one at ``place``."""

    node: Node
    operands: Sequence[Any]
    place: int


@dataclass(frozen=True, eq=False)
class _Varying:
    """``chain`` computes it in floats, and is None if it may not be monotone."""

    form: Form
    chain: tuple[_Step, ...] | None

    def at(self, x: float) -> float:
        for node, operands, place in self.chain or ():
            given = [*operands[:place], x, *operands[place + 1 :]]
            x = computed(node.operation, given, narrow=node.narrow)
        return x


class _SplitError(Exception):
    """The interval is not all alike. Its lower part ends at ``last``, and the rest begins at ``first``."""

    def __init__(self, last: float, first: float) -> None:
        self.last, self.first = last, first


class _Interval:
    def __init__(self, column: Input, lower: float, upper: float) -> None:
        self.column, self.lower, self.upper = column, lower, upper
        self.is_code = False

    def _middle(self, low: float, high: float) -> float:
        if self.column.whole:
            return float((int(low) + int(high)) // 2)
        return halfway(low, high, grid_of(self.column))

    def _throughout(self, answer: Callable[[float], Any]) -> Any:
        """The answer, which must never come back once it has changed."""
        low, high = self.lower, self.upper
        first = answer(low)
        if first == answer(high):
            return first
        while low < (middle := self._middle(low, high)) < high:
            low, high = (middle, high) if answer(middle) == first else (low, middle)
        raise _SplitError(low, high)

    def _side(self, varying: _Varying, constant: float) -> int:
        def side(x: float) -> int:
            value = varying.at(x)
            return (value > constant) - (value < constant)

        return int(self._throughout(side))

    def _equals(self, varying: _Varying, constant: float) -> bool:
        is_equal = constant == constant and self._side(varying, constant) == 0
        self.is_code |= is_equal and self.lower == self.upper
        return is_equal

    def _refusal(self, node: Node, what: str, mend: str) -> InputError:
        return InputError(f"{node.origin} {what} {quoted(self.column.name)}; {mend}")

    def _tested(self, node: Node, operands: Sequence[Any], place: int) -> Value:
        varying = operands[place]
        if varying.chain is None:
            what = "compares a number that may both rise and fall with"
            raise self._refusal(node, what, "compare the column itself")
        if node.operation != "below" and any(s.node.operation in INEXACT for s in varying.chain):
            what = "has an edge that evaluators round differently, on a log or a power of"
            raise self._refusal(node, what, "put the edge on the column itself")
        if node.table is not None:
            matches = (key for key in node.table.entries if self._equals(varying, key))
            return node.table.entries.get(next(matches, None), node.table.default)
        constant = operands[1 - place]
        if node.operation == "==":
            return float(self._equals(varying, constant))

        def holds(x: float) -> bool:
            pair = (constant, varying.at(x)) if place else (varying.at(x), constant)
            return COMPARISONS[node.operation](*pair)

        return float(self._throughout(holds))

    def _is_outside(self, node: Node, operands: Sequence[Any], place: int) -> bool:
        if _SIGNED_OPERAND.get(node.operation) != place or operands[place].chain is None:
            return False
        signs = list(operands)
        signs[place] = self._side(operands[place], 0.0)
        return has_no_value(node.operation, signs)

    def _computed(self, node: Node, operands: Sequence[Any], places: Sequence[int]) -> Any:
        constants = [operand for operand in operands if not isinstance(operand, _Varying)]
        if not all(map(math.isfinite, constants)) or (node.operation == "/" and operands[1] == 0):
            return Undefined.INVALID
        if node.operation == "*" and 0 in constants:
            return 0.0
        form = form_of(node.operation, [_form_of(operand) for operand in operands])
        if form is None:
            what = f"has no formula here for its {node.operation!r} of"
            raise self._refusal(node, what, "bin the column, or list its values")
        chain = operands[places[0]].chain
        if len(places) > 1 or chain is None or len(chain) >= _LONGEST_CHAIN:
            return _Varying(form, None)
        if self._is_outside(node, operands, places[0]):
            return Undefined.OUTSIDE_FORMULA
        return _Varying(form, (*chain, _Step(node, operands, places[0])))

    def result(self, node: Node, operands: Sequence[Any]) -> Any:
        places = [place for place, operand in enumerate(operands) if isinstance(operand, _Varying)]
        has_no_number = any(o is None or isinstance(o, Undefined) for o in operands)
        if not places or has_no_number or node.operation in ("if", "missing"):
            return node.result(operands)
        if node.operation == "nan":
            return 0.0
        if node.operation not in COMPARISONS and node.table is None:
            return self._computed(node, operands, places)
        if len(places) > 1:
            raise self._refusal(node, "compares two functions of", "compare it with a number")
        return self._tested(node, operands, places[0])


def _form_of(value: Any) -> Form:
    return value.form if isinstance(value, _Varying) else Form(Fraction(value))


def _terms(results: Sequence[Any]) -> Terms:
    for result in results:
        if isinstance(result, Undefined):
            return result
        if result is None or (isinstance(result, float) and not math.isfinite(result)):
            return Undefined.INVALID
    return tuple(ZERO_FORM if result == 0 else _form_of(result) for result in results)


def grid_of(column: Input) -> Grid:
    return Grid("float32" if column.narrow else "float64", column.whole)


def far_end(column: Input) -> float:
    """The greatest number that is looked at. Some tools write the very last float for infinity."""
    if column.whole:
        return 2.0**24 if column.narrow else 2.0**53
    width = np.float32 if column.narrow else np.float64
    return float(np.nextafter(np.finfo(width).max, width(0)))


class ColumnProgram:
    """``results`` are nodes that depend on this column alone."""

    def __init__(self, column: Input, results: Sequence[Node]) -> None:
        self.column, self.results = column, results
        nodes = in_order(results)
        self._steps = [node for node in nodes if node.operands]
        self._rounding_steps = [n for n in self._steps if n.operation in (*ARITHMETIC, "if")]
        self._constants = {node: node.value for node in nodes if node.is_constant}
        self._inputs = [node for node in nodes if node.operation == "input"]

    def _start(self, x: Any) -> dict[Node, Any]:
        return self._constants | dict.fromkeys(self._inputs, x)

    def _run(self, x: Value) -> dict[Node, Any]:
        values = self._start(x)
        for node in self._steps:
            values[node] = node.result([values[operand] for operand in node.operands])
        return values

    def values_at(self, x: Value) -> list[Value]:
        values = self._run(x)
        return [values[node] for node in self.results]

    def terms_at(self, x: Value) -> Terms:
        return _terms(self.values_at(x))

    def values_and_errors_at(self, x: Value) -> tuple[list[Value], list[float]]:
        """The number itself counts as rounded, so that the bound still holds when it grows with x."""
        values = self._run(x)
        errors = {node: node.error for node in values}
        if self.column.kind == "number" and isinstance(x, float) and x == x:
            errors |= dict.fromkeys(
                self._inputs, _INPUT_ROUNDINGS * unit(self.column.narrow) * abs(x)
            )
        for node in self._rounding_steps:
            operands = [values[operand] for operand in node.operands]
            inherited = [errors[operand] for operand in node.operands]
            errors[node] = node.error_at(operands, inherited, values[node])
        return [values[node] for node in self.results], [errors[node] for node in self.results]

    def _require_few(self, cases: int, operations: int) -> None:
        if cases * operations > MAX_CASES:
            raise InputError(
                f"the categories or bins of {quoted(self.column.name)}, times its {operations:,} "
                f"operations, are over the limit of {MAX_CASES:,}; merge some"
            )

    def rewrites_unlisted(self) -> bool:
        """If so, a text that is not listed may be turned into one that is."""
        values = self._run(UNLISTED)
        return any(n.operation in REWRITINGS and values[n] == UNLISTED for n in self._steps)

    def texts(self) -> list[str]:
        """All that the column's text is compared with, as it is or rewritten."""
        values = self._run(UNLISTED)
        found: list[Any] = []
        for node in self._steps:
            operands = [values[operand] for operand in node.operands]
            if UNLISTED in operands and node.table is not None:
                found += node.table.entries
            elif UNLISTED in operands and node.operation == "==":
                found += [operand for operand in operands if operand != UNLISTED]
        texts = [text for text in dict.fromkeys(found) if isinstance(text, str)]
        self._require_few(len(texts), len(self._steps))
        return texts

    def stretches(self) -> Iterator[Stretch]:
        """They cover the grid, in ascending order."""
        end = far_end(self.column)
        x = _Varying(Form(weights={LINEAR: Fraction(1)}), ())
        pending = [(_Interval(self.column, -end, end), self._start(x), 0)]
        cases = 1
        operations = sum(len(node.table.entries) if node.table else 1 for node in self._steps)
        while pending:
            interval, values, done = pending.pop()
            try:
                while done < len(self._steps) and not interval.is_code:
                    node = self._steps[done]
                    values[node] = interval.result(node, [values[o] for o in node.operands])
                    done += 1
            except _SplitError as split:
                cases += 1
                self._require_few(cases, operations)
                pending.append((_Interval(self.column, split.first, interval.upper), values, done))
                below = _Interval(self.column, interval.lower, split.last)
                pending.append((below, dict(values), done))
                continue
            if interval.is_code:
                terms = self.terms_at(interval.lower)
            else:
                terms = _terms([values[node] for node in self.results])
            yield Stretch(interval.lower, interval.upper, terms, interval.is_code)
