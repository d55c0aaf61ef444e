"""The greatest that some joint terms can add up to in a box.

Terms with one formula and the same edges, of columns that are read alike, have the same value at a
point. So their lines are added up, and may cancel. Each variable is then taken as each of its labels,
as missing, and as the span of its numbers, in which "joint_formulas" bounds the term.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import product
from math import prod

from xlcverify.checker.arithmetic import FLOAT32, End, canonical_json
from xlcverify.checker.blocks import UNLISTED_LABEL
from xlcverify.checker.boxes import Extent, QuestionSpace, VariableBox
from xlcverify.checker.joint_formulas import (
    JointTerm,
    NoValue,
    Operand,
    columns_read_by,
    operand_of,
)
from xlcverify.checker.raw_cells import RawColumn, after_rounding
from xlcverify.checker.trends import term_never_falls
from xlcverify.checker.whole_models import WholeModel

STEPS_FOR_A_FORMULA = 50


def manner_of_reading(column: RawColumn, model: WholeModel) -> Hashable:
    """A formula takes each number as a float64, so only a rounding to float32 can set a model apart."""
    if column.grid is None:
        return tuple(cell.samples[model] for cell in column.cells)
    roundings = (column.rounding_for(model, cell.ends) for cell in column.cells if cell.ends)
    return any(FLOAT32 in rounding.formats for rounding in roundings)


def likeness_of(space: QuestionSpace, model: WholeModel, term: JointTerm) -> Hashable:
    names = sorted({leaf["column"] for leaf in columns_read_by(term.formula)})
    manners = tuple(manner_of_reading(space.columns[name], model) for name in names)
    return canonical_json(term.formula), tuple(term.edges), manners


def with_multiple(total: JointTerm, multiple: Fraction, term: JointTerm) -> JointTerm:
    """The first plus a multiple of the second. It has a value only where both have."""
    missing = None
    if total.missing is not None and term.missing is not None:
        missing = total.missing + multiple * term.missing
    return total._replace(
        weights=[own + multiple * added for own, added in zip(total.weights, term.weights)],
        offsets=[own + multiple * added for own, added in zip(total.offsets, term.offsets)],
        missing=missing,
    )


class JointSum:
    """The weighted sum of like joint terms. `negatives` has, for each point, the negative of its share."""

    def __init__(self, space: QuestionSpace, model: WholeModel, like: JointTerm) -> None:
        self.space = space
        self.model = model
        leaves = list(columns_read_by(like.formula))
        self.names = sorted({leaf["column"] for leaf in leaves})
        self.labels = {leaf["is"] for leaf in leaves if "is" in leaf}
        question = space.question
        points = (0,) if question.changed.isdisjoint(self.names) else (0, 1)
        self.negatives = [with_multiple(like, Fraction(-1), like) for _ in points]
        self.variables = sorted({question.variable(n, p) for n in self.names for p in points})
        self.greatest_in = lru_cache(maxsize=64)(self.greatest_over)

    def add(self, multiple: Fraction, point: int, term: JointTerm) -> None:
        place = point if len(self.negatives) == 2 else 0
        self.negatives[place] = with_multiple(self.negatives[place], -multiple, term)

    @property
    def is_zero(self) -> bool:
        return not any(any([*own.weights, *own.offsets, own.missing]) for own in self.negatives)

    def choices(self, name: str, extent: Extent) -> list[tuple[int, Operand]]:
        """Each comes with its place in the order, if it is a label of the rising column, or else 0."""
        column = self.space.columns[name]
        found: list[tuple[int, Operand]] = []
        numbers: list[End] = []
        for place, ends in extent.portions:
            value = column.cells[place].samples[self.model]
            if ends is not None:
                numbers += ends
            elif name == self.space.question.rising:
                found.append((place, operand_of(value)))
            elif isinstance(value, str) and value not in self.labels:
                found.append((0, UNLISTED_LABEL))
            else:
                found.append((0, operand_of(value)))
        if numbers:
            rounding = column.rounding_for(self.model)
            low, high = (float(after_rounding(end, rounding)) for end in (numbers[0], numbers[-1]))
            found.append((0, (low, high)))
        return list(dict.fromkeys(found))

    def top_at(self, chosen: Mapping[tuple[str, int], tuple[int, Operand]]) -> Fraction:
        """Raises NoValue if no points are like this."""
        question = self.space.question
        points = [
            {name: chosen[question.variable(name, point)][1] for name in self.names}
            for point in range(len(self.negatives))
        ]
        top = -sum((own.least(at) for own, at in zip(self.negatives, points)), Fraction(0))
        rising = question.rising
        if rising is None or len(points) == 1:
            return top
        if question.order and chosen[rising, 0][0] >= chosen[rising, 1][0]:
            raise NoValue
        # The sum is a term at point 0 less the same at point 1, so the second negative is that term.
        if top > 0 and term_never_falls(self.negatives[1], rising, points):
            return Fraction(0)
        return top

    def greatest_over(self, *extents: Extent) -> Fraction | None:
        choices = [self.choices(name, own) for (name, _), own in zip(self.variables, extents)]
        self.space.spend(STEPS_FOR_A_FORMULA * prod(map(len, choices)))
        tops = []
        for chosen in product(*choices):
            with suppress(NoValue):
                tops.append(self.top_at(dict(zip(self.variables, chosen))))
        return max(tops, default=None)

    def greatest(self, box: VariableBox) -> Fraction | None:
        """None if the box has no points at which the terms have values."""
        return self.greatest_in(*(box[variable] for variable in self.variables))
