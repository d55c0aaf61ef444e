"""scikit-learn's fitted functions of one column, as graphs that follow its own arithmetic."""

import warnings
from dataclasses import replace
from functools import partial, reduce
from itertools import groupby, pairwise
from operator import itemgetter
from typing import Any

import numpy as np

from xlcverify.importers.formulas import functions
from xlcverify.importers.formulas.graph import ONE, UNDEFINED, ZERO, Node, number, select
from xlcverify.importers.formulas.splines import Outside, spans_of, spline
from xlcverify.importers.scikit_learn.fitted import refusal
from xlcverify.importers.scikit_learn.outputs import (
    Output,
    are_of_one_column,
    joint_output,
    operands_of,
    product_of,
)

_MOST_PRODUCTS = 20_000
_PERIODS = 12  # A periodic spline is followed for so many periods on either side of its own.
_NEAR_THE_END = 1e-7  # scikit-learn's BOUNDS_THRESHOLD.


def polynomials(step: Any, inputs: list[Output]) -> list[Output]:
    """The column of ones is counted with the first column, whose term it only shifts."""
    if step.n_output_features_ > _MOST_PRODUCTS:
        why = f"it gives {step.n_output_features_:,} outputs, which is over the limit of {_MOST_PRODUCTS:,}"
        raise refusal(step, why, "give it fewer columns, and fit again")
    outputs, operands = [], operands_of(step, inputs)
    for exponents in step.powers_.tolist():
        places = [place for place, exponent in enumerate(exponents) for _ in range(exponent)]
        factors = [inputs[place] for place in places] or [inputs[0].through(lambda _: ONE)]
        if len(factors) == 1 or are_of_one_column(factors):
            outputs.append(product_of(factors))
            continue
        # scikit-learn starts from the last column.
        graph = reduce(functions.multiply, (operands[place] for place in reversed(places)))
        outputs.append(joint_output(graph, factors))
    return outputs


def yeo_johnson(exponent: float, value: Node) -> Node:
    positive = functions.box_cox(functions.add(value, ONE), exponent)
    negative = functions.negative(functions.box_cox(functions.subtract(ONE, value), 2 - exponent))
    return functions.by_sign(value, negative, positive, positive)


def box_cox_of_positive(exponent: float, value: Node) -> Node:
    return functions.by_sign(value, UNDEFINED, UNDEFINED, functions.box_cox(value, exponent))


def powers(step: Any, inputs: list[Output]) -> list[Output]:
    function = box_cox_of_positive if step.method == "box-cox" else yeo_johnson
    pairs = zip(inputs, step.lambdas_.tolist(), strict=True)
    outputs = [column.through(partial(function, exponent)) for column, exponent in pairs]
    if not step.standardize:
        return outputs
    scaling = zip(outputs, step._scaler.mean_.tolist(), step._scaler.scale_.tolist(), strict=True)
    return [
        output.through(partial(functions.standardised, centre=centre, scale=scale))
        for output, centre, scale in scaling
    ]


def _uniform(quantiles: list[float], references: list[float], value: Node) -> Node:
    """A repeated quantile is a jump, and gets the middle of its references."""
    pairs = zip(quantiles, references, strict=True)
    shares = {knot: [share for _, share in own] for knot, own in groupby(pairs, itemgetter(0))}
    branches = [ZERO, ZERO]
    for (start, before), (end, after) in pairwise(shares.items()):
        line = functions.line_from(
            value, start, before[-1], (after[0] - before[-1]) / (end - start)
        )
        branches += [line, line if len(after) == 1 else number((after[0] + after[-1]) / 2)]
    if len(shares) > 1:
        branches[-1] = ONE
    return select(value, list(shares), [*branches, ONE], fitted=True)


def _normal(quantiles: list[float], references: list[float], value: Node) -> Node:
    from scipy.special import ndtri

    rarest = _NEAR_THE_END - np.spacing(1)
    least, most = number(ndtri(rarest)), number(ndtri(1 - rarest))
    chance = _uniform(quantiles, references, value)
    inside = functions.probit(chance)
    clipped = select(chance, [rarest, 1 - rarest], [least, least, inside, most, most])
    raised = functions.add(value, number(_NEAR_THE_END))
    lowered = functions.subtract(value, number(_NEAR_THE_END))
    below_the_top = select(raised, quantiles[-1:], [clipped, clipped, most])
    return select(lowered, quantiles[:1], [least, below_the_top, below_the_top])


def quantiles(step: Any, inputs: list[Output]) -> list[Output]:
    if not np.isfinite(step.quantiles_).all():
        why = "it has infinite or NaN quantiles"
        raise refusal(step, why, "drop the columns that are always missing")
    function = _normal if step.output_distribution == "normal" else _uniform
    # Interpolated quantiles can be out of order by a rounding.
    ascending = np.maximum.accumulate(step.quantiles_).T.tolist()
    pairs = zip(inputs, ascending, strict=True)
    return [
        column.through(partial(function, own, step.references_.tolist())) for column, own in pairs
    ]


def _wrapped(start: float, period: float, value: Node) -> Node:
    distance = functions.subtract(value, number(start))
    shifts = [count * period for count in range(-_PERIODS, _PERIODS + 2)]
    branches = [UNDEFINED]
    for shift in shifts[:-1]:
        rest = functions.subtract(distance, number(shift)) if shift else distance
        branches += [functions.add(number(start), rest)] * 2
    return select(distance, shifts, [*branches, UNDEFINED, UNDEFINED])


def _outside(step: Any, fitted: Any, basis: int, value: Node) -> Outside:
    if_nan = ZERO if getattr(step, "handle_missing", None) == "zeros" else UNDEFINED
    if step.extrapolation in ("continue", "periodic"):
        return Outside(None, None, if_nan)
    if step.extrapolation == "error":
        return Outside(UNDEFINED, UNDEFINED, if_nan)
    lines = []
    for end in (float(fitted.t[fitted.k]), float(fitted.t[-fitted.k - 1])):
        slope = fitted(end, nu=1)[basis] if step.extrapolation == "linear" else 0
        lines.append(functions.line_from(value, end, fitted(end)[basis], slope))
    if not fitted.k and step.extrapolation == "constant":
        lines = [
            ZERO,
            UNDEFINED,
        ]  # Of degree 0, scikit-learn fills in no basis below, and fails above.
    return Outside(lines[0], lines[1], if_nan)


def _bases(step: Any, fitted: Any, column: Output) -> list[Output]:
    spans = spans_of(fitted.t.tolist(), fitted.k)
    if not spans:
        why = f"all its knots for {column.column_name} are one number"
        raise refusal(step, why, "leave that column out of it")
    is_periodic = step.extrapolation == "periodic"
    if is_periodic:
        start, end = float(fitted.t[fitted.k]), float(fitted.t[-fitted.k - 1])
        column = column.through(partial(_wrapped, start, end - start))

    def basis(place: int, value: Node) -> Node:
        outside = _outside(step, fitted, place, value)
        return spline(value, spans, fitted.c[:, place].tolist(), outside, fitted=not is_periodic)

    count = fitted.c.shape[1] - (not step.include_bias)
    outputs = [column.through(partial(basis, place)) for place in range(count)]
    if getattr(step, "handle_missing", None) == "zeros":
        return [replace(output, imputed=True) for output in outputs]
    return outputs


def _require_own_knots(step: Any) -> None:
    """Below degree 2, scikit-learn's linear extrapolation can take the wrong knots for all but the first column."""
    if step.extrapolation != "linear" or step.degree > 1:
        return
    inside = [(fitted.t[fitted.k] + fitted.t[fitted.k + 1]) / 2 for fitted in step.bsplines_]
    with warnings.catch_warnings(action="ignore"):
        given = step.transform([inside])
    given = np.asarray(given.toarray() if hasattr(given, "toarray") else given)
    pairs = zip(step.bsplines_, inside, strict=True)
    bases = [fitted(x)[: None if step.include_bias else -1] for fitted, x in pairs]
    if not np.allclose(given, np.concatenate(bases)):
        why = f"of degree {step.degree}, it extrapolates its later columns from the wrong knots"
        raise refusal(step, why, "give each column a SplineTransformer of its own, and fit again")


def splines(step: Any, inputs: list[Output]) -> list[Output]:
    _require_own_knots(step)
    pairs = zip(step.bsplines_, inputs, strict=True)
    return [output for fitted, column in pairs for output in _bases(step, fitted, column)]
