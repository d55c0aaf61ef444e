"""Scoring another explainer against a reference, row by row."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from xlcverify.engine import agreement
from xlcverify.formats.tables.attributions import Entry, read_attributions
from xlcverify.formats.tables.columns import Header
from xlcverify.formats.tables.decimals import Mark
from xlcverify.formats.tables.encoded_columns import features_of
from xlcverify.formats.tables.row_files import TableOptions
from xlcverify.model.classifier import require_distinct
from xlcverify.model.links import taken_apart
from xlcverify.results.comparison import Comparison
from xlcverify.support.errors import InputError, located
from xlcverify.support.text import plural, quoted, some, suggestion


def _paired(references: list[Entry], others: list[Entry]) -> list[tuple[Entry, Entry]]:
    """By row number if both have them, and otherwise in order."""
    if any(entry.row is None for entry in (*references, *others)):
        if len(references) != len(others):
            raise InputError(
                f"the reference has {plural(len(references), 'row')} and the attributions have "
                f"{len(others):,}; give the same rows in the same order"
            )
        return list(zip(references, others, strict=True))
    for entries in (references, others):
        require_distinct("row number", (str(entry.row) for entry in entries))
    by_row = {entry.row: entry for entry in others}
    if unmatched := by_row.keys() ^ {entry.row for entry in references}:
        raise InputError(
            f"row {min(row or 0 for row in unmatched)} is on one side only; give both the same rows"
        )
    return [(entry, by_row[entry.row]) for entry in references]


def _places(names: Sequence[str], known: Sequence[str]) -> list[int]:
    header, places = Header(known, names), []
    require_distinct("feature", names)
    for name in names:
        if (place := header.find(name)) is None:
            raise InputError(
                f"the reference has no feature {quoted(name)}{suggestion(name, known)}; rename or remove it"
            )
        places.append(place)
    return places


def _over(entry: Entry, names: Sequence[str]) -> Entry:
    if entry.values is None:
        return entry
    values = dict(zip(entry.names or (), entry.values, strict=True))
    return replace(entry, names=names, values=[values.get(name, 0.0) for name in names])


def _summed(entry: Entry, names: Sequence[str]) -> Entry:
    """With each of its names replaced by one of these, and the values of equal ones added up."""
    sums = dict.fromkeys(names, 0.0)
    if entry.values is None:
        return replace(entry, names=list(sums))
    for name, value in zip(names, entry.values, strict=True):
        sums[name] += value
    return replace(entry, names=list(sums), values=list(sums.values()))


def _over_the_same_terms(reference: Entry, other: Entry) -> tuple[Entry, Entry]:
    """The row's own terms, and any other to which the explainer gives something."""
    if other.names is None:
        raise InputError(f"{other.place}: each document has its own terms; give the values by name")
    with located(other.place):
        require_distinct("feature", other.names)
    spelt = other.names
    if other.of_text:  # LIME keeps a word's capitals, which most vectorisers drop.
        terms = set(reference.names or ())
        spelt = [n.lower() if n not in terms and n.lower() in terms else n for n in other.names]
    other = _summed(other, spelt)
    weights = other.values or [1.0] * len(other.names or ())
    given = (name for name, weight in zip(other.names or (), weights, strict=True) if weight)
    names = list(dict.fromkeys([*(reference.names or ()), *given]))
    return _over(reference, names), _over(other, names)


def _links_by_column(names: Sequence[str]) -> dict[str, str]:
    """The reference's name for each column that it has only inside a link."""
    links = {name: taken_apart(name) for name in names if name.startswith("(")}
    return {
        column: name
        for name, columns in links.items()
        for column in columns
        if column and len(columns) > 1 and column not in names
    }


def _with_links_joined(reference: Entry, other: Entry) -> Entry:
    """A link gets the sum of its columns' values, and is in a set if one of its columns is."""
    links = _links_by_column(reference.names or ())
    if other.names is None or links.keys().isdisjoint(other.names):
        return other
    with located(other.place):
        require_distinct("feature", other.names)
        for column, link in links.items():
            is_lacking = column not in other.names and link not in other.names
            if is_lacking and other.values is not None:
                raise InputError(f"it lacks {quoted(column)}; give one value for each column")
    return _summed(other, [links.get(name, name) for name in other.names])


def _with_columns_decoded(reference: Entry, other: Entry) -> Entry:
    """A feature gets the sum of its one-hot columns' values, and is in a set if one of them is."""
    if reference.names is None or other.names is None:
        return other
    features = (*reference.names, *_links_by_column(reference.names))
    with located(other.place):
        require_distinct("feature", other.names)
        return _summed(other, features_of(tuple(other.names), features))


def _measures(reference: Entry, other: Entry) -> dict[str, float | None]:
    if reference.of_text:
        reference, other = _over_the_same_terms(reference, other)
    else:
        other = _with_links_joined(reference, _with_columns_decoded(reference, other))
    if not reference.values:
        raise InputError(
            f"{reference.place}: the reference needs a value for each feature; give FFA records or a table"
        )
    true = agreement.normalised(reference.values)
    with located(other.place):
        places = list(range(len(other.values or ())))
        if other.names is not None and reference.names is not None:
            places = _places(other.names, reference.names)
        elif other.values is None:
            raise InputError(
                "the set names features and the reference does not; give it column names"
            )
        if other.values is None:
            return {
                "error": None,
                "kendall_tau": None,
                "rbo": None,
                "rbo_least_first": None,
                "hit": agreement.hit(true, places),
            }
        if len(places) != len(true):
            given = set(places)
            lacking = [
                name
                for i, name in enumerate(reference.names or ())
                if other.names and i not in given
            ]
            what = (
                f"lacks {some(lacking)}"
                if lacking
                else f"has {len(places)} values, and the reference {len(true)}"
            )
            or_else = ", or name any one-hot columns" if len(places) > len(true) else ""
            raise InputError(f"it {what}; give one value for each feature{or_else}")
    values = true.copy()
    values[places] = agreement.normalised(other.values)
    return {
        "error": agreement.error(true, values),
        "kendall_tau": agreement.kendall_tau(true, values),
        "rbo": agreement.rbo(true, values),
        "rbo_least_first": agreement.rbo(-true, -values),
        "hit": agreement.hit(true, agreement.top(values)),
    }


def compare(
    reference: Any,
    attributions: Any,
    *,
    weighted: bool = False,
    id_column: str | None = None,
    decimal: Mark | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Comparison:
    """Error, Kendall's tau, rank-biased overlap and hit share of ``attributions`` against ``reference``.

    Each may be results of ``ffa``, a file of them, a CSV file, a frame, an array, a list of dicts
    or a ``shap.Explanation``. ``attributions`` may also be LIME's explanations, or one set of
    feature names per row, and its one-hot columns are summed for each feature.
    ``weighted`` takes WFFA from results of ``ffa``. The other options say how a file is read.
    """
    options = TableOptions(id_column, decimal, encoding, sheet)
    references = read_attributions(reference, "the reference", weighted=weighted, options=options)
    features = references[0].names or ()
    names = [*features, *_links_by_column(features)]
    others = read_attributions(
        attributions, "the attributions", weighted=weighted, wanted=names, options=options
    )
    rows = tuple(
        {"row": ours.row or theirs.row or number} | _measures(ours, theirs)
        for number, (ours, theirs) in enumerate(_paired(references, others), 1)
    )
    inexact = sum(not entry.exact for entry in references)
    return Comparison(
        rows, (f"the reference is not exact on {plural(inexact, 'row')}",) if inexact else ()
    )
