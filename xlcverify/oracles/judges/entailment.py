"""Z3's part: sets are sufficient, and no smaller explanation exists.

First come the lemmas, one feature at a time, from its own domain: the term is nowhere worse
than its floor, and nowhere worse than the row's term while the printed condition holds. The
queries over all features then use those bounds alone.

A lemma is about the model, so it is proved once and serves every row. The queries over all
features are put for each row: in a narrow model first as closed queries, which are the quickest.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property, partial
from typing import NamedTuple, Protocol
from weakref import WeakKeyDictionary

from xlcverify.claims.statements import Kind
from xlcverify.oracles.judges import shapes
from xlcverify.oracles.judges.witnesses import Extreme, Witnesses
from xlcverify.oracles.meaning.classifier import Model
from xlcverify.oracles.meaning.features import Feature
from xlcverify.oracles.meaning.numeric import Straight
from xlcverify.oracles.meaning.values import Rule
from xlcverify.oracles.solvers import closed_queries, smtlib
from xlcverify.oracles.solvers.closed_queries import Writer
from xlcverify.oracles.solvers.holding import is_true
from xlcverify.oracles.solvers.lemmas import Allowed, lemma
from xlcverify.oracles.solvers.z3_runner import first_satisfiable
from xlcverify.support.bit_sets import mask_of, select
from xlcverify.support.budget import Budget
from xlcverify.support.memos import memo_of
from xlcverify.support.numbers import common_integers
from xlcverify.support.polling import polled

_SCRIPT_CHARACTERS = 200_000
_LEMMAS_PER_FEATURE = 512
_ALIKE = 4  # So many lemmas on one domain and rule are worth proving together.
_FEW_SETS = 4
_TERMS_AT_ONCE = 20_000  # Sets times features, in one closed query.
_TERMS_THAT_MAY_WAIT = 2_000

# Each feature's lemmas so far: the allowed values, the bound, and whether it is a lower one.
# The bound is kept as a ratio, since a fraction is slow to hash.
_proved: WeakKeyDictionary[Feature, set[tuple[Allowed, tuple[int, int], bool]]]
_proved = WeakKeyDictionary()
# Each model's worst cases whose range lemmas are all proved, by whether they are the lower ones.
_proved_floors: WeakKeyDictionary[Model, dict[bool, list[Extreme]]] = WeakKeyDictionary()


class Lemma(NamedTuple):
    """At the allowed values, this feature's term is no worse for the prediction than the bound."""

    feature: int
    allowed: Allowed
    bound: Fraction


class _Reach(Protocol):
    """An encoding of whether so many changes can carry ``start`` across 0."""

    def __call__(self, start: int, changes: Sequence[int], most: int, *, strictly: bool) -> str: ...


def _scripts(queries: Iterable[str], characters: int) -> Iterator[list[str]]:
    script: list[str] = []
    length = 0
    for query in queries:
        script.append(query)
        length += len(query)
        if length >= characters:
            yield script
            script, length = [], 0
    if script:
        yield script


class Prover:
    """The Z3 oracle for one row. ``answered`` counts the current call's confirmed queries."""

    def __init__(self, witnesses: Witnesses, budget: Budget) -> None:
        self._witnesses = witnesses
        self.budget = budget
        self.answered = 0

    def _first_failure(self, setup: str, queries: Iterable[str]) -> int | None:
        done = 0
        for script in _scripts(queries, max(_SCRIPT_CHARACTERS, 8 * len(setup))):
            failure = first_satisfiable(setup + "".join(script), len(script), self.budget)
            if failure is not None:
                return done + failure
            done += len(script)
            if setup:
                self.answered = done
        return None

    def _not_by_shape(self, lemmas: Sequence[Lemma]) -> list[Lemma]:
        """Those that do not follow from what Z3 proves of a domain which several features have."""
        features, positive = self._witnesses.features, self._witnesses.positive
        groups: defaultdict[tuple[shapes.Shape | None, Allowed], list[Lemma]] = defaultdict(list)
        for each in polled(lemmas, self.budget):
            groups[shapes.shape_of(features[each.feature]), each.allowed].append(each)
        left = []
        for (shape, allowed), group in groups.items():
            ends = None
            if shape and len(group) >= _ALIKE and (allowed is None or isinstance(allowed, Rule)):
                ends = shape.ends_under(allowed, self.budget)
            if ends is None:
                left += group
                continue
            for each in polled(group, self.budget):
                feature = features[each.feature]
                assert isinstance(feature, Straight)
                if not shapes.holds_at(feature, ends, each.bound, positive=positive):
                    left.append(each)
        return sorted(left, key=lambda each: each.feature)

    def first_false_lemma(self, lemmas: Iterable[Lemma]) -> int | None:
        """The feature of the first lemma that Z3 does not prove."""
        lemmas = list(lemmas)
        if len(lemmas) >= shapes.WIDE:
            lemmas = self._not_by_shape(lemmas)
        features, positive = self._witnesses.features, self._witnesses.positive
        todo = [
            (index, rule, bound)
            for index, rule, bound in polled(lemmas, self.budget)
            if (rule, bound.as_integer_ratio(), positive) not in _proved.get(features[index], ())
        ]
        if not todo:
            return None
        owners: list[int] = []

        def queries() -> Iterator[str]:
            for index, rule, bound in todo:
                for query in lemma(features[index], rule, bound, positive=positive):
                    self.budget.check()
                    owners.append(index)
                    yield query

        if (failure := self._first_failure("", queries())) is not None:
            return owners[failure]
        for index, rule, bound in todo:
            known = _proved.setdefault(features[index], set())
            if len(known) < _LEMMAS_PER_FEATURE or rule is None:
                known.add((rule, bound.as_integer_ratio(), positive))
        return None

    def prove_floors(self) -> None:
        worst, positive = self._witnesses.worst, self._witnesses.positive
        known = memo_of(_proved_floors, self._witnesses.row.model)
        if known.get(positive) != worst:
            floors = (Lemma(index, None, extreme.term) for index, extreme in enumerate(worst))
            if (index := self.first_false_lemma(floors)) is not None:
                raise RuntimeError(f"Z3 and the witnesses disagree on the range of term {index}")
            known[positive] = list(worst)

    def first_loose_rule(self, rules: Mapping[int, Rule]) -> int | None:
        """A feature whose rule allows a term worse than the row's own."""
        terms = self._witnesses.terms
        return self.first_false_lemma(Lemma(i, rule, terms[i]) for i, rule in rules.items())

    @cached_property
    def encoding(self) -> smtlib.Entailment:
        w = self._witnesses
        return smtlib.Entailment(w.bias, w.floors, w.own, wins_ties=w.wins_ties)

    def _bounds(self, fixed: int) -> list[int]:
        w = self._witnesses
        return [*select(w.own, fixed), *select(w.floors, w.everything ^ fixed)]

    def summed_query(self, fixed: int) -> str:
        w = self._witnesses
        return smtlib.flips_in_sum(w.bias, self._bounds(fixed), wins_ties=w.wins_ties)

    def closed_query(self, sets: Sequence[int], write: Writer) -> str:
        w = self._witnesses
        if len(sets) == 1:
            bounds = self._bounds(sets[0])
            return closed_queries.flips_at(w.bias, bounds, write, wins_ties=w.wins_ties)
        return closed_queries.any_flips(w.bias, w.floors, w.own, sets, write, wins_ties=w.wins_ties)

    def closed_smaller_query(self, kind: Kind, size: int, write: Writer) -> str:
        return self.smaller_query(kind, size, partial(closed_queries.largest_reach, write=write))

    def _first_failure_in_batches(self, sets: Sequence[int]) -> int | None:
        """One closed query settles a batch, unless it holds a failure that has to be found."""
        width = max(1, len(self._witnesses.features))
        size, is_short = _TERMS_AT_ONCE // width, len(sets) * width <= _TERMS_THAT_MAY_WAIT
        for start in range(0, len(sets), size):
            batch = sets[start : start + size]
            if is_true(partial(self.closed_query, batch), self.budget, may_wait=is_short):
                failure = self._first_failure(self.encoding.setup, map(self.encoding.query, batch))
                if failure is None:
                    raise RuntimeError("Z3's two encodings disagree on whether a set is sufficient")
                return start + failure
            self.answered = start + len(batch)
        return None

    def first_insufficient(self, sets: Sequence[int]) -> int | None:
        """The place of the first set that does not keep the prediction."""
        self.answered = 0
        self.prove_floors()
        if len(self._witnesses.features) < shapes.WIDE:
            failure = self._first_failure_in_batches(sets)
        elif len(sets) <= _FEW_SETS:
            failure = self._first_failure("", map(self.summed_query, sets))
        else:
            failure = self._first_failure(self.encoding.setup, map(self.encoding.query, sets))
        if failure is None:
            return None
        released = self._witnesses.everything ^ sets[failure]
        if not self._witnesses.flips(released):
            raise RuntimeError("Z3 and the witnesses disagree on whether a set is sufficient")
        return failure

    def smaller_query(self, kind: Kind, size: int, reach: _Reach = smtlib.too_few) -> str:
        w = self._witnesses
        if kind == "axp":  # Fixing a feature lifts the all-worst point, which must stop flipping.
            return reach(w.all_worst, w.swings, size - 1, strictly=not w.wins_ties)
        return reach(-w.bias - sum(w.own), w.swings, size - 1, strictly=w.wins_ties)

    def has_smaller(self, kind: Kind, size: int) -> bool:
        """Is there an explanation of this kind with fewer than ``size`` features?"""
        if size == 0:
            return False
        self.prove_floors()
        if len(self._witnesses.features) < shapes.WIDE:
            closed = partial(self.closed_smaller_query, kind, size)
            if not is_true(closed, self.budget, may_wait=True):
                return False
        return first_satisfiable(self.smaller_query(kind, size), 1, self.budget) is not None

    def threshold_queries(self, kind: Kind) -> list[str]:
        w = self._witnesses
        return smtlib.threshold(
            w.bias,
            w.floors,
            w.own,
            w.threshold(kind),
            of_fixed=kind == "axp",
            wins_ties=w.wins_ties,
        )

    def prove_threshold(self, kind: Kind) -> None:
        """That a set is sufficient, or that its release can flip, exactly if its swings reach the threshold."""
        self.prove_floors()
        if self._first_failure("", self.threshold_queries(kind)) is not None:
            raise RuntimeError("Z3 and the witnesses disagree on the threshold")

    def keeps_within(self, bounds: Mapping[int, Fraction]) -> bool:
        """Does the prediction stay while these terms are no worse than their bounds?"""
        self.prove_floors()
        witnesses = self._witnesses
        terms = [bounds.get(index, floor.term) for index, floor in enumerate(witnesses.worst)]
        bias, bounded, floors = witnesses.scaled(terms)
        encoding = smtlib.Entailment(bias, floors, bounded, wins_ties=witnesses.wins_ties)
        return self._first_failure(encoding.setup, [encoding.query(mask_of(bounds))]) is None

    def can_reach(
        self, goal: Fraction | int, gains: Sequence[Fraction | int], most: int, *, strictly: bool
    ) -> bool:
        """Do some ``most`` of the gains sum to the goal, or if strictly, to more?"""
        *changes, scaled = common_integers([*map(Fraction, gains), Fraction(goal)])[0]
        query = smtlib.too_few(-scaled, changes, most, strictly=strictly)
        return first_satisfiable(query, 1, self.budget) is not None
