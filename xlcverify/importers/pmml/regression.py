"""A RegressionModel, and the GeneralRegressionModel that R writes for a GLM."""

from dataclasses import dataclass

from xlcverify.importers.graphs.decisions import require_few_classes
from xlcverify.importers.graphs.nodes import Graph, Node
from xlcverify.importers.graphs.sums import logistic_of_each
from xlcverify.importers.pmml.document import Tag
from xlcverify.importers.pmml.fields import Scope
from xlcverify.importers.pmml.values import require_number, value_of
from xlcverify.support.text import quoted

GENERAL_ATTRIBUTES = """
    targetVariableName modelType targetReferenceCategory linkFunction distribution distParameter
    modelDF offsetValue
"""
GENERAL_PARTS = (
    "ParameterList", "FactorList", "CovariateList", "PPMatrix", "PCovMatrix", "ParamMatrix",
)  # fmt: skip

_LINKS = {
    "logit": "logistic",
    "probit": "probit",
    "cloglog": "cloglog",
    "loglog": "loglog",
    "cauchit": "cauchit",
}


@dataclass(frozen=True)
class Classification:
    """The class with the greatest of the ``rivals`` wins, and of equal ones the first."""

    classes: list[str]
    rivals: list[Node]
    probabilities: list[Node]


def _of_two(graph: Graph, classes: list[str], first: Node) -> Classification:
    """From the probability of the first."""
    both = [first, graph.apply("-", 1, first)]
    return Classification(classes, both, both)


def _softmax(graph: Graph, classes: list[str], scores: list[Node]) -> Classification:
    if len(classes) == 2:
        return _of_two(graph, classes, graph.softmax(scores[0], *scores))
    return Classification(classes, scores, [graph.softmax(own, *scores) for own in scores])


def _simplemax(graph: Graph, model: Tag, classes: list[str], scores: list[Node]) -> Classification:
    if len(classes) == 2 or logistic_of_each(scores) is None:
        why = "divides each score by their sum, whose sign may change from row to row"
        raise model.refusal(why, "use logit or softmax")
    total = graph.apply("+", *scores)
    return Classification(classes, scores, [graph.apply("/", score, total) for score in scores])


def _linked(graph: Graph, score: Node, method: str) -> Node:
    return graph.apply(_LINKS[method], score) if method in _LINKS else score


def _power(graph: Graph, number: Node, exponent: float) -> Node:
    return number if exponent == 1 else graph.apply("pow", number, exponent)


def _predictor(scope: Scope, tag: Tag) -> Node:
    """Without its coefficient."""
    graph = scope.graph
    if tag.kind == "NumericPredictor":
        tag.understood("name exponent coefficient")
        number = require_number(scope.named_by(tag, "name"), tag)
        return _power(graph, number, tag.finite("exponent", 1))
    if tag.kind == "CategoricalPredictor":
        tag.understood("name value coefficient")
        field = scope.named_by(tag, "name")
        is_equal = graph.apply("==", field.node, value_of(tag.required("value"), field.type, tag))
        return graph.filled(is_equal, 0)
    tag.understood("name coefficient", ["FieldRef"])
    for reference in tag.parts:
        reference.understood("field")
    factors = [require_number(scope.named_by(reference), reference) for reference in tag.parts]
    return graph.product(*factors)


def _table(scope: Scope, table: Tag) -> Node:
    parts = ("NumericPredictor", "CategoricalPredictor", "PredictorTerm")
    table.understood("intercept targetCategory", parts)
    terms = []
    for tag in table.parts:
        with scope.graph.reading(tag.place):
            terms.append(scope.graph.apply("*", tag.finite("coefficient"), _predictor(scope, tag)))
    return scope.graph.apply("+", table.finite("intercept"), *terms)


def regression(scope: Scope, model: Tag) -> Node | Classification:
    graph = scope.graph
    if model.get("functionName") == "regression":
        method = model.choice("normalizationMethod", ("none", *_LINKS, "softmax"), "none")
        score = _table(scope, model.one("RegressionTable"))
        return _linked(graph, score, "logit" if method == "softmax" else method)
    tables = model.all("RegressionTable")
    require_few_classes(len(tables))
    classes = [table.required("targetCategory") for table in tables]
    scores = [_table(scope, table) for table in tables]
    of_one_score = ("none", *_LINKS) if len(tables) == 2 else ()
    method = model.choice("normalizationMethod", ("softmax", "simplemax", *of_one_score), "none")
    if method == "softmax":
        return _softmax(graph, classes, scores)
    if method == "simplemax":
        return _simplemax(graph, model, classes, scores)
    if scores[1].value != 0:
        why = f"is not empty, and under {quoted(method)} only some evaluators ignore it"
        raise tables[1].refusal(why, "empty it, or use softmax")
    return _of_two(graph, classes, graph.apply(_LINKS.get(method, "clamp"), scores[0]))


def _parameters(scope: Scope, model: Tag) -> dict[str, Node]:
    """What each parameter's coefficient is multiplied by."""
    graph = scope.graph
    for listed in ("FactorList", "CovariateList"):
        for predictor in model.within(listed, "Predictor"):
            predictor.understood("name")
    factors = {predictor.required("name") for predictor in model.within("FactorList", "Predictor")}
    parts: dict[str, list[Node]] = {}
    for parameter in model.one("ParameterList").all("Parameter"):
        parameter.understood("name label")
        parts[parameter.required("name")] = []
    for cell in model.one("PPMatrix").all("PPCell"):
        cell.understood("value predictorName parameterName")
        field = scope.named_by(cell, "predictorName")
        if cell.required("predictorName") in factors:
            part = graph.apply("==", field.node, value_of(cell.required("value"), field.type, cell))
        else:
            part = _power(graph, require_number(field, cell), cell.finite("value"))
        parts[cell.choice("parameterName", parts)].append(part)
    return {name: graph.product(*own) for name, own in parts.items()}


def _general_scores(scope: Scope, model: Tag) -> dict[str | None, Node]:
    """By the class that they are of."""
    graph, parameters = scope.graph, _parameters(scope, model)
    terms: dict[str | None, list[Node]] = {}
    for cell in model.one("ParamMatrix").all("PCell"):
        cell.understood("targetCategory parameterName beta df")
        term = graph.apply(
            "*", cell.finite("beta"), parameters[cell.choice("parameterName", parameters)]
        )
        terms.setdefault(cell.get("targetCategory"), []).append(term)
    offset = model.finite("offsetValue", 0)
    return {label: graph.apply("+", offset, *own) for label, own in terms.items()}


def general_regression(scope: Scope, model: Tag, declared: list[str]) -> Node | Classification:
    """``declared`` are the target's values."""
    model.choice("modelType", ["generalizedLinear"])
    link = model.choice("linkFunction", ("logit", "probit", "cloglog", "loglog", "identity"))
    scores = _general_scores(scope, model)
    if len(scores) != 1:
        raise model.refusal("needs the coefficients of just one class", "export a binomial GLM")
    ((label, score),) = scores.items()
    result = _linked(scope.graph, score, link)
    if model.get("functionName") == "regression":
        return result
    others = [other for other in declared if other != label]
    if label is None or len(declared) != 2 or len(others) != 1:
        why = "does not say which of two classes its probability is of"
        raise model.refusal(
            why, "list both as Values of the target, and give each PCell's targetCategory"
        )
    if model.get("targetReferenceCategory", others[0]) != others[0]:
        raise model.refusal("has coefficients for its reference class", "export the model again")
    return _of_two(scope.graph, [label, others[0]], result)
