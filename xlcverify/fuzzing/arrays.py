"""A table gives the same records in arrays as row by row."""

import csv
import json
import math
import random
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Any

from xlcverify.claims.constraints import Constraints
from xlcverify.claims.distribution import UNIFORM
from xlcverify.claims.statements import Rank
from xlcverify.formats.tables.wording import Wording
from xlcverify.fuzzing.trial import InapplicableError, Trial, require_equal
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature, Model
from xlcverify.model.numeric import Numeric, Real
from xlcverify.model.rows import read_row
from xlcverify.results.batch import Batch
from xlcverify.results.flat import Layout, plain_layout, reasons_layout
from xlcverify.running.batching import worked_batches
from xlcverify.running.sources import marginals_of, selected_batches, selected_rows
from xlcverify.support.errors import InputError
from xlcverify.tasks.batches.suitability import suits_arrays
from xlcverify.tasks.class_filter import ClassFilter
from xlcverify.tasks.explain import Explain
from xlcverify.tasks.job import Job
from xlcverify.tasks.reasons import FindReasons
from xlcverify.tasks.settings import Settings

_SETTINGS = Settings(check=False)
_ROWS = 12
_MOST_FEATURES = 30
_ODD_CELLS = ("", "NA", " 1 ", "1,5", "1/3", "1e400", "-0", "true", "nonsense", "1.000")


def _texts_near(feature: Numeric, number: Fraction) -> Iterator[str | None]:
    with suppress(InputError, OverflowError):
        yield feature.write(feature.grid.rounded(number))
        yield from (repr(math.nextafter(float(number), way)) for way in (-math.inf, math.inf))


def _cells_of(feature: Feature, draw: random.Random) -> list[str | None]:
    """Some that are worth trying: at and beside each edge, bound and code, and between them."""
    if isinstance(feature, Categorical):
        return list(feature.weights)
    ends = [end for p in feature.pieces for end in (p.interval.lower, p.interval.upper)]
    marks = [end for end in ends if end is not None] or [Fraction(0)]
    low, high = min(marks), max(marks)
    if not isinstance(feature, Real):
        low, high = low - 2, high + 2
    between = [
        low + (high - low) * Fraction(draw.randrange(100), 100) for _ in range(6 * len(marks))
    ]
    between = [Fraction(round(own)) if feature.grid.integer else own for own in between]
    cells = [next(_texts_near(feature, number), None) for number in between]
    return cells + [
        text for mark in (*marks, *feature.special) for text in _texts_near(feature, mark)
    ]


def _at_the_boundary(trial: Trial) -> Iterator[list[str | None]]:
    """The case's row, with one number moved to where the score is nearly 0."""
    row = read_row(trial.model, trial.raw)
    score = row.model.score.at(row.values)
    for place, (feature, value) in enumerate(zip(row.model.features, row.values, strict=True)):
        if isinstance(feature, Real) and feature.weight and isinstance(value, Fraction):
            for text in _texts_near(feature, value - score / feature.weight):
                yield [*row.cells()[:place], text, *row.cells()[place + 1 :]]


def _is_in_domain(feature: Feature, cell: str | None) -> bool:
    try:
        feature.term(value := feature.read(cell))
    except InputError:
        return False
    return (
        not (isinstance(feature, Numeric) and isinstance(value, Fraction))
        or feature.covering(value) is feature
    )


def rows_to_try(model: Model, count: int, draw: random.Random) -> list[list[str | None]]:
    """One in four has a cell that may be bad or beyond the bounds, and two have the wrong width."""
    choices = [[*_cells_of(feature, draw), None] for feature in model.features]
    usual = [
        [cell for cell in cells if _is_in_domain(feature, cell)] or cells
        for feature, cells in zip(model.features, choices, strict=True)
    ]
    rows = [[draw.choice(cells) for cells in usual] for _ in range(count)]
    for row in rows[::4]:
        place = draw.randrange(len(row))
        row[place] = draw.choice(choices[place] if draw.randrange(2) else _ODD_CELLS)
    return [*rows, rows[0][:-1], [*rows[0], "extra"]]


def _constraints(model: Model, draw: random.Random) -> Constraints:
    numbers = [own.name for own in model.features if isinstance(own, Numeric)]
    ways = {name: draw.randrange(6) for name in numbers}
    return Constraints(
        tuple(name for name in model.feature_names if name not in ways and not draw.randrange(5)),
        tuple(name for name in numbers if ways[name] == 0),
        tuple(name for name in numbers if ways[name] == 1),
        {
            name: Fraction(draw.choice([1, 5, 30]), draw.choice([1, 10]))
            for name in numbers
            if ways[name] == 2
        },
    )


def jobs_to_try(model: Model, path: Path, draw: random.Random) -> Iterator[tuple[Job[Any], Layout]]:
    for task in (Explain("axp"), Explain("cxp")):
        yield Job(model, task, _SETTINGS), plain_layout(model.feature_names, None)
    tables = [UNIFORM]
    with suppress(InputError):
        readable = []
        for raw in selected_rows(path, model, _SETTINGS):
            with suppress(InputError):
                readable.append(read_row(model, raw).cells())
        tables.append(marginals_of(readable, model, _SETTINGS, "reference"))
    for table in tables:
        top = draw.randint(1, 4)
        rank: Rank = "gap" if table is UNIFORM else "shortfall"
        is_level = not any(
            isinstance(own, Numeric) and own.kind != "binned" for own in model.features
        )
        distribution = draw.choice([None, table]) if is_level else None
        reasons = FindReasons(top, rank, table, Wording(), distribution, _constraints(model, draw))
        yield Job(model, reasons, _SETTINGS), reasons_layout(min(top, len(model.features)), None)


def require_same_records(
    job: Job[Any], layout: Layout, rows: Any, size: int, label: object = None
) -> int:
    """Returns how many of the rows the arrays settled."""
    model, settings = job.model, job.settings
    one_filter, other_filter = ClassFilter(model, label), ClassFilter(model, label)
    expected = [job(raw) for raw in one_filter(selected_rows(rows, model, settings))]
    found: list[Any] = []
    lines: list[list[Any]] = []
    settled = 0
    for part in worked_batches(job, selected_batches(rows, model, settings, size), other_filter, 0):
        if isinstance(part, Batch):
            found += part
            lines += map(list, zip(*part.columns(), strict=True))
            settled += len(part)
        else:
            found.append(part)
            lines.append(layout.line(part))
    require_equal("the rows left out", other_filter.skipped, one_filter.skipped)
    require_equal("the rows", [own.row for own in found], [own.row for own in expected])
    forms: list[Callable[[Any], object]] = [lambda own: json.dumps(own.to_dict()), str]
    for own, line, true in zip(found, lines, expected, strict=True):
        for form in forms:
            require_equal(f"the record of row {true.row} in arrays", form(own), form(true))
        require_equal(f"the line of row {true.row} in arrays", repr(line), repr(layout.line(true)))
    return settled


def write_table(
    path: Path, model: Model, rows: list[list[str | None]], *, quoted: bool = True
) -> None:
    """Lines without quotation marks have a reader of their own."""
    with path.open("w", encoding="utf-8", errors="replace", newline="") as stream:
        csv.writer(stream, quoting=csv.QUOTE_ALL).writerow(model.feature_names)
        csv.writer(stream, quoting=csv.QUOTE_ALL if quoted else csv.QUOTE_MINIMAL).writerows(rows)


def arrays(trial: Trial) -> None:
    """Whatever the batch's size, with ties, near-ties, edges, codes, missing values and bad rows."""
    model = trial.model
    if len(model.features) > _MOST_FEATURES or not suits_arrays(Job(model, Explain(), _SETTINGS)):
        raise InapplicableError
    draw = random.Random(repr(trial.cells))
    own = read_row(model, trial.raw).cells()
    rows = [own, *_at_the_boundary(trial)][:_ROWS] + rows_to_try(model, _ROWS, draw)
    with tempfile.TemporaryDirectory() as folder:
        write_table(path := Path(folder, "rows.csv"), model, rows, quoted=len(own) % 3 == 0)
        try:
            next(selected_rows(path, model, _SETTINGS))
        except InputError:  # Not every model has names that a header can hold.
            raise InapplicableError from None
        for job, layout in trial.some(jobs_to_try(model, path, draw), 2):
            label = draw.choice([None, None, *model.classes])
            require_same_records(job, layout, path, draw.choice([1, 5, 100]), label)
