"""Claims that name no row are about rows 1, 2 and so on, whichever rows are selected."""

from collections.abc import Sequence

from xlcverify.model.rows import RawRow
from xlcverify.support.errors import InputError


def require_clear_turns(count: int, selected: Sequence[RawRow]) -> None:
    """So many claims may instead be those of the selected rows, if they stop short of the last one."""
    numbers = [raw.number for raw in selected]
    are_the_first = all(number == turn for turn, number in enumerate(numbers[:count], 1))
    if not are_the_first and count < max(numbers):
        raise InputError(
            "the claims name no rows, and could count from row 1 or from the selected rows; "
            "give just the rows that were explained, with no selection"
        )
