"""Formulas and exclusions as a person would write them."""

from fractions import Fraction

from xlcverify.model.blocks.comparisons import as_comparison
from xlcverify.model.blocks.exclusions import Exclusion, Test
from xlcverify.model.blocks.formulas import Call, Column, Formula, Is
from xlcverify.support.numbers import format_number
from xlcverify.support.text import literal

_BINDING = {"+": 1, "-": 1, "*": 2, "/": 2, "**": 3}
_TIGHTEST = 4


def _number(value: Fraction | float) -> str:
    is_whole = isinstance(value, Fraction) and value.denominator == 1
    return format_number(Fraction(value if is_whole else repr(float(value))))


def _name(name: str) -> str:
    return name if name.isidentifier() else f"`{literal(name)}`"


def _operand(formula: Formula, least_binding: int) -> str:
    binding = _BINDING.get(formula.operator, _TIGHTEST) if isinstance(formula, Call) else _TIGHTEST
    if isinstance(formula, float) and formula < 0:
        binding = _BINDING["-"]
    return formula_text(formula) if binding >= least_binding else f"({formula_text(formula)})"


def formula_text(formula: Formula) -> str:
    if (flag := as_comparison(formula)) is not None:
        return f"({_name(flag.column.name)} {flag.order} {_number(flag.number)})"
    match formula:
        case Column(name):
            return _name(name)
        case Is(name, label):
            return f"({_name(name)} = {literal(label)})"
        case Call("**", (base, exponent)):
            return f"{_operand(base, _TIGHTEST)}**{_operand(exponent, _TIGHTEST)}"
        case Call(operator, (left, right)) if operator in _BINDING:
            binding = _BINDING[operator]
            return f"{_operand(left, binding)} {operator} {_operand(right, binding + 1)}"
        case Call(operator, operands):
            return f"{operator}({', '.join(map(formula_text, operands))})"
    return _number(formula)


def _value(value: str | Fraction | None) -> str:
    if value is None:
        return "(missing)"
    return literal(value) if isinstance(value, str) else _number(value)


def _test_text(test: Test) -> str:
    name = literal(test.name)
    if test.interval is None:
        if test.listed == (None,):
            return f"{name} is {'not ' if test.negated else ''}missing"
        if len(test.listed) == 1:
            return f"{name} {'!=' if test.negated else '='} {_value(test.listed[0])}"
        return (
            f"{name} {'not in' if test.negated else 'in'} {{{', '.join(map(_value, test.listed))}}}"
        )
    lower, upper = test.interval.lower, test.interval.upper
    if lower is None:
        return f"{name} is a number" if upper is None else f"{name} <= {_number(upper)}"
    if upper is None:
        return f"{name} >= {_number(lower)}"
    return (
        f"{name} = {_number(lower)}"
        if lower == upper
        else f"{_number(lower)} <= {name} <= {_number(upper)}"
    )


def exclusion_text(tests: Exclusion) -> str:
    return " and ".join(map(_test_text, tests))
