"""The checks on a suggested change, with trees or with several rivals.

A point *clears* if some rival is ahead of the prediction there, by more than the rounding error of
their difference. So the fewest changes are the fewest against any rival, and a change is the least
if no smaller one clears against any.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from xlcverify.claims.condition_text import equality
from xlcverify.claims.statements import Action
from xlcverify.claims.verdicts import Obligation
from xlcverify.oracles.checks.actions import ActionChecks, ChangeChecks, settle_action
from xlcverify.oracles.checks.block_actions import BlockActionChecks
from xlcverify.oracles.checks.inquiry import Inquiry
from xlcverify.oracles.checks.tree_actions import TreeActionChecks
from xlcverify.oracles.findings import RefutedError
from xlcverify.oracles.judges.additive import MulticlassJudge
from xlcverify.oracles.judges.blocks.judge import BlockJudge
from xlcverify.oracles.judges.guided_forest import GuidedForest
from xlcverify.oracles.judges.judge import Judge
from xlcverify.oracles.meaning.numeric import Numeric
from xlcverify.oracles.meaning.rows import Cells
from xlcverify.oracles.meaning.values import Value


def _against_each_rival(judge: Judge, claim: Action) -> list[ChangeChecks]:
    if isinstance(judge, GuidedForest):
        return [TreeActionChecks(judge, rival, claim) for rival in judge.row.rivals()]
    if isinstance(judge, BlockJudge):
        return [BlockActionChecks(versus, claim) for versus in judge.rivals]
    assert isinstance(judge, MulticlassJudge)
    return [ActionChecks(own.witnesses, own.prover, claim) for own in judge.rivals]


class RivalActionChecks(ChangeChecks):
    def __init__(self, judge: Judge, claim: Action) -> None:
        super().__init__(judge.row, judge.budget, claim)
        self._rivals = _against_each_rival(judge, claim)

    def _any_clears_at(self, values: Sequence[Value]) -> bool:
        return any(rival.clears_at(values) for rival in self._rivals)

    def _lead_at(self, values: Sequence[Value]) -> Fraction:
        return min(rival.lead_at(values) for rival in self._rivals)

    def flips(self) -> str:
        values, point = self._changed_values, self._point(self._claim.changes)
        if not self._row.is_possible(values):
            raise RefutedError("the changes give no possible row", point=point)
        if not self._any_clears_at(values):
            goal = "clear the rounding band" if self._margin else "alter the decision"
            raise RefutedError(f"the changes do not {goal}", point=point)
        other = "the other class" if len(self._rivals) == 1 else "another class"
        return f"the changes are allowed, and as printed they give {other}"

    def _smaller_labels(self, index: int) -> Iterator[Value]:
        """Those that clear with less to spare."""
        changed = self._changed_values
        lead = self._lead_at(changed)
        for label in self._allowed(index).listed:
            self._budget.check()
            values = [*changed[:index], label, *changed[index + 1 :]]
            is_possible = self._row.is_possible(values)
            if is_possible and self._lead_at(values) > lead and self._any_clears_at(values):
                yield label

    def _smaller(self, index: int) -> Iterator[Value]:
        feature = self._features[index]
        if not isinstance(feature, Numeric):
            yield from self._smaller_labels(index)
            return
        for rival in self._rivals:
            yield from rival.smaller_numbers(index)

    def least(self) -> str:
        for index in self._claim.changes:
            for value in self._smaller(index):
                feature = self._features[index]
                cell = feature.write(value)
                raise RefutedError(
                    f"{equality(feature.name, cell)} is a smaller change that is enough",
                    point=self._point({**self._claim.changes, index: cell}),
                )
        return "no change can be a step smaller"

    def _enough(self, most: int, margin: Fraction) -> Cells | None:
        """Any margin stands for each rival's own, which is that of a difference."""
        points = (rival.enough(most, clearing=bool(margin)) for rival in self._rivals)
        return next(filter(None, points), None)


def check_rival_action(inquiry: Inquiry, claim: Action) -> None:
    if claim.outcome in ("deletion", "undecided"):
        unsettled = Obligation("action", "unknown", None, "no change is suggested or ruled out")
        inquiry.findings.obligations.append(unsettled)
        return
    settle_action(inquiry, claim, RivalActionChecks(inquiry.judge, claim))
