"""Gaps in a model with trees: each feature in turn takes every one of its cells, and the rest stay."""

from fractions import Fraction

from xlcverify.engine.trees.forest import VersusTrees
from xlcverify.support.bit_sets import members


def gaps_in_trees(versus: VersusTrees) -> list[Fraction]:
    gaps = [Fraction(0)] * len(versus.own)
    for index in versus.ensemble.influence:
        moves = ({index: 1 << cell} for cell in members(versus.ensemble.cells[index].all))
        gaps[index] = versus.lead - min(map(versus.lead_with, filter(versus.is_possible, moves)))
    return gaps
