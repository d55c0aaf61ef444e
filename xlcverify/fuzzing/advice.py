"""Properties of inflated rules, actionable changes and reasons."""

from itertools import product

from xlcverify.claims.constraints import Constraints
from xlcverify.claims.distribution import UNIFORM
from xlcverify.formats.tables.wording import Wording
from xlcverify.fuzzing.trial import Trial, require, require_certified, require_equal
from xlcverify.support.bit_sets import mask_of
from xlcverify.tasks.actions import explain_task
from xlcverify.tasks.explain import Explain
from xlcverify.tasks.reasons import FindReasons

_STEPS = (None, "1", "0.3", "1e-9")


def inflation(trial: Trial) -> None:
    """The oracles confirm that a widened rule, as printed, is sufficient and cannot be wider."""
    trial.binary()
    trial.true_sets("axp")
    require_certified(trial.run(Explain(inflate=True), check=True))


def _limits(trial: Trial, turn: int) -> tuple[list[str], list[str], list[str]]:
    """The features take turns to be free, immutable, rising and falling."""
    limits: tuple[list[str], list[str], list[str]] = [], [], []
    for place, entry in enumerate(trial.specimen.features if turn else ()):
        if (which := (place + turn) % 4) == 0 or (which < 3 and entry["kind"] != "categorical"):
            limits[which].append(entry["name"])
    return limits


def advice(trial: Trial) -> None:
    """Changes flip the prediction and are as few as a smallest CXp's; reasons say truly if they suffice."""
    truth, smallest = trial.binary(), trial.true_sets("cxp")[:1]
    for turn, step in trial.some(product(range(5), _STEPS), 1):
        task = explain_task(
            trial.model, None, actionable=True, limits=_limits(trial, turn), step=step
        )
        result = trial.run(task, check=True)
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
