"""The time allowed for one row."""

import math
import time


class OutOfBudgetError(Exception):
    """Work stopped without an answer. The message says why, to be shown in the record."""


class Budget:
    """A deadline that long loops poll. ``seconds`` also sizes work before it starts."""

    def __init__(self, seconds: float = math.inf) -> None:
        self.seconds = seconds
        self._end = time.monotonic() + seconds

    def remaining(self) -> float:
        return self._end - time.monotonic()

    def check(self) -> None:
        if time.monotonic() >= self._end:
            raise OutOfBudgetError(f"the {self.seconds:g} s budget ran out")

    def share(self, fraction: float) -> "Budget":
        """A budget that ends after this fraction of the time left, to leave time for checks."""
        part = Budget(self.seconds)
        part._end = time.monotonic() + self.remaining() * fraction
        return part
