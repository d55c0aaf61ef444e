"""A model file's content at every point of a small domain, by none of the product's code."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations

from xlcverify.fuzzing.block_reference import joint_term, passes_test
from xlcverify.fuzzing.curve_reference import Unrounded, rounded
from xlcverify.fuzzing.general_reference import by_class, leaf_at
from xlcverify.fuzzing.reference import Term, number_in
from xlcverify.fuzzing.specimen import Cell, Entry

Row = Mapping[str, Cell]

UNLISTED = "never listed"
_WHOLE_NUMBERS = [*map(str, [-9, *range(-4, 11)])]
_BESIDE_THRESHOLDS = [*map(str, range(-3, 5)), "0.5", "0.7", "1.99999999"]
# As floats of either width, some of these are on an edge and some are just beside one.
_FRACTIONS = [
    "-0.5",
    "0.1",
    "0.5",
    "0.7",
    "0.69999999",
    "0.699999999999999956",
    "1.5",
    "1.99999999",
]


def is_categorical(entry: Entry) -> bool:
    return entry["kind"] in ("categorical", "category")


def labels_of(entry: Entry) -> list[str]:
    return list(entry.get("categories") or entry["weights"])


def codes_of(entry: Entry) -> list[str]:
    return list(entry.get("special") or entry.get("missing_codes") or ())


class Reference:
    def __init__(self, document: Entry) -> None:
        self.document, self.classes = document, document["classes"]
        self.entries: dict[str, Entry] = {entry["name"]: entry for entry in document["features"]}
        bias = document["bias"]
        self._biases = [*map(Fraction, bias if isinstance(bias, list) else [bias])]
        self._terms = cache(self._terms_at)
        self._leads = cache(self._leads_at)
        self.number, self.is_code = cache(self._number), cache(self._is_code)
        self.takes = cache(self._takes)

    def _number(self, name: str, cell: str) -> Fraction:
        return number_in(cell, self.entries[name].get("inputs", "decimal"))

    def _is_code(self, name: str, cell: str) -> bool:
        return self.number(name, cell) in map(Fraction, codes_of(self.entries[name]))

    def _takes(self, name: str, cell: Cell) -> bool:
        entry = self.entries[name]
        if cell is None:
            return entry.get("missing", False) is not False
        if is_categorical(entry):
            return cell in labels_of(entry) or entry.get("other", False) is not False
        if entry.get("integer") and Fraction(cell).denominator != 1:
            return False
        pieces = entry.get("pieces", [entry] if "lower" in entry else [])
        number = self.number(name, cell)
        is_within = any(
            Fraction(own["lower"]) <= number <= Fraction(own["upper"]) for own in pieces
        )
        return is_within or not pieces or self.is_code(name, cell)

    def _terms_at(self, name: str, cell: Cell) -> list[Fraction]:
        entries = by_class(self.entries[name], len(self._biases))
        return [Term(entry, "decimal", cell).unrounded_at(cell) for entry in entries]

    def _seen_by_trees(self, name: str, cell: Cell) -> str | Fraction | None:
        if cell is None or is_categorical(self.entries[name]):
            return cell
        return None if self.is_code(name, cell) else self.number(name, cell)

    def _summands(self, row: Row) -> Iterator[list[Fraction]]:
        """Each with a number for each score."""
        scores = range(len(self._biases))
        yield self._biases
        if "trees" not in self.document:
            yield from (self._terms(name, cell) for name, cell in row.items())
        for tree in self.document.get("trees", ()):
            leaf = leaf_at(tree["nodes"], {n: self._seen_by_trees(n, row[n]) for n in row})
            yield [leaf * (k == tree.get("class", 0)) for k in scores]
        for joint in self.document.get("joint", ()):
            yield [joint_term(joint, k, row) for k in scores]

    def _leads_at(self, cells: tuple[Cell, ...]) -> dict[tuple[str, str], Fraction] | None:
        try:
            summands = list(self._summands(dict(zip(self.entries, cells, strict=True))))
        except (ArithmeticError, ValueError):
            return None
        if len(self._biases) == 1:
            summands = [[Fraction(0), own] for (own,) in summands]
        ahead = {
            (self.classes[a], self.classes[b]): sum(
                (
                    rounded(own[a] - own[b]) if isinstance(own[-1], Unrounded) else own[a] - own[b]
                    for own in summands
                ),
                Fraction(0),
            )
            for a, b in combinations(range(len(self.classes)), 2)
        }
        return ahead | {(b, a): -lead for (a, b), lead in ahead.items()}

    def leads(self, row: Row) -> dict[tuple[str, str], Fraction] | None:
        """Of each class over each other one. None if a joint term has no value."""
        return self._leads(tuple(row[name] for name in self.entries))

    def label(self, row: Row) -> str:
        leads = self.leads(row)
        assert leads is not None
        in_turn = self.classes[::-1] if self.document.get("tie") == "positive" else self.classes
        return str(next(a for a in in_turn if all(leads[a, b] >= 0 for b in in_turn if b != a)))

    def is_possible(self, row: Row, *, constrained: bool, freed: str | None) -> bool:
        """``freed`` is a column whose link is set aside."""
        if not all(self.takes(name, row[name]) for name in self.entries) or self.leads(row) is None:
            return False
        for tests in self.document.get("exclude", ()) if constrained else ():
            if all(
                passes_test(test, self.entries[name], row[name]) for name, test in tests.items()
            ):
                return False
        return not constrained or all(
            freed in link["columns"]
            or [row[name] for name in link["columns"]] in link["combinations"]
            for link in self.document.get("links", ())
        )


def cells_to_try(references: Sequence[Reference], name: str) -> list[Cell]:
    """All of a column of categories or of whole numbers, but for repeats in an unbounded bin."""
    users = [own for own in references if name in own.entries]
    entries = [own.entries[name] for own in users]
    if is_categorical(entries[0]):
        cells = [*dict.fromkeys(label for entry in entries for label in labels_of(entry)), UNLISTED]
    elif entries[0]["kind"] == "number":
        cells = _BESIDE_THRESHOLDS
    else:
        cells = [*_WHOLE_NUMBERS, *_FRACTIONS]
    return [cell for cell in (*cells, None) if all(own.takes(name, cell) for own in users)]
