"""How the report words what a model says of its columns' dependence. ``recheck`` compares these words."""

from collections.abc import Iterator

from xlcverify.model.blocks.wording import exclusion_text, formula_text
from xlcverify.model.classifier import Model
from xlcverify.model.links import joined
from xlcverify.support.text import plural

_MOST_COMBINATIONS = 40
_MOST_SENTENCES = 200


def _constraints(model: Model) -> Iterator[str]:
    for link in model.dependence.links:
        shown = " | ".join(map(joined, link.combinations[:_MOST_COMBINATIONS]))
        rest = len(link.combinations) - _MOST_COMBINATIONS
        yield (
            f"The columns {joined(link.columns)} are one feature, with "
            f"{plural(len(link.combinations), 'combination')}: {shown}"
            f"{f' and {rest} more' if rest > 0 else ''}. A row with another adds it for itself."
        )
    for tests in model.exclusions:
        yield f"No point has {exclusion_text(tests)}. For a row that has, this is set aside."


def _sentences(model: Model, *, has_policies: bool) -> Iterator[str]:
    if has_policies and model.is_constrained:
        yield (
            "The model's links and exclusions are set aside, since they could hide a feature "
            "from a policy. So a change shown here may be one that they rule out."
        )
    else:
        yield from _constraints(model)
    for name, formula in model.dependence.derived.items():
        yield f"{name} is no feature: it is always {formula_text(formula)}, and moves with that."
    for suspicion in model.dependence.suspected:
        yield f"The import found that {suspicion.finding}. No claim takes that into account."
    for joint in model.scores[0].joints:
        yield f"The score has a term of {formula_text(joint.formula)}, computed in float64."


def assumptions(model: Model, *, has_policies: bool) -> list[str]:
    sentences = list(_sentences(model, has_policies=has_policies))
    rest = len(sentences) - _MOST_SENTENCES
    return sentences[:_MOST_SENTENCES] + ([f"model.json has {rest} more."] if rest > 0 else [])
