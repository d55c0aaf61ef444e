"""Reasons and changes with trees or several classes, against every point, and with near-true lies."""

import json
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product
from operator import ne
from typing import Any, NamedTuple

from xlcverify.checker.findings import FALSE
from xlcverify.checker.row_checker import RowChecker
from xlcverify.claims.constraints import Constraints, constraints_for
from xlcverify.claims.distribution import UNIFORM
from xlcverify.claims.statements import Rank
from xlcverify.claims.steps import exact_steps
from xlcverify.formats.tables.wording import Wording
from xlcverify.fuzzing import reference
from xlcverify.fuzzing.advice import limits_in_turn
from xlcverify.fuzzing.excluding_reference import Code
from xlcverify.fuzzing.general_reference import GeneralTruth
from xlcverify.fuzzing.other_tools import require_verdict, verified
from xlcverify.fuzzing.trial import (
    InapplicableError,
    Trial,
    require,
    require_certified,
    require_equal,
)
from xlcverify.model.classifier import Model
from xlcverify.results.reasons import Reasons
from xlcverify.support.bit_sets import mask_of
from xlcverify.support.numbers import format_number, format_ratio
from xlcverify.tasks.reasons import FindReasons

_Record = dict[str, Any]
_HAIR = Fraction(1, 10**40)


class _Question(NamedTuple):
    """``turn`` chooses the features that are constrained."""

    rank: Rank
    top: int
    turn: int
    step: str | None
    is_rounded: bool = False


_QUESTIONS = (
    _Question("gap", 1, 0, None),
    _Question("gap", 2, 0, "1", is_rounded=True),
    _Question("gap", 1, 1, "1"),
    _Question("gap", 4, 2, "0.25", is_rounded=True),
    _Question("gap", 1, 3, None),
    _Question("ffa", 1, 4, "3"),
)


def _has_plain_options(model: Model) -> bool:
    """Whether the reference's options give the exact gaps."""
    return not model.is_additive or not (model.has_blocks or model.has_curves)


def _lead(trial: Trial, truth: GeneralTruth, point: Sequence[Any]) -> Fraction:
    """Over the nearest rival."""
    scores = truth.scores(point)
    scores = scores if len(scores) > 1 else [Fraction(0), *scores]
    own = scores.pop(trial.model.classes.index(truth.prediction))
    return own - max(scores)


def _true_gaps(trial: Trial, truth: GeneralTruth) -> list[Fraction]:
    own, gaps = truth.own, []
    for place, options in enumerate(truth.options):
        points = ([*own[:place], one, *own[place + 1 :]] for one in options)
        leads = (_lead(trial, truth, point) for point in filter(truth.is_possible, points))
        gaps.append(_lead(trial, truth, own) - min(leads))
    return gaps


def _require_true_reasons(trial: Trial, truth: GeneralTruth, found: Reasons) -> None:
    names = trial.specimen.names
    places = [names.index(reason.feature) for reason in found.reasons]
    if found.rank == "gap" and _has_plain_options(trial.model):
        gaps = _true_gaps(trial, truth)
        best = [] if truth.suffices(0) else sorted(filter(None, gaps), reverse=True)[: found.top]
        require_equal("the scores", [reason.score_exact for reason in found.reasons], best)
        require_equal("the reasons' gaps", [gaps[place] for place in places], best)
    fixed = mask_of(places)
    require(truth.suffices(fixed | mask_of(map(names.index, found.addition))), "no guarantee")
    enough = (added for added in reference.subsets(truth.active) if truth.suffices(fixed | added))
    require_equal("the size of the addition", len(found.addition), min(map(int.bit_count, enough)))


def _allowed_in_trees(
    trial: Trial, truth: GeneralTruth, limits: Constraints
) -> Iterator[list[Any]]:
    for entry, own, options in zip(trial.specimen.features, truth.own, truth.options, strict=True):
        name = entry["name"]
        way = (name in limits.rise_only) - (name in limits.fall_only)
        if name in limits.immutable or (way and (own is None or isinstance(own, Code))):
            yield [own]
        elif entry["kind"] == "category":
            yield [own, *entry["categories"]]
        else:
            numbers = (number for number in options if isinstance(number, Fraction))
            yield [own, *(number for number in numbers if not way or way * (number - own) > 0)]


def _require_true_change(
    trial: Trial, truth: GeneralTruth, found: Reasons, limits: Constraints
) -> None:
    changes, model = found.action.changes, trial.model
    if changes:
        row = dict(zip(trial.specimen.names, trial.cells, strict=True)) | dict(changes)
        require(not truth.keeps_at([*row.values()]), f"the changes {changes} do not flip")
    if model.is_additive:
        return
    band = (model.rounding_error or 0) * min(2, len(model.scores))
    flips = list(filter(truth.is_an_escape, product(*_allowed_in_trees(trial, truth, limits))))
    clear = [point for point in flips if not band or _lead(trial, truth, point) < -band]
    outcome = "change" if clear else "borderline" if flips else "impossible"
    require_equal("the outcome", found.action.outcome, outcome)
    fewest = min((sum(map(ne, point, truth.own)) for point in clear), default=0)
    require_equal("the number of changes", len(changes), fewest)


def _false_reasons(trial: Trial, true: _Record) -> Iterator[_Record]:
    reasons, addition = true["reasons"], true["addition"]
    if reasons:
        score = format_ratio(Fraction(reasons[0]["score_exact"]) + _HAIR)
        yield true | {"reasons": [reasons[0] | {"score_exact": score}, *reasons[1:]]}
    if addition:
        yield true | {"addition": addition[1:], "sufficient": len(addition) == 1}
    for index, name in enumerate(trial.specimen.names):
        if name not in true["conditions"]:
            conditions = true["conditions"] | {name: trial.case.conditions([1 << index])[index]}
            yield true | {
                "addition": [*addition, name],
                "sufficient": False,
                "conditions": conditions,
            }
            return


def _false_actions(trial: Trial, action: _Record) -> Iterator[_Record]:
    none: _Record = {"changes": {}, "before": {}, "steps": {}}
    for outcome in ("impossible", "borderline"):
        if outcome != action["outcome"]:
            yield action | none | {"outcome": outcome}
    changes = action["changes"]
    for name in changes if len(changes) > 1 else ():
        yield action | {key: {n: c for n, c in action[key].items() if n != name} for key in none}
    for name, size in action["steps"].items():
        entry = trial.specimen.features[trial.specimen.names.index(name)]
        codes = [*map(Fraction, [*entry.get("special", ()), *entry.get("missing_codes", ())])]
        if (old := action["before"][name]) is None or Fraction(old) in codes:
            continue
        new, step = Fraction(changes[name]), Fraction(size)
        if new % step == 0 and abs(new) < 1000 * step:  # So that a float tells the next one apart.
            farther = format_number(new + step if new > Fraction(old) else new - step)
            yield action | {"changes": changes | {name: farther}}


def _checker_codes(trial: Trial, found: Reasons, record: _Record, *, stored: bool) -> list[int]:
    """Unless the evidence is ``stored``, the checker has to search."""
    evidence = found._evidence
    assert evidence is not None
    certificate: _Record = {"row": found.row, "order": evidence.order, "tree": evidence.tree}
    if stored:
        own = {key: getattr(evidence, key) for key in ("splits", "escapes", "no_change")}
        certificate |= {key: entry for key, entry in own.items() if entry}
    lines = [{"row": found.row, "cells": evidence.cells}, record, certificate]
    checker = RowChecker.from_stored(json.dumps(trial.specimen.document).encode(), {}, None)
    return [finding.code for finding in checker.check(*json.loads(json.dumps(lines)))]


def _with_rounding_error(trial: Trial, truth: GeneralTruth) -> Trial:
    """An error that the best single change just fails to clear, if it flips at all."""
    lead = _lead(trial, truth, truth.own)
    band = abs(lead - max(_true_gaps(trial, truth)))
    error = format_ratio(band / min(2, len(trial.model.scores)))
    return trial.of(trial.specimen.having(rounding_error=error))


def _examine(trial: Trial, truth: GeneralTruth, question: _Question) -> None:
    model = trial.model
    steps = exact_steps(model, question.step)
    limits = constraints_for(model, *limits_in_turn(trial, question.turn), steps)
    task = FindReasons(question.top, question.rank, UNIFORM, Wording(), None, limits, True)
    found = trial.run(task, check=True)
    _require_true_reasons(trial, truth, found)
    _require_true_change(trial, truth, found, limits)
    require_certified(found)
    true = found.to_dict()
    for stored in (True, False):
        codes = _checker_codes(trial, found, true, stored=stored)
        require_equal(f"check.py's findings on {true['action']}", codes, [])
    actions = (true | {"action": action} for action in _false_actions(trial, true["action"]))
    for lie in trial.some([*_false_reasons(trial, true), *actions], 2):
        said = {key: own for key, own in lie.items() if own != true[key]}
        codes = _checker_codes(trial, found, lie, stored="action" not in said)
        require_equal(f"check.py's findings on {said}", codes, [FALSE])
        require_verdict(verified(model, trial.raw, lie), False, said)


def rival_advice(trial: Trial) -> None:
    """Gaps, additions and changes are those of brute force, and both kinds of check tell them from lies."""
    truth, model = trial.truth, trial.model
    if not isinstance(truth, GeneralTruth) or (model.is_additive and len(model.scores) == 1):
        raise InapplicableError
    trial.true_sets("axp")
    for question in trial.some(_QUESTIONS, 1):
        is_rounded = question.is_rounded and _has_plain_options(model)
        _examine(_with_rounding_error(trial, truth) if is_rounded else trial, truth, question)
