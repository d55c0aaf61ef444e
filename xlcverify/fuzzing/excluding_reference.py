"""The right answers for trees with exclusions, by visiting a point of every kind that is not excluded."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

from xlcverify.fuzzing.general_reference import GeneralTruth
from xlcverify.fuzzing.reference import Entry, number_in


class Code(NamedTuple):
    """To the trees it is missing, but an exclusion can tell the two apart."""

    number: Fraction


class ExcludingTruth(GeneralTruth):
    def __init__(self, document: Entry, cells: Sequence[str | None]) -> None:
        super().__init__(document, cells)
        self._in_force = [own for own in document["exclude"] if not self._meets(own, self.own)]

    def _number(self, entry: Entry, text: str) -> Fraction:
        return number_in(text, str(entry.get("inputs", self._inputs)))

    def _value(self, entry: Entry, cell: str | None) -> Any:
        if cell is None or entry["kind"] == "category":
            return cell
        number = self._number(entry, cell)
        return Code(number) if number in map(Fraction, entry.get("missing_codes", ())) else number

    def _seen(self, cells: Sequence[str | None]) -> list[Any]:
        return [*map(self._value, self._document["features"], cells)]

    def _options(self, place: int) -> list[Any]:
        entry, plain = self._document["features"][place], super()._options(place)
        tests = [own[entry["name"]] for own in self._document["exclude"] if entry["name"] in own]
        if entry["kind"] == "category" or not tests:
            return plain
        codes = [*map(Fraction, entry.get("missing_codes", ()))]
        ranges = (test for test in tests if isinstance(test, dict) and "not" not in test)
        ends = [self._number(entry, end) for test in ranges for end in test.values()]
        marks = sorted({*plain[1:], *ends, *codes} - {None}) or [Fraction(0)]
        between = [(one + other) / 2 for one, other in pairwise(marks)]
        if entry.get("integer"):
            between = [mark + 1 for mark in marks]
        numbers = sorted({marks[0] - 1, *marks, *between, marks[-1] + 1}.difference(codes))
        return [*numbers, *map(Code, codes), *[None] * bool(entry.get("missing"))]

    def _passes(self, test: Any, entry: Entry, value: Any) -> bool:
        if isinstance(test, list):
            return value in [self._value(entry, cell) for cell in test]
        if "not" in test:
            return not self._passes(test["not"], entry, value)
        ends = {key: self._number(entry, end) for key, end in test.items()}
        if not isinstance(value, Fraction):
            return False
        return ends.get("lower", value) <= value <= ends.get("upper", value)

    def _meets(self, exclusion: Entry, point: Sequence[Any]) -> bool:
        return all(
            self._passes(exclusion[entry["name"]], entry, value)
            for entry, value in zip(self._document["features"], point, strict=True)
            if entry["name"] in exclusion
        )

    def is_possible(self, point: Sequence[Any]) -> bool:
        return not any(self._meets(exclusion, point) for exclusion in self._in_force)

    def scores(self, point: Sequence[Any]) -> list[Fraction]:
        return super().scores([None if isinstance(value, Code) else value for value in point])
