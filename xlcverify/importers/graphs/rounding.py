"""A bound on how far a file's evaluator can be from the exact scores."""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations

import numpy as np

from xlcverify.importers.graphs.columns import ColumnProgram
from xlcverify.importers.graphs.decisions import Decision
from xlcverify.importers.graphs.features import ColumnFeatures
from xlcverify.importers.graphs.nodes import Node
from xlcverify.importers.graphs.operations import unit
from xlcverify.importers.graphs.sums import Share, Sum
from xlcverify.importers.sample import Column
from xlcverify.support.errors import InputError

_STEP = 2.0**-10  # Sums of multiples of this are exact, up to the size below.
_EXACT_SIZE = 2.0**42
_SQUEEZE_ROUNDINGS = 8


def _adds_points(score: Node) -> bool:
    """Whether it only adds and subtracts, in float64, from its terms and short constants on."""
    pending, seen = [score], {score}
    while pending:
        node = pending.pop()
        if node.narrow or node.error or node.operation in ("*", "/"):
            return False
        if isinstance(node.value, float) and node.value % _STEP:
            return False
        if node.operation in ("+", "-"):
            pending += set(node.operands) - seen
            seen.update(node.operands)
    return True


class RoundingBound:
    """It is told of each column in turn."""

    def __init__(self, decision: Decision, sums: Sequence[Sum]) -> None:
        self._decision = decision
        self._errors = np.array([total.error for total in sums])
        self._sizes = np.array([total.size for total in sums])
        self._biases = np.array([float(total.constant) for total in sums])
        self._terms: list[Column] = []
        self._is_exact = not decision.blur and all(map(_adds_points, decision.scores))

    def add(
        self, program: ColumnProgram, shares: Sequence[Sequence[Share]], found: ColumnFeatures
    ) -> None:
        at_points = [program.values_and_errors_at(point) for point in found.points]
        values, errors = np.array(at_points, float).swapaxes(0, 1)
        weights = np.array([[float(share.weight) for share in own] for own in shares]).T
        sizes = np.array([[share.size for share in own] for own in shares]).T
        slacks = np.array([[share.slack for share in own] for own in shares]).T
        # A weight or an offset may also have been shortened to a float.
        slacks += 2 * unit(False) * sizes
        self._errors += (np.abs(values) @ slacks + errors @ sizes).max(axis=0)
        self._sizes += (np.abs(values) @ sizes).max(axis=0)
        self._terms.append(values @ weights)
        self._is_exact &= found.is_level and not errors.any() and not (values % _STEP).any()

    def _greatest(self, mixture: Column) -> float:
        """Of a weighted sum of the scores, over the domain."""
        return float(self._biases @ mixture + sum((terms @ mixture).max() for terms in self._terms))

    def _squeezing_error(self, narrow: bool) -> float:
        """Far from 0 a logistic function gives unequal scores the same float, and the first class wins.

        The lower of two scores is at most their mean, and the highest is at least the mean of all.
        In float64 a small probability keeps its digits until it underflows.
        """
        identity = np.eye(len(self._biases))
        highest = max(self._greatest((one + other) / 2) for one, other in combinations(identity, 2))
        lowest = self._greatest(-identity.mean(axis=0))
        reach = max(highest, lowest if narrow else lowest - 700, 0)
        error = _SQUEEZE_ROUNDINGS * unit(narrow) * (2 + 2 * math.exp(min(reach, 100)))
        if error >= 1:
            raise InputError(
                "within the bounds, the probabilities of two classes can both round to 0 or 1, so that "
                "rounding decides; give narrower bounds, or export a multinomial model"
            )
        return error

    def total(self) -> Fraction:
        if self._is_exact and self._sizes.max() < _EXACT_SIZE:
            return Fraction(0)
        error = float(self._errors.max()) + self._decision.blur
        if self._decision.squeezed is not None:
            error += self._squeezing_error(self._decision.squeezed.narrow)
        if not math.isfinite(error):
            raise InputError("its scores overflow within the bounds; give narrower ones")
        return Fraction(f"{2.02 * error:.2e}")
