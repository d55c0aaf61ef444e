"""The result of ``show``: the model as it was understood."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from xlcverify.claims.condition_text import inequality
from xlcverify.claims.text_domains import TEXT_DOMAINS
from xlcverify.model.blocks.joints import Joint
from xlcverify.model.blocks.wording import exclusion_text, formula_text
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature, Model
from xlcverify.model.curves.expressions import Number, Operation, parse, text_of
from xlcverify.model.curves.feature import Curved, Section
from xlcverify.model.links import joined
from xlcverify.model.numeric import Binned, Interval, Numeric, Piece, Straight
from xlcverify.model.rows import bounds_text
from xlcverify.model.text.feature import Text
from xlcverify.model.text.words import ROUNDING_TERMS, stated_domain
from xlcverify.results.base import Printable, shortened
from xlcverify.support.numbers import approximate, format_number
from xlcverify.support.text import escaped, literal, plural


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


def _factor(formula: str) -> str:
    """The formula, in brackets if it needs them after a product's sign."""
    product = Operation("*", (Number(Fraction(1)), parse(formula)))
    return text_of(product).removeprefix("1 * ")


def _curved(section: Section) -> str:
    parts = [(weight, f" * {_factor(text)}") for text, weight in section.weights.items() if weight]
    if section.offset or not parts:
        parts.append((section.offset, ""))
    text = _number(parts[0][0]) + parts[0][1]
    for weight, factor in parts[1:]:
        text += f" {'-' if weight < 0 else '+'} {_number(abs(weight))}{factor}"
    return text


def _ordinary_cases(feature: Numeric) -> list[tuple[str, str]]:
    if isinstance(feature, Curved):
        cases = [(Interval(s.lower, s.upper), _curved(s)) for s in feature.sections]
    else:
        assert isinstance(feature, Straight)
        cases = [(piece.interval, _linear(piece)) for piece in feature.pieces]
    if len(cases) == 1 and feature.kind in ("real", "curved"):
        return [("", cases[0][1])]
    return [(inequality(feature, interval), term) for interval, term in cases]


_COUNTING = {
    "count": "adds its weight each time that it occurs",
    "binary": "adds its weight once if it occurs",
    "log": "that occurs adds its weight times 1 + log(count)",
}


def _text_lines(column: Text) -> Iterator[str]:
    rules = column.rules
    steps = ["put in lower case"] if rules.lowercase else []
    steps += [f"stripped of accents ({rules.strip_accents})"] if rules.strip_accents else []
    if steps:
        yield f"A document is first {' and '.join(steps)}."
    unit = "characters" if rules.analyzer == "char" else "characters within a word"
    if rules.analyzer == "word":
        unit = "words"
        stops = (
            f", but for {plural(len(rules.stop_words), 'stop word')}" if rules.stop_words else ""
        )
        yield f"Its words are the matches of {literal(rules.pattern)}{stops}."
    size = "one word" if rules.terms_are_words else f"{rules.shortest} to {rules.longest} {unit}"
    yield f"A term is {size}. Each listed term {_COUNTING[column.counting]}."


def _heading(feature: Feature) -> str:
    facts = [feature.kind]
    if isinstance(feature, Text):
        facts.append(plural(len(feature.weights), "term"))
    elif isinstance(feature, Categorical):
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
    if isinstance(feature, Text) and feature.most is not None:
        terms = feature.weights.items()
        cases = [(f"{literal(t)} (up to {feature.most[t]})", _number(w)) for t, w in terms]
    elif isinstance(feature, Categorical):
        cases = [(literal(label), _number(weight)) for label, weight in feature.weights.items()]
        cases += [] if feature.other is None else [("(any other)", _number(feature.other))]
    else:
        cases = _ordinary_cases(feature)
        cases += [
            (f"code {feature.write(code)}", _number(w)) for code, w in feature.special.items()
        ]
    return cases if feature.missing is None else [*cases, ("(missing)", _number(feature.missing))]


def _joint_cases(joint: Joint) -> list[tuple[str, str]]:
    starts = [f"from {approximate(Fraction(edge), 15)}" for edge in joint.edges]
    whens = [starts[0].replace("from", "below"), *starts] if starts else [""]
    lines = (Piece(Interval(), *line) for line in zip(joint.weights, joint.offsets, strict=True))
    cases = list(zip(whens, map(_linear, lines), strict=True))
    return cases if joint.missing is None else [*cases, ("(missing)", _number(joint.missing))]


def _table_lines(per_class: list[list[tuple[str, str]]]) -> Iterator[str]:
    pad = min(48, max(len(when) for when, _ in per_class[0]))
    for cases in zip(*per_class, strict=True):
        yield f"  {cases[0][0]:<{pad}}{'  ' if pad else ''}{' | '.join(term for _, term in cases)}"


def _block_lines(model: Model) -> Iterator[str]:
    for per_class in zip(*(score.joints for score in model.scores), strict=True):
        yield ""
        yield f"{formula_text(per_class[0].formula)}  (a joint term, added to the score)"
        yield from _table_lines([*map(_joint_cases, per_class)])
    if model.exclusions:
        yield ""
        yield "No point of the domain has:"
        yield from (f"  {exclusion_text(tests)}" for tests in model.exclusions)


def _dependence_lines(model: Model) -> Iterator[str]:
    for link in model.dependence.links:
        count = plural(len(link.combinations), "combination")
        yield ""
        yield f"{literal(joined(link.columns))}  (linked: one feature, with {count})"
        yield f"  {shortened([literal(joined(cells)) for cells in link.combinations], ' | ', 24)}"
    if model.dependence.suspected:
        yield ""
        yield "These seem to depend on each other, but are taken to vary independently:"
    for suspicion in model.dependence.suspected:
        yield f"  {escaped(suspicion.finding)}; to declare it, import with {escaped(suspicion.option)}"


@dataclass(frozen=True, repr=False)
class Description(Printable):
    """A model's decision rule, domains and weights, to print."""

    _model: Model

    def _lines(self) -> Iterator[str]:
        model = self._model
        size = plural(len(model.features), "feature")
        labels = [literal(label) for label in model.classes]
        trees = plural(sum(len(score.trees) for score in model.scores), "tree")
        if len(model.scores) == 1:
            parts = f"term for each of {size}" if model.is_additive else f"leaf of each of {trees}"
            yield f"score = {_number(model.scores[0].bias)} + one {parts}"
            yield f"  above 0: {labels[1]}"
            yield f"  below 0: {labels[0]}"
            yield f"  exactly 0: {labels[model.is_positive(0)]}"
        else:
            over = size if model.is_additive else f"{size} and {trees}"
            yield f"One score per class, over {over}; the first maximum wins."
            yield f"  classes: {' | '.join(labels)}"
            yield f"  biases: {' | '.join(_number(score.bias) for score in model.scores)}"
        if model.rounding_error is not None:
            yield f"  The float model that this came from is within {approximate(model.rounding_error, 2)} of it."
        if (domain := stated_domain(model)) is not None:
            if model.rounding_error is not None:
                yield f"  That is for a row of up to {ROUNDING_TERMS} terms, and grows with a longer one."
            yield f"  Domain: {TEXT_DOMAINS[domain]}."
        for per_class in zip(*(score.features for score in model.scores), strict=True):
            yield ""
            if (formula := model.dependence.derived.get(per_class[0].name)) is not None:
                yield f"{literal(per_class[0].name)}  (derived; its column may be left out)"
                yield f"  = {formula_text(formula)}"
                if any(feature.term(None) for feature in per_class):
                    yield f"  any value  {' | '.join(_number(f.term(None)) for f in per_class)}"
                continue
            if per_class[0].name in model.unused:
                yield f"{literal(per_class[0].name)}  (has no effect; its column may be left out)"
                yield f"  any value  {' | '.join(_number(f.term(None)) for f in per_class)}"
                continue
            yield _heading(per_class[0])
            if isinstance(per_class[0], Text):
                yield from (f"  {line}" for line in _text_lines(per_class[0]))
            if not model.is_additive:
                yield f"  {shortened([when for when, _ in _cases(per_class[0])], ' | ', 24)}"
                continue
            yield from _table_lines([*map(_cases, per_class)])
        yield from _block_lines(model)
        yield from _dependence_lines(model)
        yield ""
        yield "Every explanation is relative to these domains. ~ marks a number that is shown rounded."
