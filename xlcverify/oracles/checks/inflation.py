"""The checks on inflated rules, as printed. Each returns what it confirmed, or raises."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from xlcverify.claims.statements import Inflated, InflatedRules
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature, Value
from xlcverify.model.numeric import ZERO, Interval, Numeric
from xlcverify.oracles.checks.inquiry import Inquiry
from xlcverify.oracles.findings import RefutedError
from xlcverify.oracles.judges.entailment import Prover
from xlcverify.oracles.judges.witnesses import Extreme, Witnesses, candidates, worst_allowed
from xlcverify.oracles.lookup import Cover, codes_in, piece_holding, pieces_meeting
from xlcverify.oracles.rules import Rule, parse_union
from xlcverify.support.bit_sets import mask_of
from xlcverify.support.budget import OutOfBudgetError
from xlcverify.support.polling import polled
from xlcverify.support.text import escaped, plural


def _admits(feature: Feature, rules: Sequence[Rule], value: Value) -> bool:
    if isinstance(feature, Categorical) and value is not None and value not in feature.weights:
        return any(rule.allows(value) or rule.allows(feature.unlisted_label) for rule in rules)
    return any(rule.allows(value) for rule in rules)


def _stretched(interval: Interval, by: Fraction) -> Interval:
    lower, upper = interval.lower, interval.upper
    return replace(
        interval,
        lower=None if lower is None else lower - by,
        upper=None if upper is None else upper + by,
    )


def _just_past(feature: Numeric, end: Fraction, way: int, is_open: bool) -> Fraction:
    """The first ordinary value outside an interval's end; among all the rationals, a very near one."""
    if feature.grid.discrete:
        value = feature.grid.beside(end, way, strictly=not is_open)
        while value in feature.special:
            value = feature.grid.beside(value, way, strictly=True)
        return value
    # The nearest mark on either side belongs to a piece at the end, or to a neighbour of one.
    here = pieces_meeting(feature, Interval(end, end))
    near = feature.pieces[max(0, here.start - 1) : here.stop + 1]
    marks = [e for piece in near for e in (piece.interval.lower, piece.interval.upper)]
    nearest = min((abs(m - end) for m in marks if m is not None and m != end), default=None)
    window = Interval() if nearest is None else Interval(end - nearest, end + nearest)
    distances = (abs(code - end) for code in codes_in(feature, window) if code != end)
    nearest = min(distances, default=nearest or Fraction(1))
    return end if is_open and end not in feature.special else end + way * nearest / 2


class InflationChecks:
    def __init__(self, witnesses: Witnesses, prover: Prover, claims: Sequence[Inflated]) -> None:
        self._w, self._prover, self._claims = witnesses, prover, claims
        self._budget = prover.budget

    def _read(self, claim: Inflated) -> tuple[dict[int, list[Rule]], dict[int, Extreme]]:
        """Each condition's alternatives, and the worst value that it admits."""
        w, unions, worst = self._w, {}, {}
        for index, text in claim.conditions.items():
            self._budget.check()
            feature, value = w.features[index], w.row.values[index]
            unions[index] = parse_union(feature, text)
            if not _admits(feature, unions[index], value):
                raise RefutedError(
                    f"the row itself does not meet {escaped(text)}",
                    condition=text,
                    point=w.point(0),
                )
            found = (
                worst_allowed(feature, rule, value, self._budget, positive=w.positive)
                for rule in polled(unions[index], self._budget)
            )
            worst[index] = (min if w.positive else max)(found, key=lambda extreme: extreme.term)
        return unions, worst

    def _worst_point(self, worst: dict[int, Extreme]) -> dict[str, str | None]:
        cells = {self._w.features[index].name: extreme.cell for index, extreme in worst.items()}
        return self._w.point(self._w.everything ^ mask_of(worst)) | cells

    def sufficient(self) -> str:
        for claim in self._claims:
            unions, worst = self._read(claim)
            lemmas = ((i, tuple(rules), worst[i].term) for i, rules in unions.items())
            unproved = self._prover.first_false_lemma(lemmas)
            if self._w.point_flips(point := self._worst_point(worst)):
                raise RefutedError(
                    "the widened rule admits a point of the other class", point=point
                )
            if unproved is not None:
                text = escaped(claim.conditions[unproved])
                raise OutOfBudgetError(f"{text} has no worst value; close its ends")
            if not self._prover.keeps_within({i: extreme.term for i, extreme in worst.items()}):
                raise RuntimeError("Z3 and the witnesses disagree on a widened rule")
        return (
            f"{plural(len(self._claims), 'widened rule')} shown to keep the prediction as printed"
        )

    def _spared(
        self, feature: Feature, rules: list[Rule], by: Fraction, rest: Fraction
    ) -> Iterator[Value]:
        """Values that a condition leaves out, by more than it says, although they keep the prediction.

        A term is linear between the values that are tried here, so if all of these flip, all do.
        """
        model = self._w.row.model
        tried = list(polled(candidates(feature), self._budget))
        if isinstance(feature, Numeric):
            ranges = [_stretched(rule.interval, by) for rule in rules if rule.interval is not None]
            cover = Cover(ranges)
            for r in polled(ranges, self._budget):
                for way, end, is_open in ((-1, r.lower, r.lower_open), (1, r.upper, r.upper_open)):
                    if end is not None:
                        tried += self._past(feature, end, way, is_open, rest)
            holes: list[Value] = [
                code
                for rule in rules
                for code in rule.excluded
                if feature.grid.holds(code) and piece_holding(feature, code)
            ]
            tried = holes + [
                v
                for v in polled(tried, self._budget)
                if not isinstance(v, Fraction) or v in feature.special or v not in cover
            ]
        for value in polled(tried, self._budget, 16):
            keeps = model.is_positive(rest + feature.term(value)) == self._w.positive
            if keeps and not _admits(feature, rules, value):
                yield value

    @staticmethod
    def _past(
        feature: Numeric, end: Fraction, way: int, is_open: bool, rest: Fraction
    ) -> list[Fraction]:
        value = _just_past(feature, end, way, is_open)
        if (piece := piece_holding(feature, value)) is None:
            return []
        # No rational is first. Halfway to where the score is 0 stands for all that are nearer.
        root = -(rest + piece.offset) / piece.weight if piece.weight else end
        if not feature.grid.discrete and ZERO < way * (root - end) <= way * (value - end):
            return [value, (end + root) / 2]
        return [value]

    def maximal(self) -> str:
        w = self._w
        for claim in self._claims:
            self._budget.check()
            unions, worst = self._read(claim)
            terms = [worst.get(index, floor).term for index, floor in enumerate(w.worst)]
            score = w.row.model.score.bias + sum(terms)
            for index, rules in unions.items():
                self._budget.check()
                feature, by = w.features[index], claim.narrowed.get(index, ZERO)
                for value in self._spared(feature, rules, by, score - terms[index]):
                    raise RefutedError(
                        f"{escaped(claim.conditions[index])} could be wider",
                        condition=claim.conditions[index],
                        point=self._worst_point(worst) | {feature.name: feature.write(value)},
                    )
        stated = ", beyond the narrowing that is stated" * any(c.narrowed for c in self._claims)
        return f"witnesses show that no condition can be wider{stated}"


def check_inflated(inquiry: Inquiry, claim: InflatedRules) -> None:
    judge, findings = inquiry.binary_judge, inquiry.findings
    rules = InflationChecks(judge.witnesses, judge.prover, claim.rules)
    findings.settle("inflated-sufficient", "z3", rules.sufficient)
    findings.settle("inflated-maximal", "witness", rules.maximal, ("inflated-sufficient",))
