"""What an import learnt of how its estimator reads rows, beyond the model's domains."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal, NamedTuple

from xlcverify.model.numeric import ZERO, Interval, Numeric
from xlcverify.support.errors import InputError
from xlcverify.support.numbers import approximate
from xlcverify.support.text import quoted

Null = Literal["none", "nan", "na"]
"""The ways in which a frame or an array holds an empty cell. ``na`` is ``pd.NA``."""

SparseRule = Literal["zero", "missing", "refused", "required"]
"""What a cell that a sparse row does not store means, or that such rows are ``refused``.

``required`` is ``missing`` for a model whose one-hot groups were learnt from sparse rows.
There a stored 0 is not the same as an absent cell, so dense one-hot columns are refused.
"""

Limits = tuple[Fraction | None, Fraction | None]
"""A least and a greatest number. None is no limit."""

MOST_DECIMALS = 12
NUMBER_TYPES = ("float64", "int64", "int32", "int16", "int8", "uint64", "uint32", "uint16", "uint8")


class Edge(NamedTuple):
    """One edge of a derived column's term, as the estimator has it and as the model does.

    They differ where the data's cells and the formula differ in their last digits.
    """

    of_cell: float
    of_formula: float


@dataclass(frozen=True)
class DerivedRule:
    """What the estimator makes of a derived column's own cell, which the model never scores.

    The data had it rounded to ``decimals``, and the estimator may take it as a ``float32``.
    The model's rounding error allows for a cell as far as ``covered`` from the formula's value.
    Between its ``edges`` the term is no steeper than ``slope``, which is None if it is not known.
    """

    decimals: int | None = None
    float32: bool = False
    covered: Fraction = ZERO
    slope: Fraction | None = None
    edges: tuple[Edge, ...] = ()


def require_numeral(text: str, *, typed: bool) -> None:
    """For a number whose estimator gives a score of its own to any text that ``float`` rejects.

    In a file, the usual words for a missing value become NaN on their way to the estimator, but ``?`` does not.
    """
    try:
        float(text)
    except ValueError:
        if typed or text.strip() == "?":
            raise InputError(
                f"the estimator scores the text {quoted(text)} as an unseen value, which is neither "
                "a number nor missing; give a number, or NaN if it is missing, to the estimator too"
            ) from None


@dataclass(frozen=True)
class ReadingRules:
    """These decide only whether and how a row is read. No claim about a row depends on them.

    ``other_nulls`` has, by feature, the nulls that the estimator does not score as missing.
    ``margins`` has the features in which the width of a float can move a value across an edge:
    how far from the edge that can happen in float32, beyond the rounding of the value itself.

    ``by_code`` is None unless XGBoost or LightGBM gets the rows with no step before it. Then it has
    the features whose categories are numbers, and are not to be taken for their codes.

    ``limits`` has, by feature, the least and the greatest number for which the term is known to be
    the estimator's. A number beyond them is an error for its row, unless it is a special code.

    ``types`` has, by feature, the ``NUMBER_TYPES`` in which the estimator computes something else than
    in the one that it was imported with. Each has the limits within which it does not, or else None.

    ``exact`` has the features whose estimator gives unlisted texts weights that the model does not know.
    A category in another case or spacing may be one of those, so it is not taken for a listed one.
    Nor is a word taken for a number, or for a missing one.
    """

    sparse: SparseRule | None = None
    other_nulls: Mapping[str, tuple[Null, ...]] = field(default_factory=dict)
    margins: Mapping[str, Fraction] = field(default_factory=dict)
    by_code: tuple[str, ...] | None = None
    limits: Mapping[str, Limits] = field(default_factory=dict)
    types: Mapping[str, Mapping[str, Limits | None]] = field(default_factory=dict)
    exact: tuple[str, ...] = ()
    derived: Mapping[str, DerivedRule] = field(default_factory=dict)

    def require_fit_type(self, name: str, kind: str, cell: object) -> None:
        """For a cell of a frame or an array."""
        if (
            kind not in self.types.get(name, ())
            or not isinstance(cell, int | float)
            or cell != cell
        ):
            return
        limits = self.types[name][kind]
        if limits is None or Fraction(cell) not in Interval(*limits):
            raise InputError(
                f"the estimator's steps may make something else of {cell} as {kind} than in the type that it "
                "was imported with; give that type, to the estimator too, or import it with rows like these"
            )

    def require_within_limits(self, feature: Numeric, value: Fraction) -> None:
        least, greatest = self.limits.get(feature.name, (None, None))
        if value in feature.special or value in Interval(least, greatest):
            return
        side, limit = (
            ("below", least) if least is not None and value < least else ("above", greatest)
        )
        raise InputError(
            f"{approximate(value, 17)} is {side} {approximate(limit or ZERO, 17)}, where the import "
            "found no term for this column; correct the value, or import with data or bounds that reach it"
        )
