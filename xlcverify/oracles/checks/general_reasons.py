"""The checks on a row's top reasons, for any judge. Each returns what it confirmed, or raises."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial

from xlcverify.claims.statements import Ranking
from xlcverify.oracles.checks.inquiry import Inquiry
from xlcverify.oracles.findings import RefutedError
from xlcverify.oracles.judges.judge import Judge
from xlcverify.support.bit_sets import mask_of
from xlcverify.support.budget import OutOfBudgetError
from xlcverify.support.numbers import approximate, format_ratio
from xlcverify.support.text import literal, plural


class GeneralReasonChecks:
    """``can_be_completed`` says whether a set is sufficient with at most so many more features."""

    def __init__(
        self,
        judge: Judge,
        claim: Ranking,
        gaps: Callable[[Judge], Sequence[Fraction]],
        can_be_completed: Callable[[int, int], bool],
    ) -> None:
        self._judge, self._claim = judge, claim
        self._gaps, self._can_be_completed = gaps, can_be_completed
        self._fixed = mask_of(claim.scores)

    def _true_scores(self) -> Sequence[Fraction]:
        if self._claim.rank == "ffa":
            return self._claim.ffa
        if self._claim.rank != "gap":
            raise OutOfBudgetError("a shortfall is not defined for this kind of model")
        return self._gaps(self._judge)

    def ranking(self) -> str:
        judge, claim = self._judge, self._claim
        judge.prove_basis()
        true = self._true_scores()
        for place, score in claim.scores.items():
            if score != true[place]:
                name = judge.row.model.names[place]
                raise RefutedError(
                    f"{literal(name)} has the score {approximate(true[place])}",
                    feature=name,
                    score=format_ratio(true[place]),
                )
        helping = [score for score in true if score > 0] if judge.flips(judge.everything) else []
        if [*claim.scores.values()] != sorted(helping, reverse=True)[: claim.top]:
            raise RefutedError("the reasons are not those with the highest scores, in order")
        return (
            f"the {plural(len(claim.scores), 'reason')} rank highest by {claim.rank}, in this order"
        )

    def sufficient(self) -> str:
        judge, added = self._judge, self._claim.addition
        if added & self._fixed:
            raise RefutedError("the addition repeats a reason")
        if judge.first_insufficient([self._fixed | added]) is not None:
            raise RefutedError(
                f"the reasons{' and the addition' if added else ''} are not sufficient",
                point=judge.point(judge.everything ^ self._fixed ^ added),
            )
        return f"the reasons are sufficient {'with the addition' if added else 'on their own'}"

    def smallest_addition(self) -> str:
        judge, size = self._judge, self._claim.addition.bit_count()
        if self._can_be_completed(self._fixed, size - 1):
            judge.prove_basis()
            raise RefutedError("a smaller addition makes the reasons sufficient")
        return f"no addition of fewer than {plural(size, 'feature')} is enough"


def settle_ranking(
    inquiry: Inquiry, claim: Ranking, checks: GeneralReasonChecks, size_oracle: str
) -> None:
    findings = inquiry.findings
    findings.settle("ranking", "recount", checks.ranking)
    findings.settle("reasons-sufficient", inquiry.judge.oracle, checks.sufficient)
    if claim.addition:
        findings.settle("addition-smallest", size_oracle, checks.smallest_addition)
    shown = mask_of(claim.scores) | claim.addition
    findings.settle(
        "reason-rules", "z3", partial(inquiry.sets.rules, shown, claim.conditions, [shown])
    )
