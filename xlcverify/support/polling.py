"""Looking at the clock inside a loop whose steps are too short to do so each time."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from xlcverify.support.budget import Budget

_T = TypeVar("_T")


def polled(items: Iterable[_T], budget: Budget, every: int = 256) -> Iterator[_T]:
    """The items, until the budget runs out. A loop of under ``every`` steps is never cut short."""
    for number, item in enumerate(items, 1):
        if number % every == 0:
            budget.check()
        yield item
