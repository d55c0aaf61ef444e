"""What a property asks, and the *cases* in which it would fail.

A property is about one point, or about two that share all but the `changed` columns. It fails exactly
if some points of the domain meet all the inequalities of one case, each of which is about a sum of leads.

    a rule for class a      some b beats a
    independence            for some a and b: a beats all at point 0, and b beats a at point 1
    the same decisions      for some a and b: a beats all in the first model, and b beats a in the second
    increasing, for a       for some b: a's lead over b is greater, past any tolerance, where the column is lower
    decreasing, for a       the same, with b's lead over a
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import permutations
from typing import NamedTuple

from xlcverify.checker.arithmetic import exact
from xlcverify.checker.features import CategoricalFeature
from xlcverify.checker.findings import (
    MALFORMED,
    UNCONFIRMED,
    Record,
    need,
    only_keys,
    typed,
    typed_list,
)
from xlcverify.checker.labels import may_be_read_as, spelling_key
from xlcverify.checker.value_tests import (
    ColumnCondition,
    ValueTest,
    asked_tests,
    exclusion_as_tests,
)
from xlcverify.checker.whole_models import WholeModel, is_numeral

ASKED_KEYS = {
    "independent": {"columns"},
    "increasing": {"column", "class", "order", "tolerance"},
    "decreasing": {"column", "class", "order", "tolerance"},
    "same": {"other", "other_name"},
    "rule": {"conditions", "class"},
}

Variable = tuple[str, int]  # A column, and a point. A column that both share belongs to point 0.


class Lead(NamedTuple):
    """That of the `later` class over the `earlier`, by their places in the model's own list."""

    model: WholeModel
    point: int
    earlier: int
    later: int


class Inequality(NamedTuple):
    """The leads, each times its sign, sum to at least the threshold, or if it is strict, to more."""

    addends: Sequence[tuple[int, Lead]]
    is_strict: bool
    threshold: Fraction = Fraction(0)


def signed_lead(model: WholeModel, point: int, own: str, rival: str) -> tuple[int, Lead]:
    places = model.classes.index(own), model.classes.index(rival)
    return 1 if places[0] > places[1] else -1, Lead(model, point, min(places), max(places))


def beating(model: WholeModel, point: int, own: str, rival: str) -> Inequality:
    wins_ties = model.stored.model.wins_ties(own, rival)
    return Inequality([signed_lead(model, point, own, rival)], is_strict=not wins_ties)


def splitting_of(model: WholeModel, name: str) -> object:
    """For a term, its column and how that is split. None for any other column."""
    if name not in model.counted:
        return None
    column, term = model.counted[name]
    form = model.texts[column].form
    return term, {key: form[key] for key in form.keys() - {"weights", "most", "counting"}}


def check_comparable(one: WholeModel, other: WholeModel) -> None:
    """A name must stand for the same thing in both."""
    need(set(one.classes) == set(other.classes), "the two models have different classes")
    for name in one.domains.keys() & other.domains.keys():
        is_alike = splitting_of(one, name) == splitting_of(other, name)
        need(is_alike, f"{name}: the two models do not count it alike")
    for first, second in ((one, other), (other, one)):
        for name in [*first.derived, *first.texts]:
            is_a_column = name in second.domains and name not in second.counted
            need(not is_a_column, f"{name}: it is derived, or is text, in only one model")


class Question:
    """`rising` is the column of monotonicity, and `order` has its labels, if it has any.

    `unused` are the names in a claim of independence that the model never reads.
    """

    def __init__(self, asked: Record, models: Sequence[WholeModel]) -> None:
        self.kind = typed(asked["kind"], str)
        self.models = models
        self.first = models[0]
        self.label = asked.get("class")
        self.tolerance = exact(asked.get("tolerance", "0"))
        if "class" in ASKED_KEYS[self.kind]:
            need(self.label in self.first.classes, "class: the model has no such class")
        if self.kind == "same":
            check_comparable(*models)

        self.changed: set[str] = set()
        self.unused: list[str] = []
        self.rising: str | None = None
        self.order: list[str] = []
        if self.kind == "independent":
            self.read_columns(typed_list(asked["columns"], str))
        elif "column" in ASKED_KEYS[self.kind]:
            self.read_order(typed(asked["column"], str), typed_list(asked["order"], str))
        self.points = (0,) if self.kind in ("rule", "same") else (0, 1)

        entries = typed_list(asked["where"], dict)
        entries += typed_list(asked["conditions"], dict) if self.kind == "rule" else []
        self.conditions = [self.condition_in(entry) for entry in entries]

        # A link or an exclusion could hide a column behind another, or keep it from rising alone.
        constraining = [] if self.kind == "independent" else models
        self.links = [
            (model, link)
            for model in constraining
            for link in model.links
            if self.rising not in link.names
        ]
        self.exclusions: list[tuple[WholeModel, dict[str, ValueTest]]] = [
            (model, exclusion_as_tests(exclusion, model.domains))
            for model in constraining
            for exclusion in model.stored.exclusions
        ]

    def users_of(self, name: str) -> list[WholeModel]:
        return [model for model in self.models if name in model.domains]

    def variable(self, name: str, point: int) -> Variable:
        return name, point if name in self.changed else 0

    def read_columns(self, names: Sequence[str]) -> None:
        """A name that is never read proves itself, so none may pass for that which is read in any form."""
        model = self.first
        need(names, "columns: there are none", MALFORMED)
        self.changed = {name for name in names if name in model.domains}
        self.unused = [name for name in names if name not in model.domains]
        read = [*model.stored.model.column_names, *model.domains]
        read += [link.name for link in model.links]
        spellings = set(map(spelling_key, read))
        for name in self.unused:
            if name in model.idle and name not in model.derived:
                continue
            need(spelling_key(name) not in spellings, f"the model reads {name!r} in another form")
            hides_one = may_be_read_as(name, spellings)
            need(
                not hides_one,
                f"{name!r} is one name, and reads as several or as another",
                UNCONFIRMED,
            )

    def read_order(self, name: str, order: list[str]) -> None:
        need(name in self.first.domains, f"column: the model does not use {name!r}")
        self.changed = {name}
        self.rising = name
        feature = self.first.domains[name]
        if not isinstance(feature, CategoricalFeature):
            need(not order, "order: a number has its own")
        elif order:
            is_valid = len(set(order) & feature.terms.keys()) == len(order) > 1
            need(is_valid, "order: it is not of two or more of the categories")
            self.order = order
        else:
            numbers = {exact(label.strip()): label for label in feature.terms if is_numeral(label)}
            need(len(numbers) == len(feature.terms), "order: the categories have none of their own")
            self.order = [numbers[number] for number in sorted(numbers)]

    def condition_in(self, entry: Record) -> tuple[WholeModel, ColumnCondition]:
        only_keys(entry, {"column", "any"}, UNCONFIRMED)
        name = typed(entry["column"], str)
        users = self.users_of(name)
        need(users, f"a condition is on {name!r}, which no model uses")
        return users[0], ColumnCondition(name, asked_tests(entry["any"], users[0].domains[name]))

    def cases(self) -> Iterator[list[Inequality]]:
        first, classes = self.first, self.first.classes
        if self.kind in ("independent", "same"):
            for own, other in permutations(classes, 2):
                wins = [beating(first, 0, own, rival) for rival in classes if rival != own]
                yield [*wins, beating(self.models[-1], self.points[-1], other, own)]
            return
        label = typed(self.label, str)
        for rival in classes:
            if rival == label:
                continue
            if self.kind == "rule":
                yield [beating(first, 0, rival, label)]
                continue
            pair = (label, rival) if self.kind == "increasing" else (rival, label)
            fall = [signed_lead(first, 0, *pair), signed_lead(first, 1, *pair[::-1])]
            yield [Inequality(fall, is_strict=True, threshold=self.tolerance)]
