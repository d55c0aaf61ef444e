"""A curved term at each whole number of its domain, by plain decimal arithmetic with many digits."""

import ast
import operator
from collections.abc import Callable
from decimal import Context, Decimal, localcontext
from fractions import Fraction
from functools import lru_cache
from typing import Any

from xlcverify.support.errors import InputError

_MOST_VALUES = 1000
_OPERATORS: dict[type, Callable[[Decimal, Decimal], Decimal]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: lambda base, exponent: base**exponent if exponent else Decimal(1),
}
_FUNCTIONS = {"log": Decimal.ln, "exp": Decimal.exp, "sqrt": Decimal.sqrt}
_BEYOND_REACH = (
    f"the fuzzer's reference tries every value of a curved feature; give it at most {_MOST_VALUES:,} "
    "whole numbers, and no probit"
)


class Unrounded(Fraction):
    """A curve's value. Two classes' values are subtracted before they are rounded."""


def rounded(value: Fraction) -> Fraction:
    return round(round(Fraction(value), 40), 20)


def _value(node: ast.expr, text: str, x: int) -> Decimal:
    match node:
        case ast.Constant():
            return Decimal(text[node.col_offset : node.end_col_offset])
        case ast.Name():
            return Decimal(x)
        case ast.UnaryOp():
            return -_value(node.operand, text, x)
        case ast.BinOp():
            operands = _value(node.left, text, x), _value(node.right, text, x)
            return _OPERATORS[type(node.op)](*operands)
        case ast.Call(func=ast.Name(id=name)) if name in _FUNCTIONS:
            return _FUNCTIONS[name](_value(node.args[0], text, x))
    raise InputError(_BEYOND_REACH)


@lru_cache(maxsize=4096)
def _formula_at(text: str, x: int) -> Fraction:
    with localcontext(Context(prec=160)):
        return Fraction(_value(ast.parse(text, mode="eval").body, text, x))


def curve_values(entry: dict[str, Any], reach: Fraction | None) -> dict[Fraction, Unrounded]:
    """By whole number, with the bounds widened to ``reach``. Special codes are left out."""
    spans = [[Fraction(piece["lower"]), Fraction(piece["upper"])] for piece in entry["pieces"]]
    if reach is not None:
        spans[0][0], spans[-1][1] = min(spans[0][0], reach), max(spans[-1][1], reach)
    if not entry.get("integer") or sum(high - low for low, high in spans) > _MOST_VALUES:
        raise InputError(_BEYOND_REACH)
    codes = set(map(Fraction, entry.get("special", ())))
    values = {}
    for piece, (low, high) in zip(entry["pieces"], spans, strict=True):
        for x in range(int(low), int(high) + 1):
            if x not in codes:
                parts = (
                    Fraction(w) * _formula_at(f.strip(), x) for f, w in piece["weights"].items()
                )
                values[Fraction(x)] = Unrounded(sum(parts, Fraction(piece["offset"])))
    return values
