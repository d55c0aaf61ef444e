"""Models with text. A small case seeds one, with a document whose words are known by construction.

The reference never splits text. It has the words that the document was written from, and tries
every way of lowering the counts of their terms.
"""

import json
import random
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Context
from fractions import Fraction
from itertools import combinations, pairwise, product
from operator import itemgetter
from typing import Any

from xlcverify.bundle.lines import Storable, lines_of
from xlcverify.checker.row_checker import RowChecker
from xlcverify.claims.constraints import Constraints
from xlcverify.claims.distribution import UNIFORM
from xlcverify.formats.models.loading import load_model
from xlcverify.formats.models.writer import model_text
from xlcverify.formats.tables.wording import Wording
from xlcverify.fuzzing.specimen import header
from xlcverify.fuzzing.trial import (
    InapplicableError,
    Trial,
    require,
    require_certified,
    require_equal,
)
from xlcverify.model.classifier import Model
from xlcverify.model.rows import RawRow
from xlcverify.results.action import Change
from xlcverify.results.base import R
from xlcverify.tasks.case import Case
from xlcverify.tasks.certify import Certify
from xlcverify.tasks.job import Job
from xlcverify.tasks.reasons import FindReasons
from xlcverify.tasks.settings import Settings

_MOST_FEATURES = 4
_SPELLINGS = {
    "ab": ("ab", "AB", "Ab"),
    "cafe": ("cafe", "Caf\u00e9", "cafe\u0301"),
    "fin": ("fin", "\ufb01n"),
    "x_1": ("x_1", "X_1"),
    "the": ("the", "THE"),
}
_STOP_WORD = "the"
_JOINTS = (" ", ", ", "\n", "-", " a ", "\u00a0")
_WEIGHTS = ("-2", "-1", "0", "1", "1", "2", "1/3")


@dataclass(frozen=True)
class _Text:
    """A model file's content, and a document with the ``words`` that it was written from."""

    stored: Mapping[str, Any]
    words: Sequence[str]
    document: str

    @property
    def _feature(self) -> Mapping[str, Any]:
        feature: Mapping[str, Any] = self.stored["features"][0]
        return feature

    def counts(self, words: Sequence[str]) -> Counter[str]:
        kept = [word for word in words if word != _STOP_WORD]
        terms = [*kept, *map(" ".join, pairwise(kept))]
        return Counter(term for term in terms if term in self._feature["weights"])

    def _frequency(self, count: int) -> Fraction:
        if self._feature["counting"] == "count" or count < 2:
            return Fraction(count)
        is_log = self._feature["counting"] == "log"
        return 1 + Fraction(Context(prec=20).ln(count) if is_log else 0)

    def label(self, counts: Mapping[str, int]) -> str:
        classes: Sequence[str] = self.stored["classes"]

        def score(pick: Callable[[Any], str]) -> Fraction:
            weights = self._feature["weights"]
            parts = (Fraction(pick(weights[t])) * self._frequency(n) for t, n in counts.items())
            return sum(parts, Fraction(pick(self.stored["bias"])))

        if len(classes) == 2:
            total = score(str)
            return classes[total > 0 or (total == 0 and self.stored["tie"] == "positive")]
        scores = [score(itemgetter(place)) for place in range(len(classes))]
        return classes[scores.index(max(scores))]

    def axps(self) -> set[frozenset[str]]:
        own = self.counts(self.words)
        flipping = set()
        for lowered in product(*(range(count + 1) for count in own.values())):
            point = dict(zip(own, lowered, strict=True))
            if self.label(point) != self.label(own):
                flipping.add(frozenset(term for term in own if point[term] != own[term]))
        found: set[frozenset[str]] = set()
        for size in range(len(own) + 1):
            for kept in map(frozenset, combinations(own, size)):
                if all(kept & lost for lost in flipping) and not any(axp < kept for axp in found):
                    found.add(kept)
        return found


def _drawn(draw: random.Random) -> _Text:
    classes = ["no", "yes", "maybe"][: draw.choice([2, 2, 3])]

    def weight() -> str | list[str]:
        return draw.choice(_WEIGHTS) if len(classes) == 2 else draw.choices(_WEIGHTS, k=3)

    longest = draw.choice([1, 2])
    terms = [word for word in _SPELLINGS if word != _STOP_WORD]
    if longest == 2:
        terms += draw.sample(list(map(" ".join, product(terms, terms))), 8)
    feature = {
        "name": "text",
        "kind": "text",
        "strip_accents": draw.choice(["ascii", "unicode"]),
        "stop_words": [_STOP_WORD],
        "ngrams": [1, longest],
        "counting": draw.choice(["count", "binary", "log"]),
        "weights": {term: weight() for term in terms},
    }
    stored = header(version=3, classes=classes, bias=weight(), features=[feature])
    if len(classes) == 2:
        stored["tie"] = draw.choice(["negative", "positive"])
    words = draw.choices(list(_SPELLINGS), k=draw.randint(0, 6))
    document = "".join(draw.choice(_SPELLINGS[word]) + draw.choice(_JOINTS) for word in words)
    return _Text(stored, words, document)


def _run(model: Model, document: str, task: Callable[[Case], R]) -> R:
    result = Job(model, task, Settings()).strictly(RawRow(1, [document], "the document"))
    require_certified(result)
    return result


def _findings(model: Model, result: Storable, **forged: object) -> list[str]:
    row, certificate, record = map(json.loads, lines_of(result))
    checker = RowChecker.from_stored(model_text(model).encode(), {}, None)
    return [finding.reason for finding in checker.check(row, record | forged, certificate)]


def _require_to_flip(text: _Text, action: Change) -> None:
    own = text.counts(text.words)
    if action.outcome == "deletion":
        after = text.counts([word for word in text.words if word not in action.deleted["text"]])
    else:
        after = Counter({**own, **{term: int(count) for term, count in action.changes.items()}})
    require(text.label(after) != text.label(own), f"the change to {text.document!r} does not flip")


def documents(trial: Trial) -> None:
    if len(trial.cells) > _MOST_FEATURES:
        raise InapplicableError
    seed = json.dumps([trial.specimen.names, trial.specimen.weights()], default=str)
    text = _drawn(random.Random(seed))
    model, where = load_model(text.stored), f"of {text.document!r} in {text.stored}"

    certificate = _run(model, text.document, Certify(for_bundle=True))
    own = text.counts(text.words)
    require_equal(f"the class {where}", certificate.prediction, text.label(own))
    require_equal(f"the AXps {where}", set(map(frozenset, certificate.axps)), text.axps())
    require_equal("the checker's findings", _findings(model, certificate), [])
    if len(model.classes) > 2:
        return

    task = FindReasons(4, "gap", UNIFORM, Wording(), None, Constraints(), for_bundle=True)
    reasons = _run(model, text.document, task)
    require_equal("the checker's findings", _findings(model, reasons), [])
    if reasons.text_domain == "deletions":
        is_exact = reasons.action.outcome in ("change", "impossible")
        require(is_exact, f"the fewest changes {where} were not carried out")
    if reasons.action.edited:
        _require_to_flip(text, reasons.action)
        unedited = reasons.action.to_dict() | {"edited": {"text": text.document}}
        require(_findings(model, reasons, action=unedited), "the checker accepts an unedited text")
