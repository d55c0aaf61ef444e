"""Each question, on each kind of model, against a reference that tries every point."""

import random
from collections import Counter

import pytest

from xlcverify.formats.properties.requests import KINDS
from xlcverify.fuzzing.whole import models
from xlcverify.fuzzing.whole.examination import examine_whole


def verdicts(kind_of_model, kind, seeds):
    proofs = (examine_whole(random.Random(seed), kind_of_model, kind) for seed in seeds)
    return Counter(proof.verdict for proof in proofs if proof is not None)


@pytest.mark.parametrize("kind_of_model", models.KINDS)
def test_a_few_of_each_question(kind_of_model):
    found = sum((verdicts(kind_of_model, kind, range(3)) for kind in KINDS), Counter())
    assert found.keys() == {"certified", "refuted"}


@pytest.mark.long
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("kind_of_model", models.KINDS)
def test_many_of_each_question(kind_of_model, kind):
    """Where no score comes near 0, few near copies differ, so more are tried."""
    count = 300 if (kind_of_model, kind) == ("gaps", "same_as") else 40
    assert verdicts(kind_of_model, kind, range(3, 3 + count)).keys() == {"certified", "refuted"}
