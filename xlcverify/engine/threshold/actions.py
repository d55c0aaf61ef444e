"""The fewest allowed changes that alter a decision, each as small as its printed precision permits.

A feature's *gain* is how far an allowed value moves the score against the prediction. The
largest gains make a smallest set. Each of its features first takes on the same share of its
own reach, and then each is pulled back towards the row until none can be.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from weakref import WeakKeyDictionary

from xlcverify.claims.constraints import Constraints, origin_of
from xlcverify.claims.statements import Action
from xlcverify.claims.steps import Steps, steps_for
from xlcverify.engine.crossings import first_passing
from xlcverify.engine.threshold.reduction import Reduction
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature, Value
from xlcverify.model.numeric import ZERO, Binned, Interval, Monotone, Numeric, Piece
from xlcverify.model.rows import Row
from xlcverify.support.budget import Budget
from xlcverify.support.numbers import common_integers

_Choice = tuple[Value, Fraction]  # A value and its term.
_landmarks: WeakKeyDictionary[Feature, dict[int, list[_Choice]]] = WeakKeyDictionary()


def ordinary_choices(feature: Feature, sign: int) -> list[_Choice]:
    """The values, never missing, unlisted or special, at which a term can be extreme; best gain first."""
    if (known := _landmarks.get(feature)) is None:
        values: list[Value]
        if isinstance(feature, Categorical):
            values = [label for label in feature.weights if label.strip()]
        elif isinstance(feature, Binned):
            values = [feature.point_in(piece.interval) for piece in feature.pieces]
        else:
            values = [end for p in feature.pieces for end in (p.interval.lower, p.interval.upper)]
        choices = [(value, feature.term(value)) for value in values]
        keys = common_integers([term for _, term in choices])[0]  # Far quicker to compare.
        known = {}
        for way in (1, -1):
            places = sorted(range(len(choices)), key=keys.__getitem__, reverse=way < 0)
            known[way] = [choices[place] for place in places]
        _landmarks[feature] = known
    return known[sign]


def farthest_choice(feature: Feature, value: Value, way: int | None, sign: int) -> _Choice | None:
    choices = [] if way is None else ordinary_choices(feature, sign)
    if way and isinstance(value, Fraction):
        choices = [c for c in choices if isinstance(c[0], Fraction) and way * (c[0] - value) > 0]
    return choices[0] if choices else None


_Entry = tuple[int, Fraction, Fraction]  # The way in, the first printable value, and its term.
_known_doors: WeakKeyDictionary[Numeric, dict[Fraction, list[tuple[Monotone, list[_Entry]]]]] = (
    WeakKeyDictionary()
)


def _entries(steps: Steps, piece: Monotone, part: Interval) -> list[_Entry]:
    ends = (1, part.lower, part.lower_open), (-1, part.upper, part.upper_open)
    values = (
        (way, steps.beside(end or ZERO, way, strictly=is_open))
        for way, end, is_open in ends
        if end is not None or part.lower is part.upper
    )
    return [(way, value, piece.at(value)) for way, value in values if value in part]


def doors_of(steps: Steps) -> list[tuple[Monotone, list[_Entry]]]:
    """Where each whole piece is entered, which is the same for every row."""
    known = _known_doors.setdefault(steps.feature, {})
    if (doors := known.get(steps.size)) is None:
        pieces = steps.feature.pieces
        doors = known[steps.size] = [(p, _entries(steps, p, p.interval)) for p in pieces]
    return doors


@dataclass(frozen=True)
class _Mover:
    feature: Feature
    value: Value
    own: Fraction
    way: int
    sign: int
    farthest: _Choice
    steps: Steps | None

    def gain(self, term: Fraction) -> Fraction:
        return self.own - term if self.sign > 0 else term - self.own

    def _entries_to_arc(
        self, steps: Steps, arc: Monotone, goal: Fraction, strict: bool
    ) -> list[_Entry]:
        """Those of the part of a curve's piece that reaches the goal."""

        def reaches(term: Fraction) -> bool:
            return self.sign * (goal - term) > 0 or (term == goal and not strict)

        gaining = -self.sign * arc.trend or 1
        first = first_passing(arc, steps, gaining, reaches)
        if first is None:
            return []
        whole = arc.interval
        part = Interval(first, whole.upper) if gaining > 0 else Interval(whole.lower, first)
        return _entries(steps, arc, part)

    def _reaching(self, steps: Steps, goal: Fraction, strict: bool) -> Iterator[_Choice]:
        """In each piece, the printable values that reach the goal and could be the nearest."""
        origin = origin_of(self.feature, self.value)
        for piece, entries in doors_of(steps):
            if not isinstance(piece, Piece):
                gains = [self.gain(term) - self.gain(goal) for _, _, term in entries]
                if max(gains, default=-1) < 0:
                    continue
                if min(gains) <= 0:
                    entries = self._entries_to_arc(steps, piece, goal, strict)
            elif piece.weight:
                if (limit := (goal - piece.offset) / piece.weight) in (whole := piece.interval):
                    below = Interval(whole.lower, limit, upper_open=strict)
                    above = Interval(limit, whole.upper, lower_open=strict)
                    entries = _entries(
                        steps, piece, below if self.sign * piece.weight > 0 else above
                    )
                elif self.gain(piece.at(whole.lower or ZERO)) < self.gain(goal):
                    continue
            elif (piece.offset > goal if self.sign > 0 else piece.offset < goal) or (
                strict and piece.offset == goal
            ):
                continue
            for way, value, term in entries:
                if origin is None or (self.way != -way and (value > origin) == (way > 0)):
                    yield value, term

    def least(self, needed: Fraction, *, strict: bool) -> _Choice:
        """The nearest value with that gain. For a category or a missing value, the one with least to spare."""
        goal = self.own - needed if self.sign > 0 else self.own + needed
        if self.steps is None:
            choices = [
                choice
                for choice in ordinary_choices(self.feature, self.sign)
                if self.gain(choice[1]) > needed or (not strict and choice[1] == goal)
            ]
        else:
            choices = list(self._reaching(self.steps, goal, strict))
        return min(choices, key=self.cost, default=self.farthest)

    def cost(self, choice: _Choice) -> Fraction:
        origin, (value, term) = origin_of(self.feature, self.value), choice
        if origin is not None and isinstance(value, Fraction):
            return abs(value - origin)
        return self.gain(term)


def _values(
    movers: dict[int, _Mover], need: Fraction, strict: bool, budget: Budget
) -> dict[int, _Choice]:
    """If the budget runs out, the values still alter the decision, but may go farther than they need."""
    chosen: dict[int, _Choice] = {}
    reach = sum((mover.gain(mover.farthest[1]) for mover in movers.values()), ZERO)
    for index, mover in movers.items():
        own_reach = mover.gain(mover.farthest[1])
        if budget.remaining() > 0:
            chosen[index] = mover.least(need * own_reach / reach, strict=strict)
        else:
            chosen[index] = mover.farthest
        need, reach = need - mover.gain(chosen[index][1]), reach - own_reach
    settled = len(movers) < 2
    while not settled:
        settled = True
        for index, mover in movers.items():
            if budget.remaining() <= 0:
                return chosen
            needed = need + mover.gain(chosen[index][1])
            if mover.cost(nearer := mover.least(needed, strict=strict)) < mover.cost(chosen[index]):
                chosen[index], need, settled = nearer, needed - mover.gain(nearer[1]), False
    return chosen


def nearer_number(
    row: Row, place: int, now: Value, constraints: Constraints, needed: Fraction, *, strict: bool
) -> Value:
    """The nearest allowed multiple that lowers the row's score by what is needed, if it is nearer than ``now``."""
    feature, value = row.model.features[place], row.values[place]
    if not isinstance(feature, Numeric) or origin_of(feature, value) is None:
        return now
    steps, way = steps_for(feature, value, constraints.steps), constraints.way(feature, value)
    current = now, feature.term(now)
    mover = _Mover(feature, value, row.terms[place], way or 0, 1, current, steps)
    return min(current, mover.least(needed, strict=strict), key=mover.cost)[0]


def find_action(row: Row, reduction: Reduction, constraints: Constraints, budget: Budget) -> Action:
    model, sign = row.model, 1 if reduction.positive else -1
    pairs = [
        (constraints.narrowed(feature, value), value)
        for feature, value in zip(model.features, row.values, strict=True)
    ]
    ways = [constraints.way(feature, value) for feature, value in pairs]
    farthest = [farthest_choice(*pair, way, sign) for pair, way in zip(pairs, ways, strict=True)]
    ends = [choice[1] if choice else own for choice, own in zip(farthest, row.terms, strict=True)]
    margin, lead = model.rounding_error or ZERO, abs(reduction.score)
    (*terms, to_flip, to_clear), _ = common_integers([*row.terms, *ends, lead, lead + margin])
    gains = [max(0, sign * (terms[i] - terms[len(ends) + i])) for i in range(len(ends))]
    wins_ties = model.is_positive(0) == reduction.positive
    strict = wins_ties or bool(margin)
    movers, total = {}, 0
    for index in sorted(range(len(gains)), key=gains.__getitem__, reverse=True):
        if total >= to_clear + strict or (choice := farthest[index]) is None:
            break
        feature, value = pairs[index]
        steps = (
            None
            if isinstance(feature, Categorical)
            else steps_for(feature, value, constraints.steps)
        )
        movers[index] = _Mover(
            feature, value, row.terms[index], ways[index] or 0, sign, choice, steps
        )
        total += gains[index]
    if total < to_clear + strict:
        if total >= to_flip + wins_ties:
            return Action(constraints, "borderline")
        comes_close = bool(margin) and to_flip - total <= to_clear - to_flip
        return Action(constraints, "impossible", comes_close=comes_close)
    # Categories and bins overshoot their share, so they go first, and slopes make up the rest.
    order = sorted(movers, key=lambda i: not isinstance(model.features[i], Categorical | Binned))
    chosen = _values({index: movers[index] for index in order}, lead + margin, strict, budget)
    return Action(
        constraints,
        "change",
        {index: str(model.features[index].write(chosen[index][0])) for index in sorted(chosen)},
        {index: steps.size for index in sorted(movers) if (steps := movers[index].steps)},
    )
