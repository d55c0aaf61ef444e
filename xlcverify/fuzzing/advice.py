"""Properties of inflated rules, actionable changes and reasons."""

from collections.abc import Iterator, Mapping
from itertools import product

from xlcverify.claims.constraints import Constraints
from xlcverify.claims.distribution import UNIFORM
from xlcverify.formats.tables.wording import Wording
from xlcverify.fuzzing.block_reference import BlockTruth
from xlcverify.fuzzing.specimen import Cell
from xlcverify.fuzzing.trial import (
    Trial,
    require,
    require_certified,
    require_equal,
)
from xlcverify.support.bit_sets import mask_of
from xlcverify.tasks.actions import explain_task
from xlcverify.tasks.explain import Explain
from xlcverify.tasks.reasons import FindReasons

_STEPS = (None, "1", "0.3", "1e-9")

_Limits = tuple[list[str], list[str], list[str]]  # Immutable, rising and falling features.


def inflation(trial: Trial) -> None:
    """The oracles confirm that a widened rule, as printed, is sufficient and cannot be wider."""
    trial.binary()
    trial.true_sets("axp")
    require_certified(trial.run(Explain(inflate=True), check=True))


def limits_in_turn(trial: Trial, turn: int) -> _Limits:
    """The features take turns to be free, immutable, rising and falling."""
    limits: _Limits = [], [], []
    for place, entry in enumerate(trial.specimen.features if turn else ()):
        if (which := (place + turn) % 4) == 0 or (
            which < 3 and entry["kind"] not in ("categorical", "category")
        ):
            limits[which].append(entry["name"])
    return limits


def _allowed_cells(trial: Trial, truth: BlockTruth, limits: _Limits) -> Iterator[list[Cell]]:
    immutable, rising, falling = limits
    for place, (entry, own) in enumerate(zip(trial.specimen.features, trial.cells, strict=True)):
        name, cells = entry["name"], truth.ordinary(place)
        way = (name in rising) - (name in falling)
        if name in immutable or (way and (own is None or own in entry.get("special", ()))):
            yield []
        elif way:
            yield [cell for cell in cells if way * (int(str(cell)) - int(str(own))) > 0]
        else:
            yield cells


def _require_fewest(trial: Trial, limits: _Limits, changes: Mapping[str, Cell]) -> None:
    """With blocks, the reference can try every change that the limits allow."""
    if not isinstance(truth := trial.truth, BlockTruth):
        return
    allowed = list(_allowed_cells(trial, truth, limits))
    require_equal("the number of changes", len(changes) or None, truth.fewest_changes(allowed))
    for name, cell in changes.items():
        is_allowed = cell in allowed[trial.specimen.names.index(name)]
        require(is_allowed, f"the limits do not allow the changes {changes}")


def advice(trial: Trial) -> None:
    """Changes flip the prediction and are as few as a smallest CXp's; reasons say truly if they suffice."""
    truth, smallest = trial.truth, trial.true_sets("cxp")[:1]
    for turn, step in trial.some(product(range(5), _STEPS), 1):
        limits = limits_in_turn(trial, turn)
        task = explain_task(trial.model, None, actionable=True, limits=limits, step=step)
        result = trial.run(task, check=True)
        if step in (None, "1"):
            _require_fewest(trial, limits, result.changes or {})
        if changes := result.changes:
            row = dict(zip(trial.model.feature_names, trial.cells, strict=True)) | dict(changes)
            require(not truth.keeps_at([*row.values()]), f"the changes {changes} do not flip")
            require(len(changes) >= smallest[0].bit_count(), f"{changes} are fewer than a CXp")
        require_certified(result)
    for top in trial.some((1, 2, 4), 1):
        find = FindReasons(top, "gap", UNIFORM, Wording(), None, Constraints())
        found = trial.run(find, check=True)
        fixed = mask_of(trial.model.feature_names.index(r.feature) for r in found.reasons)
        require_equal("the reasons being sufficient", found.sufficient, truth.suffices(fixed))
        require_certified(found)
