"""Scorecards as exact models: tables of points, and optbinning's own objects."""

import os
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from xlcverify.formats.points import read_points
from xlcverify.formats.row_files import TableOptions
from xlcverify.importers import fidelity
from xlcverify.importers.optbinning import from_card
from xlcverify.model.classifier import Model
from xlcverify.model.errors import InputError, located
from xlcverify.model.numbers import Grid
from xlcverify.model.numeric import number_of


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
    if isinstance(scorecard, str | os.PathLike):
        return read_points(scorecard, exact, labels, options)
    if type(scorecard).__name__ != "Scorecard":
        raise InputError(
            f"cannot import {type(scorecard).__name__} as a scorecard; give a points file or optbinning's Scorecard"
        )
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
) -> Model:
    """The exact model of a points table in a file, or of a fitted ``optbinning.Scorecard``.

    A total of ``cutoff`` or more gets the second class. ``X`` is more data for the check.
    """
    return scorecard_with(scorecard, cutoff, X, classes, unseen, TableOptions())
