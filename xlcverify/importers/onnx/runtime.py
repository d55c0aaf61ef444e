"""Running an ONNX file in ONNX Runtime, if that is installed."""

import importlib.util
from collections.abc import Sequence
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from xlcverify.importers.graphs.checking import Answers, Evaluator
from xlcverify.importers.graphs.evaluation import Cells
from xlcverify.importers.onnx.files import library
from xlcverify.importers.onnx.translation import Translation, shape_of, type_of
from xlcverify.support.errors import InputError

_ONLY_FATAL_MESSAGES = 4


class Outputs(NamedTuple):
    """The tensor of the class, whose values are the ``labels``, and one of ``numbers`` to compare."""

    label: str
    labels: Sequence[object]
    numbers: str | None
    last_only: bool = False

    @property
    def names(self) -> list[str]:
        return [self.label] if self.numbers is None else [self.label, self.numbers]


def _as_read(model: Any, translation: Translation, outputs: Outputs) -> bytes:
    """Only the nodes that were understood, since others may loop, or load a library."""
    onnx = library()
    nodes = [
        onnx.helper.make_node("Identity", node.input, node.output)
        if node.op_type == "ZipMap"
        else node
        for node in translation.nodes
    ]
    wanted = [onnx.ValueInfoProto(name=name) for name in outputs.names]
    graph = onnx.helper.make_graph(nodes, "read", translation.inputs, wanted, translation.constants)
    opsets = list(model.opset_import)
    if all(opset.domain for opset in opsets):
        opsets.append(onnx.helper.make_opsetid("", 13))
    copy = onnx.helper.make_model(graph, opset_imports=opsets, ir_version=max(model.ir_version, 4))
    return bytes(copy.SerializeToString())


def _feeds(inputs: Sequence[Any], cells: Cells, rows: int) -> dict[str, Any]:
    feeds, remaining = {}, iter(cells)
    for value in inputs:
        kind, shape = type_of(value), shape_of(value)
        blank = ["" if kind.kind == "O" else 0] * rows
        columns = [own or blank for own in islice(remaining, shape[1] if len(shape) == 2 else 1)]
        feeds[value.name] = np.array(columns, kind).T.reshape(rows, *shape[1:])
    return feeds


def _answers(
    session: Any, inputs: Sequence[Any], outputs: Outputs, cells: Cells, rows: int
) -> Answers:
    feeds = _feeds(inputs, cells, rows)
    size = 1 if any(shape_of(value)[0] for value in inputs) else rows
    batches = [
        session.run(
            outputs.names, {name: feed[start : start + size] for name, feed in feeds.items()}
        )
        for start in range(0, rows, size)
    ]
    labels, *numbers = (np.concatenate(parts) for parts in zip(*batches, strict=True))
    shown = numbers[0] if numbers else np.empty((rows, 0))
    classes = np.array([outputs.labels.index(label) for label in labels.ravel().tolist()])
    return Answers(classes, (shown[:, -1:] if outputs.last_only else shown).astype(float))


def installed_runtime(model: Any, translation: Translation, outputs: Outputs) -> Evaluator | None:
    if importlib.util.find_spec("onnxruntime") is None:
        return None
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.log_severity_level = _ONLY_FATAL_MESSAGES
    options.intra_op_num_threads = 1
    try:
        session = onnxruntime.InferenceSession(
            _as_read(model, translation, outputs),
            options,
            providers=["CPUExecutionProvider"],
            enable_fallback=False,
        )
    except Exception as error:  # noqa: BLE001 - its errors share no type
        reason = str(error).strip().partition("\n")[0]
        raise InputError(f"ONNX Runtime cannot load it ({reason}); export it again") from None
    return Evaluator("ONNX Runtime", partial(_answers, session, translation.inputs, outputs))
