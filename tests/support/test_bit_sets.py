"""Sets as integers agree with Python's own sets."""

from hypothesis import given
from hypothesis import strategies as st

from xlcverify.support.bit_sets import mask_of, members, transposed


@given(st.lists(st.integers(0, 300), max_size=70))
def test_a_mask_holds_just_its_members(indexes):
    assert members(mask_of(indexes)) == sorted(set(indexes))


@given(st.lists(st.sets(st.integers(0, 19))), st.integers(20, 22))
def test_transposing_gives_the_sets_that_hold_each_feature(sets, width):
    holding = transposed(map(mask_of, sets), width)
    assert list(map(members, holding)) == [
        [place for place, own in enumerate(sets) if feature in own] for feature in range(width)
    ]
