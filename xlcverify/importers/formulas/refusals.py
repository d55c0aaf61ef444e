"""The one error for a function that has no formula."""

from collections.abc import Iterator
from contextlib import contextmanager

from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted

_MEND = "write it with the operations that docs/transforms.md lists"


class UntraceableError(InputError):
    """A function may well be of one column, but no formula for it was found.

    ``column`` is that column's index, if tracing showed that the function reads nothing else.
    """

    column: int | None = None
    has_own_mend = False


def untraceable(
    subject: str, why: str, *, column: int | None = None, mend: str = _MEND
) -> UntraceableError:
    error = UntraceableError(f"cannot import {subject}: {why}; {mend}")
    error.column, error.has_own_mend = column, mend != _MEND
    return error


class NoFormulaError(Exception):
    """As ``UntraceableError``, raised where the column is not known."""

    def __init__(self, why: str, mend: str = _MEND) -> None:
        super().__init__(why)
        self.why, self.mend = why, mend


def steps_fail(error: Exception) -> NoFormulaError:
    reason = str(error).strip().partition("\n")[0]
    why = f"the steps fail on a number within the column's bounds ({reason})"
    return NoFormulaError(why, "have them take every number between the bounds")


@contextmanager
def of_column(index: int, name: str) -> Iterator[None]:
    """Use no ``located`` around this, since that would turn the error into a plain one."""
    try:
        yield
    except NoFormulaError as error:
        subject = f"the function of column {quoted(name)}"
        raise untraceable(subject, error.why, column=index, mend=error.mend) from None


def reason_of(error: UntraceableError) -> str:
    """Its message without the mend."""
    return str(error).rpartition("; ")[0]
