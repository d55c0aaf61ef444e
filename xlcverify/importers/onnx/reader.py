"""A whole ONNX file as a stored model, with the runtime to check it against."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from xlcverify.importers.graphs.decisions import from_cut, from_greatest
from xlcverify.importers.graphs.nodes import Graph, Node
from xlcverify.importers.graphs.stored import StoredModel
from xlcverify.importers.graphs.sums import add_up_to_one, logistic_of_each, sum_of
from xlcverify.importers.onnx.files import parse
from xlcverify.importers.onnx.runtime import Outputs, installed_runtime
from xlcverify.importers.onnx.tensors import OTHER_ROW, Tensor
from xlcverify.importers.onnx.translation import Translation
from xlcverify.model.classifier import Tie
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted

_NO_PROBABILITIES = "it does not give the probabilities of two classes; leave out the threshold"


def _first_row(tensor: Tensor, name: str) -> list[Any]:
    cells = list(tensor.cells.flat)
    if cells and cells[0] is OTHER_ROW:
        raise InputError(
            f"its output {quoted(name)} for one row depends on the other rows of the batch; "
            "export it without that step"
        )
    return [cell for cell in cells if cell is not OTHER_ROW]


def _choice(label: Tensor, name: str) -> tuple[Node, list[Any]]:
    """The node that picks the greatest score, and the label that each score stands for."""
    cells = _first_row(label, name)
    node = cells[0] if len(cells) == 1 and isinstance(cells[0], Node) else None
    relabellings = []
    while node is not None and node.operation in ("lookup", "round", "truncate"):
        relabellings.append(node)
        node = node.operands[0]
    if node is None or node.operation != "argmax":
        raise InputError(
            f"its first output, {quoted(name)}, is not the class with the greatest score; export a classifier"
        )
    labels: list[Any] = [float(place) for place in range(len(node.operands))]
    for relabelling in reversed(relabellings):
        labels = [relabelling.result([each]) for each in labels]
    if not all(isinstance(each, str | float) for each in labels):
        raise InputError("it has more scores than labels; export it again")
    return node, [int(each) if label.type.kind in "iub" else each for each in labels]


def _without_divisor(graph: Graph, scores: Sequence[Node]) -> Sequence[Node]:
    """Probabilities that are all divided by their own sum keep their order."""
    if not all(
        node.operation == "/" and node.operands[1] is scores[0].operands[1] for node in scores
    ):
        return scores
    shares = [node.operands[0] for node in scores]
    total = graph.apply("-", scores[0].operands[1], graph.apply("+", *shares))
    are_chances = logistic_of_each(shares) is not None
    return shares if are_chances and sum_of(total).is_zero else scores


def _second_probability(translation: Translation, outputs: Sequence[str]) -> Node:
    graph = translation.graph
    cells = _first_row(translation.tensor(outputs[1]), outputs[1]) if len(outputs) > 1 else []
    if len(cells) == 2 and all(isinstance(cell, Node) for cell in cells):
        first, second = _without_divisor(graph, cells)
        if logistic_of_each([second]) is not None and add_up_to_one(graph, first, second):
            return second
    raise InputError(_NO_PROBABILITIES)


def _compared_tensor(translation: Translation) -> str | None:
    """The one that the class is chosen by, or what a classifier's node shows of it."""
    for node in reversed(translation.nodes):
        if node.op_type == "ArgMax":
            return str(node.input[0])
        if node.op_type.endswith("Classifier"):
            return str(node.output[1]) if node.output[1] in translation.tensors else None
    return None


def read_onnx(data: bytes, folder: Path | None, *, threshold: float | None) -> StoredModel:
    model = parse(data)
    translation = Translation(model, folder)
    graph, names = translation.graph, [output.name for output in model.graph.output]
    choice, labels = _choice(translation.tensor(names[0]), names[0])
    rivals = _without_divisor(graph, choice.operands)
    tie: Tie = "negative"
    if len(labels) == 2 and labels[0] > labels[1]:  # An SVM lists first the class that wins a tie.
        labels, rivals, tie = labels[::-1], rivals[::-1], "positive"
        if threshold is not None:
            raise InputError(_NO_PROBABILITIES)
    classes = [str(label) for label in labels]
    if threshold is not None:
        decision = from_cut(graph, classes, [_second_probability(translation, names)], threshold)
        outputs = Outputs(names[0], labels, names[1], last_only=True)
    else:
        outputs = Outputs(names[0], labels, _compared_tensor(translation))
        shown = [] if outputs.numbers is None else translation.tensor(outputs.numbers).cells[0]
        decision = from_greatest(graph, classes, rivals, shown, tie)
    runtime = partial(installed_runtime, model, translation, outputs)
    return StoredModel(graph, decision, runtime, is_named=len(translation.inputs) > 1)
