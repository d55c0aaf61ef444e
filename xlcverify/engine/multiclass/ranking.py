"""Gaps against several rivals at once.

The *lead* is the prediction's over whichever rival is nearest. A feature's gap is how far that can fall
when the feature alone moves, and the rival that is then nearest may be another.
"""

from collections.abc import Sequence
from fractions import Fraction


def gaps_to_nearest(
    leads: Sequence[Fraction], gaps: Sequence[Sequence[Fraction]]
) -> list[Fraction]:
    """From the lead over each rival, and the features' gaps against it."""
    nearest = min(leads)
    return [
        nearest - min(lead - gap for lead, gap in zip(leads, own, strict=True))
        for own in zip(*gaps, strict=True)
    ]
