"""The judge of trees. Z3 answers every question, and each point that it offers is scored exactly."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain
from weakref import WeakKeyDictionary

from xlcverify.oracles.judges.judge import Judge, LooseRule
from xlcverify.oracles.meaning.classifier import Model
from xlcverify.oracles.meaning.rows import Cells, Row
from xlcverify.oracles.meaning.trees import values_like
from xlcverify.oracles.meaning.values import Rule, Value
from xlcverify.oracles.solvers.forest_smtlib import ForestEncoding, query
from xlcverify.oracles.solvers.lemmas import strays
from xlcverify.oracles.solvers.z3_runner import Session, first_satisfiable
from xlcverify.support.bit_sets import mask_of, members, select
from xlcverify.support.budget import Budget

_TRUE = re.compile(r"\(c([0-9]+)_[0-9]+ true\)")
_encodings: WeakKeyDictionary[Model, dict[int, ForestEncoding]] = WeakKeyDictionary()


def _encoding_for(row: Row, budget: Budget) -> ForestEncoding:
    by_winner = _encodings.setdefault(row.model, {})
    if row.winner not in by_winner:
        by_winner[row.winner] = ForestEncoding(row.model, row.winner, budget)
    return by_winner[row.winner]


class ForestJudge(Judge):
    """``hints`` are sets said to flip. Their witnesses serve for every superset, which saves questions."""

    def __init__(self, row: Row, budget: Budget, hints: Sequence[int]) -> None:
        super().__init__(row, budget)
        self._features = row.model.features
        self._encoding = _encoding_for(row, budget)
        self._own_cells = list(map(values_like, self._features, row.values))
        # For each feature that a split tests: the place of the row's cell, and the literals for it.
        self._own_places: dict[int, int] = {}
        self._fixing: list[list[str]] = [[] for _ in self._features]
        for index, cells in self._encoding.cells.items():
            is_own = self._own_cells[index].allows
            place = next(place for place, value in enumerate(cells) if is_own(value))
            self._own_places[index] = place
            self._fixing[index] = self._encoding.within(index, place, place)
        self.order = range(len(row.values))
        self._hints = list(hints)
        self._witnesses: dict[int, Cells] = {}
        self._safe: set[int] = set()

    @cached_property
    def _session(self) -> Session:
        """A new solver for each row, so that its witnesses do not depend on earlier rows."""
        return Session(self._encoding.setup, self.budget)

    def _query(self, fixed: int) -> str:
        return query(chain.from_iterable(select(self._fixing, fixed)))

    def _moves(self, released: int) -> dict[int, Value]:
        """The features that the last solution puts in another cell than the row's, and a value there."""
        free = [index for index in members(released) if index in self._own_places]
        names = [name for index in free for name in self._encoding.variables[index]]
        # The number of a feature's variables that are true is the place of its cell.
        true = _TRUE.findall(self._session.values(names)) if names else []
        places = Counter(map(int, true))
        return {
            index: self._encoding.cells[index][places[index]]
            for index in free
            if places[index] != self._own_places[index]
        }

    def _ask(self, released: int) -> bool:
        """Whether the set flips, by asking Z3. The answer is kept, and with it any witness."""
        if not self._session.is_satisfiable(self._query(self.everything ^ released)):
            self._safe.add(released)
            return False
        moves, features = self._moves(released), self._features
        changes = {features[i].name: features[i].write(value) for i, value in moves.items()}
        if self.label_of(changes) == self.row.label:
            raise RuntimeError("Z3's point keeps the prediction when the model scores it")
        self._witnesses.setdefault(mask_of(moves), changes)
        return True

    def _witness(self, released: int) -> Cells | None:
        if released in self._witnesses:
            return self._witnesses[released]
        return next(
            (cells for moved, cells in self._witnesses.items() if not moved & ~released), None
        )

    def flips(self, released: int) -> bool:
        if released in self._safe:
            return False
        if self._witness(released) is not None:
            return True
        hints = (s for s in self._hints if not s & ~released and s not in self._safe)
        return any(map(self._ask, hints)) or self._ask(released)

    def changes(self, released: int) -> Cells:
        cells = dict(select(self.row.cells().items(), released))
        if self.flips(released):
            cells |= self._witness(released) or {}
        return cells

    def first_insufficient(self, sets: Sequence[int]) -> int | None:
        for place, fixed in enumerate(sets):
            self.answered = place
            released = self.everything ^ fixed
            if released not in self._safe and self._ask(released):
                return place
        return None

    def _rule_queries(self, rules: Mapping[int, Rule]) -> list[str]:
        return [strays(self._features[i], rule, self._own_cells[i]) for i, rule in rules.items()]

    def loose_rule(self, rules: Mapping[int, Rule]) -> LooseRule | None:
        place = first_satisfiable("".join(self._rule_queries(rules)), len(rules), self.budget)
        if place is None:
            return None
        index = list(rules)[place]
        feature = self._features[index]
        admitted = filter(rules[index].allows, feature.candidates())
        return LooseRule(index, [feature.write(value) for value in admitted])

    def script(self, axps: Sequence[int], rules: Mapping[int, Rule]) -> str:
        return "".join([*self._rule_queries(rules), self._encoding.setup, *map(self._query, axps)])
