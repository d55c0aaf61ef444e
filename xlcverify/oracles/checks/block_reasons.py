"""The checks on a row's top reasons, where features depend on each other."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial

from xlcverify.claims.statements import Ranking
from xlcverify.oracles.checks.inquiry import Inquiry
from xlcverify.oracles.findings import RefutedError
from xlcverify.oracles.judges.blocks.judge import BlockJudge
from xlcverify.oracles.judges.blocks.regions import Block, Patch
from xlcverify.oracles.judges.judge import Judge
from xlcverify.oracles.meaning.grids import DOWN
from xlcverify.oracles.meaning.numeric import Numeric
from xlcverify.support.bit_sets import mask_of
from xlcverify.support.budget import OutOfBudgetError
from xlcverify.support.numbers import approximate, format_ratio
from xlcverify.support.polling import polled
from xlcverify.support.text import literal, plural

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


def gaps_alone(judge: Judge) -> list[Fraction]:
    """How far the lead falls when each feature alone moves. They hold once the basis is proved."""
    assert isinstance(judge, BlockJudge)
    (versus,) = judge.rivals
    gaps = list(versus.gaps)
    for block in versus.blocks:
        own, lead = versus.own_region(block), versus.own_lead(block)
        for at, place in enumerate(block.places):
            for patch in polled(_moves(block, at), judge.budget):
                if (moved := block.floor([*own[:at], patch, *own[at + 1 :]])) is not None:
                    gaps[place] = max(gaps[place], lead - moved)
    return gaps


class _ReasonChecks:
    def __init__(self, judge: BlockJudge, claim: Ranking) -> None:
        self._judge, self._claim = judge, claim
        (self._versus,) = judge.rivals
        self._fixed = mask_of(claim.scores)

    def _true_scores(self) -> Sequence[Fraction]:
        if self._claim.rank == "ffa":
            return self._claim.ffa
        if self._claim.rank != "gap":
            raise OutOfBudgetError("a shortfall is not defined for a model with blocks")
        return gaps_alone(self._judge)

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
        free = judge.everything ^ self._fixed
        if (
            self._versus.first_of_size(size - 1, free, lambda added: not judge.flips(free ^ added))
            is not None
        ):
            judge.prove_basis()
            raise RefutedError("a smaller addition makes the reasons sufficient")
        return f"no addition of fewer than {plural(size, 'feature')} is enough"


def check_block_ranking(inquiry: Inquiry, claim: Ranking) -> None:
    judge = inquiry.judge
    assert isinstance(judge, BlockJudge)
    checks, findings = _ReasonChecks(judge, claim), inquiry.findings
    findings.settle("ranking", "recount", checks.ranking)
    findings.settle("reasons-sufficient", judge.oracle, checks.sufficient)
    if claim.addition:
        findings.settle("addition-smallest", judge.oracle, checks.smallest_addition)
    shown = mask_of(claim.scores) | claim.addition
    findings.settle(
        "reason-rules", "z3", partial(inquiry.sets.rules, shown, claim.conditions, [shown])
    )
