"""The text formats of xpxlc: XLC and CNBC models, XMAP names, and instances.

In all of them a score above 0 means class index 0, and a tie class index 1. So index 0 is the
positive class here, under the default tie rule.
"""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction

from xlcverify.formats.files import StrPath, display_name, read_text
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import (
    MAX_FEATURES,
    MAX_WEIGHTS,
    Feature,
    Model,
    Score,
    require_distinct,
    require_within_limits,
)
from xlcverify.model.numeric import Real
from xlcverify.model.rows import RawRow
from xlcverify.support.errors import InputError, located
from xlcverify.support.numbers import parse_number
from xlcverify.support.text import quoted

Bounds = Mapping[str, tuple[Fraction, Fraction]]


class _Lines:
    """A file's lines, less blank ones and ``c`` comments, each taken as a named thing."""

    def __init__(self, text: str) -> None:
        numbered = enumerate((line.strip() for line in re.split(r"\r\n|\n|\r", text)), 1)
        self._lines = ((n, line) for n, line in numbered if line and line.split(None, 1)[0] != "c")
        self.number = 1

    def take(self, what: str) -> str:
        self.number, line = next(self._lines, (self.number, ""))
        if not line:
            raise InputError(f"the file ends before {what}; copy the whole file again")
        return line

    def count(self, what: str, most: int, least: int = 0, word: str | None = None) -> int:
        word = word or self.take(what)
        if not re.fullmatch("[0-9]{1,12}", word) or not least <= int(word) <= most:
            raise InputError(
                f"expected {what}, a whole number from {least} to {most:,}, found {quoted(word)}"
            )
        return int(word)

    def numbers(self, what: str, size: int, words: Sequence[str] | None = None) -> list[Fraction]:
        words = self.take(what).split() if words is None else words
        if len(words) != size:
            raise InputError(
                f"expected {size} numbers for {what}, found {len(words)}; correct the line"
            )
        return [parse_number(word) for word in words]

    def names(self, what: str, size: int, first: int = 0) -> list[str]:
        """Lines of ``index name``, in any order."""
        names: dict[int, str] = {}
        for _ in range(size):
            index, *name = self.take(f"{what} {first + len(names)}").split(None, 1)
            place = self.count(f"the index of a {what}", first + size - 1, first, index)
            if place in names:
                raise InputError(f"{what} {place} is named twice; correct the index")
            names[place] = name[0] if name else ""
        require_distinct(what, names.values())
        return [names[place] for place in sorted(names)]

    def end(self) -> None:
        self.number, line = next(self._lines, (self.number, ""))
        if line:
            raise InputError(
                f"unexpected {quoted(line)} after the end; remove it or correct the counts"
            )


@contextmanager
def _reading(path: StrPath) -> Iterator[_Lines]:
    lines = _Lines(read_text(path))
    try:
        yield lines
        lines.end()
    except InputError as error:
        raise InputError(f"{display_name(path)}, line {lines.number}: {error}") from None


@dataclass(frozen=True)
class _Names:
    classes: list[str]
    features: list[str]
    categories: list[list[str]]


def _names(xmap: StrPath | None, classes: int, reals: int, sizes: list[int]) -> _Names:
    """The map's names for a model of this shape, or xpxlc's own defaults."""
    width = reals + len(sizes)
    indexes = [str(i) for i in range(classes)]
    if xmap is None:
        return _Names(
            indexes, [f"v{i}" for i in range(width)], [[str(i) for i in range(n)] for n in sizes]
        )

    def agree(what: str, size: int) -> int:
        if (found := lines.count(what, MAX_WEIGHTS)) != size:
            raise InputError(
                f"{what} is {found} here but {size} in the model; give the model's own map"
            )
        return size

    with _reading(xmap) as lines:
        labels = lines.names("class", lines.count("the number of classes", MAX_FEATURES))
        labels += indexes[len(labels) :]  # A map written for an XLC names only two classes.
        agree("the number of features", width)
        features = lines.names("feature", agree("the number of real features", reals))
        agree("the number of categorical features", len(sizes))
        categories = []
        for size in sizes:
            features += lines.names("feature", 1, len(features))
            categories.append(
                lines.names("category", agree(f"the domain size of {quoted(features[-1])}", size))
            )
    return _Names(labels[:classes], features, categories)


def _categoricals(names: _Names, tables: Sequence[Sequence[Fraction]]) -> list[Feature]:
    own = names.features[len(names.features) - len(tables) :]
    return [
        Categorical(name, dict(zip(labels, table, strict=True)))
        for name, labels, table in zip(own, names.categories, tables, strict=True)
    ]


def read_xlc(path: StrPath, xmap: StrPath | None, bounds: Bounds) -> Model:
    with _reading(path) as lines:
        width = lines.count("the number of features", MAX_FEATURES, 1)
        (bias,) = lines.numbers("the bias", 1)
        reals = lines.count("the number of real features", width)
        slopes = [lines.numbers("a real feature's weight", 1)[0] for _ in range(reals)]
        lines.count("the number of categorical features", width - reals, width - reals)
        tables: list[list[Fraction]] = []
        total = reals
        for index in range(reals, width):
            size, *words = lines.take(f"the weights of feature {index}").split()
            require_within_limits(width, total := total + len(words))
            tables.append(
                lines.numbers(
                    "the weights", lines.count("a domain size", MAX_WEIGHTS, 1, size), words
                )
            )
    names = _names(xmap, 2, reals, [len(table) for table in tables])
    features: list[Feature] = []
    with located(display_name(path)):
        for name, slope in zip(names.features, slopes, strict=False):
            with located(f"feature {quoted(name)}"):
                if name not in bounds:
                    raise InputError(
                        "an XLC file holds no bounds for a real feature; give --bounds NAME=LOWER:UPPER"
                    )
                features.append(
                    Real(name=name, weight=slope, lower=bounds[name][0], upper=bounds[name][1])
                )
        score = Score(bias, (*features, *_categoricals(names, tables)))
        return Model((names.classes[1], names.classes[0]), (score,))


def _logarithms(lines: _Lines, what: str, size: int) -> list[float | None]:
    """In float64, with None for the logarithm of 0."""
    logs: list[float | None] = []
    for p in lines.numbers(what, size):
        if (
            p < 0 or float(min(p, Fraction(2))) > 1 + 2**-40
        ):  # Written probabilities can round past 1.
            raise InputError(f"a probability in {what} is outside [0, 1]; correct it")
        tiny = p and float(p) == 0
        logs.append(
            math.log(p.numerator) - math.log(p.denominator) if tiny else math.log(p) if p else None
        )
    return logs


def read_cnbc(path: StrPath, xmap: StrPath | None) -> Model:
    with _reading(path) as lines:
        classes = lines.count("the number of classes", MAX_FEATURES, 2)
        priors = [_logarithms(lines, "a class's prior", 1) for _ in range(classes)]
        tables, total = [], 0
        for index in range(lines.count("the number of features", MAX_FEATURES, 1)):
            size = lines.count(f"the domain size of feature {index}", MAX_WEIGHTS, 1)
            require_within_limits(index, total := total + size * (classes if classes > 2 else 1))
            tables.append(
                [_logarithms(lines, f"feature {index}'s table", size) for _ in range(classes)]
            )
    names = _names(xmap, classes, 0, [len(table[0]) for table in tables])

    blocks = [priors, *tables]
    log_zero = math.fsum(log or 0 for block in blocks for line in block for log in line) - 1
    exact = [
        [[Fraction(log_zero if log is None else log) for log in line] for line in block]
        for block in blocks
    ]
    per_class = [[block[k] for block in exact] for k in range(classes)]
    labels = names.classes
    if classes == 2:
        per_class = [[[a - b for a, b in zip(*block, strict=True)] for block in exact]]
        labels = labels[::-1]
    with located(display_name(path)):
        scores = (
            Score(bias[0], tuple(_categoricals(names, weights))) for bias, *weights in per_class
        )
        return Model(tuple(labels), tuple(scores))


def read_instance(path: StrPath, model: Model) -> RawRow:
    cells: list[object] = []
    with _reading(path) as lines:
        lines.count("the model's number of features", len(model.features), len(model.features))
        for feature in model.features:
            if isinstance(feature, Categorical):
                labels = list(feature.weights)
                cells.append(
                    labels[
                        lines.count(f"a value index for {quoted(feature.name)}", len(labels) - 1)
                    ]
                )
            else:
                cells.append(lines.take(f"the value of {quoted(feature.name)}"))
        index = lines.count("the class index", MAX_FEATURES)
    by_index = model.classes[::-1] if len(model.classes) == 2 else model.classes
    stated = by_index[index] if index < len(by_index) else f"index {index}"
    return RawRow(1, cells, f"{display_name(path)}, row 1", stated_class=stated)
