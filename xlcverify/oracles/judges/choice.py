"""The judge for each kind of model."""

from collections.abc import Sequence

from xlcverify.claims.subjects import RowSubject
from xlcverify.model.rows import row_at
from xlcverify.model.versus import versus_row
from xlcverify.oracles.judges.additive import BinaryJudge, RivalsJudge
from xlcverify.oracles.judges.judge import Judge
from xlcverify.support.budget import Budget


def judge_for(subject: RowSubject, budget: Budget, hints: Sequence[int] = ()) -> Judge:
    """``hints`` are sets said to be CXps, which a judge may try first in its search for witnesses."""
    row = row_at(subject.model, subject.values)
    if subject.versus is not None:
        row = versus_row(row, subject.versus)
    if row.model.is_additive:
        return (BinaryJudge if len(row.model.scores) == 1 else RivalsJudge)(row, budget)
    from xlcverify.oracles.judges.forest import ForestJudge

    return ForestJudge(row, budget, hints)
