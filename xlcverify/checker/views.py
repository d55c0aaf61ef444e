"""A model with links or derived columns, and its *view*, which the claims are about.

A model file and a row have one entry for each column. In the view, the columns of a link are one
feature, in the place of the earliest of them, and derived columns are gone. It gives every possible
row the same scores, and is a model of one of the other kinds, so all their arguments apply to it.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from fractions import Fraction

from xlcverify.checker.actions import rounding_band
from xlcverify.checker.derived import DerivedColumn
from xlcverify.checker.features import Cell, Feature, NumericFeature
from xlcverify.checker.findings import (
    MALFORMED,
    UNCONFIRMED,
    Json,
    Record,
    need,
    only_keys,
    typed,
    typed_list,
    typed_or_null,
    without_repeats,
)
from xlcverify.checker.joint_formulas import formula_form, operand_of
from xlcverify.checker.links import NO_OTHER_SPELLINGS, LinkedFeature, link_of
from xlcverify.checker.model import Cells, Model, Outcomes, Row
from xlcverify.checker.trees import goes_to_yes


def dependence_form(spec: Record) -> Record:
    """Those of a model file's `links`, `derived` and `suspected` that are not empty."""
    links = typed_list(spec.get("links", []), dict)
    for link in links:
        only_keys(link, {"columns", "combinations"})
        typed_list(link["columns"], str)
        for cells in typed_list(link["combinations"], list):
            for cell in cells:
                typed_or_null(cell, str)
    suspected = typed_list(spec.get("suspected", []), dict)
    for suspicion in suspected:
        only_keys(suspicion, {"columns", "finding", "option"})
        typed_list(suspicion["columns"], str)
    formulas = typed(spec.get("derived", {}), dict)
    derived = {name: formula_form(formula) for name, formula in formulas.items()}
    entries = {"links": links, "derived": derived, "suspected": suspected}
    return {key: entry for key, entry in entries.items() if entry}


def bias_with(bias: Json, derived: Record) -> Json:
    """A derived column has one weight for every value, which joins the bias."""
    weight = derived["missing"]
    is_constant = derived["kind"] == "categorical" and weight is not None
    is_constant = is_constant and all(
        own == weight for own in (derived["other"], *derived["weights"].values())
    )
    need(is_constant, f"{derived['name']}: it is derived, and has an effect", MALFORMED)
    if isinstance(bias, list):
        return [own + added for own, added in zip(bias, weight)]
    return bias + weight


def split_in_view(node: Json, link_by_column: Mapping[str, LinkedFeature]) -> Json:
    """A split on a linked column sends each combination the way of its value in that column."""
    if isinstance(node, Fraction) or node["feature"] not in link_by_column:
        return node
    link = link_by_column[node["feature"]]
    place = link.names.index(node["feature"])
    column = link.columns[place]
    codes = column.codes if isinstance(column, NumericFeature) else {}
    among = {
        label
        for label, values in link.combinations.items()
        if goes_to_yes(node, None if values[place] in codes else values[place])
    }
    return {**node, "feature": link.name, "below": None, "among": among}


class ColumnModel(Model):
    """Its `features` are the columns. `build` makes a model of the form of a view."""

    def __init__(
        self,
        outcomes: Outcomes,
        columns: Mapping[str, Feature],
        form: Record,
        build: Callable[[Record], Model],
    ) -> None:
        formulas = form.get("derived", {})
        need(formulas.keys() <= columns.keys(), "a derived column is unknown", MALFORMED)
        free = {name: column for name, column in columns.items() if name not in formulas}
        rules = form.get("cell_rules", {})
        self.derived = {
            name: DerivedColumn(name, own, free, rules.get(name)) for name, own in formulas.items()
        }
        super().__init__(outcomes, {**columns, **self.derived})
        self.form = form
        self.build = build
        self.links = [
            link_of([free[name] for name in link["columns"]], link["combinations"])
            for link in form.get("links", [])
        ]
        self.view = self.view_with(self.links)

    def feature_form(self, link: LinkedFeature, place: int) -> Record:
        if "trees" in self.form:
            domain = {"categories": list(link.terms), "other": False, "missing": False}
            return {"name": link.name, "kind": "category", "labels": NO_OTHER_SPELLINGS, **domain}
        columns = [self.form["features"][self.positions[name]] for name in link.names]
        # Curves are subtracted before they are rounded, so a class's own term would not be exact.
        has_curves = any(column["kind"] == "curved" for column in columns)
        need(len(self.classes) == 2 or not has_curves, "a link is not valid", MALFORMED)
        listed = self.form["links"][place]["combinations"]
        return {"name": link.name, "kind": "link", "columns": columns, "combinations": listed}

    def view_with(self, links: Sequence[LinkedFeature]) -> Model:
        link_by_column = without_repeats((name, link) for link in links for name in link.names)
        need(all(link.name not in self.features for link in links), "a name is repeated", MALFORMED)
        view = dict(self.form)
        features = {}
        for column in self.form["features"]:
            link = link_by_column.get(column["name"])
            if column["name"] in self.derived:
                if "trees" not in view:
                    view["bias"] = bias_with(view["bias"], column)
            elif link is None:
                features[column["name"]] = column
            elif link.name not in features:
                features[link.name] = self.feature_form(link, links.index(link))
        view["features"] = list(features.values())
        if "trees" in view:
            view["trees"] = [
                {**tree, "nodes": [split_in_view(node, link_by_column) for node in tree["nodes"]]}
                for tree in self.form["trees"]
            ]
        return self.build(view)

    def of_features(self) -> Model:
        return self.view

    def links_for(self, cells: Cells) -> list[LinkedFeature]:
        """Each link, with this row's combination."""
        return [link.widened_to(link.label_in(cells)) for link in self.links]

    def has_new_combination(self, cells: Cells) -> bool:
        return any(link.label_in(cells) not in link.terms for link in self.links)

    def in_view(self, cells: Cells) -> tuple[Model, Cells]:
        """An additive view widens itself for a new combination. Trees need their splits anew."""
        view = self.view
        if "trees" in self.form and self.has_new_combination(cells):
            view = self.view_with(self.links_for(cells))
        known: dict[str, Cell] = {link.name: link.label_in(cells) for link in self.links}
        known.update(cells)
        return view, {name: known[name] for name in view.features}

    def predict(self, cells: Cells, among: Collection[str]) -> str:
        view, own = self.in_view(cells)
        return view.predict(own, among)

    def with_derived_cells(self, cells: Cells, in_file: Collection[str]) -> Cells:
        filled = dict(cells)
        shifts = []
        joints = self.form.get("joint", [])
        operands = {
            name: operand_of(column.value_of(cells[name]))
            for name, column in self.features.items()
            if self.derived and name not in self.derived
        }
        for name, column in self.derived.items():
            value, own = column.computed(cells), cells[name]
            filled[name] = None if value is None else repr(float(value))
            if own is None and value is not None:
                reason = f"{name}: it is empty, and its formula has a value"
                need(name not in in_file, reason, UNCONFIRMED)
                reason = f"{name}: it is left out, and its formula lies at an edge"
                need(not column.is_at_an_edge(joints, operands), reason, UNCONFIRMED)
            if own is not None and (shift := column.shift_by(own, value)) is not None:
                shifts.append(shift)
        if shifts:
            doubt = sum(shifts, rounding_band(Row(self, filled)))
            reason = "a derived cell is rounded, and that may change the decision"
            need(self.room_at(filled) > doubt, reason, UNCONFIRMED)
        return filled

    def room_at(self, cells: Cells) -> Fraction:
        """How far each score can move before the decision may change."""
        view, own = self.in_view(cells)
        winner = view.predict(own, self.classes)
        lead = min(view.lead_at(own, winner, rival) for rival in self.classes if rival != winner)
        return lead if len(self.classes) == 2 else lead / 2

    def has_feature(self, name: str) -> bool:
        return self.view.has_feature(name)

    def feature_with(self, column: str) -> str | None:
        if column in self.derived:
            return None
        return next((link.name for link in self.links if column in link.names), column)
