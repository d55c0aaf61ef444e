"""A whole PMML file as a stored model, with the evaluator to check it against."""

from collections.abc import Sequence
from functools import partial

from xlcverify.importers.graphs.decisions import Decision, from_cut, from_greatest
from xlcverify.importers.graphs.nodes import Graph, Node
from xlcverify.importers.graphs.stored import StoredModel
from xlcverify.importers.pmml.document import Tag, parse
from xlcverify.importers.pmml.evaluators import installed_evaluator
from xlcverify.importers.pmml.expressions import declare_derived
from xlcverify.importers.pmml.fields import Scope, column_of, data_fields, is_active, treated
from xlcverify.importers.pmml.models import Result, model_in, result_of
from xlcverify.importers.pmml.regression import Classification
from xlcverify.model.classifier import Tie, require_distinct
from xlcverify.support.errors import InputError

_BESIDE_THE_MODEL = ("Header", "MiningBuildTask", "DataDictionary", "TransformationDictionary")


def _inputs(graph: Graph, root: Tag, model: Tag) -> Scope:
    fields, scope = data_fields(root), Scope(graph)
    for mining_field in filter(is_active, model.one("MiningSchema").all("MiningField")):
        field = fields.get(mining_field.required("name"))
        if field is None:
            raise mining_field.refusal("has no DataField", "export the model again")
        column = column_of(graph, field)
        scope.declare(field, partial(treated, graph, column, field, mining_field))
    declare_derived(scope, root.optional("TransformationDictionary"))
    return Scope(graph, scope)


def _target_values(root: Tag, model: Tag) -> list[str]:
    mining_fields = model.one("MiningSchema").all("MiningField")
    targets = [each for each in mining_fields if each.get("usageType") in ("target", "predicted")]
    if len(targets) > 1:
        raise model.refusal("has several targets", "export it with one")
    field = data_fields(root).get(targets[0].required("name")) if targets else None
    values = [] if field is None else field.all("Value")
    return [each.required("value") for each in values if each.get("property", "valid") == "valid"]


def _require_no_rule_of_its_own(model: Tag) -> None:
    """Whoever runs such a file may take that output for the decision."""
    for field in model.iter():
        if not isinstance(field, Tag) or field.kind != "OutputField":
            continue
        is_label = field.get("optype") == "categorical" or field.get("dataType") == "string"
        is_computed = field.get("feature") == "transformedValue" and is_label
        if (is_computed or field.get("feature") == "decision") and field.get(
            "isFinalResult"
        ) != "false":
            why = "is a decision by a rule of its own, which is not read"
            raise field.refusal(why, "state that rule as a threshold, or delete the field")


def _of_a_number(
    graph: Graph, model: Tag, result: Node, cutoff: float | None, classes: Sequence[str] | None
) -> Decision:
    if cutoff is None:
        why = "gives a number, and no class"
        raise model.refusal(why, "give a cutoff, the least number that gets the second class")
    if classes is not None and len(classes) != 2:
        raise InputError("give two classes: the one below the cut-off, and the one from it up")
    return from_cut(graph, classes or ("declined", "approved"), [result], cutoff)


def _of_classes(
    graph: Graph, result: Classification, declared: list[str], threshold: float | None
) -> Decision:
    """Two classes go in the order in which the target lists them, or else in that of their names."""
    require_distinct("class", result.classes)
    order = list(range(len(result.classes)))
    listed = declared if sorted(declared) == sorted(result.classes) else sorted(result.classes)
    tie: Tie = "negative"
    if len(order) == 2 and listed != result.classes:
        order, tie = [1, 0], "positive"
    classes = [result.classes[place] for place in order]
    shown = [result.probabilities[place] for place in order]
    if threshold is not None:
        return from_cut(graph, classes, shown, threshold)
    return from_greatest(graph, classes, [result.rivals[place] for place in order], shown, tie)


def read_pmml(
    data: bytes, *, cutoff: float | None, threshold: float | None, classes: Sequence[str] | None
) -> StoredModel:
    root, graph = parse(data), Graph()
    model = model_in(root, _BESIDE_THE_MODEL)
    declared = _target_values(root, model)
    try:
        result: Result = result_of(_inputs(graph, root, model), model, declared)
    except RecursionError:
        raise InputError("its fields are derived from each other too deeply; merge some") from None
    if isinstance(result, Node):
        if threshold is not None:
            raise model.refusal("gives a number, and no class", "give a cutoff, not a threshold")
        decision = _of_a_number(graph, model, result, cutoff, classes)
    elif cutoff is not None or classes is not None:
        raise model.refusal("names its own classes", "leave out the cutoff and the classes")
    else:
        if threshold is None:
            _require_no_rule_of_its_own(model)
        decision = _of_classes(graph, result, declared, threshold)
    labels = None if isinstance(result, Node) else decision.classes
    fields = {column.name: column for column in graph.inputs}
    evaluator = partial(installed_evaluator, root, model, fields, labels)
    return StoredModel(graph, decision, evaluator, is_named=True)
