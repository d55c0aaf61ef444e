"""The fewest allowed changes that alter a decision and leave a possible row, in a model with blocks.

A descent over the allowed values finds which features must change, and a point that works. The numbers
of that point are drawn towards the row together, and then one at a time until none can be nearer.
"""

import heapq
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property

from xlcverify.claims.constraints import Constraints, origin_of
from xlcverify.claims.statements import Action
from xlcverify.claims.steps import Steps, steps_for
from xlcverify.engine.blocks.descent import Descent, Goal, reaches
from xlcverify.engine.blocks.parts import Part, overlap, single, stretch
from xlcverify.engine.blocks.terms import Terms
from xlcverify.engine.blocks.versus import BlockRow, fewest
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Value
from xlcverify.model.numeric import ZERO, Interval, Numeric
from xlcverify.support.bit_sets import mask_of, members
from xlcverify.support.budget import Budget
from xlcverify.support.numbers import exact_sum

_HALVINGS_TOGETHER = 6


def _between(one: Fraction, other: Fraction) -> Interval:
    return Interval(min(one, other), max(one, other))


class Changes:
    """Here a feature that is in no block is a block of its own. The ``goal`` is past the rounding error."""

    def __init__(self, row: BlockRow, constraints: Constraints, budget: Budget) -> None:
        self._row, self._constraints, self._budget = row, constraints, budget
        self._features, self._before = row.row.model.features, row.row.values
        self._blocks = [*row.blocks, *row.alone]
        self._home = {p: (terms, at) for terms in self._blocks for at, p in enumerate(terms.places)}
        self._allowed = [self._allowed_parts(place) for place in range(len(self._before))]
        self._descents: dict[tuple[int, int], Descent] = {}
        error = row.row.model.rounding_error
        self.goal = Goal(-error, strict=True) if error else row.flip

    def _allowed_parts(self, place: int) -> list[Part]:
        feature, value, (terms, at) = self._features[place], self._before[place], self._home[place]
        way = self._constraints.way(feature, value)
        if way is None:
            return []
        if isinstance(feature, Categorical):
            allowed = self._constraints.narrowed(feature, value)
            labels = {label for label in allowed.weights if label.strip()}
            return [part for part in terms.domains[at] if part.value in labels]
        ordinary = [part for part in terms.domains[at] if part.interval is not None]
        if not way:
            return ordinary
        origin = origin_of(feature, value)
        side = Interval(origin, None) if way > 0 else Interval(None, origin)
        return [part for whole in ordinary if (part := self._cut(feature, whole, side))]

    def _cut(self, feature: Numeric, part: Part, within: Interval) -> Part | None:
        shared = overlap(part.interval or within, within)
        return None if shared is None else stretch(feature, shared, self._row.sign)

    def _box(self, terms: Terms, point: list[Value] | tuple[Value, ...]) -> list[Part]:
        return list(terms.point([point[place] for place in terms.places]))

    def _descent(self, terms: Terms, moved: int) -> Descent:
        key = terms.places[0], moved & mask_of(terms.places)
        if key not in self._descents:
            own = self._box(terms, self._before)
            options = [
                [part, *(self._allowed[place] if moved >> place & 1 else ())]
                for place, part in zip(terms.places, own, strict=True)
            ]
            self._descents[key] = Descent(terms, options, own, self._budget)
        return self._descents[key]

    def _touched(self, moved: int) -> list[Terms]:
        return list(dict.fromkeys(self._home[place][0] for place in members(moved)))

    def _left_to(self, blocks: list[Terms], goal: Goal) -> Goal:
        """What these blocks must reach while the others are as in the row."""
        return goal.after(self._row.lead - sum(self._descent(terms, 0).best for terms in blocks))

    @cached_property
    def _gains(self) -> dict[int, Fraction]:
        """How far the lead can fall by each feature that is in no block, where that is above 0."""
        gains = {}
        for terms in self._row.alone:
            (place,) = terms.places
            own = self._row.sign * self._row.row.terms[place]
            if (least := min((part.lead for part in self._allowed[place]), default=own)) < own:
                gains[place] = own - least
        return gains

    def can_reach(self, moved: int, goal: Goal) -> bool:
        self._budget.check()
        descents = [self._descent(terms, moved) for terms in self._row.blocks]
        gained = exact_sum([ZERO, *(self._gains[p] for p in members(moved & ~self._row.joined))])
        return reaches(descents, goal.after(self._row.outside_blocks - gained), self._budget)

    def _movable_in_blocks(self) -> list[int]:
        return [place for place in members(self._row.joined) if self._allowed[place]]

    def _can_reach_at_all(self, goal: Goal) -> bool:
        return self.can_reach(mask_of([*self._movable_in_blocks(), *self._gains]), goal)

    def fewest(self, goal: Goal) -> int | None:
        gains, joined = self._gains, self._movable_in_blocks()
        if not self._can_reach_at_all(goal):
            return None
        alone = sorted(gains, key=gains.__getitem__, reverse=True)
        return fewest(
            joined, alone, lambda moved: self.can_reach(moved, goal), len(self._before) + 1
        )

    def _lead(self, blocks: list[Terms], point: list[Value]) -> Fraction | None:
        """Of these blocks. None if the point is outside the domain."""
        leads = [terms.lead_at(self._box(terms, point)) for terms in blocks]
        return None if None in leads else sum(filter(None, leads), ZERO)

    def steps(self, moved: int) -> dict[int, Steps]:
        features = ((place, self._features[place]) for place in members(moved))
        return {
            place: steps_for(feature, self._before[place], self._constraints.steps)
            for place, feature in features
            if isinstance(feature, Numeric)
        }

    def _part_way(self, moved: int, far: list[Value], share: Fraction) -> list[Value]:
        point = list(far)
        for place, steps in self.steps(moved).items():
            origin, end = origin_of(steps.feature, self._before[place]), far[place]
            if origin is not None and isinstance(end, Fraction):
                way = 1 if end > origin else -1
                value = steps.beside(origin + share * (end - origin), way, strictly=False)
                if way * (end - value) > 0 and steps.feature.has_place_for(value):
                    point[place] = value
        return point

    def _together(self, moved: int, far: list[Value], goal: Goal) -> list[Value]:
        """Every number goes about the same share of its way, so that none does all the work."""
        blocks, best, short, enough = self._touched(moved), far, ZERO, Fraction(1)
        for _ in range(_HALVINGS_TOGETHER if len(self.steps(moved)) > 1 else 0):
            share = (short + enough) / 2
            point = self._part_way(moved, far, share)
            if (lead := self._lead(blocks, point)) is not None and goal.is_reached_by(lead):
                best, enough = point, share
            else:
                short = share
        return best

    def _least_label(self, place: int, point: list[Value], goal: Goal) -> Value:
        """The one with least to spare. The goal is its block's."""
        terms, at = self._home[place]
        box = self._box(terms, point)
        best, value = terms.floor(box) or ZERO, point[place]
        for part in self._allowed[place]:
            lead = terms.lead_at([*box[:at], part, *box[at + 1 :]])
            if lead is not None and lead > best and goal.is_reached_by(lead):
                best, value = lead, part.value
        return value

    def _runs(
        self, place: int, steps: Steps, origin: Fraction, most: Fraction
    ) -> Iterator[tuple[Fraction, Fraction]]:
        """The nearest and the farthest multiple of each allowed part, on each side and within a distance."""
        for way in (1, -1):
            side = _between(origin, origin + way * most)
            for part in self._allowed[place]:
                if (shared := overlap(part.interval or side, side)) is not None:
                    start, end = [shared.lower or ZERO, shared.upper or ZERO][::way]
                    near = steps.beside(start, way, strictly=start == origin)
                    far = steps.beside(end, -way, strictly=abs(end - origin) == most)
                    if way * (far - near) >= 0:
                        yield near, far

    def _nearest_number(self, place: int, point: list[Value], steps: Steps, goal: Goal) -> Value:
        """Runs of multiples are halved, the nearest first, and dropped once their floor falls short."""
        feature, (terms, at), now = steps.feature, self._home[place], point[place]
        origin = origin_of(feature, self._before[place])
        if origin is None or not isinstance(now, Fraction):
            return now
        box, sign = self._box(terms, point), self._row.sign

        def may_reach(part: Part | None) -> bool:
            floor = part and terms.lead_at([*box[:at], part, *box[at + 1 :]])
            return isinstance(floor, Fraction) and goal.is_reached_by(floor)

        runs = [
            (abs(near - origin), near, far)
            for near, far in self._runs(place, steps, origin, abs(now - origin))
        ]
        heapq.heapify(runs)
        while runs:
            self._budget.check()
            _, near, far = heapq.heappop(runs)
            if near == far:
                if feature.has_place_for(near) and may_reach(single(feature, near, sign)):
                    return near
            elif may_reach(stretch(feature, _between(near, far), sign)):
                way = 1 if far > near else -1
                middle = steps.beside((near + far) / 2, -way, strictly=False)
                following = steps.beside(middle, way, strictly=True)
                heapq.heappush(runs, (abs(near - origin), near, middle))
                heapq.heappush(runs, (abs(following - origin), following, far))
        return now

    def values(self, moved: int, goal: Goal) -> list[Value]:
        """The changed row, for a smallest set that reaches the goal."""
        blocks, point, steps = self._touched(moved), list(self._before), self.steps(moved)
        for terms in blocks:
            for place, value in zip(terms.places, self._descent(terms, moved).witness, strict=True):
                point[place] = value
        goal = self._left_to(blocks, goal)
        point = self._together(moved, point, goal)
        # Categories overshoot, so they go first. A change is settled until another one moves.
        order = sorted(members(moved), key=steps.__contains__)
        unsettled = list(order)
        while unsettled:
            place = unsettled.pop(0)
            others = [terms for terms in blocks if terms is not self._home[place][0]]
            own_goal = goal.after(self._lead(others, point) or ZERO)
            if place in steps:
                value = self._nearest_number(place, point, steps[place], own_goal)
            else:
                value = self._least_label(place, point, own_goal)
            if value != point[place]:
                point[place], unsettled = value, [other for other in order if other != place]
        return point

    def lead_at(self, point: list[Value]) -> Fraction | None:
        """None if the point is outside the domain."""
        moved = mask_of(place for place, own in enumerate(self._before) if point[place] != own)
        blocks = self._touched(moved)
        if (lead := self._lead(blocks, point)) is None:
            return None
        return self._row.lead + lead - (self._lead(blocks, list(self._before)) or ZERO)

    def nearer_number(self, place: int, point: list[Value]) -> Value:
        """The nearest multiple that reaches the goal, if that is nearer than the point's own value."""
        in_block = self._lead([self._home[place][0]], point) or ZERO
        beside = (self.lead_at(point) or ZERO) - in_block
        steps = self.steps(1 << place)[place]
        return self._nearest_number(place, point, steps, self.goal.after(beside))

    def least_action(self) -> Action:
        goal, flip = self.goal, self._row.flip
        if (moved := self.fewest(goal)) is None:
            if goal != flip and self._can_reach_at_all(flip):
                return Action(self._constraints, "borderline")
            comes_close = goal != flip and self._can_reach_at_all(Goal(-goal.lead, strict=False))
            return Action(self._constraints, "impossible", comes_close=comes_close)
        point = self.values(moved, goal)
        return Action(
            self._constraints,
            "change",
            {place: str(self._features[place].write(point[place])) for place in members(moved)},
            {place: steps.size for place, steps in self.steps(moved).items()},
        )


def find_action(row: BlockRow, constraints: Constraints, budget: Budget) -> Action:
    """Raises OutOfBudgetError."""
    return Changes(row, constraints, budget).least_action()
