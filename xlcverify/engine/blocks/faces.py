"""A box's floor by its slopes. Where terms pull opposite ways, it is far tighter than the sum of their floors.

Put a variable at the end towards which the lead mostly falls. No point of the box is lower than some point
of that *face* by more than the variable's width times the slope's reach the other way, and the noise.
That loss is only the noise if the slope keeps one sign, so such variables go first: the slopes of the
others are narrower on their face.
"""

from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from xlcverify.engine.blocks.parts import single
from xlcverify.engine.blocks.slopes import NOISE, RoughError, loss_at_the_better_end, outward, plus
from xlcverify.engine.blocks.terms import Box, Terms
from xlcverify.model.blocks.formulas import Range


class Face(NamedTuple):
    """No lead in the box is more than ``loss`` below the floor of ``box``.

    ``doubtful`` are the variables whose slopes were not shown to keep one sign.
    """

    box: Box
    loss: Fraction
    doubtful: list[int]


def _slopes_in(terms: Terms, box: Box) -> tuple[dict[int, Range], float]:
    """Of the variables whose every term has some, and the noise. Raises RoughError on overflow."""
    slopes, noise = {}, 0.0
    for at in terms.open_variables(box):
        interval = box[at].interval
        if interval is not None and (own := terms.own_slopes[at](interval)) is not None:
            slopes[at], noise = own.slope, outward(noise + own.noise).high
    for joint in terms.joints:
        if not (moving := [at for at in joint.at if at in slopes]):
            continue
        if (found := joint.slopes(box)) is None:
            for at in moving:
                del slopes[at]
        elif found:
            noise = outward(noise + max(-found[NOISE].low, found[NOISE].high)).high
            for at in moving:
                if (slope := found.get(terms.names[at])) is not None:
                    slopes[at] = plus(slopes[at], slope)
    return slopes, noise


def lowest_face(terms: Terms, box: Box) -> Face:
    face = Face(box, Fraction(0), terms.open_variables(box))
    with suppress(RoughError):
        while True:
            slopes, noise = _slopes_in(terms, face.box)
            if not slopes:
                break
            losses = {at: loss_at_the_better_end(s, box[at].width) for at, s in slopes.items()}
            sure = [at for at, loss in losses.items() if not loss]
            parts, loss = list(face.box), Fraction(noise)
            for at in sure or slopes:
                interval, rises = box[at].interval, slopes[at].high >= -slopes[at].low
                assert interval is not None
                end = interval.lower if rises else interval.upper
                parts[at] = single(terms.features[at], end, terms.sign)
                loss += Fraction(losses[at])
            face = Face(parts, face.loss + loss, [at for at in face.doubtful if at not in sure])
    return face
