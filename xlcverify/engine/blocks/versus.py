"""One row of a binary model with blocks: how far its lead can fall when some features are released."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations
from weakref import WeakKeyDictionary

from xlcverify.engine.blocks.descent import Descent, Goal, reaches
from xlcverify.engine.blocks.terms import Terms
from xlcverify.engine.threshold.reduction import term_range
from xlcverify.model.blocks.partition import Block
from xlcverify.model.classifier import Model
from xlcverify.model.rows import Row
from xlcverify.support.bit_sets import mask_of, select
from xlcverify.support.budget import Budget
from xlcverify.support.numbers import common_integers

_REMEMBERED_DESCENTS = 2048


class _Shared:
    """What the rows of one model and class have in common. Rows often agree on a block's fixed values."""

    def __init__(self, model: Model, sign: int) -> None:
        self.blocks = [Terms(model, block, sign) for block in model.blocks]
        joined = {place for block in model.blocks for place in block.features}
        places = (place for place in range(len(model.features)) if place not in joined)
        self.alone = [Terms(model, Block((place,)), sign) for place in places]
        self.descents: dict[Hashable, Descent] = {}


_shared: WeakKeyDictionary[Model, dict[int, _Shared]] = WeakKeyDictionary()


class BlockRow:
    """A *lead* is a score, or part of one, signed so that more favours the prediction.

    ``gaps`` are those of the features that are in no block, and 0 for the ``joined`` ones.
    ``alone`` has each of those features as a block of its own.
    """

    def __init__(self, row: Row) -> None:
        self.row, model = row, row.model
        score = model.scores[0].at(row.values)
        self.positive = model.is_positive(score)
        self.sign = 1 if self.positive else -1
        self.lead = abs(score)
        self.flip = Goal(Fraction(0), strict=model.is_positive(0) == self.positive)
        known = _shared.setdefault(model, {})
        if self.sign not in known:
            known[self.sign] = _Shared(model, self.sign)
        self.blocks, self._descents = known[self.sign].blocks, known[self.sign].descents
        self.alone = known[self.sign].alone
        self.points = [terms.point([row.values[i] for i in terms.places]) for terms in self.blocks]
        self.joined = mask_of(place for terms in self.blocks for place in terms.places)
        self.gaps = [
            Fraction(0)
            if self.joined >> place & 1
            else abs(own - term_range(feature)[self.sign < 0])
            for place, (feature, own) in enumerate(zip(model.features, row.terms, strict=True))
        ]
        self._whole_gaps, self._scale = common_integers(self.gaps)
        self.own = [
            terms.floor(point) or Fraction(0)
            for terms, point in zip(self.blocks, self.points, strict=True)
        ]
        self.outside_blocks = self.lead - sum(self.own)
        self._by_release: dict[int, list[Descent]] = {}

    def descent(self, block: int, released: int, budget: Budget) -> Descent:
        terms, point = self.blocks[block], self.points[block]
        is_free = [bool(released >> place & 1) for place in terms.places]
        key = (
            block,
            *(... if free else part.value for free, part in zip(is_free, point, strict=True)),
        )
        if key not in self._descents:
            if len(self._descents) >= _REMEMBERED_DESCENTS:
                del self._descents[next(iter(self._descents))]
            options = [
                terms.domains[at] if is_free[at] else [part] for at, part in enumerate(point)
            ]
            self._descents[key] = Descent(terms, options, point, budget)
        self._descents[key] = self._descents.pop(key)  # The least recently used is dropped first.
        return self._descents[key]

    def can_reach(self, released: int, goal: Goal, budget: Budget) -> bool:
        inside = released & self.joined
        if inside not in self._by_release:
            self._by_release[inside] = [
                self.descent(b, inside, budget) for b in range(len(self.blocks))
            ]
        lost = Fraction(sum(select(self._whole_gaps, released)), self._scale)
        return reaches(self._by_release[inside], goal.after(self.outside_blocks - lost), budget)


def _subsets(places: Sequence[int]) -> Iterator[int]:
    for size in range(len(places) + 1):
        yield from map(mask_of, combinations(places, size))


def fewest(
    joined: Sequence[int], alone: Sequence[int], holds: Callable[[int], bool], below: int
) -> int | None:
    """A smallest set that holds, if one has fewer features than ``below``.

    Supersets of a set that holds must hold. ``alone`` are the features in no block, the most useful
    first, so beside any choice of the ``joined`` ones only a prefix of them need be tried.
    """
    best = None
    for chosen in _subsets(joined):
        most = min(below - 1 - chosen.bit_count(), len(alone))
        if most < 0:
            break
        while most >= 0 and holds(candidate := chosen | mask_of(alone[:most])):
            best, below, most = candidate, candidate.bit_count(), most - 1
    return best
