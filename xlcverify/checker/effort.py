"""The limits on work and memory, which --effort multiplies.

Some claims take far more work to confirm than to state, and a bundle must not be able to hold the
auditor's machine for ever. So each search or recount has a limit, in steps and not in seconds, which
gives the same outcome on every machine. Past its limit a claim is unconfirmed. The effort can thus
decide whether a claim is settled, but never which way.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from xlcverify.checker.findings import UNCONFIRMED, Finding, T

EFFORT: ContextVar[int] = ContextVar("effort", default=1)
BLIND_RAISE = 10  # What to multiply the effort by, when nothing tells how much work is left.


class BeyondLimit(Finding):
    """A claim that more effort may settle. `effort` is how much is likely to be enough."""

    def __init__(self, what: str, effort: int) -> None:
        super().__init__(UNCONFIRMED, f"{what}; try --effort {effort}")
        self.args = (what, effort)
        self.what = what
        self.effort = effort


@contextmanager
def effort_of(multiplier: int) -> Iterator[None]:
    """Everything that is checked inside has its limits multiplied."""
    token = EFFORT.set(multiplier)
    try:
        yield
    finally:
        EFFORT.reset(token)


def raised_limit(usual_limit: int) -> int:
    return usual_limit * EFFORT.get()


def need_within_limit(work: int, usual_limit: int, what: str, expected: int | None = None) -> None:
    """`work` is what has been done, or is about to be. `expected` is a guess at the whole of it."""
    if work <= raised_limit(usual_limit):
        return
    if expected is None:
        expected = BLIND_RAISE * raised_limit(usual_limit)
    enough = -(-max(work, expected) // usual_limit)
    raise BeyondLimit(what, enough)


def check_both(first: Callable[[], T], second: Callable[[], object]) -> T:
    """Runs the second check even if the first is beyond its limit, which could else hide a false claim.

    If both are beyond theirs, the finding is the one that asks for more effort.
    """
    try:
        found = first()
    except BeyondLimit as beyond:
        try:
            second()
        except BeyondLimit as also_beyond:
            if also_beyond.effort > beyond.effort:
                raise
        raise beyond from None
    second()
    return found
