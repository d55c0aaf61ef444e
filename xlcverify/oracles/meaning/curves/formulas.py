"""A formula's text as a program for a stack, by recursive descent over the grammar in the manual."""

import re
from collections import deque
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from xlcverify.support.errors import InputError
from xlcverify.support.numbers import parse_number
from xlcverify.support.text import quoted

FUNCTIONS = frozenset({"log", "exp", "sqrt", "probit"})

_TOKEN = re.compile(r"[0-9.]+(?:[eE][+-]?[0-9]+)?|[a-z]+|\*\*|[^ ]")


class Step(NamedTuple):
    """``x`` and ``number`` push a value. The others pop their operands; a power's exponent is its number."""

    name: str
    number: Fraction = Fraction(0)


Program = tuple[Step, ...]


class _Reader:
    def __init__(self, text: str) -> None:
        self._text, self._tokens = text, deque([*_TOKEN.findall(text), ""])

    def _not_understood(self) -> InputError:
        return InputError(f"the oracles cannot read the formula {quoted(self._text)}; simplify it")

    def _takes(self, *tokens: str) -> str | None:
        return self._tokens.popleft() if self._tokens[0] in tokens else None

    def sum_before(self, end: str) -> Program:
        program = self._product()
        while operator := self._takes("+", "-"):
            program += (*self._product(), Step(operator))
        if self._takes(end) is None:
            raise self._not_understood()
        return program

    def _product(self) -> Program:
        program = self._factor()
        while operator := self._takes("*", "/"):
            program += (*self._factor(), Step(operator))
        return program

    def _factor(self) -> Program:
        if self._takes("-"):
            match self._factor():
                case (Step("number", number),):
                    return (Step("number", -number),)
                case program:
                    return (*program, Step("negative"))
        base = self._atom()
        if not self._takes("**"):
            return base
        match self._factor():
            case (Step("number", exponent),):
                return (*base, Step("**", exponent))
        raise self._not_understood()

    def _atom(self) -> Program:
        if self._takes("("):
            return self.sum_before(")")
        if self._takes("x"):
            return (Step("x"),)
        if (function := self._takes(*FUNCTIONS)) and self._takes("("):
            return (*self.sum_before(")"), Step(function))
        if function or not self._tokens[0]:
            raise self._not_understood()
        return (Step("number", parse_number(self._tokens.popleft())),)


@lru_cache(maxsize=1 << 14)
def program_of(text: str) -> Program:
    return _Reader(text).sum_before("")
