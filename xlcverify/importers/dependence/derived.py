"""Making a column of a model a derived one. Its term goes to the columns that it comes from."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product

from xlcverify.importers.dependence import ranges
from xlcverify.importers.dependence.agreement import Evidence, value_at
from xlcverify.importers.dependence.arithmetic import FLOAT64_UNIT, Estimate, substituted
from xlcverify.importers.dependence.data import Data
from xlcverify.importers.dependence.features import (
    changed,
    error_over,
    feature_named,
    in_each_score,
    is_ignored,
    on_discrete_grid,
)
from xlcverify.importers.dependence.folding import Cutter, NotFoldableError, folded, sections_of
from xlcverify.importers.dependence.stretches import Stretch, X, ordinary_stretches, with_codes
from xlcverify.importers.terms import unused
from xlcverify.model.blocks.comparisons import as_comparison
from xlcverify.model.blocks.formulas import Call, Formula, Is, NoValueError, Range, names_in
from xlcverify.model.blocks.joints import Joint
from xlcverify.model.blocks.partition import MAX_CASES
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature, Model, Value
from xlcverify.model.curves.curve import QUANTUM
from xlcverify.model.grid import Grid
from xlcverify.model.numeric import ZERO, Binned, Interval, Numeric, number_of
from xlcverify.model.reading_rules import DerivedRule, Edge, Limits
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted

_MOST_ERROR = 1e-4  # Of a folded formula, relative to its size.
_FLAG = Interval(ZERO, Fraction(1))
_NO_BOUND = (
    "over the bounds of its columns, the estimator's rounding of it has no useful bound; "
    "narrow the bounds, or clip the column and fit again"
)


@dataclass(frozen=True)
class _Derivation:
    """``terms`` and ``stretches`` have the derived column's term in each score.

    ``seen`` is the formula as the estimator gets its value, and ``known`` the values that have a term.
    """

    name: str
    formula: Formula
    seen: Formula
    terms: Sequence[Feature]
    stretches: Sequence[Sequence[Stretch]]
    known: Range
    edges: tuple[Edge, ...]


def _within_limits(model: Model, name: str, limits: Limits) -> Model:
    least, greatest = zip(limits, model.reading.limits.get(name, (None, None)), strict=True)
    tighter = (
        max((end for end in least if end is not None), default=None),
        min((end for end in greatest if end is not None), default=None),
    )
    if tighter == (None, None):
        return model
    reading = replace(model.reading, limits={**model.reading.limits, name: tighter})
    return replace(model, reading=reading)


def _with_features(model: Model, name: str, features: Sequence[Feature]) -> Model:
    """One for each score, in order."""
    following = iter(features)
    return changed(model, name, lambda _: next(following))


def _sum_at(
    source: Feature, term: Feature, derivation: _Derivation, value: Value
) -> Fraction | None:
    """Both terms at one value of the source. None if either has none."""
    try:
        number = value_at(derivation.seen, {source.name: value})
        if number is not None and not derivation.known.low <= number <= derivation.known.high:
            return None
        return source.term(value) + term.term(term.read(number))
    except (NoValueError, InputError):
        return None


def _tabled(source: Feature, term: Feature, derivation: _Derivation) -> Feature:
    """For a source with categories."""
    assert isinstance(source, Categorical)
    weights = {}
    for label in source.weights:
        if (weight := _sum_at(source, term, derivation, label)) is None:
            raise InputError(
                f"it has no term where {quoted(source.name)} is {quoted(label)}; use a link instead"
            )
        weights[label] = weight
    other = _sum_at(source, term, derivation, source.unlisted_label)
    missing = _sum_at(source, term, derivation, None)
    return replace(source, weights=weights, other=other, missing=missing)


def _with_tabled_term(
    model: Model, derivation: _Derivation, source: Categorical, unit: float
) -> tuple[Model, Estimate]:
    pairs = zip(in_each_score(model, source.name), derivation.terms, strict=True)
    tables = [_tabled(own, term, derivation) for own, term in pairs]
    values = ranges.hull(ranges.over_domain(model, derivation.formula, unit))
    return _with_features(model, source.name, tables), values


def _with_folded_term(model: Model, derivation: _Derivation, name: str) -> Model:
    sources = [own for own in in_each_score(model, name) if isinstance(own, Numeric)]
    formula, seen = (substituted(own, name, X) for own in (derivation.formula, derivation.seen))
    cutter = Cutter(sources[0], formula, seen, derivation.stretches[0], derivation.known)
    runs = [run for own in sections_of(sources[0]) for run in cutter.runs(own.lower, own.upper)]
    features = []
    for source, term, stretches in zip(
        sources, derivation.terms, derivation.stretches, strict=True
    ):
        codes = {code: _sum_at(source, term, derivation, code) for code in source.special}
        special = {code: weight for code, weight in codes.items() if weight is not None}
        if len(special) < len(codes):
            raise NotFoldableError
        missing = _sum_at(source, term, derivation, None)
        features.append(replace(folded(source, runs, stretches), special=special, missing=missing))
    for feature in features:
        if not feature.pieces:  # Finding them refuses a curve that is undefined somewhere.
            raise NotFoldableError
    model = _with_features(model, name, features)
    return _within_limits(model, name, cutter.limits(runs[0], runs[-1]))


def _joints(seen: Formula, stretches: Sequence[Stretch], missing: Fraction | None) -> list[Joint]:
    if all(stretch.weights.keys() <= {X} for stretch in stretches):
        weights = tuple(stretch.weights.get(X, ZERO) for stretch in stretches)
        offsets = tuple(stretch.offset for stretch in stretches)
        edges = tuple(stretch.start for stretch in stretches[1:])
        return [Joint(seen, weights, offsets, edges, missing)]
    if len(stretches) > 1:
        raise InputError(
            "its term is a curve in several pieces, which cannot be a term of other columns; "
            "give the estimator the column as it is, in bins, or through one formula"
        )
    (only,) = stretches
    joints = [
        Joint(
            substituted(formula, X.name, seen),
            (weight,),
            missing=None if missing is None else ZERO,
        )
        for formula, weight in only.weights.items()
    ]
    return [replace(joints[0], offsets=(only.offset,), missing=missing), *joints[1:]]


def _with_joint_term(model: Model, derivation: _Derivation, values: Range) -> Model:
    known = derivation.known
    if values.low < known.low or values.high > known.high:
        raise InputError(
            f"its formula ranges from {values.low:.6g} to {values.high:.6g}, and its term is known only "
            f"from {known.low:.6g} to {known.high:.6g}; import with bounds for it that reach so far"
        )
    scores = (
        replace(score, joints=(*score.joints, *_joints(derivation.seen, stretches, term.missing)))
        for score, stretches, term in zip(
            model.scores, derivation.stretches, derivation.terms, strict=True
        )
    )
    model = replace(model, scores=tuple(scores))
    if math.isfinite(known.low) or math.isfinite(known.high):
        # A row beyond the bounds could take the formula to where its term is not known.
        for name in names_in(derivation.formula):
            if isinstance(source := feature_named(model, name), Numeric):
                model = _within_limits(model, name, (source.bounds.lower, source.bounds.upper))
    return model


def _as_numeric(term: Feature) -> Numeric:
    """Categories that are numerals are the special codes of a level term."""
    if isinstance(term, Numeric):
        discrete = on_discrete_grid(term)
        assert isinstance(discrete, Numeric)
        return discrete
    grid = Grid("float64")
    numbers = {number_of(label, grid): weight for label, weight in term.weights.items()}
    special = {number: weight for number, weight in numbers.items() if number is not None}
    level = (term.other or ZERO,)
    return Binned(
        name=term.name, grid=grid, edges=(), weights=level, special=special, missing=term.missing
    )


def _edges(as_fitted: Sequence[Stretch], moved: Sequence[Stretch], term: Numeric) -> list[Edge]:
    """A special code has an edge on each side."""
    pairs = zip(as_fitted[1:], moved[1:], strict=True)
    edges = [Edge(before.start, after.start) for before, after in pairs]
    for code in map(float, term.special):
        above = math.nextafter(code, math.inf)
        edges += [Edge(code, code), Edge(above, above)]
    return edges


def _steepest(derivation: _Derivation) -> Fraction | None:
    """Rounded up. None if the term is curved."""
    weights = [stretch.weights for own in derivation.stretches for stretch in own]
    if any(own.keys() - {X} for own in weights):
        return None
    slope = max(abs(own.get(X, ZERO)) for own in weights)
    return Fraction(f"{1.01 * float(slope):.2e}")


def _derivation(
    model: Model, name: str, formula: Formula, evidence: Evidence | None
) -> _Derivation:
    terms = in_each_score(model, name)
    numeric = [_as_numeric(term) for term in terms]
    seen = Call("float32", (formula,)) if numeric[0].grid.inputs == "float32" else formula
    stretches = []
    edges: set[Edge] = set()
    for term in numeric:
        ordinary = as_fitted = ordinary_stretches(term)
        if evidence is not None:
            if evidence.decimals is not None and (len(ordinary) > 1 or term.special):
                raise InputError(
                    "the data has it rounded, which moves the edges of its term; "
                    "compute it without rounding, and fit again"
                )
            ordinary = evidence.with_edges_as_in_data(ordinary, seen)
        stretches.append(with_codes(ordinary, term))
        edges.update(_edges(as_fitted, ordinary, term))
    least, greatest = model.reading.limits.get(name, (None, None))
    known = Range(
        -math.inf if least is None else float(least),
        math.inf if greatest is None else float(greatest),
    )
    return _Derivation(name, formula, seen, terms, stretches, known, tuple(sorted(edges)))


def _is_a_flag(formula: Formula) -> bool:
    if as_comparison(formula) is not None:
        return True
    match formula:
        case Call("min" | "max" | "*", operands):
            return all(map(_is_a_flag, operands))
        case Call("-", (1.0, operand)):
            return _is_a_flag(operand)
    return isinstance(formula, Is)


def _always_has_a_term(model: Model, formula: Formula, term: Categorical) -> bool:
    """Whether every value that the formula can give is one of the term's categories."""
    if term.other is not None:
        return True
    if _is_a_flag(formula) and all(term.read(flag) in term.weights for flag in (0.0, 1.0)):
        return True
    domains: dict[str, list[Value]] = {}
    for name in names_in(formula):
        source = feature_named(model, name)
        domains[name] = [] if source.missing is None else [None]
        if isinstance(source, Categorical):
            domains[name] += source.weights
            domains[name] += [] if source.other is None else [source.unlisted_label]
        elif source.grid.integer and source.bounds == _FLAG:
            domains[name] += [ZERO, Fraction(1), *source.special]
        else:
            return False
    if math.prod(map(len, domains.values())) > MAX_CASES:
        return False
    try:
        for values in product(*domains.values()):
            term.term(term.read(value_at(formula, dict(zip(domains, values, strict=True)))))
    except (NoValueError, InputError):
        return False
    return True


def _moved(model: Model, derivation: _Derivation) -> tuple[Model, Estimate]:
    """With the term added to its sources, and the value of the formula as that model computes it."""
    formula, sources = derivation.formula, names_in(derivation.formula)
    unit = ranges.unit_of(model, [derivation.name, *sources])
    first = feature_named(model, sources[0])
    if len(sources) == 1 and isinstance(first, Categorical):
        return _with_tabled_term(model, derivation, first, unit)
    term = derivation.terms[0]
    if isinstance(term, Categorical) and not _always_has_a_term(model, formula, term):
        raise InputError("its formula can give a value that is none of its categories; use a link")
    value = ranges.hull(ranges.over_domain(model, formula, unit))
    if len(sources) == 1 and value.error <= _MOST_ERROR * value.reach:
        with suppress(NotFoldableError, InputError):
            return _with_folded_term(model, derivation, sources[0]), value
    shares_floats = unit == FLOAT64_UNIT
    value = ranges.hull(ranges.over_domain(model, formula, unit, shares_floats=shares_floats))
    return _with_joint_term(model, derivation, value.range), value


def _as_derived(
    model: Model, name: str, formula: Formula, seen: Formula, rule: DerivedRule
) -> Model:
    """Whatever read the column now reads its formula."""
    scores = (
        replace(
            score,
            features=tuple(unused(name) if f.name == name else f for f in score.features),
            joints=tuple(
                replace(joint, formula=substituted(joint.formula, name, seen))
                for joint in score.joints
            ),
        )
        for score in model.scores
    )
    derived = {own: substituted(f, name, formula) for own, f in model.dependence.derived.items()}
    rules = {
        key: {own: rule for own, rule in getattr(model.reading, key).items() if own != name}
        for key in ("other_nulls", "limits", "types")
    }
    rules["derived"] = {**model.reading.derived, name: rule}
    return replace(
        model,
        scores=tuple(scores),
        reading=replace(model.reading, **rules),  # type: ignore[arg-type]
        dependence=replace(model.dependence, derived={**derived, name: formula}),
    )


def _rounding_error(before: Model, name: str, values: Range, added: float) -> Fraction:
    """The estimator's own error grows with the column's range."""
    own = before.rounding_error or ZERO
    if isinstance(feature_named(before, name), Numeric):
        try:
            own = error_over(before, name, *values)
        except InputError as error:
            raise InputError(
                f"its formula ranges from {values.low:.6g} to {values.high:.6g}, and {error}"
            ) from None
    if own > 1 + (before.rounding_error or ZERO) * 100:
        raise InputError(_NO_BOUND)
    return Fraction(f"{1.01 * (float(own) + added):.2e}")


def with_derived(model: Model, name: str, formula: Formula, data: Data | None) -> Model:
    """The formula's columns are fit to be sources already; see ``sources.py``."""
    has_cells = data is not None and (name in data.getters or not is_ignored(model, name))
    evidence = Evidence(model, name, formula, data) if data is not None and has_cells else None
    is_in_a_joint = any(name in names_in(joint.formula) for joint in model.scores[0].joints)
    if evidence is not None and is_in_a_joint and not evidence.is_exact:
        raise InputError(
            "the data has it rounded, and the estimator combines it with other columns; "
            "compute it in float64 without rounding, and fit again"
        )
    is_a_source = any(name in names_in(own) for own in model.dependence.derived.values())
    acts_elsewhere = is_in_a_joint or is_a_source
    decimals = None if evidence is None else evidence.decimals
    if is_ignored(model, name):
        rule = DerivedRule(decimals, slope=None if acts_elsewhere else ZERO)
        return _as_derived(model, name, formula, formula, rule)
    derivation = _derivation(model, name, formula, evidence)
    is_level = not any(stretch.weights for stretch in derivation.stretches[0])
    if model.has_estimator and not is_level:
        model = ranges.with_divisors_off_zero(model, formula, data)
    moved, value = _moved(model, derivation)

    value = value._replace(error=value.error + (evidence.deviation if evidence else 0.0))
    added = max(ranges.term_error(own, value) for own in derivation.stretches) + 4 * float(QUANTUM)
    if evidence is not None:
        evidence.require_same_terms(model, moved, Fraction(min(2 * added, 1e300)))
    if model.has_estimator:
        if not added < 1:
            raise InputError(_NO_BOUND)
        moved = replace(moved, rounding_error=_rounding_error(model, name, value.range, added))
    is_covered = model.has_estimator and not is_in_a_joint and math.isfinite(value.error)
    rule = DerivedRule(
        decimals=decimals,
        float32=derivation.seen != formula,
        covered=Fraction(f"{value.error:.5e}") if is_covered else ZERO,
        slope=None if acts_elsewhere else _steepest(derivation),
        edges=derivation.edges,
    )
    return _as_derived(moved, name, formula, derivation.seen, rule)
