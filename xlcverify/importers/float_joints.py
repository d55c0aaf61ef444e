"""Joint terms in float64, for many rows at once."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from xlcverify.importers.sample import Column as Cells
from xlcverify.model.blocks.formulas import Call, Column, Formula, Is
from xlcverify.model.blocks.joints import Joint

IN_NUMPY: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "**": np.power,
    "min": np.minimum,
    "max": np.maximum,
    "fill": lambda value, filler: np.where(np.isnan(value), filler, value),
    "log": np.log,
    "log1p": np.log1p,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "float32": lambda value: np.asarray(value, np.float32).astype(float),
}


def formula_values(formula: Formula, columns: Mapping[str, Cells]) -> Any:
    """A column has labels, or floats with NaN for a missing value."""
    match formula:
        case Column(name):
            return columns[name]
        case Is(name, label):
            return (columns[name] == label).astype(float)
        case Call(operator, operands):
            values = [formula_values(operand, columns) for operand in operands]
            with np.errstate(all="ignore"):
                return IN_NUMPY[operator](*values)
    return formula


def joint_terms(joint: Joint, columns: Mapping[str, Cells]) -> Cells:
    """NaN where it has no value."""
    values = formula_values(joint.formula, columns)
    places = np.searchsorted(joint.edges, values, "right")
    weights, offsets = np.array(joint.weights, float), np.array(joint.offsets, float)
    terms = weights[places] * values + offsets[places]
    if joint.missing is None:
        return np.asarray(terms)
    return np.where(np.isnan(values), float(joint.missing), terms)
