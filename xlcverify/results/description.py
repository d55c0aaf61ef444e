"""The result of ``show``: the model as it was understood."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature, Model
from xlcverify.model.conditions import inequality
from xlcverify.model.numbers import approximate, format_number
from xlcverify.model.numeric import Binned, Piece
from xlcverify.model.rows import bounds_text
from xlcverify.model.text import literal, plural
from xlcverify.results.base import Printable


def _number(value: Fraction) -> str:
    """Exact if that is short, and otherwise rounded and marked."""
    text = format_number(value)
    return text if len(text) <= 18 else f"~{approximate(value)}"


def _linear(piece: Piece) -> str:
    if not piece.weight:
        return _number(piece.offset)
    offset = (
        f" {'-' if piece.offset < 0 else '+'} {_number(abs(piece.offset))}" if piece.offset else ""
    )
    return f"{_number(piece.weight)} * x{offset}"


def _heading(feature: Feature) -> str:
    if isinstance(feature, Categorical) and feature.is_unused:
        return f"{literal(feature.name)}  (has no effect; its column may be left out)"
    facts = [feature.kind]
    if isinstance(feature, Categorical):
        facts += (
            [f"from {plural(len(feature.columns), 'one-hot column')}"] if feature.columns else []
        )
    else:
        facts += (
            [] if isinstance(feature, Binned) else ["bounds [{}, {}]".format(*bounds_text(feature))]
        )
        facts += ["integers only"] if feature.grid.integer else []
        facts += [] if feature.grid.inputs == "decimal" else [f"read as {feature.grid.inputs}"]
    return f"{literal(feature.name)}  ({', '.join(facts)})"


def _cases(feature: Feature) -> list[tuple[str, str]]:
    if isinstance(feature, Categorical) and feature.is_unused:
        return [("any value", _number(feature.term(None)))]
    if isinstance(feature, Categorical):
        cases = [(literal(label), _number(weight)) for label, weight in feature.weights.items()]
        cases += [] if feature.other is None else [("(any other)", _number(feature.other))]
    else:
        cases = [
            ("" if feature.kind == "real" else inequality(feature, piece.interval), _linear(piece))
            for piece in feature.pieces
        ]
        cases += [
            (f"code {feature.write(code)}", _number(w)) for code, w in feature.special.items()
        ]
    return cases if feature.missing is None else [*cases, ("(missing)", _number(feature.missing))]


@dataclass(frozen=True, repr=False)
class Description(Printable):
    """A model's decision rule, domains and weights, to print."""

    _model: Model

    def _lines(self) -> Iterator[str]:
        model = self._model
        size = plural(len(model.features), "feature")
        labels = [literal(label) for label in model.classes]
        if len(model.scores) == 1:
            yield f"score = {_number(model.score.bias)} + one term for each of {size}"
            yield f"  above 0: {labels[1]}"
            yield f"  below 0: {labels[0]}"
            yield f"  exactly 0: {labels[model.is_positive(0)]}"
        else:
            yield f"One score per class, over {size}; the first maximum wins."
            yield f"  classes: {' | '.join(labels)}"
            yield f"  biases: {' | '.join(_number(score.bias) for score in model.scores)}"
        if model.rounding_error is not None:
            yield f"  The float model that this came from is within {approximate(model.rounding_error, 2)} of it."
        for per_class in zip(*(score.features for score in model.scores), strict=True):
            yield ""
            yield _heading(per_class[0])
            table = [_cases(feature) for feature in per_class]
            pad = min(48, max(len(when) for when, _ in table[0]))
            for cases in zip(*table, strict=True):
                yield f"  {cases[0][0]:<{pad}}{'  ' if pad else ''}{' | '.join(term for _, term in cases)}"
        yield ""
        yield "Every explanation is relative to these domains. ~ marks a number that is shown rounded."
