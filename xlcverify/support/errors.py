"""The errors that callers can act on."""

import math
import numbers
from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Bad input. The message is one line that names the place and the mend."""


class RejectedBundleError(RuntimeError):
    """The checker objects to what a bundle's rows share, so the bundle was not finished."""


class PolicyWarning(UserWarning):
    """A policy is breached or undecided, which a result's ``certified`` does not show."""


class ImportNotice(UserWarning):
    """Something that the user should know about a model that was imported all the same."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put ``place`` in front of any :class:`InputError` raised inside the block."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def whole_number(what: str, value: object, least: int, most: float = math.inf) -> int:
    if (
        not isinstance(value, numbers.Integral)
        or isinstance(value, bool)
        or not least <= int(value) <= most
    ):
        upto = "" if math.isinf(most) else f" and at most {most:,}"
        raise InputError(
            f"{what} is {value!r}; give a whole number {'above 0' if least else 'of 0 or more'}{upto}"
        )
    return int(value)
