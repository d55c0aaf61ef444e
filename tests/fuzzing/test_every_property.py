"""Every property on every case, for the kinds of model that a campaign draws least often."""

import pytest

from xlcverify.fuzzing import own
from xlcverify.fuzzing.generators import generate
from xlcverify.fuzzing.traits import TRAITS, chosen_traits


@pytest.mark.long
@pytest.mark.parametrize("without", [["binary", "trees"], ["additive"]], ids=["classes", "trees"])
def test_more_cases_against_brute_force(without):
    """These follow the cases of ``tasks/test_classes.py``."""
    for number in range(60, 120):
        case = generate(9, number, chosen_traits(TRAITS, without))
        report = own.examine(case, list(own.PROPERTIES), str(number))
        assert report.fault is None, case.files()
        assert report.held
