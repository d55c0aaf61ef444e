"""From the policies in a run's settings to its gate, with each name looked up."""

import logging
from collections.abc import Iterator
from itertools import chain

from xlcverify.claims.policies import Gate, unused_note
from xlcverify.model.classifier import Model
from xlcverify.model.rows import RawRow
from xlcverify.model.unused_columns import beyond_features, named_after, require_unused
from xlcverify.support.errors import whole_number
from xlcverify.support.text import some
from xlcverify.tasks.settings import Settings

_log = logging.getLogger(__name__)


def _tell_of_unused(model: Model, name: str) -> None:
    note = f"{unused_note(name)}, so it cannot breach a policy"
    if alike := [feature.name for feature in named_after(model, name)]:
        note += f". The model does use {some(alike)}; if that was made from it, name that too"
    _log.warning("%s", note)


def gate_for(
    model: Model, settings: Settings, rows: Iterator[RawRow]
) -> tuple[Gate, Iterator[RawRow]]:
    """Returns the rows again, since the first is read if a name is no feature, for its table's columns."""
    most = settings.max_size
    if most is not None:
        most = whole_number("the largest size", most, 0)
    unused = beyond_features(model, [*settings.forbid, *settings.no_flip])
    if unused:
        first = next(rows)
        rows = chain([first], rows)
        require_unused(model, unused, first.other_columns)
        for name in unused:
            _tell_of_unused(model, name)
    for name in dict.fromkeys([*settings.forbid, *settings.no_flip]):
        if name in model.unused and named_after(model, name):  # A pipeline dropped it.
            _tell_of_unused(model, name)
    no_flip = tuple(dict.fromkeys(settings.no_flip))
    return Gate(settings.forbid, most, no_flip, tuple(unused)), rows
