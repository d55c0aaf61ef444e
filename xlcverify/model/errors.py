"""The errors that callers can act on."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Bad input. The message is one line that names the place and the mend."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put ``place`` in front of any :class:`InputError` raised inside the block."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
