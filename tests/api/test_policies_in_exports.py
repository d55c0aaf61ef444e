"""Python's outputs and policies, given as a newcomer might give them."""

import pytest
from support import case

import xlcverify as xv

MODEL, ROWS = xv.load_model(case("mixed")[0]), case("mixed")[1]


def test_an_export_notes_a_breach(tmp_path):
    with pytest.warns(UserWarning, match="breached"):
        xv.certify(MODEL, ROWS, forbid="debt", export=tmp_path / "out.csv")
    assert "Policy breached (forbid debt)" in (tmp_path / "out.csv").read_text()


@pytest.mark.parametrize("name", ["output", "junit", "export"])
def test_an_output_that_is_no_path_is_refused_by_name(name):
    with pytest.raises(xv.InputError, match=f"{name} is True; give a path"):
        xv.certify(MODEL, ROWS, forbid=None, **{name: True})
