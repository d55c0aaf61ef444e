"""A column of documents: its terms, and the features that they are in one row."""

import decimal
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from xlcverify.oracles.meaning.features import Feature
from xlcverify.oracles.meaning.grids import grid_of
from xlcverify.oracles.meaning.linear import Linear, Piece
from xlcverify.oracles.meaning.numeric import Line, NumericKeys

_ZERO = Fraction(0)
_MOST_REMEMBERED = 200_000


class Splitting(NamedTuple):
    """The keys of a model file that say what a document's terms are."""

    analyzer: str
    pattern: str
    lowercase: bool
    strip_accents: str | None
    stop_words: Collection[str]
    sizes: range

    def _normal_form(self, document: str) -> str:
        if self.lowercase:
            document = document.lower()
        if self.strip_accents is None:
            return document
        characters = unicodedata.normalize("NFKD", document)
        if self.strip_accents == "ascii":
            return "".join(filter(str.isascii, characters))
        return "".join(each for each in characters if unicodedata.combining(each) == 0)

    @property
    def may_take_white_space(self) -> bool:
        """By the pattern's spelling, as ``docs/model-file.md`` has it."""
        rest = re.sub(r"\\\.|\[\^\\[sW][^\]]*\]", "", self.pattern)
        signs = (".", "[^", *(f"\\{letter}" for letter in "sWDtnrfvxuU"))
        return any(map(str.isspace, rest)) or any(sign in rest for sign in signs)

    def words(self, document: str) -> list[str]:
        text = self._normal_form(document)
        return re.findall(self.pattern, text) if self.analyzer == "word" else text.split()

    def _runs_of(self, units: Sequence[str], joint: str) -> Iterator[str]:
        for size in self.sizes:
            shifted = [units[offset:] for offset in range(size)]
            yield from map(joint.join, zip(*shifted, strict=False))

    def terms(self, document: str) -> Counter[str]:
        if self.analyzer == "word":
            kept = [word for word in self.words(document) if word not in self.stop_words]
            return Counter(self._runs_of(kept, " "))
        if self.analyzer == "char":
            return Counter(self._runs_of(re.sub(r"\s{2,}", " ", self._normal_form(document)), ""))
        found: Counter[str] = Counter()
        for word in self.words(document):
            padded = f" {word} "
            found.update([padded] if len(padded) < self.sizes[0] else self._runs_of(padded, ""))
        return found


def count_feature(name: str, pieces: Sequence[Piece]) -> Feature:
    return Linear(NumericKeys(name, grid_of("decimal", True), None, {}), pieces)


def _flat(lower: int, upper: int, term: Fraction) -> Piece:
    return Piece(Fraction(lower), Fraction(upper), Line(_ZERO, term))


NO_WORDS = count_feature("(no known words)", [_flat(0, 0, _ZERO)])
"""It stands in if a row would otherwise have no feature."""


class Column:
    """``weights`` has a table for each score. ``most`` is empty if counts can only fall.

    ``prefix`` starts the name of each of its terms.
    """

    def __init__(
        self,
        prefix: str,
        splitting: Splitting,
        counting: str,
        weights: Sequence[Mapping[str, Fraction]],
        most: Mapping[str, int],
    ) -> None:
        self.splitting, self.most = splitting, most
        self._prefix, self._counting, self._weights = prefix, counting, weights
        self._known: dict[tuple[str, int], list[Feature]] = {}

    def name(self, term: str) -> str:
        if self.splitting.analyzer != "word" or term.strip() == "":
            return f"{self._prefix}[{term}]"
        return self._prefix + term

    def known_terms(self, document: str) -> dict[str, int]:
        """The count of each term that is a feature in this document's row, in their order."""
        found = self.splitting.terms(document)
        terms = self.most.keys() | (found.keys() & self._weights[0].keys())
        return {term: found[term] for term in sorted(terms)}

    def every_term(self) -> dict[str, int]:
        """Each with its greatest count in a question about the whole model."""
        usual = 20 if self._counting == "log" else 1000
        return {term: self.most.get(term, usual) for term in self._weights[0]}

    def _pieces(self, weight: Fraction, upper: int) -> list[Piece]:
        if self._counting == "count" or upper == 1:
            return [Piece(_ZERO, Fraction(upper), Line(weight, _ZERO))]
        pieces = [_flat(0, 0, _ZERO)]
        if self._counting == "binary":
            return [*pieces, _flat(1, upper, weight)]
        digits = decimal.Context(prec=20)
        for count in range(1, upper + 1):
            pieces.append(_flat(count, count, weight + weight * Fraction(digits.ln(count))))
        return pieces

    def features(self, term: str, count: int) -> list[Feature]:
        """The term's feature in each score, for a row that has it so many times."""
        upper = max(count, self.most.get(term, 0))
        if (term, upper) not in self._known:
            if len(self._known) >= _MOST_REMEMBERED:
                self._known.clear()
            self._known[term, upper] = [
                count_feature(self.name(term), self._pieces(table[term], upper))
                for table in self._weights
            ]
        return self._known[term, upper]
