"""Reading a model file, and taking its fingerprint.

The fingerprint covers everything that decides a class, and all that the file says of how columns
depend on each other. It leaves out `rounding_error`, which is compared by itself, and `types`,
`columns` and `reading`, which say only how a table is read; but it covers `limits` and `derived`
in `reading`. With --model, your rows are read by your own file's keys.
"""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from xlcverify.checker.arithmetic import canonical_json, exact
from xlcverify.checker.binary import BinaryModel
from xlcverify.checker.block_models import (
    BlockModel,
    check_ends_within_limits,
    exclusions_of,
    joint_form,
)
from xlcverify.checker.blocks import Exclusion
from xlcverify.checker.derived import cell_rule
from xlcverify.checker.documents import TextModel
from xlcverify.checker.feature_specs import build_feature, labels_of, normal_form
from xlcverify.checker.findings import (
    MALFORMED,
    Finding,
    Json,
    Record,
    need,
    only_keys,
    parse_json,
    typed,
    typed_list,
    without_repeats,
)
from xlcverify.checker.model import Model, Outcomes
from xlcverify.checker.several_classes import SeveralClassModel
from xlcverify.checker.trees import TreeModel, tree_feature_form, tree_forms
from xlcverify.checker.views import ColumnModel, dependence_form

LATEST_VERSION = 3
MODEL_KEYS = {"format", "version", "classes", "bias", "features"}
DEPENDENCE_KEYS = {"joint", "exclude", "links", "derived", "suspected"}
OPTIONAL_MODEL_KEYS = {
    "1": {"inputs", "columns", "rounding_error"},
    "2": {"inputs", "columns", "rounding_error", "trees"},
    "3": {"inputs", "columns", "rounding_error", "trees", "reading", *DEPENDENCE_KEYS},
}


class ModelFile(NamedTuple):
    """`form` and `exclusions` are what the fingerprint is taken of."""

    model: Model
    version: int
    fingerprint: str
    form: Record
    exclusions: Sequence[Exclusion]


def read_model_file(
    data: bytes, bundle_version: int = LATEST_VERSION, *, for_policies: bool = False
) -> ModelFile:
    """Reads a model that a bundle of this version may hold.

    A link or an exclusion can hide a feature behind another, so policies are judged without them.
    """
    spec = typed(parse_json(data, read_number=str), dict)
    outcomes = read_outcomes(spec)
    check_model_version(spec, bundle_version)
    form = model_form(spec)
    described = canonical_json(form)
    for feature, feature_spec in zip(form["features"], spec["features"]):
        if feature["kind"] in ("categorical", "category"):
            feature["labels"] = labels_of(feature_spec)
    model = build_model(outcomes, form)
    exclusions = exclusions_of(spec.get("exclude", []), model.features)
    if exclusions or "joint" in form:
        described += canonical_json(exclusions)
    fingerprint = hashlib.sha256(described).hexdigest()

    if for_policies:
        exclusions = []
        form.pop("links", None)
    for exclusion in exclusions:
        check_ends_within_limits(exclusion, model.features, form.get("limits", {}))
    if "links" in form or "derived" in form:
        need(not isinstance(model, TextModel), "text has no links or derived columns", MALFORMED)
        build_view = partial(view_model, outcomes, exclusions)
        model = ColumnModel(outcomes, model.features, form, build_view)
    else:
        model = with_blocks(model, form, exclusions)
    model.limits = form.get("limits", {})
    model.suspected = [suspicion["columns"] for suspicion in form.get("suspected", [])]
    model.is_imported = "rounding_error" in spec
    model.column_names = column_names_in(spec)
    need(
        spec["version"] == "3" or not isinstance(model, TextModel),
        "not a model of this version",
        MALFORMED,
    )
    return ModelFile(model, int(spec["version"]), fingerprint, form, exclusions)


def column_names_in(spec: Record) -> list[str]:
    names = [*spec.get("columns", [])]
    for feature in spec["features"]:
        names += [feature["name"], *feature.get("columns", {}).values()]
    return names


def with_blocks(plain: Model, form: Record, exclusions: Sequence[Exclusion]) -> Model:
    if not exclusions and "joint" not in form:
        return plain
    if isinstance(plain, TreeModel) and "joint" not in form:
        outcomes = Outcomes(plain.classes, plain.precedence, plain.rounding_error)
        return TreeModel(outcomes, form, exclusions, plain.features)
    if not isinstance(plain, (BinaryModel, SeveralClassModel)):
        raise Finding(MALFORMED, "trees have no joint terms, and text has no exclusions either")
    return BlockModel(plain, form.get("joint", []), exclusions)


def view_model(outcomes: Outcomes, exclusions: Sequence[Exclusion], form: Record) -> Model:
    return with_blocks(build_model(outcomes, form), form, exclusions)


def read_outcomes(spec: Record) -> Outcomes:
    classes = typed_list(spec["classes"], str)
    tie = spec.get("tie", "negative")
    is_valid = len(classes) == len(set(classes)) > 1 and tie in ("negative", "positive")
    need(is_valid, "not a model of this version", MALFORMED)
    precedence = classes[::-1] if tie == "positive" else classes
    return Outcomes(classes, precedence, exact(spec.get("rounding_error", "0")))


def check_model_version(spec: Record, bundle_version: int) -> None:
    is_binary = len(spec["classes"]) == 2
    is_known = spec["format"] == "xlcverify-model" and spec["version"] in OPTIONAL_MODEL_KEYS
    fits = is_known and int(spec["version"]) <= bundle_version and (is_binary or bundle_version > 1)
    need(fits, "not a model of this version", MALFORMED)
    has_curves = any(feature["kind"] == "curved" for feature in typed_list(spec["features"], dict))
    need(int(spec["version"]) > 2 or not has_curves, "not a model of this version", MALFORMED)
    known = MODEL_KEYS | OPTIONAL_MODEL_KEYS[spec["version"]]
    only_keys(spec, known | {"tie"} if is_binary else known)


def model_form(spec: Record) -> Record:
    classes = spec["classes"]
    is_binary = len(classes) == 2

    def read_weight(value: Json) -> Fraction | list[Fraction]:
        if is_binary:
            return exact(value)
        need(len(typed(value, list)) == len(classes), "not a number a class", MALFORMED)
        return [exact(text) for text in value]

    form: Record = {"classes": classes, "bias": read_weight(spec["bias"])}
    form["tie"] = spec.get("tie", "negative") if is_binary else None
    inputs = spec.get("inputs", "decimal")
    features = typed_list(spec["features"], dict)
    if "trees" in spec:
        form["features"] = [tree_feature_form(feature, inputs) for feature in features]
        form["trees"] = tree_forms(spec["trees"], form["features"], is_binary=is_binary)
    else:
        form["features"] = [normal_form(feature, inputs, read_weight) for feature in features]
    if spec.get("joint"):
        form["joint"] = [
            joint_form(joint, read_weight) for joint in typed_list(spec["joint"], dict)
        ]
    for name, ends in spec.get("reading", {}).get("limits", {}).items():
        least, greatest = (None if end is None else exact(end) for end in ends)
        form.setdefault("limits", {})[name] = least, greatest
    for name, entry in spec.get("reading", {}).get("derived", {}).items():
        form.setdefault("cell_rules", {})[name] = cell_rule(entry)
    without_repeats((feature["name"], feature) for feature in form["features"])
    return {**form, **dependence_form(spec)}


def build_model(outcomes: Outcomes, form: Record) -> Model:
    if "trees" in form:
        return TreeModel(outcomes, form, [], {})
    if any(feature["kind"] == "text" for feature in form["features"]):
        return TextModel(outcomes, form, build_model)
    if len(outcomes.classes) > 2:
        return SeveralClassModel(outcomes, form)
    features = {feature["name"]: build_feature(feature, Fraction) for feature in form["features"]}
    return BinaryModel(outcomes, features, form["bias"])
