"""How well two attributions of one row agree. Both arrive absolute and scaled to a maximum of 1.

Error, tau and RBO are those of Yu, Ignatiev and Stuckey, "On Formal Feature Attribution and Its
Approximation"; the hit share is that of Marques-Silva et al., NeurIPS 2020.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]

PERSISTENCE = 0.75
TOP = 5


def normalised(values: Sequence[float]) -> Values:
    sizes = np.abs(np.array(values, float))
    return np.asarray(sizes / (sizes.max() or 1))


def error(one: Values, other: Values) -> float:
    return float(np.abs(one - other).sum())


def kendall_tau(one: Values, other: Values) -> float:
    """A pair is concordant if both differences have the same sign, zero included."""
    size = len(one)
    if size < 2:
        return 1.0
    step = max(1, (1 << 20) // size)
    agreeing = sum(
        np.count_nonzero(
            np.sign(one[at : at + step, None] - one) == np.sign(other[at : at + step, None] - other)
        )
        for at in range(0, size, step)
    )
    return float(2 * (agreeing - size) / (size * (size - 1)) - 1)


def rbo(one: Values, other: Values) -> float:
    """Extrapolated rank-biased overlap, largest values first, with tied features sharing a rank."""
    ranks = [np.unique(-values, return_inverse=True)[1] for values in (one, other)]
    short, long = sorted(int(rank.max()) + 1 for rank in ranks)
    first, second, both = (
        np.bincount(r, minlength=long).cumsum() for r in (*ranks, np.maximum(*ranks))
    )
    agreement = 2 * both / (first + second)
    depths = np.arange(1, long + 1)
    weights = PERSISTENCE**depths
    # Past the shorter ranking's end, its agreement there is assumed to go on.
    assumed = agreement[short - 1] * np.maximum(0, depths - short) / depths
    final = (agreement[-1] - agreement[short - 1]) * short / long + agreement[short - 1]
    return float(
        (1 - PERSISTENCE) / PERSISTENCE * ((agreement + assumed) * weights).sum()
        + final * weights[-1]
    )


def hit(reference: Values, chosen: Sequence[int]) -> float | None:
    """The share of the chosen features that are among as many of the reference's best, ties included."""
    if not len(chosen):
        return None
    values = reference[list(chosen)]
    return float(np.mean((values >= np.sort(reference)[-len(chosen)]) & (values > 0)))


def top(values: Values) -> list[int]:
    return [int(index) for index in np.argsort(-values, kind="stable")[:TOP] if values[index]]
