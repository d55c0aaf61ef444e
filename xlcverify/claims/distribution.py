"""How free features vary when a precision is taken. They are always independent, and a link is one."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from xlcverify.model.classifier import Model, Value
from xlcverify.model.grid import Grid
from xlcverify.model.numeric import number_of
from xlcverify.model.rows import RawRow, read_row
from xlcverify.model.view import values_in_view, view_of
from xlcverify.support.errors import InputError
from xlcverify.support.numbers import format_ratio
from xlcverify.support.text import plural, quoted


@dataclass(frozen=True, eq=False)
class Distribution:
    """Uniform, or with each feature's values as often as a table has them.

    Uniform means that categories, bins, codes and the missing value count alike. Beside an
    interval the last two have probability 0, and the interval is uniform by length, or over its
    whole numbers for an integer feature.
    """

    name: str = "uniform"
    counts: tuple[Mapping[Value, int], ...] | None = None
    warnings: tuple[str, ...] = ()

    @cached_property
    def fingerprint(self) -> str | None:
        """The SHA-256 of the counts, which no reordering of the table changes."""
        if self.counts is None:
            return None
        pairs = [
            sorted(
                json.dumps([format_ratio(v) if isinstance(v, Fraction) else v, n])
                for v, n in seen.items()
            )
            for seen in self.counts
        ]
        return hashlib.sha256(json.dumps(pairs).encode()).hexdigest()


UNIFORM = Distribution()


def marginals(model: Model, rows: Iterable[RawRow], source: str) -> Distribution:
    """Any row that the model cannot score is an error, since skipping it would skew the rest."""
    counts: tuple[Counter[Value], ...] = tuple(Counter() for _ in view_of(model).features)
    warned, first = 0, ""
    for raw in rows:
        row = read_row(model, raw)
        if len(row.warnings) > len(row.widened):  # A value beyond the bounds is scored as it is.
            warned, first = warned + 1, first or f"row {raw.number}"
        for counter, value in zip(counts, values_in_view(model, row.values), strict=True):
            counter[value] += 1
    if not counts[0]:
        raise InputError(f"{source}: there are no rows to take a distribution from; add some")
    what = "unlisted or respelt categories"
    if model.dependence.derived:
        what += ", or rounded derived values,"
    note = f"{source} has {what} in {plural(warned, 'row')}, first in {first}"
    return Distribution(f"marginals of {source}", counts, (note,) if warned else ())


def exact_delta(delta: object) -> Fraction:
    """0.95 means 19/20, as text or as a float."""
    try:
        value = None if isinstance(delta, bool) else number_of(delta, Grid())
    except InputError:
        value = None
    if value is None or not 0 < value <= 1:
        raise InputError(
            f"delta is {quoted(delta)}; give a number above 0 and at most 1, such as 0.95"
        )
    return value
