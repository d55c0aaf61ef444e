"""Scorecards as exact models: tables of points, and optbinning's own objects."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from xlcverify.api.dependence import declaring
from xlcverify.formats.models.points import is_table, read_points
from xlcverify.formats.tables.frames import rows_of
from xlcverify.formats.tables.row_files import TableOptions, read_rows
from xlcverify.importers import fidelity
from xlcverify.importers.dependence.declarations import Derived, Exclude, Links
from xlcverify.importers.optbinning import from_card, is_card
from xlcverify.model.classifier import Model
from xlcverify.model.grid import Grid
from xlcverify.model.numeric import number_of
from xlcverify.model.rows import read_row
from xlcverify.support.errors import ImportNotice, InputError, located


def _require_readable(model: Model, data: Any, options: TableOptions) -> None:
    if isinstance(data, str | os.PathLike):
        rows = read_rows(data, model, replace(options, sheet=None))  # The sheet is the card's.
    else:
        rows = rows_of(data, model)
    with located("the table cannot score the data"):
        for row in rows:
            read_row(model, row)


def _from_table(
    table: Any, cutoff: Fraction, classes: tuple[str, ...], data: Any, options: TableOptions
) -> Model:
    found = read_points(table, cutoff, classes, options, data)
    if data is not None:
        _require_readable(found.model, data, options)
    for note in found.notes:
        warnings.warn(note, ImportNotice, stacklevel=4)
    return found.model


def _not_a_scorecard(source: object) -> InputError:
    mend = "give a points table as a file, a frame or a dict, or optbinning's Scorecard"
    if type(source).__module__.startswith("toad.") and type(source).__name__ == "ScoreCard":
        mend = "give what its export(decimal=12) returns"
    return InputError(f"cannot import {type(source).__name__} as a scorecard; {mend}")


def scorecard_with(
    scorecard: Any,
    cutoff: object,
    data: Any,
    classes: Sequence[str],
    unseen: bool,
    options: TableOptions,
) -> Model:
    with located("the cut-off"):
        if (exact := number_of(cutoff, Grid())) is None:
            raise InputError("give a number")
    labels = tuple(map(str, classes))
    if len(labels) != 2 or isinstance(classes, str):
        raise InputError("give two classes: the one below the cut-off, and the one from it up")
    if is_table(scorecard):
        return _from_table(scorecard, exact, labels, data, options)
    if not is_card(scorecard):
        raise _not_a_scorecard(scorecard)
    model, original, sample = from_card(scorecard, exact, labels, data, unseen=unseen)
    fidelity.check(model, original, sample, with_data=data is not None)
    return model


def from_scorecard(
    scorecard: Any,
    cutoff: float | str | Fraction,
    X: Any = None,
    *,
    classes: Sequence[str] = ("declined", "approved"),
    unseen: bool = True,
    links: Links | None = None,
    exclude: Exclude | None = None,
    derived: Derived | None = None,
) -> Model:
    """The exact model of a points table, or of a fitted ``optbinning.Scorecard``.

    A table is a file, a frame, or the dict that scorecardpy or toad gives. A total of ``cutoff``
    or more gets the second class. ``X`` holds rows like those to be explained. They are checked,
    and settle what a table leaves open. Any doubt that remains is a ``UserWarning``.
    ``links``, ``exclude`` and ``derived`` are as for ``from_sklearn``.
    """
    last_step = declaring(links, exclude, derived)
    data = list(X) if hasattr(X, "__next__") else X  # It is read more than once.
    model = scorecard_with(scorecard, cutoff, data, classes, unseen, TableOptions())
    return last_step.after_scorecard(model, data)
