"""The check on a changed row. It is read as any row is, and then put to the oracles."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction

from xlcverify.claims.condition_text import equality
from xlcverify.claims.counterfactuals import Counterfactual
from xlcverify.claims.verdicts import Obligation
from xlcverify.formats.claims.stated import Stated, StatedCounterfactual
from xlcverify.model.classifier import Model, Value
from xlcverify.model.derived import contradiction, derived_cell
from xlcverify.model.float_widths import lead_at
from xlcverify.model.rows import RawRow, Row, read_cell, read_row
from xlcverify.model.text.words import in_words
from xlcverify.model.view import values_in_view
from xlcverify.support.bit_sets import mask_of
from xlcverify.support.errors import located
from xlcverify.support.text import literal, quoted
from xlcverify.tasks.case import Case
from xlcverify.tasks.verify.close_minimality import warn_of_close_minimality
from xlcverify.tasks.verify.explanations import stated_prediction

_PLACE = "the changed row"
_OF_MINIMALITY = {"local": "changes-minimal", "subset": "cxp-minimal", "smallest": "cxp-smallest"}


def _with_changes(case: Case, changes: Mapping[int, object]) -> RawRow:
    """A derived column that is not among the changes is left out, and so follows its formula."""
    model = case.subject.model
    derived = model.dependence.derived
    cells: list[object] = [
        changes.get(index, None if name in derived else own)
        for index, (name, own) in enumerate(
            zip(model.feature_names, case.as_read.cells(), strict=True)
        )
    ]
    names = (model.feature_names[index] for index in changes)
    return RawRow(0, cells, _PLACE, derived_in_table=tuple(filter(derived.__contains__, names)))


def _sources(model: Model, raw: RawRow) -> dict[str, Value]:
    """The values of the columns that are not derived."""
    values = {}
    for feature, cell in zip(model.features, raw.cells, strict=True):
        if feature.name not in model.dependence.derived:
            with located(f"{_PLACE}, column {quoted(feature.name)}"):
                values[feature.name] = read_cell(model, feature, cell, typed=raw.typed)
    return values


def _with_fresh_derived(case: Case, raw: RawRow) -> RawRow:
    """A cell that its formula contradicts refutes the claim. The other checks go on without it."""
    model = case.subject.model
    if raw.error is not None or not model.dependence.derived:
        return raw
    cells, sources = list(raw.cells), _sources(model, raw)
    for name, formula in model.dependence.derived.items():
        index, fresh = model.feature_names.index(name), derived_cell(formula, sources)
        with located(f"{_PLACE}, column {quoted(name)}"):
            why = contradiction(model, name, cells[index], fresh)
        if why is not None:
            detail = f"{literal(name)} is derived, and no possible row has its cell: {why}"
            case.ledger.obligations.append(
                Obligation("changes-derived", "refuted", "model", detail, {"feature": name})
            )
            cells[index] = fresh
        elif name in raw.derived_in_table:
            continue
        elif fresh == case.as_read.values[index]:
            cells[index] = fresh  # It stays as it is, even at an edge.
        else:
            again = equality(name, fresh)
            case.warnings.append(
                f"the changes are judged with a derived column computed again: {again}"
            )
    return replace(raw, cells=cells)


def _changed_row(case: Case, said: StatedCounterfactual) -> Row:
    raw = _with_changes(case, said.changes) if said.whole is None else said.whole
    return read_row(case.subject.model, _with_fresh_derived(case, replace(raw, place=_PLACE)))


def _lead(case: Case, scored: Row) -> Fraction:
    """How far each score can move before the changed row is judged otherwise."""
    model, rival = scored.model, case.subject.versus
    if rival is None or len(model.scores) == 1:
        return lead_at(model, scored.values)
    places = (model.classes.index(model.class_named(name)) for name in (case.prediction, rival))
    own, other = (model.scores[place].at(scored.values) for place in places)
    return abs(own - other) / 2


def _moved(case: Case, changed: Row) -> int:
    pairs = zip(case.row.values, values_in_view(case.subject.model, changed.values), strict=True)
    return mask_of(index for index, (old, new) in enumerate(pairs) if old != new)


def _warn_of_doubts(case: Case, changed: Row) -> None:
    """Of how its cells were read, and of what the float model or real people may make of it."""
    model = case.subject.model
    new = (warning for warning in changed.warnings if warning not in case.row.warnings)
    case.warnings += [f"in {_PLACE}, {warning}" for warning in new]
    scored = in_words(changed)
    error = scored.model.rounding_error
    if error and _lead(case, scored) <= error:
        case.warnings.append(
            f"{_PLACE} is within the float model's rounding error of the boundary, "
            "so the original estimator may differ there"
        )
    if not model.has_text:
        case.warn_of_suspicions("the change", [_moved(case, changed)])


def check_counterfactual(case: Case, claim: Stated) -> None:
    said = claim.counterfactual
    if said is None:
        return
    changed = _changed_row(case, said)
    counterfactual = Counterfactual(changed.values, said.label, said.minimal)
    findings = case.ledger.confirm([stated_prediction(case, claim), counterfactual])
    if findings.confirmed("changes-possible"):
        _warn_of_doubts(case, changed)
    if said.minimal is not None and findings.confirmed(_OF_MINIMALITY[said.minimal]):
        values = values_in_view(case.subject.model, changed.values)
        warn_of_close_minimality(case, values, _moved(case, changed), said.minimal)
