"""Columns whose values go together: dummies, one that fixes another, and combinations that never occur.

Each search asks how unlikely its pattern would be if the columns were independent, so a small sample or
an id shows nothing.
"""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from xlcverify.importers.dependence.detection.survey import Finding, Surveyed
from xlcverify.importers.sample import Column
from xlcverify.model.blocks.exclusions import Test
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Model
from xlcverify.support.text import literal, plural

_EVIDENCE = 30.0  # Minus the log of the chance of a pattern among independent columns.
_EVIDENCE_WITH_NAMES = 3.0
_NOISE = 0.002  # The share of the expected rows that a combination may have all the same.
_LEAST_EXPECTED = 50
_SCREENED_ROWS = 200
_FEW_VALUES = 50
_MAX_LEVELS = 500
_MAX_CANDIDATES = 2000
_LISTED = 4


def _listed(columns: Sequence[Surveyed]) -> str:
    names = [literal(column.name) for column in columns]
    if len(names) > _LISTED:
        return f"{', '.join(names[: _LISTED - 1])} and {len(names) - _LISTED + 1} more"
    return f"{', '.join(names[:-1])} and {names[-1]}"


def _dummy_finding(group: Sequence[Surveyed], hot: Column, least: float) -> Finding | None:
    """``hot`` has a column for each of the group."""
    sums, counts = hot.sum(axis=1), hot.sum(axis=0)
    expected_pairs = (counts.sum() ** 2 - (counts**2).sum()) / 2 / len(hot)
    if len(group) < 2 or sums.max() > 1 or (expected_pairs < least and sums.min() < 1):
        return None
    total = "one" if sums.min() == 1 else "at most one"
    return Finding(tuple(own.name for own in group), f"{_listed(group)} sum to {total}")


def dummies(columns: Sequence[Surveyed]) -> Iterator[Finding]:
    """First among flags whose names start alike, as ``get_dummies`` names them, and then among any."""
    flags = [column for column in columns if column.is_flag]
    if len(flags) < 2:
        return
    hot = np.column_stack([flag.numbers == 1 for flag in flags]).astype(float)
    by_prefix = defaultdict(list)
    for place, flag in enumerate(flags):
        for cut in re.finditer(r"[_=\[:]", flag.name):
            by_prefix[flag.name[: cut.end()]].append(place)
    free = dict.fromkeys(range(len(flags)))

    def taken(places: list[int], least: float) -> Iterator[Finding]:
        if finding := _dummy_finding([flags[place] for place in places], hot[:, places], least):
            for place in places:
                del free[place]
            yield finding

    for prefix in sorted(by_prefix, key=len):
        yield from taken([p for p in by_prefix[prefix] if p in free], _EVIDENCE_WITH_NAMES)
    together, counts = hot.T @ hot, hot.sum(axis=0)
    for first in list(free):
        if first not in free:
            continue
        group = [first]
        is_open = np.isin(np.arange(len(flags)), list(free)) & (together[first] == 0)
        is_open[:first] = False
        while True:
            is_telling = counts * counts[group].sum() / len(hot) >= _EVIDENCE_WITH_NAMES
            if not (is_open & is_telling).any():
                break
            group.append(int((is_open & is_telling).argmax()))
            is_open &= together[group[-1]] == 0
        yield from taken(group, _EVIDENCE)


def _is_monotone(one: Surveyed, other: Surveyed) -> bool:
    if one.numbers is None or other.numbers is None or len(other.values) < 2:
        return False
    both = np.isfinite(one.numbers) & np.isfinite(other.numbers)
    steps = np.diff(other.numbers[both][np.argsort(one.numbers[both])])
    shares = np.bincount(other.codes[both]) / max(1, both.sum())
    entropy = -sum(share * math.log(share) for share in shares.tolist() if share)
    is_one_way = bool((steps >= 0).all() or (steps <= 0).all())
    return is_one_way and int(both.sum()) * entropy >= 2 * _EVIDENCE


def _words(one: Surveyed, other: Surveyed, distinct_rows: int) -> str | None:
    """How the first fixes the second, if it does so beyond chance."""
    value_for = np.zeros(len(one.values), int)
    value_for[one.codes] = other.codes
    if (value_for[one.codes] != other.codes).any():
        return None
    if len(other.values) > 2 and _is_monotone(one, other):
        return f"{literal(other.name)} is a monotone function of {literal(one.name)}"
    # Each row after the first of its value could have broken the pattern.
    repeats = np.bincount(one.codes) - 1
    evidence = float(repeats @ -np.log(other.shares[value_for]))
    is_like_an_id = len(one.values) > min(_FEW_VALUES, max(distinct_rows / 2, _LISTED * 3))
    is_telling = evidence >= _EVIDENCE and (_is_banded(one, other) or not is_like_an_id)
    if is_telling or _is_monotone(one, other):
        return f"{literal(one.name)} determines {literal(other.name)}"
    return None


def _is_banded(one: Surveyed, other: Surveyed) -> bool:
    """Whether each of the second's values goes with one interval of the first's numbers."""
    if one.numbers is None or 2 * len(other.values) > len(one.values):
        return False
    changes = np.count_nonzero(np.diff(other.codes[np.argsort(one.numbers)]))
    return int(changes) <= len(other.values)  # One more than the edges, for a missing value.


def _screened_pairs(columns: Sequence[Surveyed], codes: Column) -> Iterator[tuple[int, int]]:
    """Pairs in which, over some rows, the first fixes the second or the second is monotone in it."""
    few = codes[:_SCREENED_ROWS]
    for first, one in enumerate(columns):
        steps = np.diff(few[np.argsort(few[:, first])], axis=0)
        repeated = steps[:, first] == 0
        likely = ~steps[repeated].any(axis=0)
        if repeated.sum() < _SCREENED_ROWS / 10 and len(one.values) > _FEW_VALUES:
            # Missing values come last, and may turn it once.
            likely &= np.minimum((steps > 0).sum(axis=0), (steps < 0).sum(axis=0)) <= len(few) / 20
        likely[first] = False
        yield from ((first, second) for second in np.flatnonzero(likely).tolist())


def functions(columns: Sequence[Surveyed]) -> Iterator[Finding]:
    if len(columns) < 2:
        return
    codes = np.column_stack([column.codes for column in columns])
    distinct_rows = len({row.tobytes() for row in codes})
    found = set()
    for tries, (first, second) in enumerate(_screened_pairs(columns, codes)):
        if tries == _MAX_CANDIDATES:
            return
        one, other = columns[first], columns[second]
        if (second, first) not in found and (words := _words(one, other, distinct_rows)):
            found.add((first, second))
            yield Finding((one.name, other.name), words)


def _word(text: str) -> str:
    is_plain = literal(text) == text and not re.search(
        r"""[,'`&]|^\(|\s(and|is|in)\b""", text, re.I
    )
    return text if is_plain else json.dumps(text, ensure_ascii=False)


def _condition(column: Surveyed, levels: Sequence[int]) -> str:
    values = (column.values[level] for level in levels)
    members = ["(missing)" if value is None else _word(str(value)) for value in values]
    if len(members) == 1:
        return f"{_word(column.name)} = {members[0]}"
    return f"{_word(column.name)} in {{{', '.join(members)}}}"


def _is_excluded(model: Model, cells: dict[Surveyed, int]) -> bool:
    by_name = {column.name: (column, level) for column, level in cells.items()}

    def holds(test: Test) -> bool:
        if test.name not in by_name:
            return False
        column, level = by_name[test.name]
        return (column.values[level] in test.listed) != test.negated

    return any(all(map(holds, tests)) for tests in model.exclusions)


def _absence(model: Model, one: Surveyed, other: Surveyed) -> Finding | None:
    shape = len(one.values), len(other.values)
    pairs = one.codes * shape[1] + other.codes
    counts = np.bincount(pairs, minlength=math.prod(shape)).reshape(shape)
    expected = np.outer(one.shares, other.shares) * len(pairs)
    absent = (expected >= _LEAST_EXPECTED) & (counts <= _NOISE * expected)
    for level, other_level in np.argwhere(absent).tolist():
        absent[level, other_level] = not _is_excluded(model, {one: level, other: other_level})
    if not absent.any():
        return None
    exclusions = tuple(
        f"{_condition(one, [level])} and {_condition(other, np.flatnonzero(row).tolist())}"
        for level, row in enumerate(absent)
        if row.any()
    )
    level, other_level = np.unravel_index((expected * absent).argmax(), shape)
    noisy = bool(counts[absent].any())
    example = f"{_condition(one, [int(level)])} and {_condition(other, [int(other_level)])}"
    words = f"{example} {'almost ' if noisy else ''}never occur together"
    if (more := int(absent.sum()) - 1) > 0:
        words += f", like {plural(more, 'more pair')} of their values"
    return Finding((one.name, other.name), words, exclusions=exclusions, noisy=noisy)


def absences(model: Model, columns: Sequence[Surveyed]) -> Iterator[Finding]:
    """Among the first columns with few categories."""
    chosen: list[Surveyed] = []
    levels = 0
    for column in columns:
        if isinstance(column.feature, Categorical) and len(column.values) <= _FEW_VALUES:
            levels += len(column.values)
            if levels <= _MAX_LEVELS and len(chosen) < _FEW_VALUES:
                chosen.append(column)
    for one, other in combinations(chosen, 2):
        by_fewer_values = sorted((one, other), key=lambda column: len(column.values))
        if finding := _absence(model, *by_fewer_values):
            yield finding
