"""One, a smallest, or all of a row's explanations, from a test of sufficiency alone."""

import math
import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from functools import reduce as fold
from operator import and_
from typing import Literal

from xlcverify.claims.statements import KIND_NAMES, Kind, Listing
from xlcverify.engine.blocks.sufficiency import Blocks
from xlcverify.engine.hitting_sets.solver import Marco
from xlcverify.engine.hitting_sets.sufficiency import Leaf, Sufficiency
from xlcverify.engine.multiclass.thresholds import Rivals
from xlcverify.engine.tally import Tally, tally_of
from xlcverify.engine.threshold.certificate import packed
from xlcverify.engine.threshold.reduction import reduce
from xlcverify.engine.trees.forest import Forest
from xlcverify.model.rows import Row
from xlcverify.support.bit_sets import mask_of, members
from xlcverify.support.budget import Budget, OutOfBudgetError

_MOST_HELD = 2_000_000
_SHARE_FOR_ROLES = 0.2
_TREE_STEPS = 20_000_000


def _covering_leaves(
    order: Sequence[int], axps: Sequence[int], cxps: Sequence[int]
) -> list[int] | None:
    """The branches before each leaf of the tree that stops where a listed set settles a node."""
    nodes, found, branches, steps = [(0, 0, 0, axps, cxps)], [], 0, 0
    while nodes:
        depth, fixed, released, axps, cxps = nodes.pop()
        if (steps := steps + 8 + len(axps) + len(cxps)) > _TREE_STEPS:
            return None
        if not all(map((~fixed).__and__, axps)) or not all(map((~released).__and__, cxps)):
            found.append(branches)
            branches = 0
            continue
        bit, branches = 1 << order[depth], branches + 1
        nodes.append((depth + 1, fixed, released | bit, [s for s in axps if not s & bit], cxps))
        nodes.append((depth + 1, fixed | bit, released, axps, [s for s in cxps if not s & bit]))
    return found


class GeneralSearch:
    """It keeps what it has listed, so that a later question goes on from there.

    ``seconds`` is the row's whole budget.
    """

    def __init__(self, test: Sufficiency, width: int, seconds: float) -> None:
        self._seconds = seconds
        self._test, self._width, self.cost = test, width, test.cost
        self._found: dict[Kind, list[int]] = {kind: [] for kind in KIND_NAMES}
        self._first: dict[Kind, int | None] = {}
        self._walk: Iterator[Leaf] | None = test.leaves()
        self._branches: list[int] = []
        self._exhausted = False

    @property
    def test(self) -> Sufficiency:
        return self._test

    @property
    def method(self) -> Literal["marco", "enumerate"]:
        return "marco" if self._walk is None else "enumerate"

    def use_marco(self) -> None:
        self._walk = None

    @cached_property
    def _marco(self) -> Marco:
        return Marco(self._test)

    def _advance(self, budget: Budget) -> None:
        kind: Kind | None
        if self._walk is None:
            kind, mask = (step := self._marco.step(budget)) or (None, 0)
            self._exhausted = step is None
        else:
            if len(self._branches) % 1024 == 1023:
                budget.check()
            branches, kind, mask = next(self._walk, (-1, None, 0))
            self._exhausted = branches < 0
            self._branches += [] if self._exhausted else [branches]
        if kind is not None:
            self._found[kind].append(mask)

    def one(self, kind: Kind, budget: Budget) -> Listing:
        """Empty and not complete if the budget runs out."""
        if kind not in self._first:
            try:
                self._first[kind] = self._test.first(kind, budget)
            except OutOfBudgetError:
                return Listing([])
        return (
            Listing([], complete=True) if (mask := self._first[kind]) is None else Listing([mask])
        )

    def smallest(self, kind: Kind, budget: Budget) -> Listing:
        """If the budget runs out, a subset-minimal one."""
        listing = self.one(kind, budget)
        with suppress(OutOfBudgetError):
            for mask in listing.sets:
                smaller = self._test.smaller(kind, mask.bit_count(), budget)
                return Listing([mask if smaller is None else smaller], smallest=True)
        return listing

    def cxp_within(self, released: int, budget: Budget) -> int | None:
        if not self._test.flips(released, budget):
            return None
        return self._test.shrunk("cxp", released, budget)

    def every(self, kind: Kind) -> Iterator[int]:
        while not self._exhausted:
            self._advance(Budget())
            yield from self._found[kind]
            self._found, self._branches = {other: [] for other in KIND_NAMES}, []

    def listing(self, kind: Kind, limit: int, budget: Budget) -> Listing:
        found = self._found
        with suppress(OutOfBudgetError):
            while len(found[kind]) <= limit and not self._exhausted:
                if len(found["axp"]) + len(found["cxp"]) > _MOST_HELD:
                    break
                self._advance(budget)
        return Listing(found[kind][:limit], complete=self._exhausted and len(found[kind]) <= limit)

    def tally(self, kind: Kind, limit: int | None, budget: Budget) -> tuple[Tally, bool]:
        listing = self.listing(kind, limit or _MOST_HELD, budget)
        return tally_of(listing.sets, self._width), listing.complete

    def sample(self, kind: Kind, wanted: int, seed: int, budget: Budget) -> list[int]:
        """Of those that have been listed."""
        found = self._found[kind]
        return random.Random(seed).sample(found, min(wanted, len(found)))

    def roles(self, seen: Sequence[int]) -> tuple[int, int, int]:
        useful = mask_of(self._test.order)
        common = fold(and_, self._found["axp"], useful)  # A necessary feature is in every AXp.
        necessary = 0
        # This is asked last, when the budget is often spent, so it has a short one of its own.
        budget = Budget(self._seconds * _SHARE_FOR_ROLES)
        with suppress(OutOfBudgetError):
            for index in members(common):
                if self._test.flips(1 << index, budget):
                    necessary |= 1 << index
        return necessary, (1 << self._width) - 1 ^ useful, useful & ~necessary & ~mask_of(seen)

    def is_close_call(self, band: Fraction) -> bool:
        return self._test.is_close_call(band)

    def is_tight(self, kind: Kind, mask: int, band: Fraction, budget: Budget) -> bool:
        return self._test.is_tight(kind, mask, band, budget)

    def tree(self, lists: Mapping[Kind, Listing]) -> tuple[Sequence[int], str] | None:
        order = self._test.order
        leaves: list[int] | None = self._branches
        if self._walk is None:
            axps, cxps = lists["axp"].sets, lists["cxp"].sets
            order = [i for i, _ in Counter(i for axp in axps for i in members(axp)).most_common()]
            leaves = _covering_leaves(order, axps, cxps)
        return None if leaves is None else (order, packed("".join("1" * n + "0" for n in leaves)))


def general_search(
    versus_rows: Sequence[Row], seconds: float = math.inf, *, has_blocks: bool = False
) -> GeneralSearch:
    width = len(versus_rows[0].values)
    additive = all(row.model.is_additive for row in versus_rows)
    if additive and (has_blocks or versus_rows[0].model.has_blocks):
        return GeneralSearch(Blocks(versus_rows), width, seconds)
    test = Rivals([reduce(row) for row in versus_rows]) if additive else Forest(versus_rows)
    return GeneralSearch(test, width, seconds)
