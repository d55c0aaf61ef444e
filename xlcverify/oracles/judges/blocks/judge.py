"""AXps and CXps where features depend on each other.

The score is a sum over blocks, and points of different blocks combine freely. So the lead can fall as
far as the sum of the blocks' minima. Z3 proves the floors and conditions of the features in no block.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import combinations, product
from weakref import WeakKeyDictionary

from xlcverify.claims.statements import Kind
from xlcverify.oracles.judges.additive import BinaryJudge
from xlcverify.oracles.judges.blocks.minimum import Minimum, can_fall
from xlcverify.oracles.judges.blocks.regions import Block, Region, blocks_in
from xlcverify.oracles.judges.judge import Judge, LooseRule
from xlcverify.oracles.meaning.classifier import Model
from xlcverify.oracles.meaning.intervals import just
from xlcverify.oracles.meaning.rows import Cells, Row
from xlcverify.oracles.meaning.values import Rule, Value
from xlcverify.oracles.solvers.lemmas import lemma
from xlcverify.support.bit_sets import mask_of, members, select
from xlcverify.support.budget import Budget
from xlcverify.support.numbers import common_integers

_MOST_KEPT = 4096

_blocks: WeakKeyDictionary[Model, dict[Hashable, list[Block]]] = WeakKeyDictionary()
_minima: WeakKeyDictionary[Model, dict[Hashable, Minimum]] = WeakKeyDictionary()


def sets_of_size(size: int, joined: Sequence[int], ranked: Sequence[int]) -> Iterator[int]:
    """Every choice of the joined features, filled up with the first of the ranked ones.

    If more features never hurt, and an earlier ranked one does as much as a later, then some set of at
    most that size holds only if one of these does.
    """
    for count in range(min(size, len(joined)) + 1):
        for chosen in combinations(joined, count):
            yield mask_of([*chosen, *ranked[: size - count]])


class Versus:
    """One row of a binary model. A *lead* is signed so that more favours the prediction.

    ``every_block`` includes one for each feature that nothing ties, and ``blocks`` has the others.
    """

    def __init__(self, row: Row, budget: Budget) -> None:
        self.row, self._budget = row, budget
        self.plain = BinaryJudge(row, budget)
        witnesses = self.plain.witnesses
        self.lead, self.wins_ties = abs(witnesses.score), witnesses.wins_ties
        sign, known = 1 if witnesses.positive else -1, _blocks.setdefault(row.model, {})
        key = sign, *map(id, row.exclusions)
        if key not in known:
            known[key] = blocks_in(row.model, row.exclusions, sign)
        self.every_block = known[key]
        self.blocks = [block for block in self.every_block if not block.is_plain]
        self.joined = mask_of(place for block in self.blocks for place in block.places)
        self.gaps = [
            Fraction(0) if self.joined >> place & 1 else abs(term - worst.term)
            for place, (term, worst) in enumerate(zip(row.terms, witnesses.worst, strict=True))
        ]
        self._whole_gaps, self._scale = common_integers(self.gaps)
        self._beside_blocks = self.lead - sum(map(self.own_lead, self.blocks))
        self._by_release: dict[int, list[Minimum]] = {}

    def own_region(self, block: Block, values: Sequence[Value] | None = None) -> Region:
        values = self.row.values if values is None else values
        return [block.single(at, values[place]) for at, place in enumerate(block.places)]

    def own_lead(self, block: Block) -> Fraction:
        lead = block.floor(self.own_region(block))
        assert lead is not None
        return lead

    def _minimum(self, block: Block, released: int) -> Minimum:
        fixed = tuple((p, self.row.values[p]) for p in block.places if not released >> p & 1)
        kept = _minima.setdefault(self.row.model, {})
        if (block, fixed) not in kept:
            if len(kept) >= _MOST_KEPT:
                kept.clear()
            own = self.own_region(block)
            patches = (
                block.patches(at) if released >> place & 1 else [own[at]]
                for at, place in enumerate(block.places)
            )
            kept[block, fixed] = Minimum(block, product(*patches), own, self._budget)
        return kept[block, fixed]

    def _minima_for(self, released: int) -> list[Minimum]:
        inside = released & self.joined
        if inside not in self._by_release:
            self._by_release[inside] = [self._minimum(block, inside) for block in self.blocks]
        return self._by_release[inside]

    def flips(self, released: int) -> bool:
        lost = Fraction(sum(select(self._whole_gaps, released)), self._scale)
        minima = self._minima_for(released)
        return can_fall(
            minima, lost - self._beside_blocks, self._budget, or_equal=not self.wins_ties
        )

    def changes(self, released: int) -> Cells:
        cells = self.plain.changes(released & ~self.joined)
        for minimum in self._minima_for(released):
            block = minimum.block
            for place, feature, value in zip(
                block.places, block.features, minimum.point, strict=True
            ):
                if released >> place & 1:
                    cells[feature.name] = feature.write(value)
        return {name: cells[name] for name in select(self.row.model.names, released)}

    def first_of_size(self, size: int, among: int, holds: Callable[[int], bool]) -> int | None:
        """A set of at most so many of these features that holds, where fixing or releasing more helps."""
        ranked = sorted(members(among & ~self.joined), key=self.gaps.__getitem__, reverse=True)
        for candidate in sets_of_size(size, members(among & self.joined), ranked):
            self._budget.check()
            if holds(candidate):
                return candidate
        return None


def _allows_only(rule: Rule, value: Value) -> bool:
    if rule.interval is None:
        return rule.listed == (value,)
    return isinstance(value, Fraction) and rule.interval == just(value)


class BlockJudge(Judge):
    oracle = "intervals"

    def __init__(self, row: Row, budget: Budget) -> None:
        super().__init__(row, budget)
        self.rivals = [Versus(row.versus(rival), budget) for rival in row.rivals()]
        self.rivals.sort(key=lambda versus: versus.lead)
        nearest = self.rivals[0]
        alone = (place for place in nearest.plain.order if not nearest.joined >> place & 1)
        self.order = [*members(nearest.joined), *alone]
        self.size_oracle = self.oracle if len(self.rivals) == 1 else "pysat"

    def flips(self, released: int) -> bool:
        return any(versus.flips(released) for versus in self.rivals)

    def changes(self, released: int) -> Cells:
        flipping = (versus for versus in self.rivals if versus.flips(released))
        cells = next(flipping, self.rivals[0]).changes(released)
        if not self.row.is_possible(self.row.values_with(cells)):
            raise RuntimeError("a witness is no possible row when the whole model reads it")
        return cells

    def prove_basis(self) -> None:
        for versus in self.rivals:
            versus.plain.prove_basis()

    def first_insufficient(self, sets: Sequence[int]) -> int | None:
        self.prove_basis()
        for self.answered, fixed in enumerate(sets):
            self.budget.check()
            if self.flips(self.everything ^ fixed):
                return self.answered
        return None

    def loose_rule(self, rules: Mapping[int, Rule]) -> LooseRule | None:
        """In a block, only the row's own value is known to be as good as it."""
        joined = self.rivals[0].joined
        for place, rule in rules.items():
            if joined >> place & 1 and not _allows_only(rule, self.row.values[place]):
                return LooseRule(place, [])
        alone = {place: rule for place, rule in rules.items() if not joined >> place & 1}
        return next(filter(None, (versus.plain.loose_rule(alone) for versus in self.rivals)), None)

    def script(self, axps: Sequence[int], rules: Mapping[int, Rule]) -> str:
        parts = ["; The range of each feature's own term. No solver is asked about blocks.\n"]
        for witnesses in (versus.plain.witnesses for versus in self.rivals):
            for feature, worst in zip(witnesses.features, witnesses.worst, strict=True):
                parts += lemma(feature, None, worst.term, positive=witnesses.positive)
        return "".join(parts)

    def smaller(self, kind: Kind, size: int) -> int | None:
        if len(self.rivals) > 1:
            return super().smaller(kind, size)
        self.prove_basis()
        if size == 0:
            return None
        return self.rivals[0].first_of_size(
            size - 1, self.everything, lambda mask: self.holds(kind, mask)
        )
