"""A column of documents. Each row is checked in the additive model of its own terms.

A bundle stores each document whole, and it is split into terms here, by the rules in the model
file. Each term that has a weight is then a feature, whose value is its count. The count ranges over
the whole numbers from 0 to the row's own, or to the term's `most` if that is greater. Without
`most`, a term that the document lacks is no feature: it stays at 0, and adds nothing.
"""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping
from decimal import Context
from fractions import Fraction

from xlcverify.checker.features import Cell
from xlcverify.checker.findings import (
    MALFORMED,
    Json,
    Record,
    need,
    only_keys,
    typed,
    typed_list,
)
from xlcverify.checker.patterns import BoundedPattern

TEXT_DEFAULTS: Record = {
    "analyzer": "word",
    "pattern": r"(?u)\b\w\w+\b",
    "stop_words": [],
    "lowercase": True,
    "strip_accents": None,
    "ngrams": ["1", "1"],
    "counting": "count",
    "most": {},
}
LONGEST_DOCUMENT = 1_000_000
LONGEST_NGRAM = 10
GREATEST_MOST = 10_000


def text_form(spec: Record, weight: Callable[[Json], object]) -> Record:
    only_keys(spec, {"name", "kind", "weights", *TEXT_DEFAULTS})
    form = {**TEXT_DEFAULTS, **spec}
    form["stop_words"] = sorted(set(typed_list(form["stop_words"], str)))
    form["ngrams"] = [Fraction(int(size)) for size in typed_list(form["ngrams"], str)]
    form["weights"] = {term: weight(w) for term, w in typed(spec["weights"], dict).items()}
    form["most"] = {t: Fraction(int(typed(n, str))) for t, n in typed(form["most"], dict).items()}
    shortest, longest = form["ngrams"]
    rules = [
        form["analyzer"] in ("word", "char", "char_wb"),
        form["strip_accents"] in (None, "ascii", "unicode"),
        form["counting"] in ("count", "binary", "log"),
        type(form["lowercase"]) is bool and type(form["name"]) is str,
        1 <= shortest <= longest <= LONGEST_NGRAM,
        not form["most"] or form["most"].keys() == form["weights"].keys(),
        all(1 <= most <= GREATEST_MOST for most in form["most"].values()),
    ]
    need(all(rules), "a bad rule for text", MALFORMED)
    return form


def times_each(weight: Json, factor: Fraction) -> Json:
    """A weight is a number, or with several classes a list of them."""
    return [each * factor for each in weight] if isinstance(weight, list) else weight * factor


def count_form(name: str, pieces: list[Record]) -> Record:
    form: Record = {"name": name, "kind": "piecewise", "missing": None, "special": {}}
    return {**form, "inputs": "decimal", "integer": True, "pieces": pieces}


def count_piece(lower: int, upper: int, weight: Json, offset: Json) -> Record:
    return {"lower": Fraction(lower), "upper": Fraction(upper), "weight": weight, "offset": offset}


class TextColumn:
    """`prefix` starts the name of each of its terms."""

    def __init__(self, form: Record, prefix: str) -> None:
        self.form = form
        self.prefix = prefix
        self.weights: Mapping[str, Json] = form["weights"]
        self.most = {term: int(most) for term, most in form["most"].items()}
        self.is_of_words = form["analyzer"] == "word"
        self.sizes = range(int(form["ngrams"][0]), int(form["ngrams"][1]) + 1)
        self.stop_words = set(form["stop_words"])
        self.pattern = BoundedPattern(typed(form["pattern"], str))
        spelling = re.sub(r"\[\^\\[Ws][^\]]*\]|\\\.", "", form["pattern"])
        self.may_join_words = bool(re.search(r"[\s.]|\\[sWDtnrfvxuU]|\[\^", spelling))

    def prepared(self, cell: Cell) -> str:
        text = typed(cell, str)
        need(len(text) <= LONGEST_DOCUMENT, "a document is too long", MALFORMED)
        if self.form["lowercase"]:
            text = text.lower()
        if self.form["strip_accents"] is None:
            return text
        text = unicodedata.normalize("NFKD", text)
        if self.form["strip_accents"] == "ascii":
            return "".join(char for char in text if ord(char) < 128)
        return "".join(char for char in text if not unicodedata.combining(char))

    def words(self, cell: Cell) -> list[str]:
        text = self.prepared(cell)
        return self.pattern.find_all(text) if self.is_of_words else text.split()

    def pieces_of(self, text: str) -> list[str]:
        return [text[at : at + n] for n in self.sizes for at in range(len(text) - n + 1)]

    def terms(self, cell: Cell) -> list[str]:
        if self.form["analyzer"] == "char":
            return self.pieces_of(re.sub(r"\s\s+", " ", self.prepared(cell)))
        if self.form["analyzer"] == "char_wb":
            padded = [f" {word} " for word in self.words(cell)]
            return [term for word in padded for term in self.pieces_of(word) or [word]]
        words = [word for word in self.words(cell) if word not in self.stop_words]
        return [
            " ".join(words[at : at + n]) for n in self.sizes for at in range(len(words) - n + 1)
        ]

    def counts(self, cell: Cell) -> dict[str, int]:
        """Of the terms that are features in the row, in their order."""
        found = Counter(term for term in self.terms(cell) if term in self.weights)
        return {term: found[term] for term in sorted(self.most or found)}

    def name_of(self, term: str) -> str:
        return self.prefix + (term if self.is_of_words and term.strip() else f"[{term}]")

    def feature_form(self, term: str, count: int) -> Record:
        weight = self.weights[term]
        zero = times_each(weight, Fraction(0))
        upper = max(count, self.most.get(term, 0))
        if self.form["counting"] == "count":
            return count_form(self.name_of(term), [count_piece(0, upper, weight, zero)])
        pieces = [count_piece(0, 0, zero, zero)]
        if self.form["counting"] == "binary":
            pieces.append(count_piece(1, upper, zero, weight))
        else:
            for times in range(1, upper + 1):
                frequency = 1 + Fraction(Context(prec=20).ln(times))
                pieces.append(count_piece(times, times, zero, times_each(weight, frequency)))
        return count_form(self.name_of(term), pieces)
