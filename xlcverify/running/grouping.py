"""Checked rows in groups, each of which puts its closed queries to Z3 in one call."""

import time
from collections.abc import Generator, Iterator
from functools import partial
from itertools import islice
from typing import Any

from xlcverify.model.rows import RawRow
from xlcverify.results.base import R, RowError
from xlcverify.support.budget import Budget
from xlcverify.tasks.job import Job

_MOST_ROWS = 64
_SECONDS = 0.05  # No row joins a group after so long.


def suits_groups(job: Job[Any]) -> bool:
    """For other kinds of model, a true claim can lead to a closed formula that is true."""
    model = job.model
    return (
        job.settings.check
        and len(model.classes) == 2
        and model.is_additive
        and not model.has_blocks
    )


def _group(job: Job[R], raws: Iterator[RawRow]) -> Generator[R | RowError, None, bool]:
    """Returns whether another group may follow. If reading fails, what was read comes before the error."""
    from xlcverify.oracles.solvers.holding import Drafts

    drafts: Drafts[R | RowError] = Drafts()
    taken, failure = [], None
    end = time.monotonic() + _SECONDS
    try:
        for raw in islice(raws, _MOST_ROWS):
            drafts.add(partial(job, raw))
            taken.append(raw)
            if time.monotonic() >= end:
                break
    except (Exception, KeyboardInterrupt) as error:  # noqa: BLE001 - raised again below
        failure = error
    results = drafts.settled(Budget(job.settings.timeout))
    yield from map(job, taken) if results is None else results
    if failure is not None:
        raise failure
    return bool(results)


def in_groups(job: Job[R], raws: Iterator[RawRow]) -> Generator[R | RowError, None, None]:
    """If a group's query fails, that group and all later rows are done one at a time."""
    while (yield from _group(job, raws)):
        pass
    yield from map(job, raws)
