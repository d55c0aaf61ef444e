"""The numbers that a feature's ``inputs`` and ``integer`` allow.

Floats are worked out from their definition, in exact arithmetic. Between two neighbouring powers
of 2 they are the multiples of one *spacing*, so rounding to a float is rounding to such a multiple.
"""

from fractions import Fraction
from functools import cache, lru_cache

from xlcverify.oracles.meaning.intervals import Interval
from xlcverify.oracles.meaning.values import OutsideDomainError
from xlcverify.support.numbers import approximate, format_number, parse_number

UP, DOWN = 1, -1
_ONE = Fraction(1)


@lru_cache(maxsize=256)
def _two_to(exponent: int) -> Fraction:
    return Fraction(2) ** exponent


def first_multiple(size: Fraction, value: Fraction, direction: int, *, strictly: bool) -> Fraction:
    """The first multiple of the size that is met on the way up or down from the value."""
    steps, remainder = divmod(
        direction * value.numerator * size.denominator, value.denominator * size.numerator
    )
    if remainder or strictly:
        steps += 1
    return Fraction(direction * steps * size.numerator, size.denominator)


class _Floats:
    """The numbers m * 2**e below 2**limit, where m has at most ``bits`` bits and e >= ``finest``."""

    def __init__(self, name: str, *, bits: int, finest: int, limit: int) -> None:
        self._name, self._bits, self._finest, self._limit = name, bits, finest, limit
        self.largest = 2**limit - 2 ** (limit - bits)

    def _spacing(self, value: Fraction) -> Fraction:
        numerator, denominator = value.as_integer_ratio()
        in_finest_steps = (abs(numerator) << -self._finest) // denominator
        spare_bits = max(0, in_finest_steps.bit_length() - self._bits)
        return _two_to(self._finest + spare_bits)

    def _is_in_range(self, value: Fraction) -> bool:
        return abs(value.numerator) >> self._limit < value.denominator

    def holds(self, value: Fraction) -> bool:
        numerator, denominator = value.as_integer_ratio()
        if denominator.bit_count() != 1 or denominator.bit_length() - 1 > -self._finest:
            return False
        significant_bits = f"{abs(numerator):b}".rstrip("0")
        return len(significant_bits) <= self._bits and self._is_in_range(value)

    def nearest(self, value: Fraction) -> Fraction:
        """A tie goes to the even multiple, as it does in ``round``."""
        if self.holds(value):
            return value
        spacing = self._spacing(value)
        found = round(value / spacing) * spacing
        if not self._is_in_range(found):
            raise OutsideDomainError(
                f"{approximate(value)} is too large for {self._name}; correct the value"
            )
        return found

    def first_from(self, value: Fraction, direction: int, *, strictly: bool) -> Fraction:
        start = value
        if self.holds(value):
            if not strictly:
                return value
            # Past a power of 2 the spacing may halve, so a quarter of it skips no float.
            start = value + direction * self._spacing(value) / 4
        found = first_multiple(self._spacing(start), start, direction, strictly=False)
        if not self._is_in_range(found):
            raise OutsideDomainError(
                f"no {self._name} value lies beyond {approximate(value)}; use a smaller number"
            )
        return found


_FLOAT64 = _Floats("float64", bits=53, finest=-1074, limit=1024)
_FLOAT32 = _Floats("float32", bits=24, finest=-149, limit=128)
_ROUNDINGS = {"decimal": (), "float64": (_FLOAT64,), "float32": (_FLOAT64, _FLOAT32)}


class Grid:
    """Get one from ``grid_of``. It is ``discrete`` unless every rational is on it."""

    def __init__(self, inputs: str, integer: bool) -> None:
        self.inputs, self.integer = inputs, integer
        self._roundings = _ROUNDINGS[inputs]
        self._floats = self._roundings[-1] if self._roundings else None
        self.discrete = integer or self._floats is not None

    def rounded(self, value: Fraction) -> Fraction:
        """As ``inputs`` says. Nothing is ever rounded to a whole number."""
        for floats in self._roundings:
            value = floats.nearest(value)
        return value

    def holds(self, value: Fraction) -> bool:
        if self.integer and value.denominator != 1:
            return False
        return self._floats is None or self._floats.holds(value)

    @lru_cache(maxsize=1024)  # noqa: B019 - there are only six grids
    def first_from(self, value: Fraction, direction: int, *, strictly: bool) -> Fraction:
        """The first value of a discrete grid that is met on the way up or down from this one."""
        if self.integer:
            value = first_multiple(_ONE, value, direction, strictly=strictly)
            strictly = False
        if self._floats is None:
            return value
        # Where a whole number is no float, the floats around it are all whole.
        return self._floats.first_from(value, direction, strictly=strictly)

    def closed(self, interval: Interval) -> Interval:
        """The same values of the grid, between ends that are on it: for integers, < 5 is <= 4."""
        if not self.discrete:
            return interval
        lower, upper = interval.lower, interval.upper
        if lower is not None:
            lower = self.first_from(lower, UP, strictly=interval.lower_open)
        if upper is not None:
            upper = self.first_from(upper, DOWN, strictly=interval.upper_open)
        return Interval(lower, upper)

    @lru_cache(maxsize=1024)  # noqa: B019
    def read(self, text: str) -> Fraction:
        return self.rounded(parse_number(text))

    @lru_cache(maxsize=1024)  # noqa: B019
    def write(self, value: Fraction) -> str:
        """A short text that is read as this value of the grid."""
        if self._floats is None:
            return format_number(value)
        if self._floats is _FLOAT32:
            for places in range(9):
                draft = parse_number(f"{float(value):.{places}e}")
                if abs(draft) <= _FLOAT32.largest and self.rounded(draft) == value:
                    return format_number(draft)
        return format_number(parse_number(repr(float(value))))


@cache
def grid_of(inputs: str, integer: bool) -> Grid:
    return Grid(inputs, integer)
