"""The checks on a row's top reasons. Each returns what it confirmed, or raises."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from weakref import WeakKeyDictionary

from xlcverify.claims.distribution import Distribution
from xlcverify.claims.statements import Ranking
from xlcverify.oracles.checks.inquiry import Inquiry
from xlcverify.oracles.findings import RefutedError
from xlcverify.oracles.judges.entailment import Prover
from xlcverify.oracles.judges.witnesses import Witnesses
from xlcverify.oracles.meaning.features import Feature
from xlcverify.support.bit_sets import mask_of, select
from xlcverify.support.numbers import approximate, format_ratio
from xlcverify.support.text import literal, plural

_means: WeakKeyDictionary[Distribution, WeakKeyDictionary[Feature, Fraction]] = WeakKeyDictionary()


def _mean(feature: Feature, index: int, reference: Distribution) -> Fraction:
    known = _means.setdefault(reference, WeakKeyDictionary())
    if feature not in known:
        assert reference.counts is not None
        seen = reference.counts[index]
        total = sum(times * feature.term(value) for value, times in seen.items())
        known[feature] = Fraction(total, sum(seen.values()))
    return known[feature]


def gaps_of(w: Witnesses) -> list[Fraction]:
    """They hold once the floors are proved."""
    return [abs(own - floor.term) for own, floor in zip(w.terms, w.worst, strict=True)]


def shortfalls_of(w: Witnesses, reference: Distribution) -> list[Fraction]:
    means = (_mean(feature, index, reference) for index, feature in enumerate(w.features))
    sign = 1 if w.positive else -1
    return [sign * (own - mean) for own, mean in zip(w.terms, means, strict=True)]


class ReasonChecks:
    def __init__(self, witnesses: Witnesses, prover: Prover, claim: Ranking) -> None:
        self._w, self._prover, self._claim = witnesses, prover, claim
        self._fixed = mask_of(claim.scores)

    def _true_scores(self) -> Sequence[Fraction]:
        w, claim = self._w, self._claim
        self._prover.prove_floors()
        if claim.rank == "ffa":
            return claim.ffa
        return gaps_of(w) if claim.rank == "gap" else shortfalls_of(w, claim.reference)

    def ranking(self) -> str:
        w, claim, true = self._w, self._claim, self._true_scores()
        for index, score in claim.scores.items():
            if score != true[index] or not w.swings[index]:
                name = w.features[index].name
                raise RefutedError(
                    f"{literal(name)} has the score {approximate(true[index])}, or is no reason",
                    feature=name,
                    score=format_ratio(true[index]),
                )
        # A feature at its worst does nothing for the prediction, and a constant one has no reasons.
        helping = (s for s, swing in zip(true, w.swings, strict=True) if swing and s > 0)
        best = sorted(helping, reverse=True)[: claim.top] if w.flips(w.everything) else []
        if [*claim.scores.values()] != best:
            raise RefutedError("the reasons are not those with the highest scores, in order")
        return f"the {plural(len(best), 'reason')} rank highest by {claim.rank}, in this order"

    def sufficient(self) -> str:
        w, added = self._w, self._claim.addition
        if added & self._fixed:
            raise RefutedError("the addition repeats a reason")
        if self._prover.first_insufficient([self._fixed | added]) is not None:
            raise RefutedError(
                f"the reasons{' and the addition' if added else ''} are not sufficient",
                point=w.point(w.everything ^ (self._fixed | added)),
            )
        if added and not w.flips(w.everything ^ self._fixed):
            raise RefutedError("the reasons are sufficient on their own")
        if added:
            return "the reasons are sufficient with the addition, and a witness shows that alone they are not"
        return "the reasons are sufficient on their own"

    def smallest_addition(self) -> str:
        w, size = self._w, self._claim.addition.bit_count()
        others = list(select(w.swings, w.everything ^ self._fixed))
        self._prover.prove_floors()
        short = -w.score_with(self._fixed)
        if self._prover.can_reach(short, others, size - 1, strictly=not w.wins_ties):
            raise RefutedError("a smaller addition makes the reasons sufficient")
        return f"no addition of fewer than {plural(size, 'feature')} is enough"


def check_ranking(inquiry: Inquiry, claim: Ranking) -> None:
    judge, findings = inquiry.binary_judge, inquiry.findings
    reasons = ReasonChecks(judge.witnesses, judge.prover, claim)
    findings.settle("ranking", "recount", reasons.ranking)
    findings.settle("reasons-sufficient", "z3", reasons.sufficient)
    if claim.addition:
        findings.settle("addition-smallest", "z3", reasons.smallest_addition)
    shown = mask_of(claim.scores) | claim.addition
    findings.settle(
        "reason-rules", "z3", partial(inquiry.sets.rules, shown, claim.conditions, [shown])
    )
