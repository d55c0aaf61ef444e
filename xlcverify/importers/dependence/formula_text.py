"""Reading a derived column's formula. It is parsed by recursive descent, and never run.

A name may be any text, so at each operand the longest name of a column that stands there wins.
A comparison is left as a call of its sign, for ``sources.py`` to bind to its column.
"""

import math
import re
from functools import reduce

from xlcverify.formats.conditions.names import NUMBER, QUOTED, Names, require_short, unquoted
from xlcverify.model.blocks.formulas import Call, Column, Formula, Is, NoValueError, range_of
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted, suggestion

MAX_DEPTH = 30
_MAX_POWER = 1000
_OF_ONE = ("log", "log1p", "log2", "log10", "exp", "sqrt", "square", "abs")
_FUNCTIONS = (*_OF_ONE, "min", "max", "clip", "power", "fillna")
_OTHER_NAMES = {
    "ln": "log",
    "minimum": "min",
    "maximum": "max",
    "absolute": "abs",
    "pow": "power",
    "fill": "fillna",
}
_CALL = r"(?:(?:np|numpy|math)\.)?([A-Za-z_]\w*)\s*\("
_AFTER_A_NAME = re.compile(r"\s*(?:$|[-+*/^),=<>&|]|!=|\.fillna\b)")
_ORDER = r"<=|>=|<|>"
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


def _constant(formula: Formula) -> float | None:
    try:
        values = range_of(formula, {})
    except KeyError:
        return None
    except NoValueError:
        raise InputError("a part of it has no finite value; correct its numbers") from None
    return None if values is None else values.low


def _operation(operator: str, *operands: Formula) -> Formula:
    call = Call(operator, operands)
    if all(isinstance(operand, float) for operand in operands):
        return _constant(call) or 0.0
    return call


def _power(base: Formula, exponent: Formula) -> Formula:
    if not isinstance(exponent, float) or not 0 < abs(exponent) <= _MAX_POWER:
        raise InputError(
            f"an exponent must be a number within ±{_MAX_POWER:,}, and not 0; "
            "write a**b as exp(b * log(a))"
        )
    return _operation("sqrt", base) if exponent == 0.5 else _operation("**", base, exponent)


def _function(name: str, operands: list[Formula]) -> Formula:
    match name, operands:
        case "log2" | "log10", [operand]:
            return _operation("/", _operation("log", operand), math.log(int(name[3:])))
        case "square", [operand]:
            return _power(operand, 2.0)
        case _, [operand] if name in _OF_ONE:
            return _operation(name, operand)
        case "min" | "max", [_, _, *_]:
            return reduce(lambda left, right: _operation(name, left, right), operands)
        case "clip", [operand, lower, upper]:
            return _operation("min", _operation("max", operand, lower), upper)
        case "fillna", [operand, filler]:
            return _operation("fill", operand, filler)
        case "power", [base, exponent]:
            return _power(base, exponent)
    wanted = "one operand" if name in _OF_ONE else "two operands"
    raise InputError(f"give {name} {'a value and two limits' if name == 'clip' else wanted}")


def _comparison(left: Formula, order: str, right: Formula) -> Formula:
    if isinstance(left, float):
        left, order, right = right, _MIRRORED[order], left
    if not isinstance(left, Column) or not isinstance(right, float):
        raise InputError(
            "only one column can be compared, and only with a number, as in (age > 60); for more, "
            "derive the value that is compared, and put the comparison in the pipeline, as a Binarizer"
        )
    return Call(order, (left, right))


class _Parser:
    def __init__(self, text: str, names: Names, target: str | None) -> None:
        self._rest, self._names, self._target = text.strip(), names, target
        self._depth = 0

    def _take(self, pattern: str) -> re.Match[str] | None:
        if found := re.match(pattern, self._rest):
            self._rest = self._rest[found.end() :].lstrip()
        return found

    def _expected(self, what: str) -> InputError:
        place = f"at {quoted(self._rest)}" if self._rest else "at its end"
        return InputError(f"it needs {what} {place}; use + - * / **, numbers, columns and brackets")

    def _close(self) -> None:
        if not self._take(r"\)"):
            raise self._expected("a closing bracket")

    def whole(self) -> Formula:
        formula = self._either()
        if self._rest:
            raise self._expected("an operator")
        return formula

    def _either(self) -> Formula:
        formula = self._both()
        while self._take(r"\||or\b"):
            formula = _operation("max", formula, self._both())
        return formula

    def _both(self) -> Formula:
        formula = self._compared()
        while self._take(r"&|and\b"):
            formula = _operation("min", formula, self._compared())
        return formula

    def _compared(self) -> Formula:
        formula = self._sum()
        if order := self._take(_ORDER):
            formula = _comparison(formula, order[0], self._sum())
        if re.match(_ORDER, self._rest):
            raise InputError("it chains comparisons; write them as (18 <= age) & (age < 30)")
        return formula

    def _sum(self) -> Formula:
        formula = self._product()
        while sign := self._take(r"[-+]"):
            formula = _operation(sign[0], formula, self._product())
        return formula

    def _product(self) -> Formula:
        formula = self._signed()
        while sign := self._take(r"[*/]"):
            formula = _operation(sign[0], formula, self._signed())
        return formula

    def _signed(self) -> Formula:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise InputError(f"it is nested deeper than the limit of {MAX_DEPTH}; simplify it")
        if sign := self._take(r"[-+]"):
            operand = self._signed()
            formula = _operation("*", -1.0, operand) if sign[0] == "-" else operand
        else:
            formula = self._operand()
            if self._take(r"\.fillna\s*\("):
                formula = _operation("fill", formula, self._sum())
                self._close()
            if self._take(r"\*\*|\^"):
                formula = _power(formula, self._signed())
        self._depth -= 1
        return formula

    def _bare_name(self) -> str | None:
        """A name that is only a numeral needs quotes. A column may be named after its own formula."""
        ends = {found.start() for found in _AFTER_A_NAME.finditer(self._rest)}
        for end in sorted(ends, reverse=True):
            text = self._rest[:end]
            name = None if re.fullmatch(NUMBER, text) else self._names.find(text)
            is_own_formula = name == self._target and re.search(r"[-+*/^()<>=]", text)
            if name is not None and not is_own_formula:
                self._rest = self._rest[end:].lstrip()
                return name
        return None

    def _column(self, name: str) -> Formula:
        label = self._take(rf"(==?|!=)\s*({QUOTED}|[^)]+)")
        if label is None:
            return Column(name)
        flag = Is(name, unquoted(label[2]))
        return Call("-", (1.0, flag)) if label[1] == "!=" else flag

    def _call(self, spelling: str) -> Formula:
        name = _OTHER_NAMES.get(spelling.lower(), spelling.lower())
        if name not in _FUNCTIONS:
            raise InputError(
                f"unknown function {quoted(spelling)}{suggestion(name, _FUNCTIONS)}; "
                f"use {', '.join(_FUNCTIONS)}"
            )
        operands = [self._sum()]
        while self._take(","):
            operands.append(self._sum())
        self._close()
        return _function(name, operands)

    def _operand(self) -> Formula:
        if (name := self._bare_name()) is not None:
            return self._column(name)
        if text := self._take(QUOTED):
            return self._column(self._names.require(text[0]))
        if number := self._take(rf"{NUMBER}(?![\w.])"):
            if math.isinf(value := float(number[0])):
                raise InputError(f"{quoted(number[0])} is too large for a float; rescale it")
            return value
        if call := self._take(_CALL):
            return self._call(call[1])
        if self._take(r"\("):
            formula = self._either()
            self._close()
            return formula
        if word := self._take(r"\w+"):
            following = re.match(r"[\w .]*", self._rest)
            is_column = self._names.find(word[0]) is not None
            if is_column:
                raise self._expected("an operator")
            raise self._names.unknown(f"{word[0]} {following[0] if following else ''}")
        raise self._expected("a number or a column")


def read_formula(text: str, names: Names, target: str | None = None) -> Formula:
    """``target`` is the column whose formula it is."""
    require_short(text)
    return _Parser(text, names, target).whole()
