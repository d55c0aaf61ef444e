"""How the report words what a model says of its columns' dependence. ``recheck`` compares these words."""

from collections.abc import Iterable, Iterator

from xlcverify.model.blocks.wording import exclusion_text, formula_text
from xlcverify.model.classifier import Model
from xlcverify.model.links import joined
from xlcverify.support.text import plural

_MOST_COMBINATIONS = 40
_MOST_SENTENCES = 200


def _constraints(model: Model, *, for_rows: bool) -> Iterator[str]:
    """A row that is outside them widens the domain for itself. A property has no such row."""
    added = " A row with another adds it for itself." if for_rows else ""
    set_aside = " For a row that has, this is set aside." if for_rows else ""
    for link in model.dependence.links:
        shown = " | ".join(map(joined, link.combinations[:_MOST_COMBINATIONS]))
        rest = len(link.combinations) - _MOST_COMBINATIONS
        yield (
            f"The columns {joined(link.columns)} are one feature, with "
            f"{plural(len(link.combinations), 'combination')}: {shown}"
            f"{f' and {rest} more' if rest > 0 else ''}.{added}"
        )
    for tests in model.exclusions:
        yield f"No point has {exclusion_text(tests)}.{set_aside}"


def _formulas_and_suspicions(model: Model) -> Iterator[str]:
    for name, formula in model.dependence.derived.items():
        yield f"{name} is no feature: it is always {formula_text(formula)}, and moves with that."
    for suspicion in model.dependence.suspected:
        yield f"The import found that {suspicion.finding}. No claim takes that into account."
    for joint in model.scores[0].joints:
        yield f"The score has a term of {formula_text(joint.formula)}, computed in float64."


def _with_the_rest(constraints: Iterable[str], model: Model) -> list[str]:
    sentences = [*constraints, *_formulas_and_suspicions(model)]
    rest = len(sentences) - _MOST_SENTENCES
    return sentences[:_MOST_SENTENCES] + ([f"model.json has {rest} more."] if rest > 0 else [])


def assumptions(model: Model, *, has_policies: bool) -> list[str]:
    if has_policies and model.is_constrained:
        set_aside = (
            "The model's links and exclusions are set aside, since they could hide a feature "
            "from a policy. So a change shown here may be one that they rule out."
        )
        return _with_the_rest([set_aside], model)
    return _with_the_rest(_constraints(model, for_rows=True), model)


def domain_assumptions(model: Model) -> list[str]:
    """For claims about the whole model."""
    return _with_the_rest(_constraints(model, for_rows=False), model)
