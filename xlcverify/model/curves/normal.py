"""The normal distribution's quantile function, to any number of places."""

from decimal import Context, Decimal, localcontext
from functools import lru_cache

LEAST_PROBABILITY = Decimal("1e-12")
GREATEST_PROBABILITY = Decimal("0.999999999999")

_GUARD_DIGITS = 30


@lru_cache
def root_two_pi(digits: int) -> Decimal:
    """Within a unit in the last of these digits, by the Gauss-Legendre iteration, which doubles them."""
    with localcontext(Context(prec=digits + _GUARD_DIGITS)):
        mean, root, correction = Decimal(1), 1 / Decimal(2).sqrt(), Decimal("0.25")
        for step in range(digits.bit_length() + 3):
            correction -= 2**step * ((mean - root) / 2) ** 2
            mean, root = (mean + root) / 2, (mean * root).sqrt()
        return ((mean + root) ** 2 / (2 * correction)).sqrt()


def _series(z: Decimal) -> Decimal:
    """z + z**3/3 + z**5/(3*5) + ..., which times the density is the probability between 0 and z."""
    total, term, square, odd = Decimal(0), z, z * z, 1
    while total + term != total:
        total += term
        odd += 2
        term = term * square / odd
    return total


@lru_cache(maxsize=1 << 13)
def probit(probability: Decimal, places: int) -> Decimal:
    """Within 10**-places, by Newton's method from the float answer.

    The density is above 1e-12 in the allowed range, so the guard digits cover what dividing by it loses.
    """
    from statistics import NormalDist

    digits = places + _GUARD_DIGITS
    with localcontext(Context(prec=digits)):
        z = Decimal(NormalDist().inv_cdf(float(probability)))
        above_half = probability - Decimal("0.5")
        while True:
            step = above_half * root_two_pi(digits) * (z * z / 2).exp() - _series(z)
            z += step
            # The next step would be about z / 2 times this one's square.
            if step * step < Decimal(1).scaleb(-places - 5):
                return z
