"""Counting by dynamic programming, when the gaps are small multiples of one unit.

Let F be the product of (1 + z x**gap) over some features: its coefficient of z**k x**s counts
their subsets of size k and sum s. Taking the gaps in descending groups, the sets whose last
member has gap v are F after that group less F before it, and the minimal ones among them have
a sum in [need, need + v). Those that hold a given feature are the same times y / (1 + y), for
y = z x**gap, which is an alternating sum.

A polynomial is a list over s, and z is a power of two so large that no count overflows its
field. Python's big integers then handle every size at once, exactly.
"""

import math
from collections import Counter

from xlcverify.engine.tally import Tally
from xlcverify.engine.threshold.reduction import Threshold
from xlcverify.support.budget import Budget

_MOST_BYTES = 1 << 30
_Group = tuple[int, int]


def _on_grid(problem: Threshold) -> tuple[list[_Group], int, int]:
    unit = math.gcd(*problem.gaps)
    return (
        [(gap // unit, size) for gap, size in Counter(problem.gaps).items()],
        -(-problem.need // unit),
        unit,
    )


def seconds(problem: Threshold) -> float:
    groups, need, _ = _on_grid(problem)
    if (length := need + groups[0][0]) > 1 << 22:
        return math.inf
    sizes = min(len(problem.gaps), length // groups[-1][0])
    cell = 40 + 0.6 * sizes * len(problem.gaps) / 7.5
    if 4 * length * cell > _MOST_BYTES:
        return math.inf
    passes = sum(min(size, 3 * place) + 3 for place, (_, size) in enumerate(groups, 1))
    return passes * length * (1.5e-7 + 3e-10 * cell)


def _afresh(groups: list[_Group], length: int, field: int, budget: Budget) -> list[int]:
    """F in a few steps per group, not one per feature: s F[s] is the sum of gap * (sets holding it)."""
    product = [1]
    holding = [[0] * gap for gap, _ in groups]
    for total in range(1, length):
        budget.check()
        weighted = 0
        for (gap, size), recent in zip(groups, holding, strict=True):
            if total >= gap:
                recent[total % gap] = product[total - gap] - recent[total % gap] << field
                weighted += gap * size * recent[total % gap]
        product.append(weighted // total)
    return product


def _holding(windows: list[int], gap: int, field: int) -> int:
    """The last coefficient of windows * y / (1 + y)."""
    total = 0
    for coefficient in windows[(len(windows) - 1) % gap : -1 : gap]:
        total = coefficient - total << field
    return total


def _windows(product: list[int], gap: int, widest: int) -> list[int]:
    """The sum of ``gap`` coefficients from each s on, for s from -widest up to the need."""
    padded = [0] * widest + product
    windows, running = [], sum(padded[:gap])
    for start in range(len(product)):
        windows.append(running)
        running += padded[start + gap] - padded[start]
    return [*windows, running]


def count(problem: Threshold, budget: Budget) -> Tally:
    groups, need, unit = _on_grid(problem)
    widest, width = groups[0][0], len(problem.gaps) // 8 + 1
    field, length = 8 * width, need + widest
    product = [1] + [0] * (length - 1)
    minimal = [0] * (length + 1)
    holding: dict[int, int] = {}
    for place, (gap, size) in enumerate(groups, 1):
        before = _windows(product, gap, widest)
        minimal = [total - earlier for total, earlier in zip(minimal, before, strict=True)]
        del before
        # Once the later groups are added, what is in `minimal` now does not involve this group.
        holding[gap] = -_holding(minimal, gap, field)
        if size > 3 * place:
            product = _afresh(groups[:place], length, field, budget)
        else:
            for _ in range(size):
                budget.check()
                product[gap:] = [
                    a + (b << field) for a, b in zip(product[gap:], product, strict=False)
                ]
        minimal = [
            total + now for total, now in zip(minimal, _windows(product, gap, widest), strict=True)
        ]

    def by_size(packed: int) -> dict[int, int]:
        data = packed.to_bytes((packed.bit_length() + 7) // 8, "little")
        fields = (
            int.from_bytes(data[at : at + width], "little") for at in range(0, len(data), width)
        )
        return {size: number for size, number in enumerate(fields) if number}

    tally, firsts = (
        Tally(problem.width, Counter(by_size(minimal[-1])), alike=problem.alike()),
        problem.first_features(),
    )
    for gap, excluded in holding.items():
        budget.check()
        for size, number in by_size(_holding(minimal, gap, field) + excluded).items():
            tally.holding[size][firsts[gap * unit]] = number
    return tally
