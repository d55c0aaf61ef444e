"""One joint term, at one point or at two, bounded by the ranges of its columns."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from xlcverify.claims.case_splits import Division, Variable
from xlcverify.engine.properties.boxes import Box, Cells, Point, halving
from xlcverify.engine.properties.groups import Choice, Group, Signs, Vector, added, dot, times
from xlcverify.engine.properties.operands import operands_at, operands_in
from xlcverify.engine.properties.sides import Side
from xlcverify.engine.properties.space import Space
from xlcverify.engine.properties.trends import moves_of
from xlcverify.model.blocks.formulas import NoValueError, Operand, Range, names_in
from xlcverify.model.blocks.joints import Joint
from xlcverify.model.numeric import ZERO, Numeric


def identity_of(space: Space, side: Side, joint: Joint) -> Hashable:
    """Two terms with the same one are equal at every point."""
    readings: list[Hashable] = []
    for name in names_in(joint.formula):
        feature, column = side.features[name], space.columns[name]
        if isinstance(feature, Numeric) and column.grid is not None:
            readings.append(feature.grid.inputs)
        else:
            readings.append(tuple(side.seen(name, cell.low) for cell in column.cells))
    return joint.formula, joint.weights, joint.offsets, joint.edges, joint.missing, *readings


class _Option(NamedTuple):
    """The term's least and greatest at each point, and whether its change is known to add nothing."""

    spans: Sequence[tuple[Fraction, Fraction]]
    never_adds: bool


class Joints(Group):
    """``signs`` has the term's signs at point 0, and at point 1 if it can differ there."""

    def __init__(self, space: Space, side: Side, joint: Joint, signs: Sequence[Signs]) -> None:
        self._space, self._side, self._joint, self._signs = space, side, joint, signs
        names = names_in(joint.formula)
        self._variable = [{n: space.variable(n, p) for n in names} for p in range(len(signs))]
        self.variables = list(dict.fromkeys(v for own in self._variable for v in own.values()))
        self._last: tuple[list[Cells], list[_Option]] = [], []

    def _never_adds(self, operands: Sequence[dict[str, Operand]]) -> bool:
        name = self._space.ordered
        if name is None or len(operands) == 1:
            return False
        before, after = (own[name] for own in operands)
        if not isinstance(before, Range) or not isinstance(after, Range):
            return before == after
        both = Range(min(before.low, after.low), max(before.high, after.high))
        wrong_way = -1 if self._signs[0][0] > 0 else 1
        return wrong_way not in moves_of(self._joint, name, operands[0] | {name: both})

    def _options(self, box: Box) -> list[_Option]:
        cells = [box[variable] for variable in self.variables]
        if cells != self._last[0]:
            options = []
            each = (operands_in(self._side, v.column, box[v]) for v in self.variables)
            for chosen in product(*each):
                given = dict(zip(self.variables, chosen, strict=True))
                operands = [{n: given[v] for n, v in own.items()} for own in self._variable]
                with suppress(NoValueError):
                    extreme = self._joint.extreme
                    spans = [(extreme(own, 1), extreme(own, -1)) for own in operands]
                    options.append(_Option(spans, self._never_adds(operands)))
            self._last = cells, options
        return self._last[1]

    def _vector(self, weights: Vector, option: _Option) -> Vector:
        ends = zip(self._signs, option.spans, strict=True)
        vector = added(times(signs, span[dot(weights, signs) > 0]) for signs, span in ends)
        return min(vector, (ZERO,)) if option.never_adds else vector

    def best(self, weights: Vector, box: Box) -> Choice:
        vectors = (self._vector(weights, option) for option in self._options(box))
        nothing = (ZERO,) * len(weights)  # Without an option, the box has no point.
        return Choice(max(vectors, key=lambda vector: dot(weights, vector), default=nothing))

    def at(self, point: Point) -> Vector:
        operands = (operands_at(self._side, own, point) for own in self._variable)
        return added(map(times, self._signs, (self._joint.extreme(own, 1) for own in operands)))

    def doubt(self, box: Box) -> Fraction:
        by_point = zip(*(option.spans for option in self._options(box)), strict=True)
        widths = (max(s[1] for s in spans) - min(s[0] for s in spans) for spans in by_point)
        return max(widths, default=ZERO)

    def _openness(self, variable: Variable, box: Box) -> Fraction:
        """Above 1 with several cells, and otherwise the share of its cell that is left."""
        cell, *others = box[variable]
        if others or not cell.is_wide:
            return Fraction(2 * len(others))
        low, high = self._space.columns[variable.column].cells[cell.place].ends
        return (cell.ends[1] - cell.ends[0]) / (high - low)

    def division(self, box: Box) -> Division | None:
        variable = max(self.variables, key=lambda own: self._openness(own, box))
        return halving(variable, box[variable], self._space.columns[variable.column])
