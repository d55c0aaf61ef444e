"""The columns of a patsy formula's design matrix, as outputs of the columns of the data.

Each factor's own code is run on a traced frame, with its fitted transforms replaced by twins that
build graphs. A term of several factors is their product.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import pairwise, product
from types import SimpleNamespace
from typing import Any

import numpy as np

from xlcverify.importers.formulas import cells, functions, tracing
from xlcverify.importers.formulas.functions import add, divide, multiply, subtract
from xlcverify.importers.formulas.graph import UNDEFINED, ZERO, Node, number, select
from xlcverify.importers.formulas.splines import Outside, spans_of, spline
from xlcverify.importers.formulas.stand_ins import Copier
from xlcverify.importers.formulas.tables import each
from xlcverify.importers.scikit_learn.function_step import traced_outputs
from xlcverify.importers.scikit_learn.outputs import (
    Output,
    are_of_one_column,
    joint_output,
    leaves_in,
    operands_of,
    product_of,
)
from xlcverify.support.text import quoted

_Basis = Callable[[Node], Node]


def _side_by_side(bases: Sequence[_Basis], column: Any, *_: Any, **__: Any) -> Any:
    return np.column_stack([each(partial(cells.combined, basis), column) for basis in bases])


def _centre(fitted: Any, column: Any) -> Any:
    return column - np.squeeze(np.asarray(fitted._sum / fitted._count, float))


def _standardize(
    fitted: Any, column: Any, center: bool = True, rescale: bool = True, ddof: int = 0
) -> Any:
    if center:
        column = column - np.squeeze(np.asarray(fitted.current_mean, float))
    if rescale:
        deviation = np.sqrt(fitted.current_M2 / (fitted.current_n - ddof))
        column = column / np.squeeze(np.asarray(deviation, float))
    return column


def _b_splines(
    fitted: Any,
    column: Any,
    df: Any = None,
    knots: Any = None,
    degree: int = 3,
    include_intercept: bool = False,
    *_: Any,
    **__: Any,
) -> Any:
    """patsy raises an error beyond the outer knots."""
    all_knots = sorted(map(float, fitted._all_knots))
    spans, outside = spans_of(all_knots, degree), Outside(UNDEFINED, UNDEFINED, UNDEFINED)
    units = np.eye(len(all_knots) - degree - 1)[0 if include_intercept else 1 :].tolist()
    bases = [partial(spline, spans=spans, weights=u, outside=outside, fitted=True) for u in units]
    return _side_by_side(bases, column)


def _bend(distance: Node, width: float, *, is_cubic: bool) -> Node:
    line = divide(multiply(number(width), distance), number(6))
    if not is_cubic:
        return functions.negative(line)
    cube = multiply(multiply(distance, distance), distance)
    return subtract(divide(cube, number(6 * width)), line)


def _weighted_sum(parts: Sequence[Node], weights: Sequence[float]) -> Node:
    pairs = zip(parts, weights, strict=True)
    return reduce(add, [multiply(part, number(w)) for part, w in pairs if w] or [ZERO])


def _natural_span(
    value: Node, knots: Sequence[float], bends: Any, mix: Any, span: int, side: int
) -> Node:
    """Wood's form, as patsy computes it. ``side`` is -1 or 1 for the line beyond an outer knot."""
    start, end = knots[span], knots[span + 1]
    width = end - start
    to_end, from_start = subtract(number(end), value), subtract(value, number(start))
    parts = [
        divide(to_end, number(width)),
        divide(from_start, number(width)),
        _bend(to_end, width, is_cubic=side != 1),
        _bend(from_start, width, is_cubic=side != -1),
    ]
    bases = [
        _weighted_sum(parts, [k == span, k == span + 1, bends[span, k], bends[span + 1, k]])
        for k in range(len(knots))
    ]
    return _weighted_sum(bases, mix)


def _natural_splines(fitted: Any, column: Any, *_: Any, **__: Any) -> Any:
    from patsy.mgcv_cubic_splines import _absorb_constraints, _get_natural_f  # type: ignore[import-untyped]

    knots, bends = fitted._all_knots.tolist(), _get_natural_f(fitted._all_knots)
    mixes = np.eye(len(knots))
    if fitted._constraints is not None:
        mixes = _absorb_constraints(mixes, fitted._constraints)

    def basis(mix: Any, value: Node) -> Node:
        on_span = partial(_natural_span, value, knots, bends, mix)
        branches = [on_span(0, -1)] * 2
        for span, _ in enumerate(pairwise(knots)):
            branches += [on_span(span, 0)] * 2
        branches[-1:] = [on_span(len(knots) - 2, 1)] * 2
        return select(value, knots, branches, if_nan=UNDEFINED, fitted=True)

    return _side_by_side([partial(basis, mix) for mix in mixes.T], column)


_TWINS: dict[tuple[str, str], Callable[..., Any]] = {
    ("patsy.state", "Center"): _centre,
    ("patsy.state", "Standardize"): _standardize,
    ("patsy.splines", "BS"): _b_splines,
    ("patsy.mgcv_cubic_splines", "CR"): _natural_splines,
}


def _twin(fitted: Any) -> Any:
    twin = _TWINS.get((type(fitted).__module__, type(fitted).__name__))
    return fitted if twin is None else SimpleNamespace(transform=partial(twin, fitted))


def _evaluated(state: Any, frame: Any) -> Any:
    """The code is the formula's own, which patsy runs in the same way for every prediction."""
    code = compile(state["eval_code"], "<formula>", "eval")
    scope = Copier().scope(code, state["eval_env"].namespace)
    scope |= {name: _twin(fitted) for name, fitted in state["transforms"].items()}
    scope |= {"Q": frame.__getitem__, "C": lambda data, *_, **__: data}
    scope |= {name: frame[name] for name in code.co_names if name in frame}
    return eval(code, scope)


def _contrasts(owner: Any, given: Output, categories: Sequence[Any], matrix: Any) -> list[Output]:
    """A computed category that is a number or a truth value keeps its known contrasts, for use in a product."""
    are_numbers = all(isinstance(value, int | float) for value in categories)
    if given.form not in ("formula", "joint") or not are_numbers:
        return [given.coded(owner, categories)] * int(matrix.shape[1])
    order = np.argsort(np.array(categories, float))

    def contrast(weights: Sequence[float], value: Node) -> Node:
        branches = [UNDEFINED]
        for weight in weights:
            branches += [number(weight), UNDEFINED]
        return select(value, sorted(categories), branches, if_nan=UNDEFINED)

    given = replace(given, lists_data=True)
    return [given.through(partial(contrast, weights)) for weights in matrix[order].T.tolist()]


@dataclass(frozen=True, eq=False)
class _Factor:
    """The owner of the leaves that stand for a factor's columns. A category has a ``matrix`` of contrasts."""

    info: Any
    matrix: Any


def inputs_of(owner: Any, table: Any) -> Any:
    """What the leaves of this owner stand for. The owner of any other is the fit, which gets the table."""
    from patsy import NAAction  # type: ignore[import-untyped]
    from patsy.build import _eval_factor  # type: ignore[import-untyped]

    if not isinstance(owner, _Factor):
        return table
    values, is_missing = _eval_factor(owner.info, table, NAAction())
    values = np.asarray(values)
    values = values if owner.matrix is None else owner.matrix[values]
    return np.where(np.asarray(is_missing)[:, None], np.nan, values)


def _product(factors: Sequence[tuple[Output, Node]]) -> Output:
    """Each factor comes with what stands for it in a graph of several columns."""
    outputs = [output for output, _ in factors]
    if are_of_one_column(outputs):
        return product_of(outputs)
    return joint_output(reduce(multiply, (operand for _, operand in factors)), outputs)


def design_outputs(owner: Any, design: Any, inputs: Sequence[Output]) -> Iterator[Output | None]:
    """One for each column of the design matrix, and None for the intercept."""
    forms = [tracing.as_frame([output.name for output in inputs])]
    traced = {
        factor: traced_outputs(
            owner,
            f"its term {quoted(factor.name())}",
            partial(_evaluated, info.state),
            forms,
            inputs,
        )
        for factor, info in design.factor_infos.items()
    }
    for subterms in design.term_codings.values():
        for subterm in subterms:
            columns = []
            for factor in subterm.factors:
                info, own = design.factor_infos[factor], traced[factor]
                matrix = None
                if info.type == "categorical":
                    matrix = subterm.contrast_matrices[factor].matrix
                    own = _contrasts(owner, own[0], info.categories, matrix)
                operands = operands_of(_Factor(info, matrix), own)
                columns.append(list(zip(own, operands, strict=True)))
            # The first factor's columns vary fastest.
            for factors in product(*reversed(columns)):
                yield _product(factors[::-1]) if factors else None


def columns_read(outputs: Sequence[Output]) -> list[str]:
    """In the order of their first use."""
    names: list[str] = []
    for output in outputs:
        read = [leaf.output for leaf in leaves_in(output.graph)] or [output]
        names += [own.name for own in sorted(read, key=lambda own: own.source) if own.name]
    return list(dict.fromkeys(names))


def renumbered(outputs: Sequence[Output]) -> tuple[list[str], list[Output]]:
    """The columns that the outputs read, in the order of their first use, and the outputs over just those."""
    places = {name: place for place, name in enumerate(dict.fromkeys(o.name for o in outputs))}
    return list(places), [replace(output, source=places[output.name]) for output in outputs]


def design_matrix(design: Any, table: Any) -> Any:
    """Raises ValueError for a row that the formula does not take, as a fitted step would."""
    from patsy import PatsyError, build_design_matrices

    try:
        return np.asarray(build_design_matrices([design], table, NA_action="raise")[0])
    except PatsyError as error:
        raise ValueError(str(error)) from None
