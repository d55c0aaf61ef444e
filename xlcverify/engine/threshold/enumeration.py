"""Listing and tallying minimal sets within a limit and a budget, on whichever path is faster."""

from collections.abc import Iterator
from itertools import chain, islice

from xlcverify.claims.statements import Listing
from xlcverify.engine.tally import Tally
from xlcverify.engine.threshold import numpy_enumerator, plain_enumerator
from xlcverify.engine.threshold.reduction import Threshold
from xlcverify.support.budget import Budget

# Up to this many gaps there are under 3,500 sets, and NumPy's set-up costs more than it saves.
_TWIN_GAPS = 14


def minimal_sets(problem: Threshold) -> Iterator[int]:
    """Every minimal set, lazily, a smallest one first."""
    if len(problem.gaps) <= _TWIN_GAPS:
        return plain_enumerator.minimal_sets(problem)
    return chain.from_iterable(map(numpy_enumerator.to_masks, numpy_enumerator.batches(problem)))


def listing(problem: Threshold, limit: int, budget: Budget) -> Listing:
    """The first ``limit`` sets, or as many as the budget allows."""
    source = minimal_sets(problem)
    step = max(16, (1 << 18) // problem.width)
    sets: list[int] = []
    while len(sets) <= limit:
        chunk = list(islice(source, min(step, limit + 1 - len(sets))))
        sets += chunk
        if not chunk or (len(chunk) == step and budget.remaining() <= 0):
            return Listing(sets[:limit], complete=not chunk)
    return Listing(sets[:limit])


def tally(
    problem: Threshold, limit: int | None, budget: Budget, *, members: bool
) -> tuple[Tally, bool]:
    """Count the first ``limit`` sets without keeping them, and say whether that was all."""
    counts, seen = Tally(problem.width), 0
    for words in numpy_enumerator.batches(problem):
        if seen and (seen == limit or budget.remaining() <= 0):
            return counts, False
        if limit is not None and seen + len(words) > limit:
            counts.add(words[: limit - seen], members=members)
            return counts, False
        counts.add(words, members=members)
        seen += len(words)
    return counts, True
