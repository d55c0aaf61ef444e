"""Names for the numbers that one Z3 context has read.

Z3 spends most of a closed query's time on reading its numerals, a digit at a time. A model's rows
use the same few numbers again and again, so each is defined once, and is named from then on.
"""

from xlcverify.oracles.solvers.smtlib import numeral


class Constants(dict[int, str]):
    """Looking a number up gives its name. ``characters`` is the length of all the definitions so far."""

    def __init__(self) -> None:
        super().__init__()
        self.characters = 0
        self._unsent: list[str] = []

    def __missing__(self, number: int) -> str:
        name = f"n{len(self)}"
        self[number] = name
        self._unsent.append(f"(define-fun {name} () Real {numeral(number)})\n")
        return name

    def new_definitions(self) -> str:
        """Of the names that were given out since the last call."""
        definitions = "".join(self._unsent)
        self._unsent.clear()
        self.characters += len(definitions)
        return definitions
