"""Records give cells by column, and claims are about features. The two differ where columns are linked."""

from collections.abc import Mapping
from typing import Any

from xlcverify.formats import strict_json as js
from xlcverify.formats.claims.features import cell
from xlcverify.model.links import Linked
from xlcverify.model.rows import Row
from xlcverify.support.errors import located
from xlcverify.support.text import quoted


def _by_feature(row: Row, stated: object) -> dict[str, Any]:
    """A linked column that is left out keeps the row's value."""
    cells = dict(js.mapping(stated))
    for feature, label in zip(row.model.features, row.values, strict=True):
        if not isinstance(feature, Linked) or not any(p.name in cells for p in feature.parts):
            continue
        values = list(feature.values_in(str(label)))
        for place, part in enumerate(feature.parts):
            if part.name in cells:
                with located(f"column {quoted(part.name)}"):
                    values[place] = part.read(cell(cells.pop(part.name)))
        cells[feature.name] = feature.label_for(values)
    return cells


def _with_cells_by_feature(row: Row, stated: object) -> dict[str, Any]:
    entry = dict(js.mapping(stated))
    for key in ("changes", "before"):
        if entry.get(key) is not None:
            with located(f"'{key}'"):
                entry[key] = _by_feature(row, entry[key])
    return entry


def record_in_view(row: Row, record: Mapping[str, Any]) -> dict[str, Any]:
    """The record with one label in place of the cells of each link. The row is in the view."""
    found = _with_cells_by_feature(row, record)
    if found.get("action") is not None:
        found["action"] = _with_cells_by_feature(row, found["action"])
    if found.get("witnesses") is not None:
        witnesses = js.sequence(found["witnesses"])
        found["witnesses"] = [_with_cells_by_feature(row, witness) for witness in witnesses]
    return found
