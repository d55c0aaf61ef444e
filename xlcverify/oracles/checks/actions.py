"""The checks on a suggested change, as printed. Each returns what it confirmed, or raises."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property

from xlcverify.claims.condition_text import equality
from xlcverify.claims.constraints import origin_of
from xlcverify.claims.statements import Action
from xlcverify.claims.steps import Steps
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Value
from xlcverify.model.numeric import ZERO, Interval, Numeric
from xlcverify.oracles.checks.inquiry import Inquiry
from xlcverify.oracles.findings import RefutedError
from xlcverify.oracles.judges.entailment import Prover
from xlcverify.oracles.judges.witnesses import Extreme, Witnesses, worst_allowed
from xlcverify.oracles.lookup import piece_holding
from xlcverify.oracles.rules import Rule
from xlcverify.support.errors import InputError
from xlcverify.support.polling import polled
from xlcverify.support.text import plural


class ActionChecks:
    def __init__(self, witnesses: Witnesses, prover: Prover, claim: Action) -> None:
        self._w, self._prover, self._claim = witnesses, prover, claim
        self._budget = prover.budget
        self._margin = witnesses.row.model.rounding_error or ZERO

    def _allowed(self, index: int) -> Rule:
        feature, value = self._w.features[index], self._w.row.values[index]
        if (way := self._claim.constraints.way(feature, value)) is None:
            return Rule()
        if isinstance(feature, Categorical):
            return Rule(listed=tuple(label for label in feature.weights if label.strip()))
        origin = origin_of(feature, value)
        side = Interval(origin if way > 0 else None, origin if way < 0 else None)
        return Rule(interval=side, excluded=tuple(feature.special))

    def _flips(self, score: Fraction, margin: Fraction) -> bool:
        other = self._w.row.model.is_positive(score) != self._w.positive
        return other and (not margin or abs(score) > margin)

    def _point(self, cells: dict[int, str | None]) -> dict[str, str | None]:
        return self._w.point(0) | {self._w.features[i].name: cell for i, cell in cells.items()}

    @cached_property
    def _values(self) -> list[Value]:
        """The row with the printed changes read into it."""
        values = list(self._w.row.values)
        for index, cell in self._claim.before.items():
            with suppress(InputError):
                if self._w.features[index].read(cell) == values[index]:
                    continue
            raise RefutedError(
                f"the row does not have {equality(self._w.features[index].name, cell)}"
            )
        for index, cell in polled(self._claim.changes.items(), self._budget):
            feature = self._w.features[index]
            try:
                feature.term(value := feature.read(cell))
                inside = not isinstance(value, Fraction) or (
                    isinstance(feature, Numeric) and feature.covering(value) is feature
                )
            except InputError:
                inside = False
            if not inside or not self._allowed(index).allows(value):
                raise RefutedError(f"{equality(feature.name, cell)} is not an allowed change")
            values[index] = value
        return values

    def flips(self) -> str:
        if not self._flips(self._w.row.model.score.at(self._values), self._margin):
            raise RefutedError(
                f"the changes do not {'clear the rounding band' if self._margin else 'alter the decision'}",
                point=self._point(dict(self._claim.changes)),
            )
        return "the changes are allowed, and as printed they give the other class"

    def _nearer(self, index: int) -> Iterator[Value]:
        """Among the allowed values that are nearer the row's, those at which the term can be extreme."""
        feature, own, new = self._w.features[index], self._w.terms[index], self._values[index]
        origin, rule = origin_of(feature, self._w.row.values[index]), self._allowed(index)
        if isinstance(feature, Categorical):
            moved = abs(feature.term(new) - own)
            labels = polled(rule.listed, self._budget)
            yield from (label for label in labels if abs(feature.term(label) - own) < moved)
        elif origin is not None and isinstance(new, Fraction) and index in self._claim.steps:
            steps, distance = Steps(feature, self._claim.steps[index]), abs(new - origin)
            ends = [e for p in feature.pieces for e in (p.interval.lower, p.interval.upper)]
            for mark in polled((origin - distance, origin, origin + distance, *ends), self._budget):
                if mark is not None and abs(mark - origin) <= distance:
                    for way, strictly in ((1, True), (1, False), (-1, True), (-1, False)):
                        value = steps.beside(mark, way, strictly=strictly)
                        inside = piece_holding(feature, value) is not None
                        if inside and abs(value - origin) < distance and rule.allows(value):
                            yield value

    @property
    def claims_least(self) -> bool:
        features, claim = self._w.features, self._claim
        return all(i in claim.steps or isinstance(features[i], Categorical) for i in claim.changes)

    def least(self) -> str:
        score = self._w.row.model.score.at(self._values)
        for index in self._claim.changes:
            self._budget.check()
            feature = self._w.features[index]
            rest = score - feature.term(self._values[index])
            for value in self._nearer(index):
                if self._flips(rest + feature.term(value), self._margin):
                    cell = feature.write(value)
                    raise RefutedError(
                        f"{equality(feature.name, cell)} is a smaller change that is enough",
                        point=self._point({**self._claim.changes, index: cell}),
                    )
        return "no change can be a step smaller"

    @cached_property
    def _reach(self) -> list[Extreme]:
        """Each feature's worst allowed value, which Z3 proves to be so."""
        w, rules = self._w, [self._allowed(index) for index in range(len(self._w.features))]
        worst = [
            worst_allowed(
                w.features[index], rule, w.row.values[index], self._budget, positive=w.positive
            )
            for index, rule in polled(enumerate(rules), self._budget)
        ]
        lemmas = ((i, rule, worst[i].term) for i, rule in enumerate(rules) if rule != Rule())
        if self._prover.first_false_lemma(lemmas) is not None:
            raise RuntimeError("Z3 and the witnesses disagree on how far a feature can move")
        return worst

    def _enough(self, most: int, margin: Fraction) -> dict[str, str | None] | None:
        """A point with at most so many allowed changes that flips; None if Z3 proves that there is none."""
        w = self._w
        gains = [abs(own - far.term) for own, far in zip(w.terms, self._reach, strict=True)]
        strictly = w.wins_ties or bool(margin)
        if not self._prover.can_reach(abs(w.score) + margin, gains, most, strictly=strictly):
            return None
        best = sorted(range(len(gains)), key=gains.__getitem__, reverse=True)[:most]
        if not self._flips(w.score + sum(self._reach[i].term - w.terms[i] for i in best), margin):
            raise RuntimeError("Z3 and the witnesses disagree on what changes can do")
        return self._point({index: self._reach[index].cell for index in best})

    def smallest(self) -> str:
        size = len(self._claim.changes)
        if size > 1 and (point := self._enough(size - 1, self._margin)):
            raise RefutedError("fewer allowed changes are enough", point=point)
        return f"fewer than {plural(size, 'allowed change')} cannot do it"

    def impossible(self) -> str:
        width, borderline = len(self._w.features), self._claim.outcome == "borderline"
        if point := self._enough(width, self._margin if borderline else ZERO):
            raise RefutedError("allowed changes do alter the decision", point=point)
        if borderline and not self._enough(width, ZERO):
            raise RefutedError("no allowed change even reaches the rounding band")
        return f"no allowed change {'clears the rounding band' if borderline else 'alters the decision'}"


def check_action(inquiry: Inquiry, claim: Action) -> None:
    judge, findings = inquiry.binary_judge, inquiry.findings
    action = ActionChecks(judge.witnesses, judge.prover, claim)
    if claim.outcome != "change":
        findings.settle("action-impossible", "z3", action.impossible)
        return
    findings.settle("action-flips", "witness", action.flips)
    findings.settle("action-smallest", "z3", action.smallest, ("action-flips",))
    if action.claims_least:
        findings.settle("action-least", "witness", action.least, ("action-flips",))
