"""The checks on a row's top reasons, with trees or with several rivals.

The *lead* is the prediction's over whichever rival is nearest. A feature's gap is how far the lead can
fall when that feature alone moves. No addition is smaller if every smaller one leaves some witness free.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial

from xlcverify.claims.statements import Ranking
from xlcverify.oracles.checks.block_reasons import gaps_against
from xlcverify.oracles.checks.general_reasons import GeneralReasonChecks, settle_ranking
from xlcverify.oracles.checks.inquiry import Inquiry
from xlcverify.oracles.checks.reasons import gaps_of
from xlcverify.oracles.judges.additive import MulticlassJudge
from xlcverify.oracles.judges.blocks.judge import BlockJudge
from xlcverify.oracles.judges.guided_forest import GuidedForest
from xlcverify.oracles.judges.judge import Judge
from xlcverify.oracles.judges.multiclass_sizes import sufficient_within
from xlcverify.oracles.meaning.rows import Cells
from xlcverify.oracles.solvers import marco
from xlcverify.support.bit_sets import mask_of


def _against_each_rival(judge: Judge) -> Iterator[tuple[Fraction, Sequence[Fraction]]]:
    """The lead over it, and the features' gaps."""
    if isinstance(judge, GuidedForest):
        yield from map(judge.lead_and_gaps, judge.row.rivals())
    elif isinstance(judge, BlockJudge):
        yield from ((versus.lead, gaps_against(versus, judge.budget)) for versus in judge.rivals)
    else:
        assert isinstance(judge, MulticlassJudge)
        yield from ((abs(own.witnesses.score), gaps_of(own.witnesses)) for own in judge.rivals)


def gaps_to_nearest_rival(judge: Judge) -> list[Fraction]:
    """They hold once the basis is proved."""
    each = list(_against_each_rival(judge))
    nearest = min(lead for lead, _ in each)
    return [
        max(gaps[index] - (lead - nearest) for lead, gaps in each)
        for index in range(len(judge.row.values))
    ]


def _moved_in(judge: Judge, cells: Cells) -> int:
    own = judge.row.cells()
    return mask_of(i for i, name in enumerate(own) if cells.get(name, own[name]) != own[name])


def _can_be_completed(judge: Judge, escapes: list[Cells], fixed: int, most: int) -> bool:
    """Whether at most so many more features make the set sufficient. It keeps the witnesses that it meets."""
    if isinstance(judge, MulticlassJudge):
        rivals = [own.witnesses for own in judge.rivals]
        return sufficient_within(rivals, fixed.bit_count() + most, judge.budget, fixed) is not None
    duals: list[int] = []
    for added in marco.small_hitting_sets(len(judge.order), most, duals, judge.budget):
        released = judge.everything & ~fixed & ~added
        if not judge.flips(released):
            return True
        if judge.row.model.has_trees:
            released = _moved_in(judge, judge.changes(released))
        duals.append(judge.trimmed("cxp", released))
        escapes.append(judge.changes(duals[-1]))
    return False


def check_rival_ranking(inquiry: Inquiry, claim: Ranking) -> None:
    judge = inquiry.judge
    can_be_completed = partial(_can_be_completed, judge, inquiry.findings.escapes)
    checks = GeneralReasonChecks(judge, claim, gaps_to_nearest_rival, can_be_completed)
    settle_ranking(inquiry, claim, checks, judge.size_oracle)
