"""The policy no-flip: its ruling is that of brute force, and no judge accepts the opposite one."""

import json
from collections.abc import Iterator
from typing import Any

from xlcverify.bundle.lines import lines_of
from xlcverify.checker.findings import FALSE
from xlcverify.checker.row_checker import RowChecker
from xlcverify.claims.policies import Gate
from xlcverify.claims.statements import NoFlip
from xlcverify.claims.verdicts import verdict_of
from xlcverify.fuzzing.trial import Trial, require, require_certified, require_equal
from xlcverify.oracles.confirm import confirm
from xlcverify.results.certificate import Certificate
from xlcverify.support.bit_sets import members
from xlcverify.support.budget import Budget
from xlcverify.tasks.certify import Certify

_Record = dict[str, Any]


def _sets_at_the_boundary(trial: Trial) -> list[int]:
    """Some that just flip, some that just do not, and all the features."""
    cxps = trial.true_sets("cxp")[:4]
    short = [cxp ^ 1 << members(cxp)[0] for cxp in cxps]
    beside_axps = [trial.truth.everything ^ axp for axp in trial.true_sets("axp")[:4]]
    return [*filter(None, dict.fromkeys([*cxps, *short, *beside_axps, trial.truth.everything]))]


def _forgeries(trial: Trial, true: _Record, own: _Record) -> Iterator[tuple[str, _Record]]:
    """``own`` has the row's cells, by name."""
    if not true["flips"]:
        other = next(label for label in trial.model.classes if label != trial.case.prediction)
        changes = {name: own[name] for name in true["features"]}
        yield "the row's own cells flip", {"flips": True, "changes": changes, "prediction": other}
        return
    yield "nothing flips", {"flips": False}
    yield "the change gives the row's own class", true | {"prediction": trial.case.prediction}
    for name in true["changes"]:  # Their features are a CXp, which has none to spare.
        fewer = {other: cell for other, cell in true["changes"].items() if other != name}
        yield f"the change flips without {name}", true | {"changes": fewer}
        others = [other for other in true["features"] if other != name]
        yield f"the change leaves {name} alone", true | {"features": others}


def _put_to_the_checker(trial: Trial, result: Certificate) -> None:
    checker = RowChecker.from_stored(json.dumps(trial.specimen.document).encode(), {}, None)
    row, certificate, record = map(json.loads, lines_of(result))
    reasons = [finding.reason for finding in checker.check(row, record, certificate)]
    require_equal("check.py's findings on a true no-flip", reasons, [])

    true = record["no_flip"]
    own = dict(zip(trial.model.feature_names, row["cells"], strict=True))
    for what, false in _forgeries(trial, true, own):
        forged = record | {"no_flip": {"features": true["features"], **false}}
        codes = [finding.code for finding in checker.check(row, forged, certificate)]
        require(codes == [FALSE], f"check.py lets pass the false claim that {what}")


def _examine(trial: Trial, released: int) -> None:
    names, shown = tuple(trial.names(released)), trial.shown(released)
    is_kept = trial.truth.suffices(trial.truth.everything ^ released)
    result = trial.run(Certify(for_bundle=True, no_flip=names), check=True)
    require_certified(result)
    (ruling,) = Gate(no_flip=names).rulings(result.to_dict())
    require_equal(f"no-flip on {shown}", ruling["status"], "kept" if is_kept else "breached")

    if result.no_flip is not None and result.no_flip.flips:
        changes = result.no_flip.changes
        require(changes.keys() <= set(names), f"the change goes beyond {shown}")
        cells = zip(trial.model.feature_names, trial.cells, strict=True)
        point = [changes.get(name, cell) for name, cell in cells]
        require(not trial.truth.keeps_at(point), f"the change {changes} does not flip")

    lie = NoFlip(names, released if is_kept else None)
    found = confirm(trial.case.subject, [trial.case.prediction_claim, lie], Budget())
    verdict = verdict_of(found.obligations, checked=True)
    require_equal(f"the verdict on the opposite ruling on {shown}", verdict, "refuted")
    _put_to_the_checker(trial, result)


def no_flip(trial: Trial) -> None:
    for released in trial.some(_sets_at_the_boundary(trial), 2):
        _examine(trial, released)
