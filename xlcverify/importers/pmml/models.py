"""A PMML model's result: of a scorecard, a regression, or a chain of them."""

from functools import partial

from xlcverify.importers.graphs.nodes import Node
from xlcverify.importers.pmml import scorecard
from xlcverify.importers.pmml.document import Tag
from xlcverify.importers.pmml.expressions import EXPRESSIONS, declare_derived, typed_expression_in
from xlcverify.importers.pmml.fields import Scope, is_active, treated, treats_values
from xlcverify.importers.pmml.regression import (
    GENERAL_ATTRIBUTES,
    GENERAL_PARTS,
    Classification,
    general_regression,
    regression,
)
from xlcverify.importers.pmml.values import TYPES, Typed, converted

Result = Node | Classification

MODELS = ("Scorecard", "RegressionModel", "GeneralRegressionModel", "MiningModel")

_ATTRIBUTES = "modelName functionName algorithmName isScorable "
_PARTS = ("MiningSchema", "Output", "Targets", "LocalTransformations")
_OUTPUT_FIELD = "name displayName optype dataType targetField feature value isFinalResult"


def model_in(holder: Tag, beside: tuple[str, ...]) -> Tag:
    """The holder's one model. ``beside`` are its other parts."""
    found = [part for part in holder.parts if part.kind not in beside]
    for part in found:
        if part.kind not in MODELS:
            raise part.refusal("is not supported", "give a Scorecard or a regression")
    if len(found) != 1:
        raise holder.refusal(f"has {len(found)} models", "export just one")
    return found[0]


def _rescaled(scope: Scope, model: Tag, result: Result) -> Result:
    for target in model.within("Targets", "Target"):
        target.understood("field optype rescaleConstant rescaleFactor", ["TargetValue"])
        factor, constant = target.finite("rescaleFactor", 1), target.finite("rescaleConstant", 0)
        if isinstance(result, Node) and factor != 1:
            result = scope.graph.apply("*", result, factor)
        if isinstance(result, Node) and constant:
            result = scope.graph.apply("+", result, constant)
    return result


def _output(scope: Scope, field: Tag, result: Result) -> Typed:
    field.understood(_OUTPUT_FIELD, EXPRESSIONS)
    own = "predictedValue" if isinstance(result, Node) else "probability"
    if field.choice("feature", (own, "transformedValue"), "predictedValue") != own:
        return typed_expression_in(scope, field)
    if isinstance(result, Classification):
        result = result.probabilities[result.classes.index(field.choice("value", result.classes))]
    kind = field.choice("dataType", TYPES, "double")
    return converted(scope.graph, Typed(result, "double"), kind, field)


def _inner_scope(outer: Scope, model: Tag) -> Scope:
    scope = Scope(outer.graph, outer)
    for mining_field in filter(is_active, model.one("MiningSchema").all("MiningField")):
        value = outer.named_by(mining_field, "name")
        field = outer.declaration_of(mining_field.required("name"))
        if treats_values(mining_field) and field is not None:
            scope.declare(mining_field, partial(treated, scope.graph, value, field, mining_field))
    return scope


def _segmented(scope: Scope, model: Tag, declared: list[str]) -> Result:
    segmentation = model.one("Segmentation")
    segmentation.understood(
        "multipleModelMethod missingPredictionTreatment missingThreshold", ["Segment"]
    )
    segmentation.choice("multipleModelMethod", ["modelChain"])
    chain, result = Scope(scope.graph, scope), None
    for segment in segmentation.parts:
        if segment.optional("True") is None:
            raise segment.refusal(
                "applies to only some rows, so the score is not a sum over columns"
            )
        inner = model_in(segment, ("True",))
        own = _inner_scope(chain, inner)
        result = result_of(own, inner, declared)
        for field in inner.within("Output", "OutputField"):
            chain.declare(field, partial(_output, own, field, result))
    if result is None:
        raise segmentation.refusal("has no Segment", "export the model again")
    if isinstance(result, Node) != (model.get("functionName") == "regression"):
        raise model.refusal("has another functionName than its last model", "export it again")
    return result


def result_of(scope: Scope, model: Tag, declared: list[str]) -> Result:
    """``scope`` has the model's inputs, and gets its derived fields. ``declared`` are the target's values."""
    model.choice("functionName", ("regression", "classification"))
    model.choice("isScorable", ["true"], "true")
    declare_derived(scope, model.optional("LocalTransformations"))
    result: Result
    with scope.graph.reading(model.place):
        if model.kind == "Scorecard":
            model.understood(_ATTRIBUTES + scorecard.ATTRIBUTES, [*_PARTS, "Characteristics"])
            result = scorecard.total_points(scope, model)
        elif model.kind == "RegressionModel":
            own = "modelType targetFieldName normalizationMethod"
            model.understood(_ATTRIBUTES + own, [*_PARTS, "RegressionTable"])
            result = regression(scope, model)
        elif model.kind == "GeneralRegressionModel":
            model.understood(_ATTRIBUTES + GENERAL_ATTRIBUTES, [*_PARTS, *GENERAL_PARTS])
            result = general_regression(scope, model, declared)
        else:
            model.understood(_ATTRIBUTES, [*_PARTS, "Segmentation"])
            result = _segmented(scope, model, declared)
        return _rescaled(scope, model, result)
