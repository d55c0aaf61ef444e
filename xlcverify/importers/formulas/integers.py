"""Integer arithmetic wraps around without a word, so a function of integers is its formula only so far."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from xlcverify.importers.formulas.floats import FLOAT64
from xlcverify.importers.formulas.graph import ONE, ZERO, Node, select
from xlcverify.importers.formulas.rounding import Rounding
from xlcverify.importers.formulas.stretches import Cutter

_EXACT_INTEGERS = 2.0**53  # No row is read beyond this as the integer that it is.


def unwrapped(nodes: Iterable[Node], dtype: Any, lower: float, upper: float) -> tuple[float, float]:
    """The limits around the data within which each of these stays in the type's range.

    A node that leaves it on the data sets none: either the steps got floats, or the import's check fails.
    """
    least, greatest = -math.inf, math.inf
    cutter = Cutter(Rounding(FLOAT64, FLOAT64), lower, upper)
    ends = np.iinfo(dtype).min, np.iinfo(dtype).max
    for node in nodes:
        for stretch in cutter.everywhere(select(node, ends, [ZERO, ONE, ONE, ONE, ZERO])):
            if stretch.options == (ONE,) and stretch.lower <= lower <= upper <= stretch.upper:
                least, greatest = max(least, stretch.lower), min(greatest, stretch.upper)
    return (
        math.ceil(least) if least > -_EXACT_INTEGERS else -math.inf,
        math.floor(greatest) if greatest < _EXACT_INTEGERS else math.inf,
    )
