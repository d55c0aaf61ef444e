"""A CXp's member is settled only by a sufficient set that meets the CXp there alone."""

from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import oracles_row, switches

from xlcverify.oracles.judges import duality
from xlcverify.oracles.judges.witnesses import Witnesses
from xlcverify.support.bit_sets import members
from xlcverify.support.budget import Budget

masks = st.integers(0, 31)


@pytest.mark.parametrize("few_bits", [-1, 1000])
@given(st.lists(st.integers(1, 5), min_size=5, max_size=5), st.sets(masks), st.lists(masks))
def test_whatever_no_set_settles_is_left_to_z3(few_bits, weights, sufficient, cxps):
    witnesses = Witnesses(oracles_row(*switches(weights, -4)))
    with patch.object(duality, "_FEW_BITS", few_bits):
        left = set(duality.unsettled(witnesses, cxps, sufficient, Budget()))
    without_a_set = {
        (cxp, member)
        for cxp in cxps
        for member in members(cxp)
        if not any(own & cxp == 1 << member for own in sufficient)
    }
    assert left >= without_a_set if few_bits < 0 else left == without_a_set
