"""Trees with exclusions: a case of trees is given some, and put to the properties that they bear on."""

import json
import random

from xlcverify.formats.properties.requests import KINDS
from xlcverify.fuzzing import differential, no_flip, other_tools, skeptics
from xlcverify.fuzzing.rival_advice import rival_advice
from xlcverify.fuzzing.specimen import Entry
from xlcverify.fuzzing.tree_cases import random_tree_exclusions
from xlcverify.fuzzing.tree_splits import tree_splits
from xlcverify.fuzzing.trial import InapplicableError, Trial, WrongError
from xlcverify.fuzzing.whole.examination import examine_whole
from xlcverify.fuzzing.whole.models import TREES_WITH_EXCLUSIONS
from xlcverify.support.errors import InputError

_MOST_FEATURES = 4
_ALWAYS = (differential.subsets, differential.certification, tree_splits)
_OTHERS = (
    rival_advice,
    skeptics.checker,
    no_flip.no_flip,
    other_tools.anchors,
    other_tools.counterfactuals,
)


def _discrete(entry: Entry) -> Entry:
    is_rational = entry["kind"] == "number" and not {"inputs", "integer"} & entry.keys()
    return entry | {"inputs": "float64"} if is_rational else entry


def tree_exclusions(trial: Trial) -> None:
    model, specimen = trial.model, trial.specimen
    if model.is_additive or model.is_constrained or len(trial.cells) > _MOST_FEATURES:
        raise InapplicableError
    draw = random.Random(json.dumps([specimen.names, specimen.weights()], default=str))
    features = [*map(_discrete, specimen.features)]
    exclusions = random_tree_exclusions(draw, features)
    try:
        variant = trial.of(specimen.having(version=3, features=features, exclude=exclusions))
    except InputError:  # A case from a file may have thresholds that are no floats.
        raise InapplicableError from None
    for examine in (*_ALWAYS, *trial.some(_OTHERS, 2)):
        try:
            examine(variant)
        except InapplicableError:
            continue
        except WrongError as error:
            raise WrongError(f"with {json.dumps(exclusions)} excluded: {error}") from None
    if trial.raw.number == 1:
        examine_whole(draw, TREES_WITH_EXCLUSIONS, draw.choice(KINDS))
