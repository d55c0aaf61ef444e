"""AXps and CXps in a model with several classes, or with trees.

Each class other than the prediction is a *rival*. A *versus row* is the row in the model that has
only the predicted class and one rival. The prediction is kept exactly if it beats every rival, so a
set is sufficient exactly if it is so in every versus row.

A superset of a sufficient set is sufficient, so a set has no feature to spare if it fails without
each single one; and likewise for a set whose release allows another class. The proofs in
"completeness" and "attribution" then apply unchanged.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from functools import partial

from xlcverify.checker.attribution import check_attribution, tally_of_list
from xlcverify.checker.binary import BinaryRow
from xlcverify.checker.completeness import check_complete
from xlcverify.checker.explanations import Listed
from xlcverify.checker.findings import (
    FALSE,
    UNCONFIRMED,
    Finding,
    Record,
    need,
    only_keys,
    typed,
    typed_list,
)
from xlcverify.checker.model import Cells, FeatureSet, Model, Row
from xlcverify.checker.records import Entry, check_conditions, check_verdict

SetTest = Callable[[FeatureSet], bool]


class RowWithRivals(Row):
    """A row whose prediction must beat each of the other classes in `among`.

    With trees, it keeps the sets that case splits have `proved_sufficient`, and the features that
    each scored witness has `changed`. For complete lists, those answer every question without a search.
    """

    def __init__(self, model: Model, cells: Cells, among: Collection[str]) -> None:
        super().__init__(model, cells)
        self.among = among
        self.proved_sufficient: list[FeatureSet] = []
        self.changed: list[FeatureSet] = []
        self.prediction = model.predict(cells, among)
        rivals = [label for label in among if label != self.prediction]
        self.versus_rows = {
            rival: model.versus_row(cells, self.prediction, rival) for rival in rivals
        }
        self.is_additive = all(
            isinstance(versus, BinaryRow) for versus in self.versus_rows.values()
        )

    def is_sufficient(self, fixed: Collection[str]) -> bool:
        if self.proved_sufficient:
            given = frozenset(fixed)
            if any(map(given.issuperset, self.proved_sufficient)):
                return True
            if any(map(given.isdisjoint, self.changed)):
                return False
        return all(versus.is_sufficient(fixed) for versus in self.versus_rows.values())

    def allows_another_class(self, released: FeatureSet) -> bool:
        return not self.is_sufficient(self.cells.keys() - released)

    def condition_holds(self, name: str, condition: str) -> bool:
        return all(versus.condition_holds(name, condition) for versus in self.versus_rows.values())

    def check_in_domain(self, changes: Record) -> None:
        for name, cell in changes.items():
            domain = self.readings[name].domain
            domain.term(domain.value_of(cell))

    def class_with(self, changes: Record) -> str:
        changed = {**self.cells, **changes}
        need(not self.model.is_excluded(changed, self.cells), "changes: they meet an exclusion")
        return self.model.predict(changed, self.among)


def check_against_rivals(row: RowWithRivals, entry: Entry) -> None:
    """The searches come late, because with trees they may end unconfirmed."""
    result = entry.result
    axps = [row.model.feature_set("axps", names) for names in typed(result["axps"], list)]
    cxps = [row.model.feature_set("cxps", names) for names in typed(result["cxps"], list)]
    check_conditions(row, result, frozenset().union(*axps))
    check_verdict(result, ("complete", "exact"))
    check_changes_against_rivals(row, typed(result["changes"], dict), cxps)
    witnesses = typed_list(result.get("witnesses", []), dict)
    if "witnesses" in result:
        check_witnesses(row, witnesses, cxps)

    has_certificate = entry.certificate["tree"] is not None
    if result["complete"]:
        need(axps and (cxps or axps == [frozenset()]), "complete: a list is empty")
        for sets in (axps, cxps):
            is_smallest = all(len(sets[0]) <= len(names) for names in sets)
            need(is_smallest, "axps, cxps: one does not start with a smallest")
        if has_certificate:
            listed = Listed(set(map(row.model.mask_of, axps)), set(map(row.model.mask_of, cxps)))
            covers = partial(leaf_holds_a_listed_set, row, listed)
            check_complete(entry.certificate, len(row.cells), listed, covers)
        check_attribution(result, tally_of_list(row.model.features, result["axps"]))
    check_each_is_minimal("axps", axps, row.is_sufficient)
    check_each_is_minimal("cxps", cxps, row.allows_another_class)

    need(
        has_certificate or not result["complete"], "complete: there is no certificate", UNCONFIRMED
    )
    for witness in witnesses:
        only_keys(witness, {"changes", "prediction"}, UNCONFIRMED)


def check_each_is_minimal(key: str, sets: Sequence[FeatureSet], is_enough: SetTest) -> None:
    need(len(set(sets)) == len(sets), f"{key}: a set is repeated")
    for names in sets:
        if not is_enough(names) or any(is_enough(names - {name}) for name in sorted(names)):
            raise Finding(FALSE, f"{key}: {sorted(names)} is not one")


def leaf_holds_a_listed_set(row: RowWithRivals, listed: Listed, fixed: int, released: int) -> bool:
    """Whether a listed AXp is among the fixed features, or a listed CXp among the released ones.

    Without trees, one subset is found by dropping features, and complete lists must have it. So the
    time for a leaf does not grow with the lists. With trees, a search costs more than reading them.
    """
    if not row.is_additive:
        holds_an_axp = any(axp & fixed == axp for axp in listed.axps)
        return holds_an_axp or any(cxp & released == cxp for cxp in listed.cxps)
    model = row.model
    if row.is_sufficient(model.names_in(fixed)):
        return model.mask_of(shrunk(model.names_in(fixed), row.is_sufficient)) in listed.axps
    return model.mask_of(shrunk(model.names_in(released), row.allows_another_class)) in listed.cxps


def shrunk(names: Sequence[str], is_enough: SetTest) -> FeatureSet:
    kept = frozenset(names)
    for name in names:
        fewer = kept - {name}
        if is_enough(fewer):
            kept = fewer
    return kept


def check_changes_against_rivals(
    row: RowWithRivals, changes: Record, cxps: Sequence[FeatureSet]
) -> None:
    if not changes:
        return
    row.check_in_domain(changes)
    need(changes.keys() >= frozenset().union(*cxps), "changes: one is absent")
    for cxp in cxps:
        found = row.class_with({name: changes[name] for name in cxp})
        need(found != row.prediction, "changes: a CXp's do not change the prediction")


def check_witnesses(
    row: RowWithRivals, witnesses: Sequence[Record], cxps: list[FeatureSet]
) -> None:
    changed = [frozenset(typed(witness["changes"], dict)) for witness in witnesses]
    need(changed == cxps, "witnesses: not one for each CXp, with its features")
    for witness in witnesses:
        row.check_in_domain(witness["changes"])
        found = row.class_with(witness["changes"])
        need(witness["prediction"] == found != row.prediction, f"witnesses: one gets {found}")
        row.changed.append(frozenset(witness["changes"]))
