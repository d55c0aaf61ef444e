"""The judge of trees. Z3 answers every question, and each point that it offers is scored by the model."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import chain
from weakref import WeakKeyDictionary

from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature, Model, Value
from xlcverify.model.numeric import Interval
from xlcverify.model.rows import Row
from xlcverify.oracles.judges.judge import Cells, Judge
from xlcverify.oracles.judges.witnesses import candidates
from xlcverify.oracles.rules import Rule
from xlcverify.oracles.solvers import smtlib
from xlcverify.oracles.solvers.forest_smtlib import ForestEncoding, query
from xlcverify.oracles.solvers.z3_runner import Session, first_satisfiable
from xlcverify.support.bit_sets import mask_of, members, select
from xlcverify.support.budget import Budget

_TRUE = re.compile(r"\(c([0-9]+)_[0-9]+ true\)")
_encodings: WeakKeyDictionary[Model, dict[str, ForestEncoding]] = WeakKeyDictionary()


def _cell_of(feature: Feature, value: Value) -> Rule:
    """The values that no tree can tell from this one."""
    if isinstance(feature, Categorical):
        listed = value is None or value in feature.weights
        return Rule(listed=(value if listed else feature.unlisted_label,))
    if not isinstance(value, Fraction):
        return Rule(listed=(None,))
    if value in feature.special:
        return Rule(interval=Interval(value, value))
    return Rule(interval=feature.piece_at(value).interval, excluded=tuple(feature.special))


def _closed(feature: Feature, rule: Rule) -> Rule:
    """With its ends on the feature's grid, since Z3 reasons over the reals: for integers, < 5 is <= 4."""
    if (
        isinstance(feature, Categorical)
        or not feature.grid.discrete
        or (span := rule.interval) is None
    ):
        return rule
    lower, upper = (
        None if end is None else feature.grid.beside(end, way, strictly=is_open)
        for end, way, is_open in (
            (span.lower, 1, span.lower_open),
            (span.upper, -1, span.upper_open),
        )
    )
    return replace(rule, interval=Interval(lower, upper))


class ForestJudge(Judge):
    """``hints`` are sets said to flip. Their witnesses serve for every superset, which saves questions."""

    def __init__(self, row: Row, budget: Budget, hints: Sequence[int]) -> None:
        super().__init__(row, budget)
        model = row.model
        if self.label not in (known := _encodings.setdefault(model, {})):
            known[self.label] = ForestEncoding(model, model.classes.index(self.label), budget)
        self._encoding = known[self.label]
        self._cells = [_cell_of(f, v) for f, v in zip(model.features, row.values, strict=True)]
        self._own: dict[int, int] = {
            index: [*map(self._cells[index].allows, values)].index(True)
            for index, values in self._encoding.cells.items()
        }
        self._fixing = [
            self._encoding.within(i, self._own[i], self._own[i]) if i in self._own else []
            for i in range(len(row.values))
        ]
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

    def _ask(self, released: int) -> bool:
        if not self._session.is_satisfiable(self._query(self.everything ^ released)):
            self._safe.add(released)
            return False
        free = [index for index in members(released) if index in self._own]
        names = [name for index in free for name in self._encoding.variables[index]]
        passed = _TRUE.findall(self._session.values(names)) if names else []
        cells, features = {}, self.row.model.features
        for index in free:
            if (place := passed.count(str(index))) != self._own[index]:
                cells[index] = features[index].write(self._encoding.cells[index][place])
        changes = {features[index].name: cell for index, cell in cells.items()}
        if self.label_of(changes) == self.label:
            raise RuntimeError("Z3's point keeps the prediction when the model scores it")
        self._witnesses.setdefault(mask_of(cells), changes)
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
        own = zip(self.row.model.feature_names, self.row.cells(), strict=True)
        return dict(select(own, released)) | (
            (self.flips(released) and self._witness(released)) or {}
        )

    def first_insufficient(self, sets: Sequence[int]) -> int | None:
        for self.answered, fixed in enumerate(sets):
            if self.everything ^ fixed not in self._safe and self._ask(self.everything ^ fixed):
                return self.answered
        return None

    def _rule_queries(self, rules: Mapping[int, Rule]) -> list[str]:
        features = self.row.model.features
        return [
            smtlib.strays(
                features[i], _closed(features[i], rule), _closed(features[i], self._cells[i])
            )
            for i, rule in rules.items()
        ]

    def loose_rule(self, rules: Mapping[int, Rule]) -> tuple[int, list[str | None]] | None:
        place = first_satisfiable("".join(self._rule_queries(rules)), len(rules), self.budget)
        if place is None:
            return None
        feature = self.row.model.features[index := list(rules)[place]]
        return index, [feature.write(v) for v in candidates(feature) if rules[index].allows(v)]

    def script(self, axps: Sequence[int], rules: Mapping[int, Rule]) -> str:
        return "".join([*self._rule_queries(rules), self._encoding.setup, *map(self._query, axps)])
