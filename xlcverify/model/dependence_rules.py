"""What makes a model's links, derived columns and suspicions valid, and their limits."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from xlcverify.model.blocks.formulas import Formula, Is, leaves_of, names_in
from xlcverify.model.categorical import Categorical
from xlcverify.model.curves.feature import Curved
from xlcverify.model.dependence import Dependence, Link
from xlcverify.model.links import joined, linked_feature
from xlcverify.model.numeric import Numeric
from xlcverify.model.text.feature import Text
from xlcverify.support.errors import InputError, located
from xlcverify.support.text import quoted, suggestion

MAX_LINKED_COLUMNS = 1000
MAX_COMBINATIONS = 20_000
MAX_LINKED_CELLS = 1_000_000

_Features = Mapping[str, Categorical | Numeric]


def _require_known(names: Iterable[str], features: _Features) -> None:
    for name in names:
        if name not in features:
            hint = suggestion(name, features)
            raise InputError(f"unknown column {quoted(name)}{hint}; correct it")


def _require_within_limits(link: Link) -> None:
    width, count = len(link.columns), len(link.combinations)
    if width < 2:
        raise InputError("a link needs at least two columns; add one, or leave it out")
    if not count:
        raise InputError("it has no combinations, so the domain is empty; list at least one")
    if width > MAX_LINKED_COLUMNS or count > MAX_COMBINATIONS or width * count > MAX_LINKED_CELLS:
        raise InputError(
            f"{count:,} combinations of {width:,} columns is over the limit of "
            f"{MAX_COMBINATIONS:,} combinations, {MAX_LINKED_COLUMNS:,} columns or "
            f"{MAX_LINKED_CELLS:,} cells in a link; link fewer columns, or derive one from the others"
        )


def _require_valid_link(
    link: Link, features: _Features, taken: dict[str, str], scores: int
) -> None:
    """``taken`` says why each of some columns cannot be linked, and gains this link's."""
    _require_known(link.columns, features)
    _require_within_limits(link)
    if joined(link.columns) in features:
        raise InputError("a column already has that name; rename it")
    for name in link.columns:
        if name in taken:
            raise InputError(f"{quoted(name)} {taken[name]}")
        if scores > 1 and isinstance(features[name], Curved):
            raise InputError(
                f"{quoted(name)} has a curved term, which cannot be linked where there are "
                "more than two classes; leave it out of the link"
            )
        taken[name] = "is linked twice; put all the columns that go with it into one link"
    linked_feature(link, tuple(features[name] for name in link.columns))


def _require_valid_formula(formula: Formula, features: _Features, derived: Collection[str]) -> None:
    if not names_in(formula):
        raise InputError("its formula names no column; correct it")
    _require_known(names_in(formula), features)
    for leaf in leaves_of(formula):
        feature = features[leaf.name]
        if leaf.name in derived:
            raise InputError(f"{quoted(leaf.name)} is derived too; write its formula in its place")
        if isinstance(leaf, Is) != isinstance(feature, Categorical):
            use = "use it as a number" if isinstance(leaf, Is) else "compare it with a category"
            raise InputError(f"{quoted(leaf.name)} is a {feature.kind} feature; {use}")
        if isinstance(leaf, Is) and isinstance(feature, Categorical):
            _require_category(feature, leaf.label)


def _require_category(feature: Categorical, label: str) -> None:
    if label not in feature.weights:
        hint = suggestion(label, feature.weights)
        raise InputError(
            f"{quoted(feature.name)} has no category {quoted(label)}{hint}; correct it"
        )


def require_valid_dependence(
    dependence: Dependence,
    features: Sequence[Categorical | Numeric],
    *,
    scores: int,
    in_blocks: Collection[str],
    unused: Collection[str],
) -> None:
    by_name = {feature.name: feature for feature in features}
    for suspicion in dependence.suspected:
        with located("a suspected dependence"):
            _require_known(suspicion.columns, by_name)
    has_text = any(isinstance(feature, Text) for feature in features)
    if has_text and (dependence.links or dependence.derived):
        raise InputError("a model with text can have no links or derived columns; leave them out")

    for name, formula in dependence.derived.items():
        with located(f"the derived column {quoted(name)}"):
            _require_known([name], by_name)
            if name not in unused:
                raise InputError(
                    "it has an effect of its own; give it one weight for every value, "
                    "and put its term with the columns that it is derived from"
                )
            _require_valid_formula(formula, by_name, dependence.derived)

    taken = dict.fromkeys(dependence.derived, "is derived; link the columns of its formula instead")
    taken |= dict.fromkeys(
        in_blocks,
        "is in a term of several columns or in an exclusion, so it cannot be linked too; "
        "use exclusions in place of the link",
    )
    for link in dependence.links:
        with located(f"the link {quoted(joined(link.columns))}"):
            _require_valid_link(link, by_name, taken, scores)
