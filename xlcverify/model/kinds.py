"""The kinds of model, and what each supports. ``docs/models.md`` has this as a table.

Every kind has AXps, CXps and FFA. A task says which further ability it needs, if any, and is
refused before any row is read.
"""

from dataclasses import dataclass
from enum import Enum


class Ability(Enum):
    """The value is how a message names it."""

    COUNTED_FFA = "the method count"
    ESTIMATED_FFA = "the method estimate"
    PRECISION = "a precision"
    PAXP = "a PAXp"
    REASONS = "a ranking of reasons"
    SHORTFALL = "a ranking by shortfall"
    INFLATION = "an inflated rule"
    ACTION = "an actionable change"


@dataclass(frozen=True)
class ModelKind:
    """``refusal`` follows the name of an ability that it lacks, and may name the number of ``{classes}``."""

    name: str
    abilities: frozenset[Ability]
    refusal: str = "is not offered for this model"


BINARY = ModelKind("two classes, additive", frozenset(Ability))
_ADVICE = frozenset({Ability.REASONS, Ability.ACTION})
MULTICLASS = ModelKind(
    "several classes",
    _ADVICE,
    "needs two classes, and the model has {classes}; name the rival with --versus CLASS",
)
MULTICLASS_TEXT = ModelKind("several classes, with text", frozenset(), MULTICLASS.refusal)
BLOCKS = ModelKind(
    "blocks",
    _ADVICE,
    "is not offered for a model with exclusions or terms of several columns, "
    "whose features do not vary independently; leave it out",
)
TREES = ModelKind(
    "trees", _ADVICE, "is not offered for trees; use explain, reasons, ffa or certify without it"
)
