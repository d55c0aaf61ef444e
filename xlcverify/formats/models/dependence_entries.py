"""The keys ``links``, ``derived`` and ``suspected`` of a model file, to and from JSON."""

from collections.abc import Mapping
from typing import Any

from xlcverify.formats import strict_json as js
from xlcverify.formats.models.block_entries import formula_entry, formula_from_entry
from xlcverify.model.dependence import Dependence, Link, Suspicion
from xlcverify.support.errors import located

KEYS = ("links", "derived", "suspected")


def _names(value: object) -> tuple[str, ...]:
    return tuple(map(js.text, js.sequence(value)))


def _link(value: object) -> Link:
    entry = js.record(value, ("columns", "combinations"))
    combinations = (
        tuple(None if cell is None else js.text(cell) for cell in js.sequence(cells))
        for cells in js.sequence(entry["combinations"])
    )
    return Link(_names(entry["columns"]), tuple(combinations))


def _suspicion(value: object) -> Suspicion:
    entry = js.record(value, ("columns", "finding", "option"))
    return Suspicion(_names(entry["columns"]), js.text(entry["finding"]), js.text(entry["option"]))


def dependence_from_document(document: Mapping[str, Any]) -> Dependence:
    with located("'links'"):
        links = tuple(map(_link, js.sequence(document.get("links", []))))
    with located("'derived'"):
        formulas = js.mapping(document.get("derived", {}))
        derived = {name: formula_from_entry(formula) for name, formula in formulas.items()}
    with located("'suspected'"):
        suspected = tuple(map(_suspicion, js.sequence(document.get("suspected", []))))
    return Dependence(links, derived, suspected)


def dependence_entries(dependence: Dependence) -> dict[str, Any]:
    entries = {
        "links": [dict(vars(link)) for link in dependence.links],
        "derived": {name: formula_entry(formula) for name, formula in dependence.derived.items()},
        "suspected": [dict(vars(suspicion)) for suspicion in dependence.suspected],
    }
    return {key: entry for key, entry in entries.items() if entry}
