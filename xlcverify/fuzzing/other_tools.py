"""Properties of ``verify`` on other tools' claims: rules with ranges, and changes alone."""

import math
import operator
import random
from collections.abc import Sequence
from fractions import Fraction
from itertools import product
from typing import Any, NamedTuple

from xlcverify.claims.distribution import UNIFORM, Distribution, marginals
from xlcverify.formats.claims import read_claims
from xlcverify.fuzzing.block_reference import BlockTruth
from xlcverify.fuzzing.probes import Probes
from xlcverify.fuzzing.specimen import Cell
from xlcverify.fuzzing.trial import InapplicableError, Trial, require
from xlcverify.model.classifier import Model
from xlcverify.model.rows import RawRow, read_row
from xlcverify.model.view import in_view
from xlcverify.results.base import RowError
from xlcverify.results.verification import Verification
from xlcverify.support.bit_sets import mask_of
from xlcverify.support.numbers import format_number, format_ratio
from xlcverify.tasks.settings import Settings
from xlcverify.tasks.verify import verify_job

_MOST_FEATURES = 8
_MOST_POINTS = 600
_TRIES = 6
_OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_HAIR = Fraction(1, 10**30)


def verified(
    model: Model, raw: RawRow, record: dict[str, Any], distribution: Distribution = UNIFORM
) -> Verification | RowError:
    row = in_view(model, read_row(model, raw))
    (claim,) = read_claims({"row": raw.number, **record}, model, lambda _: row)
    return verify_job(model, Settings(), "0", distribution)((raw, claim))


def require_verdict(result: Verification | RowError, is_true: bool, record: object) -> None:
    true = "certified" if is_true else "refuted"
    require(
        result.verdict == true, f"{record} is {result.verdict}, and not {true}: {result!s:.300}"
    )


def _probes(trial: Trial) -> list[Probes]:
    """Of a case whose names need no quotes, since Anchor has none."""
    specimen = trial.specimen
    if len(trial.cells) > _MOST_FEATURES or not all(map(str.isidentifier, specimen.names)):
        raise InapplicableError
    pairs = zip(specimen.features, trial.cells, strict=True)
    return [Probes(specimen.document, entry, own) for entry, own in pairs]


def _draws(trial: Trial) -> list[random.Random]:
    """They do not depend on the weights, so a case fails in the same way while those shrink."""
    return [random.Random(seed) for seed in trial.some(range(_TRIES), 2)]


class _Range(NamedTuple):
    """Conditions on one feature, and the cells that meet them."""

    conditions: list[str]
    cells: list[Cell]


def _pinned(probes: Probes) -> _Range:
    cell = "nan" if probes.own is None else probes.own
    return _Range([f"{probes.entry['name']} = {cell}"], [probes.own])


def _ranged(probes: Probes, draw: random.Random) -> _Range:
    """Its ends are among the marks and their neighbours, or halfway from one to the row's value."""
    if not probes.is_number or probes.own is None:
        return _Range([], probes.cells())
    own = probes.number(probes.own)
    marks = probes.possible_ends()
    tests = []
    for mark in draw.sample([own, *marks], draw.randint(1, min(2, len(marks) + 1))):
        end = probes.number(format_number(draw.choice([mark, mark, (mark + own) / 2])))
        tests.append((draw.choice([s for s, holds in _OPERATORS.items() if holds(own, end)]), end))
    cells: list[Cell] = [
        cell
        for cell in probes.cells([own, *(end for _, end in tests)])
        if cell is not None and all(_OPERATORS[sign](Fraction(cell), end) for sign, end in tests)
    ]
    name = probes.entry["name"]
    return _Range([f"{name} {sign} {format_number(end)}" for sign, end in tests], cells)


def _share_kept(trial: Trial, axes: Sequence[Sequence[Cell]]) -> Fraction:
    kept = sum(map(trial.truth.keeps_at, product(*axes)))
    return Fraction(kept, math.prod(map(len, axes)))


def _require_precision(
    trial: Trial, anchor: list[str], true: Fraction, distribution: Distribution
) -> None:
    """A threshold on the true value holds, and one just above does not. Several rivals give only bounds."""
    is_exact = len(trial.model.classes) == 2 or not trial.model.is_additive
    for threshold in (true, true + _HAIR):
        if threshold >= 1:
            continue
        record = {"anchor": anchor, "threshold": format_ratio(threshold)}
        result = verified(trial.model, trial.raw, record, distribution)
        if is_exact or result.verdict != "inconclusive":
            require_verdict(result, threshold == true, record)
        assert isinstance(result, Verification)
        lower, upper = result.anchor_precision or (1, 0)
        require(
            lower <= true <= upper, f"the precision of {anchor} is {true}, not {lower} to {upper}"
        )


def _require_precisions(
    trial: Trial, every: Sequence[Probes], ranges: Sequence[_Range], draw: random.Random
) -> None:
    anchor = [text for each in ranges for text in each.conditions]
    # The table's first rows meet the rule, and the others may not.
    rows = [[draw.choice(each.cells) for each in ranges] for _ in range(3)]
    rows += [[draw.choice(probes.cells()) for probes in every] for _ in range(2)]
    table = marginals(trial.model, (RawRow(1, cells, "a row") for cells in rows), "a table")
    axes = [
        [cell for cell in column if _is_among(probes, cell, each.cells)]
        for probes, each, column in zip(every, ranges, zip(*rows, strict=True), strict=True)
    ]
    if math.prod(map(len, axes)) <= _MOST_POINTS:
        _require_precision(trial, anchor, _share_kept(trial, axes), table)

    pairs = list(zip(every, ranges, strict=True))
    if all(probes.has_few_values or each == _pinned(probes) for probes, each in pairs):
        axes = [_with_weight(probes, each.cells) for probes, each in pairs]
        _require_precision(trial, anchor, _share_kept(trial, axes), UNIFORM)


def _value(probes: Probes, cell: Cell) -> object:
    """What tells two cells apart."""
    return probes.number(cell) if probes.is_number and cell is not None else cell


def _is_among(probes: Probes, cell: Cell, cells: Sequence[Cell]) -> bool:
    return _value(probes, cell) in [_value(probes, other) for other in cells]


def _with_weight(probes: Probes, cells: list[Cell]) -> list[Cell]:
    """Beside whole numbers, codes and the missing value have none under the uniform distribution."""
    if not probes.is_number:
        return cells
    ordinary = (cell for cell in cells if _value(probes, cell) not in {None, *probes.codes})
    return list(ordinary) or cells


def anchors(trial: Trial) -> None:
    """Up to three features have a range or are free, and the others keep the row's values."""
    every = _probes(trial)
    for draw in _draws(trial):
        loose = draw.sample(every, draw.randint(1, min(3, len(every))))
        ranges = [_ranged(probes, draw) if probes in loose else _pinned(probes) for probes in every]
        axes = [each.cells for each in ranges]
        if math.prod(map(len, axes)) > _MOST_POINTS:
            continue
        record = {"anchor": [text for each in ranges for text in each.conditions], "precision": 1}
        result = verified(trial.model, trial.raw, record)
        require_verdict(result, all(map(trial.truth.keeps_at, product(*axes))), record)
        if not trial.model.has_blocks:
            _require_precisions(trial, every, ranges, draw)


def _escapes(trial: Trial, changes: dict[int, Cell]) -> bool:
    return not trial.truth.keeps_at([changes.get(i, own) for i, own in enumerate(trial.cells)])


def _minimalities(trial: Trial, changes: dict[int, Cell]) -> dict[str, bool]:
    """Of changes that give a possible row of another class."""
    cxps = trial.true_sets("cxp")
    undone = ({i: cell for i, cell in changes.items() if i != index} for index in changes)
    return {
        "local": not any(_escapes(trial, fewer) for fewer in undone),
        "subset": mask_of(changes) in cxps,
        "smallest": len(changes) == cxps[0].bit_count(),
    }


def counterfactuals(trial: Trial) -> None:
    every, truth = _probes(trial), trial.truth
    for draw in _draws(trial):
        places = draw.sample(range(len(every)), draw.randint(1, min(3, len(every))))
        tries = [{place: draw.choice(every[place].cells()) for place in places} for _ in range(6)]
        stated = next((changes for changes in tries if _escapes(trial, changes)), tries[0])
        record = {"changes": {trial.specimen.names[i]: cell for i, cell in stated.items()}}
        result = verified(trial.model, trial.raw, record)
        point = [stated.get(place, own) for place, own in enumerate(trial.cells)]
        if isinstance(truth, BlockTruth) and not truth.is_possible(point):
            require(not result.certified, f"{record} is certified, and is no possible row")
            continue
        require_verdict(result, _escapes(trial, stated), record)
        if not result.certified:
            continue
        moved = {
            i: cell for i, cell in stated.items() if not _is_among(every[i], cell, [every[i].own])
        }
        for sense, is_true in _minimalities(trial, moved).items():
            minimal = {**record, "minimal": sense}
            require_verdict(verified(trial.model, trial.raw, minimal), is_true, minimal)
