"""What every reader of scikit-learn's objects asks of one, and how it refuses one."""

from typing import Any

from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted


def kind_of(step: Any) -> str:
    """The class's name, if it is scikit-learn's own: a subclass may do anything."""
    return type(step).__name__ if type(step).__module__.startswith("sklearn.") else ""


def is_passthrough(step: Any) -> bool:
    return step is None or (isinstance(step, str) and step == "passthrough")


def refusal(step: Any, why: str, mend: str) -> InputError:
    return InputError(f"cannot import {type(step).__name__}: {why}; {mend}")


def require_fitted(step: Any) -> None:
    from sklearn.exceptions import NotFittedError
    from sklearn.utils.validation import check_is_fitted

    try:
        check_is_fitted(step)
    except NotFittedError:
        raise refusal(step, "it is not fitted", "call fit first") from None


def mixing(step: Any, how: str, one: str, other: str) -> InputError:
    """``how`` is the start of a sentence, which the two columns' names complete."""
    why = f"{how} {quoted(one)} and {quoted(other)}, and a term of several columns needs a formula"
    return refusal(step, why, "write the step with the operations that docs/transforms.md lists")
