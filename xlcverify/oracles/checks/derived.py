"""The cells that a suggested change gives to derived columns are the values of their formulas."""

from collections.abc import Mapping
from fractions import Fraction
from functools import partial

from xlcverify.claims.condition_text import equality
from xlcverify.claims.statements import Action
from xlcverify.claims.subjects import RowSubject
from xlcverify.oracles.checks.inquiry import Inquiry
from xlcverify.oracles.columns import action_cells
from xlcverify.oracles.findings import RefutedError
from xlcverify.oracles.meaning.joints import Node, UndefinedError, known_of, span_of
from xlcverify.oracles.meaning.stored import columns_of, formula_of, view_of
from xlcverify.oracles.meaning.values import Cell, Value
from xlcverify.support.errors import InputError
from xlcverify.support.numbers import parse_number
from xlcverify.support.text import literal, plural


def value_at(formula: Node, columns: Mapping[str, Value]) -> float | None:
    """None if a column that it needs is missing, or if it has no finite value."""
    try:
        known = {leaf.column: known_of(columns[leaf.column]) for leaf in formula.leaves()}
        span = span_of(formula, known)
    except (UndefinedError, OverflowError):
        return None
    return None if span is None else span[0]


def stands_for(cell: Cell, value: float | None) -> bool:
    try:
        number: Fraction | None = None if cell is None else parse_number(cell)
        return value == (None if number is None else float(number))
    except (ValueError, OverflowError):
        return False


def _columns_after(subject: RowSubject, changes: Mapping[str, Cell]) -> dict[str, Value]:
    model = view_of(subject).columns
    columns = columns_of(subject)
    for name, cell in changes.items():
        place = model.names.index(name)
        try:
            value = model.features[place].read(cell)
            is_read = model.features[place].holds(value) or isinstance(value, Fraction)
        except InputError:
            is_read = False
        columns[name] = value if is_read else model.read_respelt(place, cell)
    return columns


def _moved_values(subject: RowSubject, changes: Mapping[str, Cell]) -> dict[str, float | None]:
    if not subject.model.dependence.derived:
        return {}
    before, after = columns_of(subject), _columns_after(subject, changes)
    moved = {}
    for name, stored in subject.model.dependence.derived.items():
        formula = formula_of(stored)
        if (value := value_at(formula, after)) != value_at(formula, before):
            moved[name] = value
    return moved


def _cell_of(value: float | None) -> Cell:
    return None if value is None else repr(value)


def moved_by(subject: RowSubject, changes: Mapping[str, Cell]) -> dict[str, Cell]:
    """The new cell of each derived column that these cells, which are by column, move."""
    return {name: _cell_of(value) for name, value in _moved_values(subject, changes).items()}


def are_fresh(subject: RowSubject, changes: Mapping[str, Cell], stated: Mapping[str, Cell]) -> str:
    moved = _moved_values(subject, changes)
    for name in sorted(moved.keys() | stated.keys()):
        if name not in moved:
            raise RefutedError(f"{literal(name)} is not a derived column that the changes move")
        if name not in stated or not stands_for(stated[name], moved[name]):
            raise RefutedError(f"after the changes, {equality(name, _cell_of(moved[name]))}")
    return f"the changes move {plural(len(moved), 'derived column')}, as printed"


def _fresh_after(subject: RowSubject, claim: Action, stated: Mapping[str, Cell]) -> str:
    return are_fresh(subject, action_cells(subject, claim, claim.changes), stated)


def check_derived(inquiry: Inquiry, claim: Action) -> None:
    subject = inquiry.subject
    may_move = bool(claim.changes and subject.model.dependence.derived)
    if claim.derived is not None and (claim.derived or may_move):
        needs = ("action-flips",) if claim.changes else ()
        check = partial(_fresh_after, subject, claim, claim.derived)
        inquiry.findings.settle("action-derived", "witness", check, needs)
