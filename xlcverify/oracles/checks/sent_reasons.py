"""The checks on reasons that somebody else gave. Each returns what it confirmed, or raises.

A reason *covers* the features that it stands for in this row, and *counts* those that give it its
score. Taking the reasons in order, each counts the best feature that it covers and that no earlier
one has counted; or all of those, if shared codes are summed. The features that no reason covers
make up the reasons that were *left out*, grouped by their codes. The sent reasons are the top ones
if each has a score above 0, and none that was left out scores strictly more. So a tie may be
broken either way.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from itertools import combinations
from operator import or_
from typing import NamedTuple

from xlcverify.claims.sent_reasons import Appraisal, SentReason, SentReasons, Weighed
from xlcverify.claims.verdicts import Obligation
from xlcverify.oracles.checks.inquiry import Inquiry
from xlcverify.oracles.checks.reason_scores import Measured, measured
from xlcverify.oracles.findings import RefutedError
from xlcverify.oracles.judges.judge import Judge
from xlcverify.oracles.meaning.stored import values_of
from xlcverify.oracles.wording import words_for
from xlcverify.support.bit_sets import mask_of, members, select
from xlcverify.support.budget import OutOfBudgetError
from xlcverify.support.numbers import approximate, format_ratio
from xlcverify.support.polling import polled
from xlcverify.support.text import literal, plural

_MEASURES = {"gap": "gap", "ffa": "FFA", "shortfall": "shortfall"}


class _Scored(NamedTuple):
    label: str
    covered: int
    counted: int
    score: Fraction

    def evidence(self) -> dict[str, str]:
        return {"reason": self.label, "score": format_ratio(self.score)}


def _has_words(reason: SentReason, code: str | None, text: str | None) -> bool:
    return reason.code in (None, code) and reason.text in (None, text)


class _Checks:
    def __init__(self, inquiry: Inquiry, claim: SentReasons, measure: Measured) -> None:
        self._claim, self._measure, self._sets = claim, measure, inquiry.sets
        self._by = _MEASURES[measure.rank]
        judge = inquiry.judge
        self._names = judge.row.model.names
        self._words = [
            words_for(claim.wording, name, value, judge.row.label)
            for name, value in zip(self._names, values_of(inquiry.subject), strict=True)
        ]
        # Where features act together, one that can do nothing alone may still be at its worst.
        self.knows_favour = not (inquiry.has_trees_or_rivals or judge.row.model.has_blocks)
        self._is_constant = not judge.flips(judge.everything)

        self._sent: list[_Scored] = []
        counted = 0
        for reason in polled(claim.reasons, judge.budget):
            covered = self._fitting(reason) or self._meant(reason)
            self._sent.append(self._scored(reason.label, covered, covered & ~counted))
            counted |= self._sent[-1].counted
        self._fixed = reduce(or_, (reason.covered for reason in self._sent), 0)
        self._left_out = self._reasons_among(judge.everything ^ self._fixed)

    def _fitting(self, reason: SentReason) -> int:
        """The features that have the reason's words in this row."""
        return mask_of(
            index
            for index, name in enumerate(self._names)
            if reason.feature in (None, name) and _has_words(reason, *self._words[index])
        )

    def _meant(self, reason: SentReason) -> int:
        """For a reason that does not fit: the features that have its words for another value or class."""
        lines = self._claim.wording.items()
        worded = {name for (name, _, _), words in lines if _has_words(reason, *words)}
        meant = worded if reason.feature is None else {reason.feature}
        return mask_of(index for index, name in enumerate(self._names) if name in meant)

    def _scored(self, label: str, covered: int, uncounted: int) -> _Scored:
        scores, gaps = self._measure.scores, self._measure.gaps
        counted = uncounted
        if uncounted and self._claim.shared_codes == "best":
            counted = 1 << max(members(uncounted), key=lambda index: (scores[index], gaps[index]))
        return _Scored(label, covered, counted, sum(select(scores, counted), Fraction(0)))

    def _reasons_among(self, features: int) -> list[_Scored]:
        """The reasons that these features give, the highest first. A constant prediction has none."""
        if self._is_constant:
            return []
        groups: dict[SentReason, int] = {}
        for index in members(features):
            code, text = self._words[index]
            reason = SentReason(0, feature=self._names[index])
            if code or text:
                reason = SentReason(0, code=code) if code else SentReason(0, text=text)
            groups[reason] = groups.get(reason, 0) | 1 << index
        found = (self._scored(reason.label, group, group) for reason, group in groups.items())
        return sorted((one for one in found if one.score > 0), key=lambda one: -one.score)

    def _shown(self, reason: _Scored) -> str:
        features = reason.counted or reason.covered
        if not features or self._sets.names(features) == [reason.label]:
            return literal(reason.label)
        return f"{literal(reason.label)} {self._sets.shown(features)}"

    def _with_score(self, reason: _Scored) -> str:
        return f"{self._shown(reason)}, at {approximate(reason.score)}"

    def _is_in_favour(self, reason: _Scored) -> bool:
        """It is better than the mean, or as good as it could be."""
        is_at_best = bool(reason.counted) and not any(select(self._measure.gaps, reason.counted))
        return self.knows_favour and (reason.score < 0 or (reason.score == 0 and is_at_best))

    def _faults_of_choice(self) -> Iterator[tuple[_Scored, str]]:
        """Each way in which these are not the top reasons, with the reason that shows it."""
        sent, due = self._sent, self._claim.due
        for reason in sent:
            if self._is_constant:
                yield reason, "nothing can change the prediction, so it has no reasons"
            if reason.covered and not reason.counted:
                yield reason, f"{self._shown(reason)} repeats an earlier reason"
        if sent and self._left_out:
            weakest, best = min(sent, key=lambda reason: reason.score), self._left_out[0]
            if best.score > weakest.score:
                pair = f"{self._with_score(best)}, outranks {self._with_score(weakest)}"
                yield best, f"by {self._by}, {pair}, and was left out"
        for reason in sent:
            if reason.score <= 0:
                yield reason, f"by {self._by}, {self._with_score(reason)}, is no reason"
        if due is not None and len(sent) < due and self._left_out:
            best = self._left_out[0]
            yield best, f"the top {due:,} were due, and {self._with_score(best)}, was left out"

    def _swapped_pair(self) -> tuple[_Scored, _Scored] | None:
        places = (reason.place for reason in self._claim.reasons)
        for (early, one), (late, other) in combinations(zip(places, self._sent, strict=True), 2):
            if early < late and one.score < other.score:
                return one, other
        return None

    def wording(self) -> str:
        for reason, scored in zip(self._claim.reasons, self._sent, strict=True):
            if self._fitting(reason):
                continue
            detail = f"the wording does not give this row the reason {literal(reason.label)}"
            for index in members(scored.covered)[:1]:
                words = " ".join(map(literal, filter(None, self._words[index]))) or "no line"
                detail += f"; for its {literal(self._names[index])} and its class it has {words}"
            raise RefutedError(detail, reason=reason.label)
        return "the wording of each reason fits the row"

    def adverse(self) -> str:
        for reason in filter(self._is_in_favour, self._sent):
            why = "better than the mean" if reason.score < 0 else "as good as it could be"
            raise RefutedError(
                f"{self._shown(reason)} is in the applicant's favour: it is {why}",
                **reason.evidence(),
            )
        return "no reason is in the applicant's favour"

    def top(self) -> str:
        for reason, detail in self._faults_of_choice():
            every = self._reasons_among((1 << len(self._names)) - 1)
            repaired = [one.label for one in every[: self._claim.due or len(self._sent)]]
            raise RefutedError(detail, **reason.evidence(), repaired=repaired)
        return f"by {self._by}, nothing that was left out outranks the {plural(len(self._sent), 'reason')}"

    def order(self) -> str:
        if (pair := self._swapped_pair()) is None:
            return f"the reasons are in order of {self._by}"
        earlier, later = pair
        raise RefutedError(
            f"by {self._by}, {self._with_score(later)}, should come before {self._with_score(earlier)}",
            **later.evidence(),
        )

    def appraisal(self) -> Appraisal:
        return Appraisal(
            rank=self._measure.rank,
            reasons=[
                Weighed(reason.label, reason.covered, reason.score, self._is_in_favour(reason))
                for reason in self._sent
            ],
            fixed=self._fixed,
            are_top=not any(self._faults_of_choice()),
            in_order=self._swapped_pair() is None,
        )


def _sufficiency(judge: Judge, fixed: int) -> tuple[Obligation, bool | None]:
    """Either answer is a confirmed fact, and neither refutes the reasons."""
    name = "sent-sufficiency"
    try:
        if judge.first_insufficient([fixed]) is None:
            return Obligation(name, "confirmed", judge.oracle, "the reasons suffice"), True
        if judge.label_of(judge.point(judge.everything ^ fixed)) == judge.row.label:
            raise RuntimeError("reasons that do not suffice have no witness")
    except OutOfBudgetError as error:
        return Obligation(name, "unknown", judge.oracle, str(error)), None
    detail = "the reasons do not suffice: a point that agrees with them gets the other class"
    return Obligation(name, "confirmed", "witness", detail), False


def _has_wording(reasons: Sequence[SentReason]) -> bool:
    return any(reason.code or reason.text for reason in reasons)


def check_sent_reasons(inquiry: Inquiry, claim: SentReasons) -> None:
    findings = inquiry.findings
    try:
        checks = _Checks(inquiry, claim, measured(inquiry, claim))
    except OutOfBudgetError as error:
        findings.obligations.append(Obligation("sent-top", "unknown", "recount", str(error)))
        return
    if _has_wording(claim.reasons):
        findings.settle("sent-wording", "recount", checks.wording)
    if checks.knows_favour:
        findings.settle("sent-adverse", "recount", checks.adverse)
    findings.settle("sent-top", "recount", checks.top)
    if claim.is_ordered:
        findings.settle("sent-order", "recount", checks.order)

    appraisal = checks.appraisal()
    obligation, sufficient = _sufficiency(inquiry.judge, appraisal.fixed)
    findings.obligations.append(obligation)
    findings.appraisal = replace(appraisal, sufficient=sufficient)
