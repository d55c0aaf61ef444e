"""Columns that are a formula of one other, or a ratio or product of two.

A few rows screen every candidate at once, by correlation. What passes is tried on all the rows.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from xlcverify.formats.conditions.names import Names
from xlcverify.importers.dependence.agreement import agreeing
from xlcverify.importers.dependence.arithmetic import on_rows
from xlcverify.importers.dependence.declarations import Declarations
from xlcverify.importers.dependence.detection.survey import LEAST_ROWS, Finding, Surveyed
from xlcverify.importers.dependence.formula_text import read_formula
from xlcverify.importers.sample import Column
from xlcverify.model.blocks import formulas
from xlcverify.model.blocks.wording import formula_text
from xlcverify.model.numeric import Numeric
from xlcverify.support.errors import InputError
from xlcverify.support.text import literal

MAX_FACTORS = 80
_SCREENED_ROWS = 128
_MAX_CANDIDATES = 80
_LEAST_VALUES = 5  # Almost any formula fits fewer.
_CORRELATION = 0.999  # Low enough for a column that was rounded.

_FUNCTIONS: dict[str, Callable[[Column], Column]] = {
    "{}": lambda x: x,
    "log({})": np.log,
    "log1p({})": np.log1p,
    "log10({})": np.log10,
    "sqrt({})": np.sqrt,
    "{}**2": np.square,
    "{}**3": lambda x: x**3,
}


def _numbers(column: Surveyed) -> Column:
    assert column.numbers is not None
    return column.numbers


def _written(column: Surveyed) -> str:
    if re.search(r"""[`"']""", column.name):
        return json.dumps(column.name, ensure_ascii=False)
    return formula_text(formulas.Column(column.name))


def _closeness(left: Column, right: Column) -> Column:
    """The size of the correlation of each pair of a left and a right column, over the rows that have both."""
    has_left, has_right = np.isfinite(left).astype(float), np.isfinite(right).astype(float)
    left, right = (np.nan_to_num(own, posinf=0, neginf=0) for own in (left, right))
    count, sums, others = has_left.T @ has_right, left.T @ has_right, has_left.T @ right
    together = count * (left.T @ right) - sums * others
    spread = (count * ((left**2).T @ has_right) - sums**2) * (
        count * (has_left.T @ right**2) - others**2
    )
    return np.where(spread > 0, np.nan_to_num(np.abs(together) / np.sqrt(spread)), 0)


def _correlated(left: Column, right: Column) -> Column:
    return _closeness(left, right) >= _CORRELATION


def _fitted_line(x: Column, y: Column) -> tuple[float, float] | None:
    both = np.isfinite(x) & np.isfinite(y)
    x, y = x[both], y[both]
    if len(x) < LEAST_ROWS or not np.ptp(x):
        return None
    slope = float(((x - x.mean()) * (y - y.mean())).sum() / ((x - x.mean()) ** 2).sum())
    return slope, float(y.mean() - slope * x.mean())


def _scalings(text: str, x: Column, y: Column, *, with_offset: bool) -> Iterator[str]:
    """The formula alone, and then with ever longer constants that take x to y."""
    yield text
    if (line := _fitted_line(x, y)) is None or not line[0] or not np.isfinite(line).all():
        return
    slope, offset = line
    scaled = []
    for figures in (3, 6, 15):
        factor, divisor = float(f"{slope:.{figures}g}"), float(f"{1 / slope:.{figures}g}")
        by_factor = text if factor == 1 else f"{factor:.15g} * {text}"
        by_divisor = f"{text} / {divisor:.15g}"
        options = [by_divisor, by_factor] if divisor > 1 and divisor % 1 == 0 else [by_factor]
        if factor != 1 and " " in text:  # With two operations, their order shows in the last bit.
            options.append(f"{text} * {factor:.15g}")
        yield from options
        sign = "+" if offset > 0 else "-"
        scaled += [f"{option} {sign} {abs(offset):.{figures}g}" for option in options]
    if with_offset:
        yield from scaled


def _best_fitting(
    target: Surveyed, texts: Iterable[str], sources: Sequence[Surveyed]
) -> str | None:
    """The first that gives the column to the bit, or else the first that agrees with it."""
    numbers = {source.name: _numbers(source) for source in sources}
    given = _numbers(target)
    if np.isfinite(given).sum() < LEAST_ROWS:
        return None
    first = None
    for text in texts:
        try:
            formula = read_formula(text, Names(numbers))
        except InputError:
            continue
        computed = on_rows(formula, lambda leaf: numbers[leaf.name])
        if np.array_equal(given, computed, equal_nan=True):
            return text
        if first is None and agreeing(given, computed)[0].all():
            first = text
    return first


def _finding(target: Surveyed, text: str, sources: Sequence[Surveyed]) -> Finding:
    return Finding(
        (*(source.name for source in sources), target.name),
        f"{literal(target.name)} is {text}",
        formula=Declarations(derived={target.name: text}),
    )


def _of_one(target: Surveyed, source: Surveyed) -> Iterator[str]:
    x, y, name = _numbers(source), _numbers(target), _written(source)
    yield from (pattern.format(name) for pattern in (*_FUNCTIONS, "1 / {}"))
    for pattern, function in _FUNCTIONS.items():
        if _correlated(function(x)[:, None], y[:, None]).all():
            yield from _scalings(pattern.format(name), function(x), y, with_offset=True)
    if (line := _fitted_line(np.log(x), np.log(y))) is not None:
        for figures in (3, 15):
            power = float(f"{line[0]:.{figures}g}")
            yield from _scalings(f"{name}**{power:.15g}", x**power, y, with_offset=False)


def _computedness(column: Surveyed) -> int:
    """How many decimals its numbers have. A computed column usually has more than its sources."""
    numbers = np.nan_to_num(_numbers(column)[:_SCREENED_ROWS])
    return next((places for places in range(7) if (numbers.round(places) == numbers).all()), 7)


def _likeliest_first(columns: Sequence[Surveyed]) -> list[Surveyed]:
    """Of columns in the table's order, since a computed one is usually added after its sources."""
    return sorted(columns, key=_computedness)[::-1]


def _screened(columns: Sequence[Surveyed]) -> Column:
    return np.column_stack([_numbers(column)[:_SCREENED_ROWS] for column in columns])


def _functions(columns: Sequence[Surveyed]) -> Iterator[Finding]:
    if len(columns) < 2:
        return
    rows = _screened(columns)
    closeness = _closeness(np.log(rows), np.log(rows))
    for function in _FUNCTIONS.values():
        closeness = np.maximum(closeness, _closeness(function(rows), rows))
    closeness = np.triu(np.maximum(closeness, closeness.T), 1).round(9)
    pairs = sorted(np.argwhere(closeness >= _CORRELATION), key=lambda pair: -closeness[*pair])
    taken: set[Surveyed] = set()
    for places in pairs[:_MAX_CANDIDATES]:
        pair = _likeliest_first([columns[place] for place in places])
        for target, source in (pair, pair[::-1]):
            if taken.isdisjoint(pair):
                text = _best_fitting(target, _of_one(target, source), [source])
                if text is not None:
                    taken.add(target)
                    yield _finding(target, text, [source])


def _triples(columns: Sequence[Surveyed]) -> Iterator[tuple[int, int, int]]:
    """Two factors, and a column that goes with their product but not with either alone."""
    rows = _screened(columns)
    alike = _correlated(rows, rows)
    for first in range(len(columns)):
        related = _correlated(rows[:, [first]] * rows, rows) & ~alike & ~alike[first]
        for second, third in np.argwhere(related).tolist():
            if first < second and third not in (first, second):
                yield first, second, third


def _of_two(
    target: Surveyed, one: Surveyed, other: Surveyed, whole: Surveyed
) -> tuple[str, list[Surveyed], Column]:
    """``whole`` is the product of the other two, and the target is any of the three."""
    if target is whole:
        return "{} * {}", [one, other], _numbers(one) * _numbers(other)
    divisor = other if target is one else one
    return "{} / {}", [whole, divisor], _numbers(whole) / _numbers(divisor)


def _products(columns: Sequence[Surveyed]) -> Iterator[Finding]:
    if len(columns) < 3:
        return
    taken: set[Surveyed] = set()
    for places in islice(_triples(columns), _MAX_CANDIDATES):
        one, other, whole = (columns[place] for place in places)
        multiplied = _numbers(one) * _numbers(other)
        if not _correlated(multiplied[:, None], _numbers(whole)[:, None]).all():
            continue
        for target in _likeliest_first([columns[place] for place in sorted(places)]):
            if not taken.isdisjoint((one, other, whole)):
                break
            pattern, sources, computed = _of_two(target, one, other, whole)
            plain = pattern.format(*map(_written, sources))
            texts = _scalings(plain, computed, _numbers(target), with_offset=False)
            if (text := _best_fitting(target, texts, sources)) is not None:
                taken.add(target)
                yield _finding(target, text, sources)


def computed_columns(columns: Sequence[Surveyed]) -> list[Finding]:
    """The derived column is the last of a finding's."""
    numeric = [column for column in columns if column.numbers is not None]
    varied = [
        own
        for own in numeric
        if isinstance(own.feature, Numeric) and len(own.values) >= _LEAST_VALUES
    ]
    with np.errstate(all="ignore"):
        findings = list(_functions(varied))
        derived = {finding.columns[-1] for finding in findings}
        factors = [column for column in numeric if column.name not in derived]
        factors.sort(key=lambda column: column.is_flag and len(numeric) > MAX_FACTORS)
        return findings + list(_products(factors[:MAX_FACTORS]))
