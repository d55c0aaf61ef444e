"""Where a monotone term crosses a level. A curve has no inverse to ask, so this bisects."""

from collections.abc import Callable
from fractions import Fraction

from xlcverify.claims.steps import Steps
from xlcverify.model.grid import Grid
from xlcverify.model.numeric import ZERO, Monotone


def first_passing(
    piece: Monotone, values: Steps | Grid, way: int, passes: Callable[[Fraction], bool]
) -> Fraction | None:
    """The first of the values whose term passes, going up (way 1) or down (-1) through a closed piece.

    Once a term passes, all the later ones must.
    """
    start, end = [piece.interval.lower or ZERO, piece.interval.upper or ZERO][::way]
    failing = values.beside(start, way, strictly=False)
    passing = values.beside(end, -way, strictly=False)
    if way * (passing - failing) < 0 or not passes(piece.at(passing)):
        return None
    if passes(piece.at(failing)):
        return failing
    while True:
        middle = values.beside((failing + passing) / 2, -way, strictly=False)
        if middle == failing:
            middle = values.beside(failing, way, strictly=True)
        if middle == passing:
            return passing
        if passes(piece.at(middle)):
            passing = middle
        else:
            failing = middle
