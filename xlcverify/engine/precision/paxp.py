"""Probabilistic abductive explanations: sets whose precision reaches delta.

Start from a smallest AXp, and drop features, the smallest gap first, while the precision holds.
Precision is not monotone, so a feature that had to stay may go later, and the pass is repeated
until nothing drops. That gives a local PAXp. The stronger kinds then search for smaller sets.

Source: ApproxPAXp and MinPAXp of Izza and Marques-Silva, "On Computing Relevant Features for
Explaining NBCs".
"""

from dataclasses import dataclass
from fractions import Fraction

from xlcverify.claims.statements import Minimality
from xlcverify.engine.precision.meter import Meter
from xlcverify.engine.precision.search import candidates
from xlcverify.support.bit_sets import members
from xlcverify.support.budget import OutOfBudgetError

_UNDECIDED = "a smaller set's precision is too close to delta to decide"


@dataclass
class Best:
    """The best set so far, the minimality that it is known to have, and why that is not more."""

    fixed: int
    minimal: Minimality | None = None
    obstacle: str | None = None


def _drop_features(meter: Meter, best: Best, delta: Fraction) -> None:
    best.minimal = None
    while True:
        before, undecided = best.fixed, False
        for index in sorted(members(before), key=lambda i: meter.problem.laws[i].own):
            reached = meter.reaches(best.fixed ^ 1 << index, delta)
            best.fixed ^= bool(reached) << index
            undecided |= reached is None
        if best.fixed == before:
            best.minimal, best.obstacle = (None, _UNDECIDED) if undecided else ("local", None)
            return


def _search(meter: Meter, best: Best, delta: Fraction, minimal: Minimality) -> None:
    everything = (1 << len(meter.problem.laws)) - 1
    undecided = False
    while best.fixed:
        undecided = False
        among = best.fixed if minimal == "subset" else everything
        for smaller in candidates(meter, among, best.fixed.bit_count() - 1, delta):
            if reached := meter.reaches(smaller, delta):
                best.fixed, undecided = smaller, False
                _drop_features(meter, best, delta)
                break
            undecided |= reached is None
        else:
            break
    best.minimal, best.obstacle = (best.minimal, _UNDECIDED) if undecided else (minimal, None)


def find(meter: Meter, axp: int, delta: Fraction, minimal: Minimality) -> Best:
    best = Best((1 << len(meter.problem.laws)) - 1)
    meter.reaches(best.fixed, delta)
    try:
        # A table's values may lie beyond the model's bounds, where the AXp promises nothing.
        if meter.reaches(axp, delta):
            best.fixed = axp
        _drop_features(meter, best, delta)
        if minimal != "local":
            _search(meter, best, delta, minimal)
    except OutOfBudgetError as error:
        best.obstacle = str(error)
    return best
