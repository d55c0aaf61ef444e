"""ONNX's general operators, as far as converters use them for linear and naive Bayes pipelines."""

import math
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from xlcverify.importers.graphs.decisions import require_few_classes
from xlcverify.importers.graphs.nodes import Graph, Node
from xlcverify.importers.graphs.operations import Undefined
from xlcverify.importers.graphs.sums import logistic_of_each
from xlcverify.importers.onnx.files import numpy_type
from xlcverify.importers.onnx.tensors import (
    BATCH_SIZE,
    OTHER_ROW,
    Operator,
    Step,
    Tensor,
    constant,
    integers,
    plain,
)
from xlcverify.support.errors import InputError

_BOOLEAN, _WHOLE = np.dtype(bool), np.dtype(np.int64)


def _cellwise(function: Callable[..., Node], kind: Any, step: Step) -> Tensor:
    """``function`` takes the graph, and a cell of each input. ``kind`` is its type, if not theirs."""
    cells = step.each(partial(function, step.graph), *(tensor.cells for tensor in step.inputs))
    return Tensor(cells, kind or step.inputs[-1].type)


def _arithmetic(operation: str, step: Step) -> Tensor:
    if operation == "/" and step.first.type.kind != "f":
        raise InputError("it divides whole numbers; cast them to floats first")
    compute = partial(step.graph.apply, operation, narrow=step.first.narrow)
    return step.first.holding(step.each(compute, *(tensor.cells for tensor in step.inputs)))


def _mul(step: Step) -> Tensor:
    """Converters multiply a column by 0 to get a constant of its shape, and use that for other columns."""

    def function(one: Node, other: Node) -> Node:
        product = step.graph.apply("*", one, other, narrow=step.first.narrow)
        if 0 not in (one.value, other.value) or len(product.columns) != 1:
            return product
        step.graph.required.append(product)
        return step.graph.constant(0)

    return step.first.holding(step.each(function, *(tensor.cells for tensor in step.inputs)))


def _of_a_constant(operation: str, number: float, step: Step) -> Tensor:
    compute = partial(step.graph.apply, operation, number, narrow=step.first.narrow)
    return step.first.holding(step.each(compute, step.first.cells))


def _truth(operation: str, *, swapped: bool = False) -> Operator:
    def function(graph: Graph, *cells: Node) -> Node:
        return graph.apply(operation, *cells[:: -1 if swapped else 1])

    return Operator(partial(_cellwise, function, _BOOLEAN))


def _extreme(choose: Callable[[Graph, Node, Node], Node]) -> Operator:
    def function(graph: Graph, *cells: Node) -> Node:
        return reduce(partial(choose, graph), cells)

    return Operator(partial(_cellwise, function, None))


def _clip(step: Step) -> Tensor:
    low, high = step.optional(1), step.optional(2)
    floor = step.attributes.get("min", -math.inf) if low is None else low.cells
    ceiling = step.attributes.get("max", math.inf) if high is None else high.cells
    raised = step.each(step.graph.maximum, step.first.cells, floor)
    return step.first.holding(step.each(step.graph.minimum, raised, ceiling))


def truncated(graph: Graph, number: Node) -> Node:
    """A column that is cut to whole numbers is one of codes, so it is held to whole numbers."""
    source = number
    while source.operation == "round":
        (source,) = source.operands
    if source.operation != "input":
        return graph.apply("truncate", number)
    graph.inputs[source.columns[0]].whole = True
    return graph.apply("if", graph.apply("nan", number), Undefined.INVALID, number)


def _is_not_zero(graph: Graph, number: Node) -> Node:
    """A sum of probabilities is 0 only if they all underflow, which the rounding bound allows for."""
    if number.operation == "+" and len(number.operands) > 2 and logistic_of_each(number.operands):
        return graph.constant(1)
    return graph.negation(graph.apply("==", number, 0))


def _cast(step: Step) -> Tensor:
    graph, source = step.graph, step.first
    kind = numpy_type(step.attributes["to"])
    if kind == source.type:
        return source
    if "O" in (kind.kind, source.type.kind):
        raise InputError(
            "it turns text into numbers, or back; give the column in the type that is used"
        )
    cells = source.cells
    if kind == _BOOLEAN:
        cells = step.each(partial(_is_not_zero, graph), cells)
    elif kind == np.float32 and source.type != _BOOLEAN:
        cells = step.each(partial(graph.apply, "round", narrow=True), cells)
    elif kind.kind in "iu" and kind.itemsize < 4 and source.type != _BOOLEAN:
        raise InputError(f"it turns numbers into {kind}, which may overflow; use int64")
    elif kind.kind in "iu" and source.type.kind == "f":
        cells = step.each(partial(truncated, graph), cells)
    return Tensor(cells, kind)


def _reshape(step: Step) -> Tensor:
    before, wanted = step.first.cells.shape, step.integers("shape", 1) or []
    shape = [before[axis] if length == 0 else length for axis, length in enumerate(wanted)]
    return step.first.holding(step.first.cells.reshape(shape))


def _shape(step: Step) -> Tensor:
    lengths: list[Any] = list(step.first.cells.shape)
    if OTHER_ROW in step.first.cells.flat:
        lengths = [BATCH_SIZE, *lengths[1:]]
    return Tensor(np.array(lengths, object), _WHOLE)


def _constant_of_shape(step: Step) -> Tensor:
    shape = step.integers("shape", 0) or []
    step.graph.require_room(math.prod(shape))
    value = step.attributes.get("value", np.zeros(1, np.float32))
    return constant(np.full(shape, value.item(), value.dtype))


def _flatten(step: Step) -> Tensor:
    rows = math.prod(step.first.cells.shape[: step.attributes.get("axis", 1)])
    return step.first.holding(step.first.cells.reshape(rows, -1))


def _squeeze(step: Step) -> Tensor:
    axes = step.integers("axes", 1)
    return step.first.holding(np.squeeze(step.first.cells, None if axes is None else tuple(axes)))


def _unsqueeze(step: Step) -> Tensor:
    return step.first.holding(np.expand_dims(step.first.cells, step.integers("axes", 1) or []))


def _concat(step: Step) -> Tensor:
    step.graph.require_room(sum(tensor.cells.size for tensor in step.inputs) // 2)
    parts = [tensor.cells for tensor in step.inputs]
    return step.first.holding(np.concatenate(parts, step.attributes["axis"]))


def _slice(step: Step) -> Tensor:
    starts, ends = step.integers("starts", 1) or [], step.integers("ends", 2) or []
    axes = step.integers("axes", 3) or range(len(starts))
    strides = step.integers("steps", 4) or [1] * len(starts)
    spans = [slice(None)] * step.first.cells.ndim
    for axis, start, end, stride in zip(axes, starts, ends, strides, strict=True):
        spans[axis] = slice(start, end, stride)
    return step.first.holding(step.first.cells[tuple(spans)])


def taken(step: Step, data: Tensor, places: Tensor, axis: int) -> Tensor:
    """The data at these places along the axis. Places that come from the row look up constants."""
    lines = np.moveaxis(data.cells, axis, -1)
    step.graph.require_room(math.prod(lines.shape[:-1]) * places.cells.size // 2)
    if not any(isinstance(cell, Node) and cell.columns for cell in places.cells.flat):
        return data.holding(np.take(data.cells, integers(places), axis))
    found = np.empty((*lines.shape[:-1], *places.cells.shape), object)
    for index in np.ndindex(lines.shape[:-1]):
        values = (step.node(cell) for cell in lines[index])
        entries = {float(place): plain(value) for place, value in enumerate(values)}
        look_up = partial(step.graph.lookup, entries=entries, default=Undefined.INVALID)
        found[index] = step.each(look_up, places.cells)
    new_axes = range(lines.ndim - 1, found.ndim)
    first = axis % data.cells.ndim
    return data.holding(np.moveaxis(found, new_axes, range(first, first + len(new_axes))))


def _gather(step: Step) -> Tensor:
    return taken(step, step.first, step.inputs[1], step.attributes.get("axis", 0))


def _reduced(operation: str, step: Step) -> Tensor:
    combine = step.graph.product if operation == "*" else partial(step.graph.apply, operation)
    cells = step.first.cells
    axes = step.integers("axes", 1) or range(cells.ndim)
    for axis in axes:
        cells = step.along(partial(combine, narrow=step.first.narrow), cells, axis)
    keeps = step.attributes.get("keepdims", 1)
    return step.first.holding(cells if keeps else np.squeeze(cells, tuple(axes)))


def _arg_max(step: Step) -> Tensor:
    if step.attributes.get("select_last_index", 0):
        raise InputError("it lets the last of equal scores win; export it with the first")
    axis = step.attributes.get("axis", 0)
    cells = step.along(partial(step.graph.apply, "argmax"), step.first.cells, axis)
    return Tensor(cells if step.attributes.get("keepdims", 1) else np.squeeze(cells, axis), _WHOLE)


def _mat_mul(step: Step) -> Tensor:
    left, right = step.inputs
    if left.cells.ndim != 2 or right.cells.ndim > 2:
        raise InputError("it multiplies more than two matrices at once; export a plain pipeline")
    cells = step.product(left.cells, right.cells.reshape(len(right.cells), -1), narrow=left.narrow)
    return left.holding(cells if right.cells.ndim == 2 else cells[:, 0])


def _gemm(step: Step) -> Tensor:
    if step.attributes.get("alpha", 1) != 1 or step.attributes.get("beta", 1) != 1:
        raise InputError("it has an alpha or a beta other than 1; fold them into the weights")
    left, right, *added = (tensor.cells for tensor in step.inputs)
    left = left.T if step.attributes.get("transA") else left
    right = right.T if step.attributes.get("transB") else right
    product = step.product(left, right, narrow=step.first.narrow)
    add = partial(step.graph.apply, "+", narrow=step.first.narrow)
    return step.first.holding(step.each(add, product, *added))


def softmax(step: Step, scores: Tensor) -> Tensor:
    if scores.cells.ndim != 2 or step.attributes.get("axis", 1) not in (1, -1):
        raise InputError("its softmax is not over the classes of a row; export a plain pipeline")
    require_few_classes(scores.cells.shape[1])
    chances = np.full(scores.cells.shape, OTHER_ROW, object)
    for place, cells in enumerate(scores.cells):
        row = [step.node(cell) for cell in cells]
        if OTHER_ROW not in row:
            chances[place] = [step.graph.softmax(own, *row, narrow=scores.narrow) for own in row]
    return scores.holding(chances)


def _exp(step: Step) -> Tensor:
    """Naive Bayes writes its softmax as exp(score - logsumexp(scores))."""

    def function(x: Node) -> Node:
        if x.operation == "-" and x.operands[1].operation == "logsumexp":
            own, scores = x.operands[0], x.operands[1].operands
            if own in scores:
                return step.graph.softmax(own, *scores, narrow=step.first.narrow)
        return step.graph.apply("exp", x, narrow=step.first.narrow)

    return step.first.holding(step.each(function, step.first.cells))


def _transpose(step: Step) -> Tensor:
    return step.first.holding(np.transpose(step.first.cells, step.attributes.get("perm")))


def _where(graph: Graph, *cells: Node) -> Node:
    return graph.apply("if", *cells)


_ARITHMETIC = {
    "Add": "+", "Sum": "+", "Sub": "-", "Div": "/", "Pow": "pow", "Log": "log",
    "Sqrt": "sqrt", "Sigmoid": "logistic",
}  # fmt: skip

OPERATORS = {
    **{name: Operator(partial(_arithmetic, own)) for name, own in _ARITHMETIC.items()},
    "Mul": Operator(_mul),
    "Exp": Operator(_exp),
    "Neg": Operator(partial(_of_a_constant, "*", -1)),
    "Reciprocal": Operator(partial(_of_a_constant, "/", 1)),
    "Abs": Operator(partial(_cellwise, Graph.absolute, None)),
    "Min": _extreme(Graph.minimum),
    "Max": _extreme(Graph.maximum),
    "Clip": Operator(_clip, "min max"),
    "Less": _truth("<"),
    "LessOrEqual": _truth("<="),
    "Greater": _truth("<", swapped=True),
    "GreaterOrEqual": _truth("<=", swapped=True),
    "Equal": _truth("=="),
    "IsNaN": _truth("nan"),
    "And": _truth("and"),
    "Or": _truth("or"),
    "Not": Operator(partial(_cellwise, Graph.negation, _BOOLEAN)),
    "Where": Operator(partial(_cellwise, _where, None)),
    "Cast": Operator(_cast, "to saturate"),
    "Identity": Operator(lambda step: step.first),
    "Constant": Operator(lambda step: constant(step.attributes["value"]), "value"),
    "Shape": Operator(_shape),
    "ConstantOfShape": Operator(_constant_of_shape, "value"),
    "Reshape": Operator(_reshape),
    "Flatten": Operator(_flatten, "axis"),
    "Squeeze": Operator(_squeeze, "axes"),
    "Unsqueeze": Operator(_unsqueeze, "axes"),
    "Transpose": Operator(_transpose, "perm"),
    "Concat": Operator(_concat, "axis"),
    "Slice": Operator(_slice, "starts ends axes"),
    "Gather": Operator(_gather, "axis"),
    "ReduceSum": Operator(partial(_reduced, "+"), "axes keepdims"),
    "ReduceProd": Operator(partial(_reduced, "*"), "axes keepdims"),
    "ReduceLogSumExp": Operator(partial(_reduced, "logsumexp"), "axes keepdims"),
    "ArgMax": Operator(_arg_max, "axis keepdims select_last_index"),
    "MatMul": Operator(_mat_mul),
    "Gemm": Operator(_gemm, "alpha beta transA transB"),
    "Softmax": Operator(lambda step: softmax(step, step.first), "axis"),
}
