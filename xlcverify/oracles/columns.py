"""What the oracles find about features, put by the user's columns, which differ where some are linked."""

from collections.abc import Mapping
from dataclasses import replace

from xlcverify.claims.statements import Action
from xlcverify.claims.subjects import RowSubject
from xlcverify.oracles.findings import Findings
from xlcverify.oracles.meaning.links import Linked, by_column
from xlcverify.oracles.meaning.stored import columns_of, model_of, values_of
from xlcverify.oracles.meaning.values import Cell


def put_by_column(subject: RowSubject, findings: Findings) -> None:
    """Rewrites the witnesses, and the points of counterexamples."""
    features = model_of(subject).features
    findings.changes = by_column(features, findings.changes)
    findings.witnesses = [
        (by_column(features, cells), label) for cells, label in findings.witnesses
    ]
    for place, obligation in enumerate(findings.obligations):
        evidence = obligation.counterexample
        if evidence and evidence.get("point"):
            point = by_column(features, evidence["point"])
            findings.obligations[place] = replace(
                obligation, counterexample={**evidence, "point": point}
            )


def _moved(subject: RowSubject, link: Linked, label: Cell) -> list[str]:
    row = columns_of(subject)
    cells = zip(link.columns, link.cells_of(label).values(), strict=True)
    return [column.name for column, cell in cells if column.read(cell) != row[column.name]]


def action_cells(subject: RowSubject, claim: Action, cells: Mapping[int, Cell]) -> dict[str, Cell]:
    """An action's new or old cells. Of a link, only the columns that the action moves are there."""
    features = model_of(subject).features
    found: dict[str, Cell] = {}
    for index, cell in cells.items():
        feature = features[index]
        if isinstance(feature, Linked):
            own = feature.cells_of(cell)
            label = claim.changes.get(index, str(values_of(subject)[index]))
            found |= {name: own[name] for name in _moved(subject, feature, label)}
        else:
            found[feature.name] = cell
    return found
