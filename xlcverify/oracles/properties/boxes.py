"""A box gives each variable some cells. It may turn out to have no point of the domain."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import product

from xlcverify.claims.case_splits import Division, Variable
from xlcverify.oracles.meaning.intervals import Interval
from xlcverify.oracles.meaning.joints import Joint, Known, UndefinedError
from xlcverify.oracles.meaning.values import Value
from xlcverify.oracles.properties.cells import Cell, Seen, from_cut, up_to_cut
from xlcverify.oracles.properties.parties import Party, UnconvincedError
from xlcverify.oracles.properties.question import Question

Box = Mapping[Variable, Sequence[Cell]]


def variable_of(question: Question, name: str, point: int) -> Variable:
    return Variable(name, point if name in question.moving else 0)


def parts_of(box: Box, division: Division) -> tuple[Box, Box]:
    """Each value is in one or the other."""
    first: list[Cell | None] = []
    second: list[Cell | None] = []
    for cell in box[division.variable]:
        if not isinstance(cell.content, Interval):
            (first if cell.content in division.among else second).append(cell)
        elif division.below is None:
            second.append(cell)
        else:
            first.append(cell.within(up_to_cut(division.below)))
            second.append(cell.within(from_cut(division.below)))
    return (
        {**box, division.variable: [cell for cell in first if cell]},
        {**box, division.variable: [cell for cell in second if cell]},
    )


def can_precede(one: Cell, other: Cell) -> bool:
    """In the rising column: is some value of the one below some value of the other?"""
    if one.place != other.place or not isinstance(one.content, Interval):
        return one.place < other.place
    assert isinstance(other.content, Interval)
    lower, upper = one.content.lower, other.content.upper
    return lower is None or upper is None or lower < upper


def known_in(party: Party, cells: Sequence[Cell]) -> list[Known]:
    """What a formula may be given: each label, the missing value, or one span of all the numbers."""
    options: list[Known] = []
    numbers: list[Fraction] = []
    for seen in (cell.seen_by(party) for cell in cells):
        if isinstance(seen, Interval):
            if len(seen.ends()) < 2:
                raise UnconvincedError("a formula reads a column without bounds")
            numbers += seen.ends()
        elif isinstance(seen, Fraction):
            numbers.append(seen)
        else:
            options.append(seen)
    return [*options, (float(min(numbers)), float(max(numbers)))] if numbers else options


def columns_in(joint: Joint) -> list[str]:
    return list(dict.fromkeys(leaf.column for leaf in joint.formula.leaves()))


def _is_undefined(joint: Joint, known: Mapping[str, Known]) -> bool:
    try:
        joint.extremes(known)
    except UndefinedError:
        return True
    return False


def _reasons_for_no_point(question: Question, box: Box) -> Iterator[bool]:
    yield not all(box.values())
    if question.rising is not None:
        before, after = (box[Variable(question.rising, point)] for point in (0, 1))
        yield not can_precede(before[0], after[-1])
    for party, point in product(question.parties, (0, 1) if question.moving else (0,)):
        for tests in party.exclusions:
            yield all(
                cell.passes(party, test)
                for test in tests
                for cell in box[variable_of(question, test.column, point)]
            )
        for joint in party.model.scores[0].joints:
            names = columns_in(joint)
            options = [known_in(party, box[variable_of(question, name, point)]) for name in names]
            choices = (dict(zip(names, own, strict=True)) for own in product(*options))
            yield all(_is_undefined(joint, known) for known in choices)


def _may_be(seen: Seen, values: set[Value]) -> bool:
    if isinstance(seen, Interval):
        if any(isinstance(value, Fraction) and seen.holds(value) for value in values):
            raise UnconvincedError("a cell has a link's value among other numbers")
        return False
    return seen in values


class Narrowing:
    """Drops the cells that are in no combination of a link."""

    def __init__(self, question: Question, whole: Box) -> None:
        self._question = question
        self._links = [(p, *link) for p in question.parties for link in p.links.items()]
        self.whole = dict(whole)
        for party, names, combinations in self._links:
            for name, values in zip(names, map(set, zip(*combinations, strict=True)), strict=True):
                cells = self.whole[Variable(name)]
                self.whole[Variable(name)] = [c for c in cells if _may_be(c.seen_by(party), values)]

    def _once(self, box: Box) -> Box:
        narrowed = dict(box)
        for party, names, combinations in self._links:
            variables = [Variable(name) for name in names]
            present = [{cell.seen_by(party) for cell in narrowed[own]} for own in variables]
            fitting = [own for own in combinations if all(map(set.__contains__, present, own))]
            for place, variable in enumerate(variables):
                kept = {combination[place] for combination in fitting}
                narrowed[variable] = [c for c in narrowed[variable] if c.seen_by(party) in kept]
        return narrowed

    def applied(self, box: Box) -> Box | None:
        """None if no point is left."""
        while self._links and (narrower := self._once(box)) != box:
            box = narrower
        return None if any(_reasons_for_no_point(self._question, box)) else box
