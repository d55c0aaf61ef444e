"""From a document to its terms, as scikit-learn's vectorisers do it.

A *word* is a match of the pattern, or where terms are made of characters, what lies between white
space. A *term* is what is counted: a word, a phrase of words, or a few characters.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeVar

from xlcverify.model.text.patterns import WordPattern
from xlcverify.support.errors import InputError

MAX_DOCUMENT = 1_000_000
MAX_NGRAM = 10
USUAL_PATTERN = r"(?u)\b\w\w+\b"

Analyzer = Literal["word", "char", "char_wb"]
Accents = Literal["ascii", "unicode"]

_S = TypeVar("_S", bound=Sequence[str])
_TAKES_NO_SPACE = re.compile(r"\[\^\\[Ws][^\]]*\]|\\\.")
_MAY_TAKE_SPACE = re.compile(r"[\s.]|\\[sWDtnrfvxuU]|\[\^")


def _windows(items: _S, size: int) -> list[_S]:
    starts = range(len(items) - size + 1)
    return [items[start : start + size] for start in starts]  # type: ignore[misc]


@dataclass(frozen=True)
class Tokenising:
    """A term has from ``shortest`` to ``longest`` words or characters.

    ``pattern`` and ``stop_words`` are only for the analyzer ``word``.
    """

    analyzer: Analyzer = "word"
    pattern: str = USUAL_PATTERN
    lowercase: bool = True
    strip_accents: Accents | None = None
    stop_words: frozenset[str] = frozenset()
    shortest: int = 1
    longest: int = 1

    def __post_init__(self) -> None:
        if not 1 <= self.shortest <= self.longest <= MAX_NGRAM:
            raise InputError(
                f"the n-grams' sizes are out of range; give sizes from 1 to the limit of {MAX_NGRAM}, "
                "the smaller first"
            )
        self.words("")  # A bad pattern is refused now, and not on the first row.

    @cached_property
    def word_pattern(self) -> WordPattern:
        return WordPattern(self.pattern if self.analyzer == "word" else r"\S+")

    @property
    def terms_are_words(self) -> bool:
        """Then deleting a word lowers its own count, and leaves every other.

        A pattern that can take in white space may join the words on either side of a deleted one.
        """
        may_span = _MAY_TAKE_SPACE.search(_TAKES_NO_SPACE.sub("", self.pattern))
        return self.analyzer == "word" and self.longest == 1 and not may_span

    def prepared(self, document: str) -> str:
        text = document.lower() if self.lowercase else document
        if self.strip_accents is None or text.isascii():
            return text
        decomposed = unicodedata.normalize("NFKD", text)
        if self.strip_accents == "ascii":
            return decomposed.encode("ascii", "ignore").decode()
        return "".join(char for char in decomposed if not unicodedata.combining(char))

    def words(self, document: str) -> list[str]:
        """With any stop words."""
        text = self.prepared(document)
        return self.word_pattern.words(text) if self.analyzer == "word" else text.split()

    def terms(self, document: str) -> list[str]:
        if len(document) > MAX_DOCUMENT:
            raise InputError(
                f"the document has {len(document):,} characters, over the limit of "
                f"{MAX_DOCUMENT:,}; shorten it, for the estimator too"
            )
        sizes = range(self.shortest, self.longest + 1)
        if self.analyzer == "char":
            text = re.sub(r"\s\s+", " ", self.prepared(document))
            return [term for size in sizes for term in _windows(text, size)]
        if self.analyzer == "char_wb":
            return [term for word in self.words(document) for term in self._within(f" {word} ")]
        words = [word for word in self.words(document) if word not in self.stop_words]
        if self.longest == 1:
            return words
        return [" ".join(phrase) for size in sizes for phrase in _windows(words, size)]

    def _within(self, padded: str) -> list[str]:
        """A word that is too short for any term counts once, whole."""
        sizes = range(self.shortest, self.longest + 1)
        return [term for size in sizes for term in _windows(padded, size)] or [padded]
