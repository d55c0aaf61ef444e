"""The check that ends every import: the exact model against the estimator's own answers.

It runs on the user's data and on probes, in two passes. One takes every row, a column at a time.
The other sends rows through the same reader that ``explain`` uses, since a model is only as right
as the way in which its rows are read. That reader is exact and slow, so of a large table it gets
a row for each distinct category and then a seeded choice.

The exact model is evaluated in float64 here, so the two may differ by twice the rounding bound.
"""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from xlcverify.formats.tables.containers import Form, given_rows
from xlcverify.formats.tables.frames import bound_rows
from xlcverify.importers.float_scores import ReadRows, SampleRows, float_scores
from xlcverify.importers.probes import probes
from xlcverify.importers.sample import Column, Sample
from xlcverify.model.classifier import Model, Value
from xlcverify.model.rows import RawRow, read_row
from xlcverify.support.errors import ImportNotice, InputError
from xlcverify.support.text import plural, quoted

_CHUNK_CELLS = 1 << 24
_READER_CELLS = 50_000
_READER_ROWS = 3  # At least this many, however wide they are.
_DISTINCT_VALUES = 1000  # A column with more is no column of categories.


@dataclass(frozen=True)
class Original:
    """The estimator's own scores of a table, a column each if there are several, and its class's index."""

    scores: Callable[[Any], Any]
    decisions: Callable[[Any], Any]


@dataclass(frozen=True)
class Imported:
    """A model, with the estimator and the data to check it against."""

    model: Model
    original: Original
    sample: Sample


class UnfitError(InputError):
    """The estimator raised an error of its own."""


class DisagreementError(InputError):
    """The exact model and the estimator gave different answers."""


@contextmanager
def asking(what: str) -> Iterator[None]:
    """Around calls to the estimator, whose code may raise anything."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # noqa: BLE001
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        raise UnfitError(
            f"the estimator cannot take {what} ({reason}); give rows that it can predict"
        ) from None


def _answers(original: Original, table: Any, what: str) -> tuple[Column, Column]:
    with asking(f"the {what}s"):
        scores = np.asarray(original.scores(table), float)
        return scores, np.asarray(original.decisions(table)).astype(int)


def _own_answers(original: Original, sample: Sample, what: str) -> tuple[Column, Column]:
    """On the user's own table. If the estimator takes no such table, on the same values in another."""
    if sample.given is not None:
        try:
            return _answers(original, sample.given, what)
        except UnfitError:
            pass
    return _answers(original, sample.table(), what)


def _compare(
    model: Model, ours: Column, answers: tuple[Column, Column], what: str, places: Sequence[int]
) -> None:
    theirs, decisions = answers[0].reshape(ours.shape), answers[1]
    allowed = 2 * float(model.rounding_error or 0)
    rivals = ours if len(model.scores) > 1 else np.column_stack([-ours, ours])
    behind = rivals.max(axis=1) - rivals[np.arange(len(ours)), decisions]
    wrong = ~(np.abs(ours - theirs) <= allowed).all(axis=1) | (behind > 2 * allowed)
    if wrong.any():
        row = int(wrong.argmax())
        exact, own = (", ".join(f"{x:.17g}" for x in scores[row]) for scores in (ours, theirs))
        raise DisagreementError(
            f"the import failed its check on {what} {places[row] + 1}: the exact model scores {exact}, and the "
            f"estimator {own} for {quoted(model.classes[decisions[row]])}, where rounding allows "
            f"{allowed:.2g}; check that the data has the types that it was fitted with"
        )


def check_columns(model: Model, original: Original, sample: Sample, what: str) -> None:
    step = len(sample) if sample.sparse else max(1, _CHUNK_CELLS // len(sample.names))
    for start in range(0, len(sample), step):
        places = range(start, min(start + step, len(sample)))
        part = sample if len(places) == len(sample) else sample.rows(places)
        answers = _own_answers(original, part, what)
        ours = float_scores(model, SampleRows(model, part))
        _compare(model, ours, answers, what, places)


def _rows_to_read(model: Model, sample: Sample) -> list[int]:
    import pandas as pd

    most = max(_READER_ROWS, _READER_CELLS // len(sample.names))
    chosen: dict[int, None] = {}
    for index, name in enumerate(sample.names):
        if len(sample) <= most or len(chosen) >= most:
            break
        if name not in model.unused:
            firsts = pd.Series(sample.column(index)).drop_duplicates().index
            chosen |= dict.fromkeys(firsts if len(firsts) <= _DISTINCT_VALUES else ())
    chosen |= dict.fromkeys(np.random.default_rng(0).permutation(len(sample))[:most].tolist())
    return sorted(list(chosen)[:most])


def _as_explain_reads(model: Model, sample: Sample) -> Iterator[RawRow]:
    """The user's table keeps its own labels, unless the features were given other names."""
    rows = given_rows(sample.table() if sample.given is None else sample.given)
    # The estimator is given these values in a form that it takes, whichever the table has.
    rows = (row._replace(form=Form()) for row in rows)
    labels = [] if sample.given is None else getattr(sample.given, "columns", [])
    if sample.given is None or any(isinstance(label, str) for label in labels):
        rows = (row._replace(names=sample.names) for row in rows)
    return bound_rows(rows, model, None, alike=True)


def _check_reading(
    model: Model, original: Original, sample: Sample, what: str, raws: Iterable[tuple[int, RawRow]]
) -> list[str]:
    """Each raw row comes with its place in the sample. Returns why any were refused."""
    read: dict[int, tuple[Value, ...]] = {}
    refusals = []
    for place, raw in raws:
        try:
            read[place] = read_row(model, raw).values
        except InputError as error:
            refusals.append(str(error))
    if not read:
        raise InputError(f"the model could read none of the {what}s: {refusals[0]}")
    ours = float_scores(model, ReadRows(model, list(read.values())))
    _compare(model, ours, _own_answers(original, sample.rows(list(read)), what), what, list(read))
    return refusals


def check_reading(model: Model, original: Original, sample: Sample, what: str) -> list[str]:
    """The second pass alone. Returns why any rows were refused."""
    places = _rows_to_read(model, sample)
    raws = (
        RawRow(place + 1, raw.cells, f"{what} {place + 1}", error=raw.error, typed=raw.typed)
        for place, raw in zip(places, _as_explain_reads(model, sample.rows(places)), strict=True)
    )
    return _check_reading(model, original, sample, what, zip(places, raws, strict=True))


def _notify(refusals: Sequence[str]) -> None:
    if refusals:
        warnings.warn(
            f"explain will refuse at least {plural(len(refusals), 'row')} of the data: {refusals[0]}",
            ImportNotice,
            stacklevel=2,
        )


def check_file(imported: Imported, raws: Iterable[RawRow]) -> None:
    """``raws`` are the rows of the file that the sample was made from."""
    model, sample = imported.model, imported.sample
    chosen = set(_rows_to_read(model, sample))
    placed = ((place, raw) for place, raw in enumerate(raws) if place in chosen)
    _notify(_check_reading(model, imported.original, sample, "data row", placed))


def check(model: Model, original: Original, sample: Sample, *, with_data: bool = True) -> None:
    if with_data:
        check_columns(model, original, sample, "data row")
        _notify(check_reading(model, original, sample, "data row"))
    probed = probes(model, sample)
    check_columns(model, original, probed, "probe")
    # A probe may well be a float where the data has integers.
    if model.reading.types:
        model = replace(model, reading=replace(model.reading, types={}))
    check_reading(model, original, probed, "probe")
