"""The notice that a selection of rows left some claims unchecked."""

import logging
from collections.abc import Sequence

from xlcverify.support.text import plural, some

_log = logging.getLogger(__name__)


def tell_of_skipped(noun: str, key: str, names: Sequence[object]) -> None:
    """There is a name for each one skipped. Its row may be outside the selection, or may not exist."""
    if names:
        _log.warning(
            "skipped %s whose %s is not among the selected rows: %s",
            plural(len(names), noun),
            key,
            some(list(dict.fromkeys(names))),
        )
