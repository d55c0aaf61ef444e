"""A model with text, and the edited documents of a suggested change.

An edit is confirmed by splitting the edited document afresh. So a change that is accepted holds
for that very text, whatever phrases the deletion has formed or broken.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from xlcverify.checker.actions import CONSTRAINT_KEYS, check_action, rounding_band
from xlcverify.checker.binary import BinaryRow
from xlcverify.checker.feature_specs import build_feature
from xlcverify.checker.features import Cell, Feature, Value
from xlcverify.checker.findings import MALFORMED, Record, need, typed, typed_list, without_repeats
from xlcverify.checker.model import Cells, Model, Outcomes
from xlcverify.checker.text import TextColumn, count_form, count_piece, times_each

TERMS_PER_ROUNDING_ERROR = 100


class DocumentFeature(Feature):
    """A column of documents as a table has it. It has no terms of its own."""

    def value_of(self, cell: object) -> Value:
        return typed(cell, str)

    def term_if_in_domain(self, value: str | Fraction) -> Fraction | None:
        return Fraction(0)

    def extreme_terms(self) -> list[Fraction]:
        return [Fraction(0)]


class InTerms(NamedTuple):
    """A row in the model of its own terms. `counts` has the terms' cells alone, as numbers."""

    model: Model
    cells: Cells
    counts: Mapping[str, int]


class TextModel(Model):
    """Its `features` serve only to read a row. `build` makes an additive model of a normal form."""

    def __init__(
        self, outcomes: Outcomes, form: Record, build: Callable[[Outcomes, Record], Model]
    ) -> None:
        self.outcomes = outcomes
        self.form = form
        self.build = build
        self.columns: dict[str, TextColumn] = {}
        features: dict[str, Feature] = {}
        for each in form["features"]:
            name = each["name"]
            if each["kind"] == "text":
                prefix = f"{name}: " if len(form["features"]) > 1 else ""
                self.columns[name] = TextColumn(each, prefix)
                features[name] = DocumentFeature(name, None)
            else:
                features[name] = build_feature(each, first_weight)
        is_one_domain = len({bool(column.most) for column in self.columns.values()}) == 1
        need(is_one_domain, "most: only some columns of text have it", MALFORMED)
        super().__init__(outcomes, features)

    @cached_property
    def text_domain(self) -> str:
        columns = self.columns.values()
        if all(column.most for column in columns):
            return "any counts"
        terms_are_words = all(
            c.is_of_words and c.sizes[-1] == 1 and not c.may_join_words for c in columns
        )
        return "deletions" if terms_are_words else "lower counts"

    @cached_property
    def term_names(self) -> set[str]:
        return {c.name_of(term) for c in self.columns.values() for term in c.weights}

    def has_feature(self, name: str) -> bool:
        return name in self.term_names or (name in self.features and name not in self.columns)

    def is_whole_number(self, name: str) -> bool | None:
        return True if name in self.term_names else super().is_whole_number(name)

    def rounding_growth(self, cells: Cells) -> int:
        size = sum(len(c.terms(cells[n])) + sum(c.most.values()) for n, c in self.columns.items())
        return max(1, -(-size // TERMS_PER_ROUNDING_ERROR)) ** 2

    def in_terms(self, cells: Cells) -> InTerms:
        forms = [each for each in self.form["features"] if each["kind"] != "text"]
        own_cells: dict[str, Cell] = {each["name"]: cells[each["name"]] for each in forms}
        counts = {}
        for name, column in self.columns.items():
            for term, count in column.counts(cells[name]).items():
                forms.append(column.feature_form(term, count))
                counts[column.name_of(term)] = count
        own_cells.update((name, str(count)) for name, count in counts.items())
        if not forms:
            zero = times_each(self.form["bias"], Fraction(0))
            forms.append(count_form("(no known words)", [count_piece(0, 0, zero, zero)]))
            own_cells["(no known words)"] = "0"
        without_repeats((each["name"], each) for each in forms)
        error = self.rounding_error * self.rounding_growth(cells)
        outcomes = self.outcomes._replace(rounding_error=error)
        model = self.build(outcomes, {**self.form, "features": forms})
        model.limits = self.limits
        return InTerms(model, own_cells, counts)

    def predict(self, cells: Cells, among: Collection[str]) -> str:
        row = self.in_terms(cells)
        return row.model.predict(row.cells, among)


def first_weight(weight: Fraction | list[Fraction]) -> Fraction:
    return weight[0] if isinstance(weight, list) else weight


class EditedRow:
    """A row of a model with text, with the documents that an action has edited."""

    def __init__(self, model: TextModel, cells: Cells, action: Record) -> None:
        self.model = model
        self.cells = cells
        self.action = action
        self.edited: dict[str, str] = typed(action.get("edited", {}), dict)
        need(self.edited.keys() <= model.columns.keys(), "edited: not a column of documents")
        self.before = model.in_terms(cells).counts
        self.after = model.in_terms({**cells, **self.edited})

    def check_nothing_was_added(self) -> None:
        """But for spaces, which may take a word's place."""
        for name, document in self.edited.items():
            rest = iter(str(self.cells[name]))
            need(all(char in rest for char in document.replace(" ", "")), "edited: it adds text")

    def check_counts_are_the_changes(self, row: BinaryRow) -> None:
        wanted: dict[str, object] = dict(self.before)
        for name in self.action["changes"].keys() & self.before.keys():
            wanted[name] = row.model.features[name].value_of(self.action["changes"][name])
        found = {**dict.fromkeys(self.before, 0), **self.after.counts}
        need(found == wanted, "edited: its counts are not those of the changes")

    def check_deletion(self, row: BinaryRow) -> None:
        deleted = typed(self.action["deleted"], dict)
        need(deleted.keys() == self.edited.keys(), "deleted: not of the edited columns")
        for name, document in self.edited.items():
            column = self.model.columns[name]
            words, gone = column.words(self.cells[name]), set(typed_list(deleted[name], str))
            left = [word for word in words if word not in gone]
            need(gone <= set(words) and column.words(document) == left, "deleted: other words")

        immutable, rise_only, fall_only = (self.action[key] for key in CONSTRAINT_KEYS)
        for name in {*immutable, *rise_only, *fall_only}:
            rise = self.after.counts.get(name, 0) - self.before.get(name, 0)
            may_rise = name not in immutable and name not in fall_only
            may_fall = name not in immutable and name not in rise_only
            need((rise <= 0 or may_rise) and (rise >= 0 or may_fall), "deleted: it is not allowed")

        (rival,) = (label for label in row.model.classes if label != row.prediction)
        score = self.after.model.score
        lead = score(rival, self.after.cells) - score(row.prediction, self.after.cells)
        need(lead > rounding_band(row), "edited: it does not clear")


def check_text_action(model: TextModel, cells: Cells, row: BinaryRow, action: Record) -> set[str]:
    """`cells` has the documents, and `row` their terms. Returns the further keys that it dealt with."""
    for key in CONSTRAINT_KEYS:
        names = typed_list(action[key], str)
        need(all(map(model.has_feature, names)), f"{key}: a feature is unknown")
    edits = EditedRow(model, cells, action)
    if model.text_domain != "any counts" or action["outcome"] == "deletion":
        edits.check_nothing_was_added()
    if action["outcome"] in ("deletion", "undecided"):
        has_changes = any(typed(action[key], dict) for key in ("changes", "before", "steps"))
        need(not has_changes, "changes: there are none with this outcome")
        if action["outcome"] == "undecided":
            return set()
        edits.check_deletion(row)
        return {"edited", "deleted"}

    terms_are_words = all(
        c.is_of_words and c.sizes[-1] == 1 and not c.may_join_words for c in model.columns.values()
    )
    need(terms_are_words, "outcome: with phrases, counts do not show what an edit can do")
    present = {key: [n for n in action[key] if n in row.cells] for key in CONSTRAINT_KEYS}
    check_action(row, {**action, **present})
    edits.check_counts_are_the_changes(row)
    return {"edited"} if action["changes"] else set()
