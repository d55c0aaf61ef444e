"""A ``FunctionTransformer``'s outputs, from running its function on traced tables."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from xlcverify.importers.formulas import tracing
from xlcverify.importers.formulas.cells import Cell, MixesColumns, NotFollowed, ReadsBatch
from xlcverify.importers.formulas.graph import nodes_of
from xlcverify.importers.formulas.refusals import untraceable
from xlcverify.importers.formulas.stand_ins import Copier
from xlcverify.importers.scikit_learn.fitted import refusal
from xlcverify.importers.scikit_learn.outputs import (
    Output,
    are_of_one_column,
    joint_output,
    operands_of,
)


def _forms(step: Any, width: int) -> list[tracing.Form]:
    """What the function may have been given, the likeliest first. A series leaves no count of columns."""
    if step.validate:
        return [tracing.as_array]
    if hasattr(step, "feature_names_in_"):
        return [tracing.as_frame(list(step.feature_names_in_))]
    tables = [tracing.as_array, tracing.as_frame(None)]
    return (
        [tracing.as_series, *tables]
        if width == 1 and not hasattr(step, "n_features_in_")
        else tables
    )


def _output_of(cell: Cell, inputs: Sequence[Output]) -> Output:
    """A constant is counted with the first column, whose term it only shifts."""
    read = [inputs[place] for place in sorted(cell.inputs)] or [inputs[0]]
    first = read[0]
    if len(cell.inputs) == 1 and cell.node is first.graph and cell.texts is None:
        return first
    selects = (node for node in nodes_of(cell.node) if node.operator == "select")
    tests_for_nan = any(not node.detail.knots for node in selects)
    output = Output(
        first.source,
        "formula",
        imputed=tests_for_nan or any(own.imputed for own in read),
        codes=tuple(dict.fromkeys(code for own in read for code in own.codes)),
        graph=cell.node,
        wrapping=cell.wrapping.union(*(own.wrapping for own in read)),
        name=first.name,
        is_users=True,
    )
    coded = [own for own in read if own.form == "coded"]
    if not coded and cell.texts is None:
        return output
    categories = [value for own in coded for value in own.categories] + list(cell.texts or ())
    is_partial = len(coded) < len(read) or any(own.is_partial for own in coded)
    lists_data = any(own.lists_data for own in coded)
    return replace(
        output,
        form="coded",
        categories=tuple(categories),
        is_partial=is_partial,
        lists_data=lists_data,
    )


def _joining(
    owner: Any, function: Callable[[Any], Any], form: tracing.Form, inputs: Sequence[Output]
) -> list[Output]:
    """Two traces that let columns mix: one is right for the outputs of one column, and one for the others."""
    alone = tracing.outputs_of(function, form, [(0, given.graph) for given in inputs])
    joined = tracing.outputs_of(function, form, [(0, own) for own in operands_of(owner, inputs)])
    outputs = []
    for own, cell in zip(alone, joined, strict=True):
        read = [inputs[place] for place in sorted(cell.inputs)] or inputs[:1]
        if are_of_one_column(read):
            outputs.append(_output_of(own, inputs))
        else:
            joint = joint_output(cell.node, read, cell.wrapping, cell.skipped)
            outputs.append(replace(joint, is_users=True))
    return outputs


def _outputs(
    owner: Any, function: Callable[[Any], Any], form: tracing.Form, inputs: Sequence[Output]
) -> list[Output]:
    if not any(given.form == "joint" for given in inputs):
        graphs = [(given.source, given.graph) for given in inputs]
        with suppress(MixesColumns):
            return [_output_of(cell, inputs) for cell in tracing.outputs_of(function, form, graphs)]
    return _joining(owner, function, form, inputs)


def traced_outputs(
    owner: Any,
    subject: str,
    function: Callable[[Any], Any],
    forms: Sequence[tracing.Form],
    inputs: Sequence[Output],
) -> list[Output]:
    """``subject`` is how a message names the function, and ``owner`` is what has it."""
    reasons = []
    for form in forms:
        try:
            return _outputs(owner, function, form, inputs)
        except NotFollowed as halt:
            reasons.append(str(halt))
        except ReadsBatch as halt:
            cause = f" through {halt}" if halt.args else ""
            why = f"{subject} reads other rows of its batch{cause}, so a row alone has no one score"
            mend = "use a fitted step such as StandardScaler, or a fixed number, and fit again"
            raise refusal(owner, why, mend) from None
    raise untraceable(type(owner).__name__, f"{subject} {reasons[0].removeprefix('it ')}")


def function_outputs(
    step: Any, inputs: list[Output], form: tracing.Form | None = None
) -> list[Output]:
    function = partial(Copier().stand_in(step.func), **(step.kw_args or {}))
    name = getattr(step.func, "__name__", "<")
    subject = "its function" if name.startswith("<") else f"its function {name}"
    forms = [form] if form else _forms(step, len(inputs))
    return traced_outputs(step, subject, function, forms, inputs)
