"""NumPy's functions of numbers, as graphs. A truth value is the number 0 or 1.

Some are written through others, as ``log1p(x)`` is ``log(x + 1)``. The library's own is the more
accurate of the two, so a bound on the rounding of the longer form holds for it too.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise

from xlcverify.importers.formulas.graph import (
    INFINITY,
    NAN,
    ONE,
    UNDEFINED,
    ZERO,
    Node,
    knot,
    number,
    operation,
    select,
)
from xlcverify.model.curves.expressions import MAX_POWER

_TWO, _MINUS_ONE, _MINUS_INFINITY = number(2), number(-1), number(-math.inf)
_LEAST_PROBABILITY = 1e-11  # Well inside the range of a formula's probit.

add = partial(operation, "+")
subtract = partial(operation, "-")
multiply = partial(operation, "*")
exp = partial(operation, "exp")
to_float32 = partial(operation, "float32")


def opaque(name: str, *operands: Node) -> Node:
    return operation("opaque", *operands, detail=f"it uses {name}, which no formula can hold")


def negative(value: Node) -> Node:
    return number(-value.detail) if value.is_number else multiply(_MINUS_ONE, value)


def by_sign(value: Node, below: Node, at: Node, above: Node, if_nan: Node = NAN) -> Node:
    if value.is_number:
        return (below, at, above)[(value.detail > 0) + (value.detail >= 0)]
    return select(value, [0], [below, at, above], if_nan=if_nan)


def by_order(
    left: Node, right: Node, less: Node, equal: Node, more: Node, if_nan: Node = NAN
) -> Node:
    """A difference of floats has the sign of their order, however it is rounded."""
    if right.is_number or right.operator == "infinity":
        return select(left, [right.detail], [less, equal, more], if_nan=if_nan)
    if left.is_number or left.operator == "infinity":
        return select(right, [left.detail], [more, equal, less], if_nan=if_nan)
    return by_sign(subtract(left, right), less, equal, more, if_nan)


def where(condition: Node, yes: Node, no: Node) -> Node:
    return by_sign(condition, yes, no, yes, if_nan=yes)


def filled(value: Node, filler: Node) -> Node:
    """The filler where the value is NaN."""
    return select(value, [], [value], if_nan=filler)


def divide(top: Node, bottom: Node) -> Node:
    quotient = operation("/", top, bottom)
    return by_sign(bottom, quotient, by_sign(top, _MINUS_INFINITY, NAN, INFINITY), quotient)


def log(value: Node) -> Node:
    return by_sign(value, NAN, _MINUS_INFINITY, operation("log", value))


def to_the(base: Node, exponent: float) -> Node:
    if exponent in (0, 1):
        return base if exponent else ONE
    if abs(exponent) > MAX_POWER:
        return opaque(f"a power beyond {MAX_POWER:,}", base)
    result = operation("**", base, detail=float(exponent))
    below = result if exponent == int(exponent) else NAN
    at_zero = result if exponent > 0 else INFINITY
    return result if below is at_zero else by_sign(base, below, at_zero, result)


def power(base: Node, exponent: Node) -> Node:
    if exponent.is_number:
        return to_the(base, exponent.detail)
    through_logs = exp(multiply(exponent, operation("log", base)))
    elsewhere = opaque("a varying power of a number that is not above 0", base, exponent)
    return by_sign(base, elsewhere, elsewhere, through_logs)


def probit(chance: Node) -> Node:
    knots = [_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY]
    inside = operation("probit", chance)
    return select(chance, knots, [UNDEFINED, inside, inside, inside, UNDEFINED])


def maximum(left: Node, right: Node) -> Node:
    """On a tie it is the constant, so that a clipped stretch includes its end."""
    return by_order(left, right, right, right if right.is_number else left, left)


def minimum(left: Node, right: Node) -> Node:
    return by_order(left, right, left, right if right.is_number else left, right)


def _ignoring_nan(extreme: Callable[[Node, Node], Node], left: Node, right: Node) -> Node:
    return filled(extreme(left, right), filled(left, right))


def clipped(value: Node, low: float, high: float) -> Node:
    """As a scaler clips, to the range that it was fitted on."""
    least, most = number(low), number(high)
    return select(value, [low, high], [least, least, value, most, most], fitted=True)


def standardised(value: Node, centre: float, scale: float) -> Node:
    centred = subtract(value, number(centre)) if centre else value
    return centred if scale == 1 else divide(centred, number(scale))


def absolute(value: Node) -> Node:
    return by_sign(value, negative(value), value, value)


def _odd(function: Callable[[Node], Node], value: Node) -> Node:
    """From the function of numbers that are not negative."""
    mirrored = negative(function(negative(value)))
    return by_sign(value, mirrored, function(value), function(value))


def _hypotenuse(left: Node, right: Node) -> Node:
    return to_the(add(to_the(left, 2), to_the(right, 2)), 0.5)


def _tanh(value: Node) -> Node:
    """Far out, where the longer form would overflow, the float is exactly 1 or -1."""
    inside = subtract(ONE, operation("/", _TWO, add(exp(multiply(_TWO, value)), ONE)))
    return select(value, [-40, 40], [_MINUS_ONE, _MINUS_ONE, inside, ONE, ONE])


def _arccosh(value: Node) -> Node:
    root = to_the(subtract(to_the(value, 2), ONE), 0.5)
    return log(add(value, root))


def _arctanh(value: Node) -> Node:
    return divide(log(divide(add(ONE, value), subtract(ONE, value))), _TWO)


def box_cox(value: Node, exponent: float) -> Node:
    if abs(exponent) < 1e-15:
        return log(value)
    return divide(subtract(to_the(value, exponent), ONE), number(exponent))


def _box_cox(value: Node, exponent: Node) -> Node:
    if exponent.is_number:
        return box_cox(value, exponent.detail)
    return opaque("boxcox with a varying exponent", value, exponent)


def line_from(value: Node, start: float, height: float, slope: float) -> Node:
    if not slope:
        return number(height)
    return add(number(height), multiply(number(slope), subtract(value, knot(start))))


def interpolated(value: Node, knots: Sequence[float], heights: Sequence[float]) -> Node:
    """As ``np.interp``, for knots that ascend strictly."""
    branches = [number(heights[0]), number(heights[0])]
    for (start, low), (end, high) in pairwise(zip(knots, heights, strict=True)):
        line = line_from(value, start, low, (high - low) / (end - start))
        branches += [line, line]
    branches[-1:] = [number(heights[-1])] * 2
    return select(value, knots, branches)


def _comparison(less: bool, equal: bool, more: bool) -> Callable[[Node, Node], Node]:
    def compare(left: Node, right: Node) -> Node:
        if_nan = number(less and more)
        return by_order(left, right, number(less), number(equal), number(more), if_nan)

    return compare


def truth(value: Node) -> Node:
    return where(value, ONE, ZERO)


def _by_finiteness(value: Node, finite: Node, infinite: Node, if_nan: Node) -> Node:
    branches = [infinite, infinite, finite, infinite, infinite]
    return select(value, [-math.inf, math.inf], branches, if_nan=if_nan)


TESTS: dict[str, Callable[..., Node]] = {
    "less": _comparison(True, False, False),
    "less_equal": _comparison(True, True, False),
    "equal": _comparison(False, True, False),
    "not_equal": _comparison(True, False, True),
    "greater_equal": _comparison(False, True, True),
    "greater": _comparison(False, False, True),
    "logical_and": lambda left, right: where(left, truth(right), ZERO),
    "logical_or": lambda left, right: where(left, ONE, truth(right)),
    "logical_xor": lambda left, right: where(left, where(right, ZERO, ONE), truth(right)),
    "logical_not": lambda value: where(value, ZERO, ONE),
    "isnan": lambda value: select(value, [], [ZERO], if_nan=ONE),
    "isinf": lambda value: _by_finiteness(value, ZERO, ONE, ZERO),
    "isfinite": lambda value: _by_finiteness(value, ONE, ZERO, ZERO),
}
"""The functions that give truth values, by the names of their ufuncs."""

FUNCTIONS: dict[str, Callable[..., Node]] = {
    "add": add,
    "subtract": subtract,
    "multiply": multiply,
    "divide": divide,
    "negative": negative,
    "positive": lambda value: value,
    "reciprocal": partial(divide, ONE),
    "power": power,
    "float_power": power,
    "square": lambda value: to_the(value, 2),
    "sqrt": lambda value: to_the(value, 0.5),
    "cbrt": partial(_odd, lambda value: to_the(value, 1 / 3)),
    "hypot": _hypotenuse,
    "log": log,
    "log1p": lambda value: log(add(value, ONE)),
    "log2": lambda value: divide(log(value), number(math.log(2))),
    "log10": lambda value: divide(log(value), number(math.log(10))),
    "exp": exp,
    "expm1": lambda value: subtract(exp(value), ONE),
    "exp2": partial(power, _TWO),
    "logaddexp": lambda left, right: log(add(exp(left), exp(right))),
    "sinh": lambda value: divide(subtract(exp(value), exp(negative(value))), _TWO),
    "cosh": lambda value: divide(add(exp(value), exp(negative(value))), _TWO),
    "tanh": _tanh,
    "arcsinh": partial(_odd, lambda value: log(add(value, _hypotenuse(value, ONE)))),
    "arccosh": _arccosh,
    "arctanh": _arctanh,
    "absolute": absolute,
    "fabs": absolute,
    "sign": lambda value: by_sign(value, _MINUS_ONE, ZERO, ONE),
    "heaviside": lambda value, at_zero: by_sign(value, ZERO, at_zero, ONE),
    "maximum": maximum,
    "minimum": minimum,
    "fmax": partial(_ignoring_nan, maximum),
    "fmin": partial(_ignoring_nan, minimum),
    "expit": lambda value: operation("/", ONE, add(ONE, exp(negative(value)))),
    "logit": lambda value: log(divide(value, subtract(ONE, value))),
    "ndtri": probit,
    "boxcox": _box_cox,
    "boxcox1p": lambda value, exponent: _box_cox(add(value, ONE), exponent),
}
"""The functions that give numbers, by the names of their ufuncs in NumPy and ``scipy.special``."""
