"""Links and derived columns against every point of small domains, with trees, classes and blocks."""

import random

import pytest

from xlcverify.fuzzing.link_cases import linked_case
from xlcverify.fuzzing.links import examine_linked

QUICK = range(80)


def test_lists_witnesses_precisions_and_changes_are_those_of_brute_force():
    for seed in QUICK:
        examine_linked(random.Random(seed))


@pytest.mark.long
def test_more_cases():
    for seed in range(len(QUICK), 700):
        examine_linked(random.Random(seed))


def has_a_tie(case):
    if len(case.stored["classes"]) > 2:
        return False
    other_rule = "negative" if case.stored["tie"] == "positive" else "positive"
    other = type(case)(case.stored | {"tie": other_rule}, case.row)
    return other.axps() != case.axps()


def has_a_new_combination(case):
    links = case.stored["links"]
    return any(
        [case.row[name] for name in link["columns"]] not in link["combinations"] for link in links
    )


def test_the_quick_cases_have_each_corner():
    cases = [linked_case(random.Random(seed)) for seed in QUICK]
    for key in ("trees", "joint", "exclude"):
        assert sum(key in case.stored for case in cases) >= 3, key
    assert sum(len(case.stored["classes"]) > 2 for case in cases) >= 3
    assert sum(map(has_a_tie, cases)) >= 3
    assert sum(map(has_a_new_combination, cases)) >= 3
    assert any("8" in case.row.values() for case in cases)
