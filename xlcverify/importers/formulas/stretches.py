"""Cutting a column's floats into stretches, on each of which a graph is one smooth formula.

A ``select`` is followed by bisection over floats, with the intervals of ``rounding``. Those hold what
the steps really compute, so where one lies between two knots, the branch is proved. What is left is
a few floats around each knot, at which rounding decides. Such a stretch is *doubtful*, and keeps
every formula that the steps might use there.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from xlcverify.importers.formulas.floats import FLOAT64, Floats
from xlcverify.importers.formulas.graph import NAN, UNDEFINED, Node, X, level, operation, unknown
from xlcverify.importers.formulas.rounding import Rounding

_CELLS, _CELLS_PER_KNOT = 2000, 600
_MOST_OPTIONS = 64
_TOO_MANY = unknown("rounding decides between too many of its branches")


class Stretch(NamedTuple):
    """At each of these floats the steps compute one of the ``options``.

    Unless it is doubtful, that is the same one throughout.
    """

    lower: float
    upper: float
    options: tuple[Node, ...]
    is_doubtful: bool = False


class _Knots(NamedTuple):
    """A *position* is an index into a select's branches. Neighbours with one branch share a *run*.

    The steps may round each knot to their own width, to anywhere from ``lowest`` to ``highest``.
    """

    values: tuple[float, ...]
    lowest: tuple[float, ...]
    highest: tuple[float, ...]
    runs: tuple[int, ...]


class _Cell(NamedTuple):
    """Floats at which a select's subject is between these positions."""

    lower: float
    upper: float
    first: int
    last: int


def _position(knots: Sequence[float], value: float) -> int:
    return bisect_left(knots, value) + bisect_right(knots, value)


def _distinct(options: Iterable[Node]) -> tuple[Node, ...]:
    found = tuple(dict.fromkeys(options))
    return found if len(found) <= _MOST_OPTIONS else (_TOO_MANY,)


def _merged(stretches: Iterable[Stretch]) -> list[Stretch]:
    """Two levels may differ though their nodes do not, so those stay apart."""
    merged: list[Stretch] = []
    for stretch in stretches:
        last = merged[-1] if merged else None
        if last and last.is_doubtful and stretch.is_doubtful:
            options = _distinct(last.options + stretch.options)
            merged[-1] = last._replace(upper=stretch.upper, options=options)
        elif last and _is_same_formula(last, stretch):
            merged[-1] = last._replace(upper=stretch.upper)
        else:
            merged.append(stretch)
    return merged


def _is_same_formula(one: Stretch, other: Stretch) -> bool:
    if one.is_doubtful or other.is_doubtful or one.options != other.options:
        return False
    return len(one.options) == 1 and one.options[0].operator != "level"


class _Region(NamedTuple):
    first: float
    last: float
    is_searched_downward: bool


def _regions(floats: Floats, lower: float, upper: float) -> list[_Region]:
    """Each is searched from the bounds on, so that any giving up is far out, or among the tiny floats near 0."""
    return [
        _Region(-floats.largest, floats.beside(lower, -1), True),
        _Region(lower, min(upper, floats.at(-1)), False),
        _Region(max(lower, 0.0), upper, True),
        _Region(floats.beside(upper, 1), floats.largest, False),
    ]


class Cutter:
    """For one column, whose bounds are ``lower`` and ``upper``."""

    def __init__(self, rounding: Rounding, lower: float, upper: float) -> None:
        self.rounding, self.floats = rounding, rounding.inputs
        self._regions = _regions(self.floats, lower, upper)
        self._stretches: dict[tuple[Node, float, float], list[Stretch]] = {}
        self._cells: dict[tuple[Node, _Knots, float, float], list[_Cell]] = {}
        self._knots: dict[Node, _Knots] = {}

    def everywhere(self, node: Node) -> list[Stretch]:
        return self.stretches(node, -self.floats.largest, self.floats.largest)

    def stretches(self, node: Node, lower: float, upper: float) -> list[Stretch]:
        if node.is_smooth:
            return [Stretch(lower, upper, (node,))]
        key = node, lower, upper
        if key not in self._stretches:
            cut = self._of_select if node.operator == "select" else self._of_operation
            self._stretches[key] = _merged(cut(node, lower, upper))
        return self._stretches[key]

    def _of_operation(self, node: Node, lower: float, upper: float) -> Iterator[Stretch]:
        def applied(*operands: Node) -> Node:
            return operation(node.operator, *operands, detail=node.detail)

        for left in self.stretches(node.operands[0], lower, upper):
            if len(node.operands) == 1:
                yield left._replace(options=_distinct(map(applied, left.options)))
                continue
            for right in self.stretches(node.operands[1], left.lower, left.upper):
                options = (applied(one, other) for one in left.options for other in right.options)
                is_doubtful = left.is_doubtful or right.is_doubtful
                yield Stretch(right.lower, right.upper, _distinct(options), is_doubtful)

    def _of_select(self, node: Node, lower: float, upper: float) -> Iterator[Stretch]:
        for subject in self.stretches(node.operands[0], lower, upper):
            choices = [
                choice
                for option in subject.options
                for choice in self._choices(node, option, subject.lower, subject.upper)
            ]
            if len(subject.options) > 1:
                branches = _distinct(branch for choice in choices for branch in choice.options)
                is_doubtful = any(option.varies for option in subject.options)
                choices = [Stretch(subject.lower, subject.upper, branches, is_doubtful)]
            for choice in choices:
                for stretch in self._of_branches(choice):
                    yield stretch._replace(is_doubtful=True) if subject.is_doubtful else stretch

    def _of_branches(self, choice: Stretch) -> list[Stretch]:
        """The options of ``choice`` are branches, which may have branches of their own."""
        each = [self.stretches(branch, choice.lower, choice.upper) for branch in choice.options]
        if len(each) == 1:
            return each[0]
        inner = [stretch for stretches in each for stretch in stretches]
        options = _distinct(option for stretch in inner for option in stretch.options)
        is_doubtful = choice.is_doubtful or len(inner) > len(each)
        is_doubtful = is_doubtful or any(stretch.is_doubtful for stretch in inner)
        if not is_doubtful and not any(o.varies or o.operator == "unknown" for o in options):
            options = (level(),)
        return [Stretch(choice.lower, choice.upper, options, is_doubtful)]

    def _choices(self, node: Node, subject: Node, lower: float, upper: float) -> list[Stretch]:
        """Which branches a smooth subject leads to."""
        _, if_nan, *branches = node.operands
        if subject.operator == "unknown":
            return [Stretch(lower, upper, (subject,))]
        if subject is NAN:
            return [Stretch(lower, upper, (if_nan,))]
        if subject.operator == "level":
            if all(branch.operator == "level" for branch in branches):
                return [Stretch(lower, upper, (level(),))]
            return [Stretch(lower, upper, _distinct([if_nan, *branches]))]
        knots = self._knots_of(node)
        if subject.operator == "infinity":
            branch = branches[_position(knots.values, subject.detail)]
            # Levels come from fitted steps, which refuse infinity.
            return [Stretch(lower, upper, (UNDEFINED if branch.operator == "level" else branch,))]
        choices = []
        for cell in self._cut(subject, knots, lower, upper):
            options = _distinct(branches[cell.first : cell.last + 1])
            is_doubtful = subject.varies and len(options) > 1
            choices.append(Stretch(cell.lower, cell.upper, options, is_doubtful))
        return choices

    def _knots_of(self, node: Node) -> _Knots:
        if node not in self._knots:
            values, width = node.detail.knots, self.rounding.arithmetic
            changes = (one is not other for one, other in pairwise(node.operands[2:]))
            self._knots[node] = _Knots(
                values,
                tuple(width.toward(value, -1) for value in values),
                tuple(width.toward(value, 1) for value in values),
                tuple(accumulate(changes, initial=0)),
            )
        return self._knots[node]

    def _cut(self, subject: Node, knots: _Knots, lower: float, upper: float) -> list[_Cell]:
        key = subject, knots, lower, upper
        if key in self._cells:
            return self._cells[key]
        if not subject.varies:
            cells = [self._cell(subject, knots, lower, upper)]
        elif subject is X and self.rounding.arithmetic is FLOAT64:
            cells = list(self._at_knots(knots, lower, upper))
        else:
            cells = []
            for first, last, downward in self._regions:
                first, last = max(first, lower), min(last, upper)
                cells += self._bisected(subject, knots, first, last, downward=downward)
        joined = self._cells[key] = _joined(sorted(cells), knots.runs)
        return joined

    def _at_knots(self, knots: _Knots, lower: float, upper: float) -> Iterator[_Cell]:
        """The column itself is compared exactly."""
        while lower <= upper:
            position = _position(knots.values, lower)
            last = lower if position % 2 else upper
            if not position % 2 and position < 2 * len(knots.values):
                last = min(upper, self.floats.beside(knots.values[position // 2], -1))
            yield _Cell(lower, last, position, position)
            lower = self.floats.beside(last, 1)

    def _cell(self, subject: Node, knots: _Knots, lower: float, upper: float) -> _Cell:
        low, high, _ = self.rounding.spread(subject, lower, upper)
        return _Cell(lower, upper, _position(knots.highest, low), _position(knots.lowest, high))

    def _bisected(
        self, subject: Node, knots: _Knots, lower: float, upper: float, *, downward: bool
    ) -> Iterator[_Cell]:
        """A cell that is not halved is doubtful, which is always safe to say."""
        pending = [(lower, upper)] if lower <= upper else []
        budget = _CELLS + _CELLS_PER_KNOT * len(knots.values)
        while pending:
            low, high = pending.pop()
            cell = self._cell(subject, knots, low, high)
            budget -= 1
            if knots.runs[cell.first] == knots.runs[cell.last] or low == high or budget < 0:
                yield cell
                continue
            middle = self.floats.halfway(low, high)
            points = (self._cell(subject, knots, x, x) for x in (middle, low, high))
            if all((point.first, point.last) == (cell.first, cell.last) for point in points):
                yield cell  # Halving would tell nothing.
                continue
            halves = [(low, middle), (self.floats.beside(middle, 1), high)]
            pending += halves if downward else reversed(halves)


def _joined(cells: Sequence[_Cell], runs: Sequence[int]) -> list[_Cell]:
    """Neighbours that are in one run become one cell, and so do doubtful ones."""

    def run_of(cell: _Cell) -> int | None:
        return runs[cell.first] if runs[cell.first] == runs[cell.last] else None

    joined = list(cells[:1])
    for cell in cells[1:]:
        last = joined[-1]
        if run_of(last) == run_of(cell):
            positions = min(last.first, cell.first), max(last.last, cell.last)
            joined[-1] = _Cell(last.lower, cell.upper, *positions)
        else:
            joined.append(cell)
    return joined
