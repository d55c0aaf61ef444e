"""The checks on a row's top reasons, where features depend on each other."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial

from xlcverify.claims.statements import Ranking
from xlcverify.oracles.checks.general_reasons import GeneralReasonChecks, settle_ranking
from xlcverify.oracles.checks.inquiry import Inquiry
from xlcverify.oracles.judges.blocks.judge import BlockJudge, Versus
from xlcverify.oracles.judges.blocks.regions import Block, Patch
from xlcverify.oracles.judges.judge import Judge
from xlcverify.oracles.meaning.grids import DOWN
from xlcverify.oracles.meaning.numeric import Numeric
from xlcverify.support.budget import Budget
from xlcverify.support.polling import polled

_STEPS = 32


def _moves(block: Block, at: int) -> Iterator[Patch]:
    """What a gap is measured over: every value, but of a formula's numbers only some evenly spaced ones."""
    feature = block.features[at]
    for patch in block.patches(at):
        if patch.numbers is None or at not in block.in_formulas:
            yield patch
    if at in block.in_formulas and isinstance(feature, Numeric):
        bounds = feature.bounds()
        assert bounds is not None, "a number that a formula reads has bounds"
        lower, upper = bounds
        for step in range(_STEPS + 1):
            spaced = (lower * (_STEPS - step) + upper * step) / _STEPS
            number = feature.grid.first_from(spaced, DOWN, strictly=False)
            if feature.has_place_for(number):
                yield block.single(at, number)


def gaps_against(versus: Versus, budget: Budget) -> list[Fraction]:
    """How far the lead falls when each feature alone moves. They hold once the basis is proved."""
    gaps = list(versus.gaps)
    for block in versus.blocks:
        own, lead = versus.own_region(block), versus.own_lead(block)
        for at, place in enumerate(block.places):
            for patch in polled(_moves(block, at), budget):
                if (moved := block.floor([*own[:at], patch, *own[at + 1 :]])) is not None:
                    gaps[place] = max(gaps[place], lead - moved)
    return gaps


def gaps_alone(judge: Judge) -> list[Fraction]:
    assert isinstance(judge, BlockJudge)
    (versus,) = judge.rivals
    return gaps_against(versus, judge.budget)


def _can_be_completed(judge: BlockJudge, fixed: int, most: int) -> bool:
    (versus,) = judge.rivals
    free = judge.everything ^ fixed
    return versus.first_of_size(most, free, lambda added: not judge.flips(free ^ added)) is not None


def check_block_ranking(inquiry: Inquiry, claim: Ranking) -> None:
    judge = inquiry.judge
    assert isinstance(judge, BlockJudge)
    checks = GeneralReasonChecks(judge, claim, gaps_alone, partial(_can_be_completed, judge))
    settle_ranking(inquiry, claim, checks, judge.oracle)
