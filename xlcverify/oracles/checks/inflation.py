"""The checks on inflated rules, as printed. Each returns what it confirmed, or raises."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from xlcverify.claims.statements import Inflated, InflatedRules
from xlcverify.oracles.checks.inquiry import Inquiry
from xlcverify.oracles.findings import RefutedError
from xlcverify.oracles.judges.entailment import Lemma, Prover
from xlcverify.oracles.judges.witnesses import Extreme, Witnesses, worst_allowed
from xlcverify.oracles.meaning.features import Feature
from xlcverify.oracles.meaning.grids import DOWN, UP
from xlcverify.oracles.meaning.intervals import Cover, Interval, just, places_meeting
from xlcverify.oracles.meaning.numeric import Numeric, Straight
from xlcverify.oracles.meaning.rows import Cells
from xlcverify.oracles.meaning.values import Rule, Value
from xlcverify.oracles.rules import parse_union
from xlcverify.support.bit_sets import mask_of
from xlcverify.support.budget import OutOfBudgetError
from xlcverify.support.polling import polled
from xlcverify.support.text import escaped, plural


class _Condition(NamedTuple):
    """A printed condition's alternatives, and the worst value that it admits."""

    alternatives: tuple[Rule, ...]
    worst: Extreme


class _End(NamedTuple):
    """An end of an interval, and the direction that leads out of it."""

    number: Fraction
    outward: int
    is_open: bool


def _ends_of(interval: Interval) -> Iterator[_End]:
    if interval.lower is not None:
        yield _End(interval.lower, DOWN, interval.lower_open)
    if interval.upper is not None:
        yield _End(interval.upper, UP, interval.upper_open)


def _stretched(interval: Interval, by: Fraction) -> Interval:
    lower = None if interval.lower is None else interval.lower - by
    upper = None if interval.upper is None else interval.upper + by
    return replace(interval, lower=lower, upper=upper)


def _room_around(feature: Numeric, number: Fraction) -> Fraction:
    """The distance to the nearest other end of an interval, or code. It is 1 if there is none."""
    # The nearest end on either side belongs to an interval at the number, or to a neighbour of one.
    here = places_meeting(feature.intervals, just(number))
    near = feature.intervals[max(0, here.start - 1) : here.stop + 1]
    to_ends = [abs(end - number) for interval in near for end in interval.ends() if end != number]
    window = Interval(number - min(to_ends), number + min(to_ends)) if to_ends else Interval()
    to_codes = [abs(code - number) for code in feature.codes_in(window) if code != number]
    return min([*to_ends, *to_codes], default=Fraction(1))


def _just_past(feature: Numeric, end: _End) -> Fraction:
    """The first ordinary value outside an interval's end; among all the rationals, a very near one."""
    if feature.grid.discrete:
        number = feature.grid.first_from(end.number, end.outward, strictly=not end.is_open)
        while feature.is_code(number):
            number = feature.grid.first_from(number, end.outward, strictly=True)
        return number
    if end.is_open and not feature.is_code(end.number):
        return end.number
    return end.number + end.outward * _room_around(feature, end.number) / 2


def _numbers_past(feature: Numeric, end: _End, rest: Fraction) -> list[Fraction]:
    """Values that stand for those just outside an end. ``rest`` is the score without this term."""
    number = _just_past(feature, end)
    if (place := feature.place_of(number)) is None:
        return []
    if feature.grid.discrete:
        return [number]
    assert isinstance(feature, Straight)  # A curve's grid is discrete.
    line = feature.line(place)
    if not line.weight:
        return [number]
    # No rational is first. Halfway to where the score is 0 stands for all that are nearer.
    root = -(rest + line.offset) / line.weight
    if 0 < end.outward * (root - end.number) <= end.outward * (number - end.number):
        return [number, (end.number + root) / 2]
    return [number]


class InflationChecks:
    def __init__(self, witnesses: Witnesses, prover: Prover, claims: Sequence[Inflated]) -> None:
        self._witnesses, self._prover, self._claims = witnesses, prover, claims
        self._row, self._features = witnesses.row, witnesses.features
        self._budget = prover.budget

    def _condition(self, index: int, text: str) -> _Condition:
        self._budget.check()
        feature, own = self._features[index], self._row.values[index]
        alternatives = tuple(parse_union(feature, text))
        if not feature.meets(own, alternatives):
            raise RefutedError(
                f"the row itself does not meet {escaped(text)}",
                condition=text,
                point=self._row.cells(),
            )
        positive = self._witnesses.positive
        extremes = (
            worst_allowed(feature, rule, own, self._budget, positive=positive)
            for rule in polled(alternatives, self._budget)
        )
        worst_of = min if positive else max
        return _Condition(alternatives, worst_of(extremes, key=lambda extreme: extreme.term))

    def _read(self, claim: Inflated) -> dict[int, _Condition]:
        return {index: self._condition(index, text) for index, text in claim.conditions.items()}

    def _worst_point(self, conditions: Mapping[int, _Condition]) -> Cells:
        cells = {
            self._features[i].name: condition.worst.cell for i, condition in conditions.items()
        }
        free = self._witnesses.everything ^ mask_of(conditions)
        return self._witnesses.point(free) | cells

    def _require_sufficient(self, claim: Inflated) -> None:
        conditions = self._read(claim)
        lemmas = [
            Lemma(index, condition.alternatives, condition.worst.term)
            for index, condition in conditions.items()
        ]
        unproved = self._prover.first_false_lemma(lemmas)
        point = self._worst_point(conditions)
        if self._witnesses.point_flips(point):
            raise RefutedError("the widened rule admits a point of the other class", point=point)
        if unproved is not None:
            text = escaped(claim.conditions[unproved])
            raise OutOfBudgetError(f"{text} has no worst value; close its ends")
        if not self._prover.keeps_within({lemma.feature: lemma.bound for lemma in lemmas}):
            raise RuntimeError("Z3 and the witnesses disagree on a widened rule")

    def sufficient(self) -> str:
        for claim in self._claims:
            self._require_sufficient(claim)
        rules = plural(len(self._claims), "widened rule")
        return f"{rules} shown to keep the prediction as printed"

    def _numbers_left_out(
        self, feature: Numeric, alternatives: Sequence[Rule], narrowed: Fraction, rest: Fraction
    ) -> list[Value]:
        """Values that a condition may leave out by more than it was ``narrowed``.

        The term is monotone between them, so if all of these flip, all that are left out do.
        """
        intervals = (rule.interval for rule in alternatives if rule.interval is not None)
        stretched = [_stretched(interval, narrowed) for interval in intervals]
        tried = list(polled(feature.candidates(), self._budget))
        for interval in polled(stretched, self._budget):
            for end in _ends_of(interval):
                tried += _numbers_past(feature, end, rest)

        excluded = (number for rule in alternatives for number in rule.excluded)
        left_out: list[Value] = [number for number in excluded if feature.has_place_for(number)]
        cover = Cover(stretched)
        for value in polled(tried, self._budget):
            if not isinstance(value, Fraction) or feature.is_code(value) or not cover.holds(value):
                left_out.append(value)
        return left_out

    def _spared(
        self, feature: Feature, alternatives: Sequence[Rule], narrowed: Fraction, rest: Fraction
    ) -> Iterator[Value]:
        """Values that a condition leaves out, by more than it says, although they keep the prediction."""
        if isinstance(feature, Numeric):
            tried = self._numbers_left_out(feature, alternatives, narrowed, rest)
        else:
            tried = list(polled(feature.candidates(), self._budget))
        for value in polled(tried, self._budget, 16):
            keeps = self._witnesses.keeps(rest + feature.term(value))
            if keeps and not feature.meets(value, alternatives):
                yield value

    def _require_maximal(self, claim: Inflated) -> None:
        conditions = self._read(claim)
        terms = [floor.term for floor in self._witnesses.worst]
        for index, condition in conditions.items():
            terms[index] = condition.worst.term
        worst_score = self._row.model.scores[0].bias + sum(terms)

        for index, condition in conditions.items():
            self._budget.check()
            feature, narrowed = self._features[index], claim.narrowed.get(index, Fraction(0))
            rest = worst_score - terms[index]
            for value in self._spared(feature, condition.alternatives, narrowed, rest):
                raise RefutedError(
                    f"{escaped(claim.conditions[index])} could be wider",
                    condition=claim.conditions[index],
                    point=self._worst_point(conditions) | {feature.name: feature.write(value)},
                )

    def maximal(self) -> str:
        for claim in self._claims:
            self._budget.check()
            self._require_maximal(claim)
        detail = "witnesses show that no condition can be wider"
        if any(claim.narrowed for claim in self._claims):
            detail += ", beyond the narrowing that is stated"
        return detail


def check_inflated(inquiry: Inquiry, claim: InflatedRules) -> None:
    judge, findings = inquiry.binary_judge, inquiry.findings
    rules = InflationChecks(judge.witnesses, judge.prover, claim.rules)
    findings.settle("inflated-sufficient", "z3", rules.sufficient)
    findings.settle("inflated-maximal", "witness", rules.maximal, ("inflated-sufficient",))
