"""A record gives its witnesses and its change by column. Here they are put by the features of the view.

On the way, every cell of a derived column is computed again, and every combination of linked
columns is looked up. So each row, witness and change that the other parts see is a possible row.
"""

from __future__ import annotations

from collections.abc import Sequence

from xlcverify.checker.findings import Record, need, typed, typed_list
from xlcverify.checker.links import LinkedFeature
from xlcverify.checker.model import Cells, Row
from xlcverify.checker.views import ColumnModel


class RowByColumn:
    def __init__(self, model: ColumnModel, cells: Cells) -> None:
        Row(model, cells)  # This refuses a cell that is outside its column's domain or limits.
        for name, column in model.derived.items():
            is_fresh = column.value_of(cells[name]) == column.computed(cells)
            need(is_fresh, f"cells: {name} is not what its formula gives")
        self.model = model
        self.cells = cells
        self.links = model.links_for(cells)

    def links_among(self, changes: Record) -> Sequence[LinkedFeature]:
        return [link for link in self.links if not changes.keys().isdisjoint(link.names)]

    def by_feature(self, key: str, stated: object) -> Record:
        """A linked column that is left out keeps the row's cell."""
        changes = typed(stated, dict)
        for name in changes:
            need(name in self.cells, f"{key}: {name} is no column")
            need(name not in self.model.derived, f"{key}: {name} is derived, and cannot be set")
        found = dict(changes)
        for link in self.links_among(changes):
            label = link.label_in({**self.cells, **changes})
            need(label in link.terms, f"{key}: {link.name} = {label} is not a listed combination")
            found = {name: cell for name, cell in found.items() if name not in link.names}
            found[link.name] = label
        return found

    def check_derived_after(self, changes: Record, stated: Record) -> None:
        """An action states the new cell of just those derived columns that it moves."""
        need(stated.keys() <= self.model.derived.keys(), "derived: one is no derived column")
        for name, column in self.model.derived.items():
            value = column.computed({**self.cells, **changes})
            is_moved = value != column.value_of(self.cells[name])
            need(is_moved or name not in stated, f"derived: the changes do not move {name}")
            is_fresh = column.value_of(stated.get(name, self.cells[name])) == value
            need(is_fresh, f"derived: {name} is not what its formula gives")

    def action_in_view(self, stated: object) -> Record:
        action = dict(typed(stated, dict))
        changes, before = typed(action["changes"], dict), typed(action["before"], dict)
        action["changes"] = self.by_feature("changes", changes)
        need(before.keys() == changes.keys(), "before: not the row's cells")
        action["before"] = self.by_feature("before", before)
        self.check_derived_after(changes, typed(action.pop("derived", {}), dict))
        return action

    def no_flip_in_view(self, stated: object) -> Record:
        found = dict(typed(stated, dict))
        if "changes" in found:
            changes = typed(found["changes"], dict)
            found["changes"] = self.by_feature("no_flip", changes)
            self.check_derived_after(changes, typed(found.pop("derived", {}), dict))
        return found

    def record_in_view(self, result: Record) -> Record:
        found = dict(result)
        if "changes" in result:
            found["changes"] = self.by_feature("changes", result["changes"])
        if "witnesses" in result:
            found["witnesses"] = [
                {**witness, "changes": self.by_feature("witnesses", witness["changes"])}
                for witness in typed_list(result["witnesses"], dict)
            ]
        if "no_flip" in result:
            found["no_flip"] = self.no_flip_in_view(result["no_flip"])
        if "action" in result:
            found["action"] = self.action_in_view(result["action"])
        return found
