"""A curved feature's terms in float64, for a column that has too many values to work out exactly."""

from fractions import Fraction
from typing import Any

import numpy as np

from xlcverify.importers.sample import Column
from xlcverify.model.curves.expressions import Expression, Number, Variable, parse
from xlcverify.model.curves.feature import Curved


def _probit(chances: Column) -> Any:
    from scipy.special import ndtri

    return ndtri(chances)


_OPERATIONS: dict[str, Any] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "**": np.power,
    "log": np.log,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "probit": _probit,
}


def _evaluated(expression: Expression, x: Column) -> Any:
    if isinstance(expression, Variable):
        return x
    if isinstance(expression, Number):
        return float(expression.value)
    return _OPERATIONS[expression.operator](*(_evaluated(part, x) for part in expression.operands))


def curved_terms(feature: Curved, ascending: Column) -> Column:
    """Each section's first term is exact, and the rest follow from how its formulas change."""
    terms = np.empty(len(ascending))
    is_code = np.isin(ascending, [float(code) for code in feature.special])
    terms[is_code] = [float(feature.term(Fraction(x))) for x in ascending[is_code].tolist()]
    ordinary = np.flatnonzero(~is_code)
    starts = np.searchsorted(ascending[ordinary], [float(s.lower) for s in feature.sections[1:]])
    for section, places in zip(feature.sections, np.split(ordinary, starts), strict=True):
        if not len(places):
            continue
        x = ascending[places]
        changes = np.zeros(len(x))
        for formula, weight in section.weights.items():
            values = np.broadcast_to(_evaluated(parse(formula), x), x.shape)
            changes += float(weight) * (values - values[0])
        terms[places] = float(feature.term(Fraction(x[0]))) + changes
    return terms
