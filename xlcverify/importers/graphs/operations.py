"""What each operation of a graph gives, in floats, just as an evaluator computes it.

A value is a float, a text, None for a missing one, or ``Undefined``. True is 1 and false is 0.
"""

import operator
from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from functools import reduce
from typing import Any, NamedTuple

import numpy as np


class Undefined(Enum):
    """An evaluator gives no answer: the file rules the value out, or a function has none there."""

    INVALID = "invalid"
    OUTSIDE_FORMULA = "outside its formula"


Value = float | str | Undefined | None


class Table(NamedTuple):
    entries: Mapping[Any, Value]
    default: Value


class Link(NamedTuple):
    """A rising function from a score to a probability, and its inverse."""

    forward: Callable[[Any], Any]
    inverse: Callable[[Any], Any]


def _special(name: str) -> Callable[[Any], Any]:
    def function(x: Any) -> Any:
        from scipy import special

        return getattr(special, name)(x)

    return function


LINKS = {
    "logistic": Link(_special("expit"), _special("logit")),
    "probit": Link(_special("ndtr"), _special("ndtri")),
    "cloglog": Link(lambda z: -np.expm1(-np.exp(z)), lambda p: np.log(-np.log1p(-p))),
    "loglog": Link(lambda z: np.exp(-np.exp(-z)), lambda p: -np.log(-np.log(p))),
    "clamp": Link(lambda z: np.clip(z, 0, 1), lambda p: p),
    "cauchit": Link(lambda z: 0.5 + np.arctan(z) / np.pi, lambda p: np.tan(np.pi * (p - 0.5))),
}

ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": lambda *terms: reduce(operator.add, terms),
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "round": lambda x: x,  # To the width of the operation.
    "truncate": np.trunc,
    "pow": operator.pow,
    "log": np.log,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "logsumexp": lambda *terms: reduce(np.logaddexp, terms),
    **{name: link.forward for name, link in LINKS.items()},
}
"""These take NumPy's floats, or arrays of them."""

INEXACT = frozenset({"pow", "log", "exp", "logsumexp", *LINKS})
"""Libraries differ in the last digits of these."""

COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "below": operator.lt,  # It chooses between two branches that meet, as in a minimum.
}

REWRITINGS: dict[str, Callable[..., str]] = {
    "uppercase": str.upper,
    "lowercase": str.lower,
    "trimBlanks": lambda text: text.strip(" \t\r\n"),
    "substring": lambda text, start, length: text[int(start) - 1 :][: int(length)],
}

UNLISTED = "\N{REPLACEMENT CHARACTER}\0"
"""A text that no file holds. It stands for all that are not listed, so rewriting leaves it as it is."""

_LIBRARY_ROUNDINGS = 8


def unit(narrow: bool) -> float:
    """The greatest relative error of one rounding."""
    return 2.0**-24 if narrow else 2.0**-53


def computed(name: str, operands: Sequence[Any], *, narrow: bool) -> float:
    """An operation of ``ARITHMETIC`` on numbers. The caller silences NumPy's warnings."""
    width = np.float32 if narrow else np.float64
    return float(ARITHMETIC[name](*map(width, operands)))


def has_no_value(name: str, operands: Sequence[Any]) -> bool:
    """This depends on a number only through its sign, but for the exponent."""
    match name:
        case "log":
            return bool(operands[0] <= 0)
        case "sqrt":
            return bool(operands[0] < 0)
        case "/":
            return bool(operands[1] == 0)
        case "pow":
            base, exponent = operands
            return bool((base < 0 and exponent % 1) or (base == 0 and exponent < 0))
    return False


def _either(truths: Sequence[Value], decisive: float) -> Value:
    """``and`` or ``or``, in which a missing operand is one that is not known."""
    if decisive in truths:
        return decisive
    return None if None in truths else 1 - decisive


def _first_greatest(numbers: Sequence[Any]) -> Value:
    if any(number != number for number in numbers):
        return Undefined.INVALID
    return float(numbers.index(max(numbers)))


def result_of(name: str, operands: Sequence[Any], table: Table | None, *, narrow: bool) -> Any:
    """``if`` passes on whatever it chooses, and ``missing`` takes anything, so those need not be values."""
    if name == "if":
        condition, chosen, otherwise = operands
        if condition is None or isinstance(condition, Undefined):
            return condition
        return chosen if condition else otherwise
    for operand in operands:
        if isinstance(operand, Undefined):
            return operand
    if name == "missing":
        return float(operands[0] is None)
    if name in ("and", "or"):
        return _either(operands, float(name == "or"))
    if None in operands:
        return None
    if name in COMPARISONS:
        return float(COMPARISONS[name](*operands))
    if table is not None:
        return table.entries.get(operands[0], table.default)
    if name in REWRITINGS:
        return UNLISTED if operands[0] == UNLISTED else REWRITINGS[name](*operands)
    if name == "nan":
        return float(operands[0] != operands[0])
    if name == "argmax":
        return _first_greatest(operands)
    if has_no_value(name, operands):
        return Undefined.OUTSIDE_FORMULA
    return computed(name, operands, narrow=narrow)


def _slopes(name: str, operands: Sequence[Any], result: float) -> Sequence[Any]:
    """How fast the result changes with each operand, at most."""
    first = np.float64(operands[0])
    match name:
        case "*":
            return operands[1], first
        case "/":
            return 1 / operands[1], result / operands[1]
        case "pow":
            return operands[1] * first ** (operands[1] - 1), result * np.log(abs(first))
        case "log":
            return [1 / first]
        case "exp":
            return [result]
        case "sqrt":
            return [0.5 / np.float64(result)]
    return [1.0] * len(operands)


def error_of(
    name: str, operands: Sequence[Any], errors: Sequence[float], result: Value, *, narrow: bool
) -> float:
    """How far rounding can have moved the result, to first order, given that of its operands."""
    if not isinstance(result, float):
        return 0.0
    if name == "if":
        return errors[1] if operands[0] else errors[2]
    if name not in ARITHMETIC or name == "truncate":
        return 0.0
    size = abs(result)
    if name == "+":
        size = (len(operands) - 1) * sum(map(abs, operands))
    elif name in LINKS:
        size = _LIBRARY_ROUNDINGS
    elif name in INEXACT:
        size *= _LIBRARY_ROUNDINGS
    slopes = _slopes(name, operands, result)
    inherited = sum(
        abs(slope) * error for slope, error in zip(slopes, errors, strict=True) if error
    )
    return float(inherited + size * unit(narrow))
