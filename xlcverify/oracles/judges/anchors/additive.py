"""A point that meets a rule and gets another class, in an additive model with or without blocks.

Each feature has a worst term among its admitted values, which Z3 proves, and each block a least
lead over its admitted regions. The rule suffices against a rival if their sum keeps the prediction.

Among all the rationals, an open end has no first value. The worst term is then a limit that no point
reaches, so a sum that only ties does not lose. A sum that loses outright does so near that end too.
"""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from xlcverify.oracles.judges.blocks.judge import Versus
from xlcverify.oracles.judges.blocks.minimum import Minimum, can_fall
from xlcverify.oracles.judges.blocks.regions import Block, Patch
from xlcverify.oracles.meaning.grids import DOWN, UP
from xlcverify.oracles.meaning.intervals import just
from xlcverify.oracles.meaning.numeric import Numeric, Straight
from xlcverify.oracles.meaning.ranges import Admitted, Part, is_empty, overlap
from xlcverify.oracles.meaning.rows import Cells, Row
from xlcverify.oracles.meaning.values import Rule, Value
from xlcverify.oracles.solvers.lemmas import lemma
from xlcverify.oracles.solvers.z3_runner import first_satisfiable
from xlcverify.support.budget import Budget, OutOfBudgetError
from xlcverify.support.polling import polled
from xlcverify.support.text import literal


class _Worst(NamedTuple):
    """A term and its value. Unless it ``is_reached``, the value is an open end of the part.

    ``inward`` leads from an end of the part into it.
    """

    term: Fraction
    value: Value
    is_reached: bool = True
    part: Part | None = None
    inward: int = 0


def _extremes(admitted: Admitted) -> Iterator[_Worst]:
    """A term is monotone on each part, so one of these is its least, and one its greatest."""
    feature = admitted.feature
    for part in admitted.parts:
        numbers = part.numbers
        line = feature.line(part.place) if isinstance(feature, Straight) else None
        if line is not None and not line.weight:
            yield _Worst(line.offset, admitted.number_in(part))
            continue
        openness = numbers.lower_open, numbers.upper_open
        for end, is_open, inward in zip(numbers.ends(), openness, (UP, DOWN), strict=True):
            term = feature.term(end) if line is None else line.at(end)
            yield _Worst(term, end, not is_open, part, inward)
    yield from (_Worst(feature.term(value), value) for value in admitted.singles)


def _rules(admitted: Admitted) -> tuple[Rule, ...]:
    """The admitted values, as Z3 is told them."""
    codes = [value for value in admitted.singles if isinstance(value, Fraction)]
    listed = tuple(value for value in admitted.singles if not isinstance(value, Fraction))
    return Rule(listed, admitted.ordinary), *(Rule(interval=just(code)) for code in codes)


def _near(admitted: Admitted, worst: _Worst, step: Fraction) -> Value:
    """Where the rule leaves an end out, a value about a step inside it, which is also easier to read."""
    feature, part, end = admitted.feature, worst.part, worst.value
    if part is None:
        return end
    assert isinstance(feature, Numeric) and isinstance(end, Fraction)
    if worst.is_reached:
        stated = admitted.range.lower if worst.inward == UP else admitted.range.upper
        if stated in (None, end) or end not in (admitted.ordinary or part.numbers).ends():
            return end
        assert stated is not None
        number = feature.grid.rounded(stated + worst.inward * step)
        return number if admitted.is_in(part, number) else end
    while not admitted.is_in(part, end + worst.inward * step):
        step /= 10
    return end + worst.inward * step


class _Against:
    """The row against one rival. The admitted values are those of that binary model's features."""

    def __init__(self, row: Row, admitted: Sequence[Admitted], budget: Budget) -> None:
        self._row, self._admitted, self._budget = row, admitted, budget
        self._versus = Versus(row, budget)
        self._witnesses = self._versus.plain.witnesses
        self._sign = 1 if self._witnesses.positive else -1

    def _worst(self, index: int) -> _Worst:
        admitted = self._admitted[index]
        if not admitted.conditions:
            cell, term = self._witnesses.worst[index]
            return _Worst(term, admitted.feature.read(cell))
        extremes = polled(_extremes(admitted), self._budget)
        return min(extremes, key=lambda each: (self._sign * each.term, not each.is_reached))

    def _patches(self, block: Block, at: int) -> Iterator[Patch]:
        admitted = self._admitted[block.places[at]]
        if admitted.ordinary is not None:
            for patch in block.patches(at):
                if patch.numbers is None:
                    continue
                numbers = overlap(patch.numbers, admitted.ordinary)
                if not is_empty(numbers) and (cut := block.between(at, numbers)) is not None:
                    yield cut
        yield from (block.single(at, value) for value in admitted.singles)

    def _minimum(self, block: Block) -> Minimum:
        patches = (self._patches(block, at) for at in range(len(block.places)))
        return Minimum(block, product(*patches), self._versus.own_region(block), self._budget)

    def _prove(self, worst: Mapping[int, _Worst]) -> None:
        """That no admitted value is worse, and that none reaches a term which is said to be a limit."""
        self._versus.plain.prove_basis()
        for index, found in worst.items():
            admitted = self._admitted[index]
            if not admitted.conditions:
                continue
            queries = list(
                lemma(
                    admitted.feature,
                    _rules(admitted),
                    found.term,
                    positive=self._witnesses.positive,
                    or_equal=not found.is_reached,
                )
            )
            if first_satisfiable("".join(queries), len(queries), self._budget) is not None:
                name = literal(admitted.feature.name)
                raise OutOfBudgetError(f"Z3 does not prove the worst case of {name} in its range")

    def _point(self, worst: Mapping[int, _Worst], minima: Sequence[Minimum]) -> Cells:
        """Ever nearer to the worst case, until it loses."""
        features, step = self._row.model.features, Fraction(1)
        values: dict[int, Value] = {}
        for minimum in minima:
            values.update(zip(minimum.block.places, minimum.point, strict=True))
        while True:
            self._budget.check()
            values |= {i: _near(self._admitted[i], found, step) for i, found in worst.items()}
            cells = {feature.name: feature.write(values[i]) for i, feature in enumerate(features)}
            if self._witnesses.point_flips(cells):
                return cells
            if all(values[index] == found.value for index, found in worst.items()):
                raise RuntimeError(
                    "the worst case of a rule keeps the prediction when it is scored"
                )
            step = min(step / 10, step * step)

    def escape(self) -> Cells | None:
        versus = self._versus
        alone = (i for i in range(len(self._admitted)) if not versus.joined >> i & 1)
        worst = {index: self._worst(index) for index in polled(alone, self._budget)}
        minima = [self._minimum(block) for block in versus.blocks]
        beside_blocks = self._row.model.scores[0].bias + sum(w.term for w in worst.values())
        a_tie_loses = not versus.wins_ties and all(found.is_reached for found in worst.values())
        if can_fall(minima, -self._sign * beside_blocks, self._budget, or_equal=a_tie_loses):
            return self._point(worst, minima)
        self._prove(worst)
        return None


def for_versus(admitted: Sequence[Admitted], versus: Row) -> list[Admitted]:
    """The same values, of the features that have the terms of one class against another."""
    pairs = zip(versus.model.features, admitted, strict=True)
    return [Admitted(feature, each.own, each.conditions) for feature, each in pairs]


def escape_in_additive(row: Row, admitted: Sequence[Admitted], budget: Budget) -> Cells | None:
    """None if it is proved that there is no such point. The row must meet the rule."""
    for versus in map(row.versus, row.rivals()):
        if (point := _Against(versus, for_versus(admitted, versus), budget).escape()) is not None:
            return point
    return None
