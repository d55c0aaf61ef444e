"""The operators of ONNX's ``ai.onnx.ml`` domain. They compute in float32."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from xlcverify.importers.graphs.nodes import Node
from xlcverify.importers.graphs.operations import Undefined
from xlcverify.importers.graphs.sums import are_opposite
from xlcverify.importers.onnx.standard import softmax, taken, truncated
from xlcverify.importers.onnx.tensors import Array, Operator, Step, Tensor, constant
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted

_FLOAT = np.dtype(np.float32)
_TYPES = {"strings": np.dtype(object), "int64s": np.dtype(np.int64), "floats": _FLOAT}
_DEFAULTS = {"strings": "_Unused", "int64s": -1, "floats": -0.0}


def _as_floats(step: Step) -> Array:
    if step.first.narrow:
        return step.first.cells
    return step.each(partial(step.graph.apply, "round", narrow=True), step.first.cells)


def _listed(step: Step, prefix: str) -> tuple[str, list[Any]]:
    """The one attribute of this prefix that the node has: its suffix, and its values."""
    ((suffix, values),) = (
        (name.removeprefix(prefix), values)
        for name, values in step.attributes.items()
        if name.startswith(prefix)
    )
    return suffix, [value if isinstance(value, str) else float(value) for value in values]


def _scaler(step: Step) -> Tensor:
    narrow = step.first.type != np.float64

    def scaled(x: Node, offset: Node, scale: Node) -> Node:
        centred = step.graph.apply("-", x, offset, narrow=narrow)
        product = step.graph.apply("*", centred, scale, narrow=narrow)
        return product if narrow else step.graph.apply("round", product, narrow=True)

    offsets, scales = step.attributes["offset"], step.attributes["scale"]
    return Tensor(step.each(scaled, step.first.cells, offsets, scales), _FLOAT)


def _imputer(step: Step) -> Tensor:
    suffix, values = _listed(step, "imputed_value_")
    code = step.attributes.get(f"replaced_value_{suffix.removesuffix('s')}", 0)

    def imputed(x: Node, value: Node) -> Node:
        is_code = (
            step.graph.apply("nan", x) if math.isnan(code) else step.graph.apply("==", x, code)
        )
        return step.graph.apply("if", is_code, value, x)

    return step.first.holding(step.each(imputed, step.first.cells, values))


def _binarizer(step: Step) -> Tensor:
    graph, threshold = step.graph, step.attributes.get("threshold", 0)

    def binarized(x: Node) -> Node:
        is_above = graph.apply("<", threshold, x)
        return graph.apply("if", graph.apply("nan", x), Undefined.INVALID, is_above)

    return step.first.holding(step.each(binarized, step.first.cells))


def _one_hot(step: Step) -> Tensor:
    graph, (_, categories), cells = step.graph, _listed(step, "cats_"), step.first.cells
    if len(set(categories)) < len(categories):
        raise InputError("it lists a category twice; export it again")
    if step.first.type.kind == "f":
        cells = step.each(partial(truncated, graph), cells)
    unknown = -1.0 if step.attributes.get("zeros", 1) else Undefined.INVALID
    places = {category: float(place) for place, category in enumerate(categories)}
    codes = step.each(partial(graph.lookup, entries=places, default=unknown), cells)
    return Tensor(
        step.each(partial(graph.apply, "=="), codes[..., None], [*places.values()]), _FLOAT
    )


def _label_encoder(step: Step) -> Tensor:
    (_, keys), (suffix, values) = _listed(step, "keys_"), _listed(step, "values_")
    if len(set(keys)) < len(keys):
        raise InputError("it lists a key twice; export it again")
    default = step.attributes.get(f"default_{suffix.removesuffix('s')}", _DEFAULTS[suffix])
    default = default if isinstance(default, str) else float(default)
    pairs = list(zip(keys, values, strict=True))
    entries = {key: value for key, value in pairs if key == key}
    if_nan = [value for key, value in pairs if key != key]

    def encoded(x: Node) -> Node:
        found = step.graph.lookup(x, entries, default)
        return (
            step.graph.apply("if", step.graph.apply("nan", x), if_nan[0], found)
            if if_nan
            else found
        )

    return Tensor(step.each(encoded, step.first.cells), _TYPES[suffix])


def _feature_extractor(step: Step) -> Tensor:
    data, places = step.inputs
    rows = data.holding(np.atleast_2d(data.cells))
    return taken(step, rows, places.holding(places.cells.ravel()), -1)


def _feature_vectorizer(step: Step) -> Tensor:
    parts = [tensor.cells for tensor in step.inputs]
    if [part.shape[1] for part in parts] != step.attributes["inputdimensions"]:
        raise InputError("it pads or cuts its inputs; export it again")
    joined = np.concatenate(parts, 1)
    return Tensor(step.each(partial(step.graph.apply, "round", narrow=True), joined), _FLOAT)


def _normalizer(step: Step) -> Tensor:
    """Only after the probabilities of two classes, where it changes nothing."""
    row = [step.node(cell) for cell in step.first.cells[0]]
    are_chances = [node.operation for node in row] == ["logistic", "logistic"]
    if not (
        step.attributes.get("norm") == "L1"
        and are_chances
        and are_opposite(step.graph, *(node.operands[0] for node in row))
    ):
        raise InputError("it divides each column by a norm of them all; fit the model without that")
    return step.first


def _labels(step: Step, winners: Array) -> Tensor:
    suffix, _ = _listed(step, "classlabels_")
    labels = np.array(
        step.attributes[f"classlabels_{suffix}"], object if suffix == "strings" else int
    )
    return taken(step, constant(labels), Tensor(winners, np.dtype(int)), 0)


def _transformed(step: Step, scores: Tensor) -> Tensor:
    match step.attributes.get("post_transform", "NONE"):
        case "NONE":
            return scores
        case "LOGISTIC":
            logistic = partial(step.graph.apply, "logistic", narrow=True)
            return scores.holding(step.each(logistic, scores.cells))
        case "SOFTMAX":
            return softmax(step, scores)
        case other:
            raise InputError(f"it has the post_transform {quoted(other)}; use LOGISTIC or SOFTMAX")


def _linear_classifier(step: Step) -> Sequence[Tensor]:
    intercepts = step.attributes["intercepts"]
    weights = np.reshape(step.attributes["coefficients"], (len(intercepts), -1))
    if len(intercepts) != len(_listed(step, "classlabels_")[1]):
        raise InputError("it lacks a row of coefficients for each class; export it with skl2onnx")
    products = step.product(_as_floats(step), weights.T, narrow=True)
    scores = step.each(partial(step.graph.apply, "+", narrow=True), products, intercepts)
    winners = step.along(partial(step.graph.apply, "argmax"), scores, 1)[:, 0]
    return _labels(step, winners), _transformed(step, Tensor(scores, _FLOAT))


def _svm_classifier(step: Step) -> Sequence[Tensor]:
    """The first class wins above 0. Its scores are left out, so it takes no threshold."""
    graph, kernel = step.graph, step.attributes.get("kernel_type", "LINEAR")
    if kernel != "LINEAR":
        raise InputError(f"its {quoted(kernel)} kernel is not additive; use a linear one")
    if len(step.attributes.get("vectors_per_class", ())) != 2:
        raise InputError(
            "with several classes it votes by pairs, and has no score for each; use LinearSVC"
        )
    duals = np.array(step.attributes["coefficients"])
    vectors = np.reshape(step.attributes["support_vectors"], (len(duals), -1))
    kernels = step.product(_as_floats(step), vectors.T, narrow=True)
    sums = step.product(kernels, duals[:, None], narrow=True)[:, 0]
    (rho,) = step.attributes["rho"]

    def winner(total: Node) -> Node:
        score = graph.apply("+", total, rho, narrow=True)
        return graph.apply("argmax", 0, score)

    suffix, _ = _listed(step, "classlabels_")
    name = f"classlabels_{suffix}"
    swapped = Step(graph, step.given, {name: step.attributes[name][::-1]})
    return [_labels(swapped, step.each(winner, sums))]


_LABELS = "classlabels_ints classlabels_strings"
_ENCODER = """
    keys_strings keys_int64s keys_floats values_strings values_int64s values_floats
    default_string default_int64 default_float
"""
_IMPUTER = "imputed_value_floats imputed_value_int64s replaced_value_float replaced_value_int64"
_SVM = """
    coefficients kernel_params kernel_type post_transform rho support_vectors vectors_per_class
"""

OPERATORS = {
    "Scaler": Operator(_scaler, "offset scale"),
    "Imputer": Operator(_imputer, _IMPUTER),
    "Binarizer": Operator(_binarizer, "threshold"),
    "OneHotEncoder": Operator(_one_hot, "cats_int64s cats_strings zeros"),
    "LabelEncoder": Operator(_label_encoder, _ENCODER),
    "ArrayFeatureExtractor": Operator(_feature_extractor),
    "FeatureVectorizer": Operator(_feature_vectorizer, "inputdimensions"),
    "Normalizer": Operator(_normalizer, "norm"),
    "ZipMap": Operator(lambda step: step.first, "classlabels_int64s classlabels_strings"),
    "LinearClassifier": Operator(
        _linear_classifier, f"{_LABELS} coefficients intercepts multi_class post_transform"
    ),
    "SVMClassifier": Operator(_svm_classifier, f"{_LABELS} {_SVM}"),
}
