"""Combinations of values that no point of the domain has."""

from dataclasses import dataclass
from fractions import Fraction

from xlcverify.model.categorical import Categorical
from xlcverify.model.numeric import Interval, Numeric

_Value = str | Fraction | None


@dataclass(frozen=True)
class Test:
    """What an exclusion says of one feature.

    With an ``interval``, which is closed, it is that the value is in it and is no special code.
    Otherwise it is that the value is among the ``listed``, or if ``negated``, that it is not.
    A numeric feature lists only special codes and None, the missing value.
    """

    name: str
    listed: tuple[_Value, ...] = ()
    negated: bool = False
    interval: Interval | None = None

    def holds(self, feature: Categorical | Numeric, value: _Value) -> bool:
        if self.interval is None:
            return (value in self.listed) != self.negated
        assert isinstance(feature, Numeric)
        return (
            isinstance(value, Fraction) and value not in feature.special and value in self.interval
        )


Exclusion = tuple[Test, ...]
"""No point of the domain passes all of these."""
