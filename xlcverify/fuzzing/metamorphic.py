"""Changes to a model that must leave its explanations as they are."""

import json
from collections.abc import Callable
from fractions import Fraction

from xlcverify.claims.statements import KIND_NAMES
from xlcverify.formats.models.loading import load_model
from xlcverify.formats.models.writer import model_text
from xlcverify.fuzzing.specimen import Entry, Specimen, changed, reweighted
from xlcverify.fuzzing.trial import Trial, require_equal
from xlcverify.fuzzing.truths import has_blocks
from xlcverify.tasks.case import Case
from xlcverify.tasks.explain import Explain
from xlcverify.tasks.ffa import Ffa
from xlcverify.tasks.settings import Settings

_SHIFT = Fraction(10**20 + 1, 3)


def permuted(specimen: Specimen) -> Specimen:
    width = len(specimen.names)
    return specimen.keeping([*range(1, width, 2), *reversed(range(0, width, 2))])


def scaled(specimen: Specimen) -> Specimen:
    if any(
        entry["kind"] == "curved" for entry in specimen.features
    ):  # Their rounding does not scale.
        return specimen
    return specimen.reweighted(lambda weight: weight * Fraction(2**70 + 1, 30))


def _raised(entry: Entry) -> Entry:
    """A real feature becomes piecewise, to have an offset."""
    if entry["kind"] == "real":
        piece = {key: entry[key] for key in ("lower", "upper", "weight")}
        piece["offset"] = changed(entry["weight"], lambda _: Fraction(0))
        rest = {key: value for key, value in entry.items() if key not in piece}
        entry = rest | {"kind": "piecewise", "pieces": [piece]}
    raised = reweighted(entry, lambda weight: weight + _SHIFT)
    for piece, before in zip(raised.get("pieces", ()), entry.get("pieces", ()), strict=True):
        piece["weight"] = before["weight"]
    return raised


def shifted(specimen: Specimen) -> Specimen:
    first, *others = specimen.features
    if "trees" in specimen.document or first["kind"] == "curved":
        return specimen
    bias = changed(specimen.document["bias"], lambda bias: bias - _SHIFT)
    return specimen.having(bias=bias, features=[_raised(first), *others])


def swapped(specimen: Specimen) -> Specimen:
    if len(specimen.document["classes"]) > 2:  # Their order decides ties.
        return specimen
    tie = "negative" if specimen.document.get("tie") == "positive" else "positive"
    negated = specimen.reweighted(lambda weight: -weight)
    return negated.having(classes=specimen.document["classes"][::-1], tie=tie)


def padded(specimen: Specimen) -> Specimen:
    zero = changed(specimen.document["bias"], lambda _: Fraction(0))
    idle = {"name": "(idle)", "kind": "real", "weight": zero, "lower": "-1", "upper": "1"}
    idle |= {"integer": True} if has_blocks(specimen.document) else {}
    idle = {"name": "(idle)", "kind": "number"} if "trees" in specimen.document else idle
    document = specimen.document | {"features": [idle, *specimen.features]}
    return Specimen(document, [["0", *row] for row in specimen.rows])


def reloaded(specimen: Specimen) -> Specimen:
    return Specimen(json.loads(model_text(load_model(specimen.document))), specimen.rows)


def _answers(specimen: Specimen, *, lists: bool) -> dict[str, object]:
    case = Case(load_model(specimen.document), specimen.raw_rows()[0], Settings(check=False))
    answers: dict[str, object] = {"the prediction": case.prediction}
    if not lists:
        shares = Ffa()(case).wffa_exact or {}
        return answers | {"WFFA": {name: value for name, value in shares.items() if value}}
    for kind, name in KIND_NAMES.items():
        sets = Explain(kind, all=True)(case).explanations or ()
        answers[f"the {name}s"] = sorted(map(sorted, sets))
    return answers


_CHANGES: dict[str, Callable[[Specimen], Specimen]] = {
    "permuting the features": permuted,
    "scaling the score": scaled,
    "shifting a term against the bias": shifted,
    "swapping the classes": swapped,
    "adding an idle feature": padded,
    "saving and loading": reloaded,
}


def invariance(trial: Trial) -> None:
    """Permuting, scaling, shifting, swapping classes, an idle feature, and saving change no answer."""
    before = _answers(trial.specimen, lists=trial.truth.listable)
    for change in trial.some(_CHANGES, 2):
        after = _answers(_CHANGES[change](trial.specimen), lists=trial.truth.listable)
        for what, answer in before.items():
            require_equal(f"{what} after {change}", after[what], answer)
