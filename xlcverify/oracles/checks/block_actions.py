"""The checks on a suggested change, where features depend on each other. It must leave a possible row."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import product

from xlcverify.claims.condition_text import equality
from xlcverify.claims.statements import Action
from xlcverify.claims.verdicts import Obligation
from xlcverify.oracles.checks.actions import ActionChecks, settle_action
from xlcverify.oracles.checks.inquiry import Inquiry
from xlcverify.oracles.findings import RefutedError
from xlcverify.oracles.judges.blocks.judge import BlockJudge, Versus, sets_of_size
from xlcverify.oracles.judges.blocks.minimum import Minimum, can_fall
from xlcverify.oracles.judges.blocks.regions import Block, Patch
from xlcverify.oracles.meaning.changes import Multiples, origin_of
from xlcverify.oracles.meaning.grids import DOWN, UP
from xlcverify.oracles.meaning.intervals import Interval
from xlcverify.oracles.meaning.numeric import Numeric
from xlcverify.oracles.meaning.rows import Cells
from xlcverify.oracles.meaning.values import Value
from xlcverify.support.bit_sets import mask_of, members


def _shared(one: Interval, other: Interval) -> Interval | None:
    """Of two closed intervals."""
    lowers = [end for end in (one.lower, other.lower) if end is not None]
    uppers = [end for end in (one.upper, other.upper) if end is not None]
    if lowers and uppers and max(lowers) > min(uppers):
        return None
    return Interval(max(lowers, default=None), min(uppers, default=None))


class BlockActionChecks(ActionChecks):
    def __init__(self, versus: Versus, claim: Action) -> None:
        super().__init__(versus.plain.witnesses, versus.plain.prover, claim)
        self._versus = versus
        self._minima: dict[tuple[Block, int], Minimum] = {}

    def flips(self) -> str:
        if not self._row.is_possible(self._changed_values):
            raise RefutedError(
                "the changes give no possible row", point=self._point(self._claim.changes)
            )
        return super().flips()

    def _allowed_patches(self, block: Block, at: int) -> Iterator[Patch]:
        allowed = self._allowed(block.places[at])
        for patch in block.patches(at):
            if patch.numbers is None:
                yield from [patch] if allowed.allows(patch.worst) else []
            elif allowed.interval is not None and (
                shared := _shared(patch.numbers, allowed.interval)
            ):
                yield from filter(None, [block.between(at, shared)])

    def _minimum(self, block: Block, moved: int) -> Minimum:
        """Over the points at which these features have allowed values, or the row's."""
        key = block, moved & mask_of(block.places)
        if key not in self._minima:
            own = self._versus.own_region(block)
            patches = (
                [own[at], *(self._allowed_patches(block, at) if moved >> place & 1 else ())]
                for at, place in enumerate(block.places)
            )
            self._minima[key] = Minimum(block, product(*patches), own, self._budget)
        return self._minima[key]

    def _gain(self, place: int) -> Fraction:
        """Of a feature that nothing ties. It may have no grid, which patches need."""
        return abs(self._farthest[place].term - self._row.terms[place])

    def _enough(self, most: int, margin: Fraction) -> Cells | None:
        versus = self._versus
        alone = (block.places[0] for block in versus.every_block if block.is_plain)
        ranked = sorted(alone, key=self._gain, reverse=True)
        joined = members(versus.joined)
        is_all = most >= len(self._features)
        for moved in (
            [mask_of([*joined, *ranked])] if is_all else sets_of_size(most, joined, ranked)
        ):
            self._budget.check()
            touched = [block for block in versus.blocks if moved & mask_of(block.places)]
            minima = [self._minimum(block, moved) for block in touched]
            beside = versus.lead - sum(self._minimum(block, 0).found for block in touched)
            beside -= sum(map(self._gain, members(moved & ~versus.joined)))
            or_equal = not margin and not versus.wins_ties
            if can_fall(minima, -margin - beside, self._budget, or_equal=or_equal):
                values = (
                    pair for m in minima for pair in zip(m.block.places, m.point, strict=True)
                )
                cells = {place: self._features[place].write(value) for place, value in values}
                cells |= {i: self._farthest[i].cell for i in members(moved & ~versus.joined)}
                return self._point(cells)
        return None

    def _smaller_labels(self, place: int) -> Iterator[Value]:
        """Those that clear with less to spare."""
        for label in self._allowed(place).listed:
            self._budget.check()
            values = [*self._changed_values[:place], label, *self._changed_values[place + 1 :]]
            if self._row.is_possible(values):
                score = self._row.model.scores[0].at(values)
                if self._clears(score, self._margin) and abs(score) < abs(self._changed_score):
                    yield label

    def _nearer_multiples(self, place: int, feature: Numeric) -> Iterator[Value]:
        """Those that clear. An interval is dropped when its floor does not, and is otherwise halved."""
        origin, new = origin_of(feature, self._row.values[place]), self._changed_values[place]
        if origin is None or not isinstance(new, Fraction):
            return
        (block,) = (block for block in self._versus.every_block if place in block.places)
        at, region = block.places.index(place), self._versus.own_region(block, self._changed_values)
        beside = self._changed_score - block.sign * (block.floor(region) or 0)
        multiples, distance = Multiples(feature, self._claim.steps[place]), abs(new - origin)
        nearer = Interval(
            multiples.first_from(origin - distance, UP, strictly=True),
            multiples.first_from(origin + distance, DOWN, strictly=True),
        )
        pending = [
            _shared(patch.numbers or nearer, nearer) for patch in self._allowed_patches(block, at)
        ]
        while pending:
            self._budget.check()
            if (interval := pending.pop()) is None:
                continue
            first = multiples.first_from(interval.ends()[0], UP, strictly=False)
            last = multiples.first_from(interval.ends()[1], DOWN, strictly=False)
            patch = block.between(at, Interval(first, last)) if first <= last else None
            floor = None if patch is None else block.floor([*region[:at], patch, *region[at + 1 :]])
            if floor is None or not self._clears(beside + block.sign * floor, self._margin):
                continue
            if first == last:
                yield first
                continue
            middle = multiples.first_from((first + last) / 2, DOWN, strictly=False)
            following = multiples.first_from(middle, UP, strictly=True)
            pending += [Interval(following, last), Interval(first, middle)]

    def smaller_numbers(self, index: int) -> Iterator[Value]:
        if not self._versus.joined >> index & 1:
            return super().smaller_numbers(index)
        feature = self._features[index]
        assert isinstance(feature, Numeric)
        return self._nearer_multiples(index, feature)

    def least(self) -> str:
        for place in self._claim.changes:
            feature = self._features[place]
            is_number = isinstance(feature, Numeric)
            smaller = self.smaller_numbers(place) if is_number else self._smaller_labels(place)
            for value in smaller:
                cell = feature.write(value)
                raise RefutedError(
                    f"{equality(feature.name, cell)} is a smaller change that is enough",
                    point=self._point({**self._claim.changes, place: cell}),
                )
        return "no change can be a step smaller"


def check_block_action(inquiry: Inquiry, claim: Action) -> None:
    assert isinstance(inquiry.judge, BlockJudge)
    if claim.outcome in ("deletion", "undecided"):
        unsettled = Obligation("action", "unknown", None, "no change is suggested or ruled out")
        inquiry.findings.obligations.append(unsettled)
        return
    (versus,) = inquiry.judge.rivals
    settle_action(inquiry, claim, BlockActionChecks(versus, claim))
