"""Formulas as data: a tree, its text, and its derivative. A formula is parsed, and never run.

The syntax is a small part of Python's, so Python's parser reads it. ``docs/model-file.md`` lists it.
"""

import ast
import re
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from xlcverify.support.errors import InputError
from xlcverify.support.numbers import format_number, parse_number
from xlcverify.support.text import quoted, some

MAX_CHARACTERS = 2000
MAX_DEPTH = 50
MAX_POWER = 1000
FUNCTIONS = ("log", "exp", "sqrt", "probit")

_CHARACTERS = re.compile(r"[a-zA-Z0-9_.+\-*/() ]*")
_SYMBOLS: dict[type, str] = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}
_SYNTAX = f"use numbers, x, + - * / ** and the functions {', '.join(FUNCTIONS)}"


@dataclass(frozen=True)
class Number:
    value: Fraction


@dataclass(frozen=True)
class Variable:
    name: str = "x"


@dataclass(frozen=True)
class Operation:
    """One of ``+ - * / **`` on two operands, or a function of one. An exponent is a ``Number``.

    Derivatives also use ``density``, the normal distribution's.
    """

    operator: str
    operands: tuple["Expression", ...]


Expression = Number | Variable | Operation

X = Variable()
ZERO, ONE = Number(Fraction(0)), Number(Fraction(1))


def _negated(expression: Expression) -> Expression:
    if isinstance(expression, Number):
        return Number(-expression.value)
    return Operation("*", (Number(Fraction(-1)), expression))


def _power(base: Expression, exponent: Expression) -> Expression:
    if not isinstance(exponent, Number) or abs(exponent.value) > MAX_POWER:
        raise InputError(
            f"an exponent must be a decimal number within ±{MAX_POWER:,}; write a**b as exp(b * log(a))"
        )
    return Operation("**", (base, exponent))


def _from_syntax(node: ast.expr, text: str, depth: int) -> Expression:
    if depth > MAX_DEPTH:
        raise InputError(f"it is nested deeper than the limit of {MAX_DEPTH}; split it into parts")

    def inner(child: ast.expr) -> Expression:
        return _from_syntax(child, text, depth + 1)

    spelling = text[node.col_offset : node.end_col_offset]
    match node:
        case ast.Constant():
            return Number(parse_number(spelling))
        case ast.Name(id="x"):
            return X
        case ast.UnaryOp(op=ast.USub()):
            return _negated(inner(node.operand))
        case ast.BinOp(op=ast.Pow()):
            return _power(inner(node.left), inner(node.right))
        case ast.BinOp() if type(node.op) in _SYMBOLS:
            return Operation(_SYMBOLS[type(node.op)], (inner(node.left), inner(node.right)))
        case ast.Call(func=ast.Name(id=name), args=[argument], keywords=[]) if name in FUNCTIONS:
            return Operation(name, (inner(argument),))
    raise InputError(f"{quoted(spelling)} is not understood; {_SYNTAX}")


@lru_cache(maxsize=1 << 14)
def parse(text: str) -> Expression:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"a formula has over {MAX_CHARACTERS:,} characters; split it into parts")
    stripped = text.strip(" ")
    try:
        if strange := list(dict.fromkeys(_CHARACTERS.sub("", text))):
            raise InputError(f"{some(strange)} is not understood; {_SYNTAX}")
        return _from_syntax(ast.parse(stripped, mode="eval").body, stripped, 1)
    except InputError as error:
        raise InputError(f"the formula {quoted(text)}: {error}") from None
    except (SyntaxError, RecursionError, MemoryError):
        raise InputError(f"the formula {quoted(text)} is not well formed; {_SYNTAX}") from None


_SUM, _PRODUCT, _POWER, _ATOM = range(4)  # How tightly each binds.
_BINDING = {"+": _SUM, "-": _SUM, "*": _PRODUCT, "/": _PRODUCT, "**": _POWER}


def _binding(expression: Expression) -> int:
    if isinstance(expression, Operation):
        return _BINDING.get(expression.operator, _ATOM)
    text = text_of(expression)
    return _PRODUCT if text.startswith("-") or "/" in text else _ATOM


def _operand_text(operand: Expression, least_binding: int) -> str:
    text = text_of(operand)
    return text if _binding(operand) >= least_binding else f"({text})"


def text_of(expression: Expression) -> str:
    """Text that ``parse`` reads as the same function."""
    if isinstance(expression, Number):
        return format_number(expression.value)
    if isinstance(expression, Variable):
        return expression.name
    operator, operands = expression.operator, expression.operands
    if len(operands) == 1:
        return f"{operator}({text_of(operands[0])})"
    left, right = operands
    if operator == "**":
        return f"{_operand_text(left, _ATOM)}**{text_of(right)}"
    binding = _BINDING[operator]
    return f"{_operand_text(left, binding)} {operator} {_operand_text(right, binding + 1)}"


def _plus(left: Expression, right: Expression) -> Expression:
    if ZERO in (left, right):
        return right if left == ZERO else left
    return Operation("+", (left, right))


def _times(left: Expression, right: Expression) -> Expression:
    if ZERO in (left, right):
        return ZERO
    if ONE in (left, right):
        return right if left == ONE else left
    return Operation("*", (left, right))


def _to_the(base: Expression, exponent: Fraction | int) -> Expression:
    if exponent in (0, 1):
        return base if exponent else ONE
    return Operation("**", (base, Number(Fraction(exponent))))


def _outer_derivative(function: Operation) -> Expression:
    """That of a function or a power, with respect to its first operand."""
    inner = function.operands[0]
    match function:
        case Operation("**", (_, Number(exponent))):
            return _times(Number(exponent), _to_the(inner, exponent - 1))
        case Operation("log"):
            return _to_the(inner, -1)
        case Operation("exp"):
            return function
        case Operation("sqrt"):
            return _times(Number(Fraction(1, 2)), _to_the(function, -1))
        case Operation("probit"):
            return _to_the(Operation("density", (function,)), -1)
    return _times(_negated(inner), function)  # The density.


def derivative(expression: Expression) -> Expression:
    """With respect to the one variable. It shares nodes with the expression."""
    known: dict[int, Expression] = {}

    def of(node: Expression) -> Expression:
        if not isinstance(node, Operation):
            return ONE if isinstance(node, Variable) else ZERO
        if id(node) not in known:
            known[id(node)] = by_rule(node)
        return known[id(node)]

    def by_rule(node: Operation) -> Expression:
        match node:
            case Operation("+", (left, right)):
                return _plus(of(left), of(right))
            case Operation("-", (left, right)):
                return _plus(of(left), ZERO if of(right) == ZERO else _negated(of(right)))
            case Operation("*", (left, right)):
                return _plus(_times(of(left), right), _times(left, of(right)))
            case Operation("/", (left, right)):
                from_right = _times(_times(_negated(left), of(right)), _to_the(right, -2))
                return _plus(_times(of(left), _to_the(right, -1)), from_right)
        return _times(_outer_derivative(node), of(node.operands[0]))

    return of(expression)
