"""Several classes: a set suffices when it passes one threshold per rival.

All the rivals' sums sit side by side in one big integer, each under a guard bit, so that one
subtraction and one mask test them all.

Source: the reduction to one comparison per class is in Marques-Silva et al., NeurIPS 2020.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from xlcverify.claims.statements import Kind
from xlcverify.engine.hitting_sets.sufficiency import Leaf, Sufficiency
from xlcverify.engine.multiclass.covering import smaller_cover
from xlcverify.engine.threshold.reduction import Reduction
from xlcverify.support.bit_sets import mask_of, select
from xlcverify.support.budget import Budget

_MOST_WALKED = 22


class Rivals(Sufficiency):
    def __init__(self, reductions: Sequence[Reduction]) -> None:
        self._reductions, self.cost = reductions, len(reductions) + 1
        width = reductions[0].axp.width
        self._everything = (1 << width) - 1
        self._gaps, self._guards, self._spare, shift = [0] * width, 0, 0, 0
        influence = [0] * width
        for problem in (r.cxp for r in reductions if r.axp.need > 0):
            bits = problem.rest[0].bit_length()
            self._guards |= 1 << shift + bits
            self._spare |= (1 << bits) + problem.need - 1 << shift
            for gap, index in zip(problem.gaps, problem.features, strict=True):
                self._gaps[index] |= gap << shift
                influence[index] += 1 + (min(gap, problem.need) << 32) // problem.need
            shift += bits + 1
        useful = (index for index in range(width) if influence[index])
        self.order = sorted(useful, key=influence.__getitem__, reverse=True)

    def _holds(self, spare: int) -> bool:
        return spare & self._guards == self._guards

    def _left(self, released: int) -> int:
        return self._spare - sum(select(self._gaps, released))

    def suffices(self, fixed: int, budget: Budget) -> bool:
        return self._holds(self._left(self._everything & ~fixed))

    def shrunk(self, kind: Kind, mask: int, budget: Budget) -> int:
        is_axp, kept = kind == "axp", []
        spare = self._left(self._everything & ~mask if is_axp else mask)
        chosen = set(select(range(len(self._gaps)), mask))
        for index in filter(chosen.__contains__, reversed(self.order)):
            without = spare - self._gaps[index] if is_axp else spare + self._gaps[index]
            if self._holds(without) == is_axp:
                spare = without
            else:
                kept.append(index)
        return mask_of(kept)

    def smaller(self, kind: Kind, size: int, budget: Budget) -> int | None:
        if kind == "cxp":
            return None
        return smaller_cover([reduction.axp for reduction in self._reductions], size, budget)

    def smallest_addition(self, fixed: int, budget: Budget) -> int:
        enough = fixed | mask_of(self.order)
        for index in reversed(self.order):
            budget.check()
            if not fixed >> index & 1 and self.suffices(enough ^ 1 << index, budget):
                enough ^= 1 << index
        problems = [reduction.axp for reduction in self._reductions]
        smaller = smaller_cover(problems, enough.bit_count(), budget, fixed)
        return (enough if smaller is None else smaller) & ~fixed

    def first(self, kind: Kind, budget: Budget) -> int | None:
        if kind == "axp":
            return super().first(kind, budget)
        smallest = (mask for r in self._reductions if (mask := r.cxp.smallest()) is not None)
        return min(smallest, key=int.bit_count, default=None)

    def is_close_call(self, band: Fraction) -> bool:
        return any(abs(reduction.score) <= band for reduction in self._reductions)

    def is_tight(self, kind: Kind, mask: int, band: Fraction, budget: Budget) -> bool:
        return any(reduction.slack(kind, mask) <= band for reduction in self._reductions)

    def leaves(self) -> Iterator[Leaf] | None:
        return self._walk() if len(self.order) <= _MOST_WALKED else None

    def _walk(self) -> Iterator[Leaf]:
        """No order makes every leaf minimal, but every explanation is at the leaf that its own path reaches."""
        gaps, guards = self._gaps, self._guards
        steps = [(1 << index, gaps[index]) for index in self.order]
        nodes, branches = [(0, 0, 0, self._spare, self._left(self._everything))], 0
        while nodes:
            depth, fixed, released, best, worst = nodes.pop()
            if worst & guards == guards:
                needed = all((worst - gap) & guards != guards for gap in select(gaps, fixed))
                yield branches, "axp" if needed else None, fixed
            elif best & guards != guards:
                needed = all((best + gap) & guards == guards for gap in select(gaps, released))
                yield branches, "cxp" if needed else None, released
            else:
                bit, gap = steps[depth]
                nodes.append((depth + 1, fixed, released | bit, best - gap, worst))
                nodes.append((depth + 1, fixed | bit, released, best, worst + gap))
                branches += 1
                continue
            branches = 0
