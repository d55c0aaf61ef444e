"""Every feature's score by a measure of ``reasons``, for any kind of model."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from xlcverify.claims.sent_reasons import SentReasons
from xlcverify.claims.statements import Rank
from xlcverify.oracles.checks.inquiry import Inquiry
from xlcverify.oracles.checks.reasons import gaps_of, shortfalls_of


class Measured(NamedTuple):
    """A feature whose gap is 0 is as good for the applicant as it could be."""

    rank: Rank
    scores: Sequence[Fraction]
    gaps: Sequence[Fraction]


def measured(inquiry: Inquiry, claim: SentReasons) -> Measured:
    inquiry.judge.prove_basis()
    if inquiry.has_trees_or_rivals:
        from xlcverify.oracles.checks.rival_reasons import gaps_to_nearest_rival

        assert claim.rank != "shortfall", "it is not offered with trees or several rivals"
        gaps = gaps_to_nearest_rival(inquiry.judge)
    elif inquiry.judge.row.model.has_blocks:
        from xlcverify.oracles.checks.block_reasons import gaps_alone

        assert claim.rank != "shortfall", "it is not offered with blocks"
        gaps = gaps_alone(inquiry.judge)
    else:
        gaps = gaps_of(inquiry.binary_judge.witnesses)

    if claim.rank == "ffa":
        return Measured("ffa", claim.ffa, gaps)
    if claim.rank == "shortfall":
        shortfalls = shortfalls_of(inquiry.binary_judge.witnesses, claim.reference)
        # A mean may lie beyond the bounds, but a feature at its best falls short of nothing.
        scores = [
            shortfall if gap else min(shortfall, gap)
            for shortfall, gap in zip(shortfalls, gaps, strict=True)
        ]
        is_constant = not inquiry.judge.flips(inquiry.judge.everything)
        if is_constant or any(score > 0 for score in scores):
            return Measured("shortfall", scores, gaps)
    return Measured("gap", gaps, gaps)
