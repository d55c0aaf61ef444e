"""The judge of trees that asks Z3 every question. Each point that it offers is scored exactly."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain
from weakref import WeakKeyDictionary

from xlcverify.oracles.judges.judge import Judge, LooseRule
from xlcverify.oracles.meaning.classifier import Model
from xlcverify.oracles.meaning.rows import Cells, Row
from xlcverify.oracles.meaning.tree_cells import TreeCells
from xlcverify.oracles.meaning.trees import values_like
from xlcverify.oracles.meaning.values import Rule, Value
from xlcverify.oracles.solvers.forest_smtlib import ForestEncoding, query
from xlcverify.oracles.solvers.lemmas import strays
from xlcverify.oracles.solvers.z3_runner import Session, first_satisfiable
from xlcverify.support.bit_sets import mask_of, members, select
from xlcverify.support.budget import Budget

_TRUE = re.compile(r"\(c([0-9]+)_[0-9]+ true\)")
_MOST_PROVED_RULES = 1 << 16
# A feature, a rule, and the cell that the rule was proved to keep within.
_proved_rules: WeakKeyDictionary[Model, set[tuple[int, Rule, Rule]]] = WeakKeyDictionary()
_cells: WeakKeyDictionary[Model, TreeCells] = WeakKeyDictionary()
_encodings: WeakKeyDictionary[Model, dict[int, ForestEncoding]] = WeakKeyDictionary()


def cells_of(model: Model, budget: Budget) -> TreeCells:
    if model not in _cells:
        _cells[model] = TreeCells(model, budget)
    return _cells[model]


def _encoding_for(row: Row, budget: Budget) -> ForestEncoding:
    by_winner = _encodings.setdefault(row.model, {})
    if row.winner not in by_winner:
        by_winner[row.winner] = ForestEncoding(
            row.model, row.winner, cells_of(row.model, budget), budget
        )
    return by_winner[row.winner]


class ForestJudge(Judge):
    """``hints`` are sets said to flip. Their witnesses serve for every superset, which saves questions."""

    def __init__(self, row: Row, budget: Budget, hints: Sequence[int]) -> None:
        super().__init__(row, budget)
        self._features = row.model.features
        self._own_cells = list(map(values_like, self._features, row.values))
        self.cells = cells_of(row.model, budget)
        # For each feature that a split tests, the place of the row's cell.
        self._own_places = {i: self.cells.place_of(i, row.values[i]) for i in self.cells.values}
        self.exclusions = [[*map(self.cells.meeting, tests)] for tests in row.exclusions]
        self.order = range(len(row.values))
        self._hints = list(hints)
        self._witnesses: dict[int, Cells] = {}
        self._safe: set[int] = set()

    @cached_property
    def _encoding(self) -> ForestEncoding:
        return _encoding_for(self.row, self.budget)

    @cached_property
    def _setup(self) -> str:
        return self._encoding.setup + "".join(map(self._encoding.excluding, self.exclusions))

    @cached_property
    def _fixing(self) -> list[list[str]]:
        """For each feature, the literals that put it in the row's cell."""
        fixing: list[list[str]] = [[] for _ in self._features]
        for index, place in self._own_places.items():
            fixing[index] = self._encoding.within(index, place, place)
        return fixing

    @cached_property
    def _session(self) -> Session:
        """A new solver for each row, so that its witnesses do not depend on earlier rows."""
        return Session(self._setup, self.budget)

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
            index: self.cells.values[index][places[index]]
            for index in free
            if places[index] != self._own_places[index]
        }

    def _flipping_moves(self, released: int) -> dict[int, Value] | None:
        """None if it is proved that the released features cannot change the prediction."""
        if not self._session.is_satisfiable(self._query(self.everything ^ released)):
            return None
        return self._moves(released)

    def _ask(self, released: int) -> bool:
        """Whether the set flips. The answer is kept, and with it any witness."""
        if (moves := self._flipping_moves(released)) is None:
            self._safe.add(released)
            return False
        features = self._features
        changes = {features[i].name: features[i].write(value) for i, value in moves.items()}
        if self.label_of(changes) == self.row.label:
            raise RuntimeError("the solver's point keeps the prediction when the model scores it")
        if self.exclusions and not self.row.is_possible(self.row.values_with(changes)):
            raise RuntimeError("the solver's point is one that the model excludes")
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
        proved = _proved_rules.setdefault(self.row.model, set())
        claims = {index: (index, rule, self._own_cells[index]) for index, rule in rules.items()}
        new = {index: rule for index, rule in rules.items() if claims[index] not in proved}
        script = "".join(self._rule_queries(new))
        place = first_satisfiable(script, len(new), self.budget) if new else None
        if place is None:
            if len(proved) < _MOST_PROVED_RULES:
                proved.update(claims.values())
            return None
        index = list(new)[place]
        feature = self._features[index]
        admitted = filter(rules[index].allows, feature.candidates())
        return LooseRule(index, [feature.write(value) for value in admitted])

    def script(self, axps: Sequence[int], rules: Mapping[int, Rule]) -> str:
        return "".join([*self._rule_queries(rules), self._setup, *map(self._query, axps)])
