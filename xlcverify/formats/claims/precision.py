"""The keys of a precision and of a PAXp."""

from fractions import Fraction
from functools import partial
from typing import get_args

from xlcverify.claims.distribution import UNIFORM, exact_delta
from xlcverify.claims.statements import Minimality
from xlcverify.formats import strict_json as js
from xlcverify.formats.claims.features import feature_set
from xlcverify.formats.claims.keys import Keys
from xlcverify.formats.claims.stated import Ends, StatedPrecision
from xlcverify.model.classifier import Model
from xlcverify.support.errors import InputError
from xlcverify.support.numbers import approximate


def _interval(value: object) -> Ends:
    ends = value if isinstance(value, list | tuple) else [value, value]
    if len(ends) != 2:
        raise InputError("give a number or [lower, upper]")
    interval = Ends(js.number(ends[0]), js.number(ends[1]))
    if interval.lower > interval.upper:
        raise InputError("the lower end is above the upper; swap them")
    return interval


def _minimality(value: object) -> Minimality:
    kinds: tuple[Minimality, ...] = get_args(Minimality)
    return js.choice(value, kinds)


def _distribution_name(value: object) -> str:
    name = js.text(value)
    return UNIFORM.name if name.strip().lower() == UNIFORM.name else name


def _delta(keys: Keys) -> Fraction | None:
    """Beside ``delta_exact``, ``delta`` is its nearest float."""
    exact = keys.take("delta_exact", exact_delta)
    if exact is None:
        return keys.take("delta", exact_delta)
    rounded = keys.take("delta", js.number)
    if rounded is not None and (not 0 <= rounded <= 1 or float(rounded) != float(exact)):
        raise InputError(
            f"'delta' is {approximate(rounded, 17)}, but 'delta_exact' is {approximate(exact, 17)}; "
            "correct one, or remove it"
        )
    return exact


def read_precision(model: Model, keys: Keys, of: int | None = None) -> StatedPrecision | None:
    """It is ``of`` the record's ``explanation``, unless another set is given."""
    fixed = keys.take("explanation", partial(feature_set, model)) if of is None else of
    if fixed is None:
        return None
    interval = keys.take("precision", _interval)
    exact = keys.take("precision_exact", js.number)
    delta = _delta(keys)
    if interval is None and exact is None and delta is None:
        raise InputError(
            "an 'explanation' needs a 'delta' or a 'precision'; for an AXp, write 'explanations'"
        )

    minimal = keys.take("minimal", _minimality)
    if minimal is not None and delta is None:
        raise InputError("an 'explanation' is 'minimal' only for a 'delta'; add one, or remove it")
    if delta is not None and keys.take("proved_minimal", js.flag) and minimal is None:
        raise InputError("'proved_minimal' needs 'minimal' to say which kind; add it")

    distribution = keys.take("distribution", _distribution_name)
    fingerprint = keys.take("distribution_sha256", js.text)
    if distribution == UNIFORM.name and fingerprint is not None:
        raise InputError(
            "'distribution' is uniform, but 'distribution_sha256' is a table's; remove one of them"
        )
    return StatedPrecision(fixed, interval, exact, delta, minimal, distribution, fingerprint)
