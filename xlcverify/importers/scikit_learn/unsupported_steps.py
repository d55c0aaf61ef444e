"""Why a step cannot be imported."""

from typing import Any

from xlcverify.importers.formulas.refusals import untraceable
from xlcverify.importers.scikit_learn.fitted import kind_of, refusal
from xlcverify.support.errors import InputError

_MIXING_MODULES = {
    "decomposition": "each of its components is computed from all of its columns",
    "cross_decomposition": "each of its components is computed from all of its columns",
    "discriminant_analysis": "each of its components is computed from all of its columns",
    "random_projection": "each of its components is computed from all of its columns",
    "manifold": "each of its coordinates is computed from all of its columns",
    "kernel_approximation": "its kernel is a function of all of its columns at once",
    "cluster": "each of its outputs is computed from several columns",
    "neighbors": "its distances are computed from all of its columns",
    "neural_network": "each of its units is computed from all of its columns",
    "ensemble": "its trees test several columns together",
}
_MIXING_STEPS = {
    "Normalizer": "it divides each column by a norm of the whole row",
    "KernelCenterer": "it subtracts a mean of the whole row from each column",
    "KNNImputer": "it fills a gap in one column from the row's other columns",
    "IterativeImputer": "it fills a gap in one column from the row's other columns",
}


def _mixing(step: Any) -> str | None:
    if kind_of(step) == "AdditiveChi2Sampler":  # It alone among the kernels keeps columns apart.
        return None
    if kind_of(step) == "TfidfTransformer" and step.norm is not None:
        return _MIXING_STEPS["Normalizer"]
    return _MIXING_STEPS.get(kind_of(step)) or _MIXING_MODULES.get(
        type(step).__module__.split(".")[1]
    )


def unsupported(step: Any, name: str | None) -> InputError:
    where = f"as the step {name!r}, " if name else ""
    if not kind_of(step):
        why = f"it is from {type(step).__module__}, and no formula is known for it"
    elif (mixing := _mixing(step)) is not None:
        why = f"{mixing}, which the import does not follow"
        return refusal(step, where + why, "fit the model without it")
    else:
        why = "nothing is known of how it computes its outputs"
    return untraceable(
        type(step).__name__, where + why, mend="use a step that docs/importing.md lists"
    )
