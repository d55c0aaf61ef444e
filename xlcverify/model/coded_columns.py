"""What XGBoost and LightGBM do to a cell before any tree sees it, where no step comes first.

The reading rule ``by_code`` marks such a model. A cell that they would take for another value is refused.
"""

from fractions import Fraction

from xlcverify.model.categorical import Categorical
from xlcverify.model.category_types import key_of
from xlcverify.model.classifier import Feature, Model
from xlcverify.model.numeric import Binned
from xlcverify.support.errors import InputError
from xlcverify.support.numbers import nearest_float32
from xlcverify.support.text import quoted

FLOAT32_WHOLES = 2**24
"""A float32 holds every whole number up to this."""

NEARLY_ZERO = 1.0000000180025095e-35
"""LightGBM takes a number of a dense row for 0 if it is no larger than this."""


def holds_codes(model: Model, feature: Feature) -> bool:
    """Whether it was fitted on bare codes, and takes any."""
    by_code = model.reading.by_code
    if by_code is None or not isinstance(feature, Categorical) or feature.other is None:
        return False
    return "text" not in feature.families and feature.name not in (*by_code, *model.unused)


def require_whole_code(model: Model, feature: Categorical, label: str | None) -> None:
    if label is None or label in feature.weights or not holds_codes(model, feature):
        return
    number = key_of(label, "number")
    if isinstance(number, float) and not number.is_integer():
        raise InputError(
            f"{quoted(label)} is no code, and the estimator would cut it to one; give a whole number"
        )


def require_unrounded_integer(feature: Feature, cell: object) -> None:
    """For a cell of an array of integers, which LightGBM rounds to float32."""
    if not isinstance(feature, Binned) or not isinstance(cell, int) or abs(cell) <= FLOAT32_WHOLES:
        return
    rounded = Fraction(nearest_float32(float(cell)))
    if feature.bin_of(rounded) != feature.bin_of(feature.grid.rounded(Fraction(cell))):
        raise InputError(
            f"in an array of integers the estimator rounds {cell} to float32, across a threshold; "
            "give floats or a frame, to the estimator too"
        )
