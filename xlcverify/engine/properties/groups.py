"""A *group* is some terms or trees that are bounded together, so that what cancels is seen to."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from xlcverify.claims.case_splits import Division, Variable
from xlcverify.engine.properties.boxes import Box, Point
from xlcverify.engine.properties.cells import Cell
from xlcverify.model.classifier import Value
from xlcverify.model.numeric import ZERO
from xlcverify.support.numbers import exact_sum

Vector = tuple[Fraction, ...]
"""A number for each inequality."""

Signs = tuple[int, ...]
"""How often each inequality adds something."""


def dot(weights: Sequence[Fraction], vector: Sequence[Fraction | int]) -> Fraction:
    total = ZERO
    for weight, number in zip(weights, vector, strict=True):
        if weight and number:
            total += number if weight == 1 else weight * number
    return total


def _total(numbers: Sequence[Fraction]) -> Fraction:
    return exact_sum(numbers) if len(numbers) > 3 else sum(numbers[1:], numbers[0])


def added(vectors: Iterable[Vector]) -> Vector:
    return tuple(map(_total, zip(*vectors, strict=True)))


def times(signs: Signs, number: Fraction) -> Vector:
    return tuple(number if sign == 1 else sign * number if sign else ZERO for sign in signs)


class Choice(NamedTuple):
    """What a group adds to each inequality, and where, for the variables that it settles."""

    vector: Vector
    values: Mapping[Variable, tuple[Cell, Value]] = {}


class Group(ABC):
    variables: Sequence[Variable]

    @abstractmethod
    def best(self, weights: Vector, box: Box) -> Choice:
        """At no point of the box does the group add more to the weighted sum."""

    @abstractmethod
    def at(self, point: Point) -> Vector: ...

    @abstractmethod
    def doubt(self, box: Box) -> Fraction:
        """Roughly how much a division could tell about what the group adds."""

    @abstractmethod
    def division(self, box: Box) -> Division | None: ...
