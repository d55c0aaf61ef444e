"""The judge for each kind of model."""

from collections.abc import Sequence

from xlcverify.claims.subjects import RowSubject
from xlcverify.claims.tree_splits import Guidance
from xlcverify.oracles.judges.additive import BinaryJudge, MulticlassJudge
from xlcverify.oracles.judges.judge import Judge
from xlcverify.oracles.meaning.stored import row_of
from xlcverify.support.budget import Budget


def judge_for(
    subject: RowSubject, budget: Budget, hints: Sequence[int] = (), guidance: Guidance | None = None
) -> Judge:
    """``hints`` are sets said to be CXps, which a judge may try first in its search for witnesses."""
    row = row_of(subject)
    if row.model.has_trees and guidance is not None:
        from xlcverify.oracles.judges.guided_forest import GuidedForest

        return GuidedForest(
            row, budget, hints, guidance.prover, second_opinion=guidance.second_opinion
        )
    if row.model.has_trees:
        from xlcverify.oracles.judges.forest import ForestJudge

        return ForestJudge(row, budget, hints)
    if row.model.has_blocks:
        from xlcverify.oracles.judges.blocks.judge import BlockJudge

        return BlockJudge(row, budget)
    if len(row.scores) == 1:
        return BinaryJudge(row, budget)
    return MulticlassJudge(row, budget)
