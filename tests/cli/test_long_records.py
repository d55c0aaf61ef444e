"""A long list is written in pieces, and comes out as if it had been written whole."""

import json
import tracemalloc

import pytest
from support import case, cli, document, on_disk, switch, switches

import xlcverify as xv
from xlcverify.results import json_text


@pytest.mark.parametrize("options", [{}, {"kind": "cxp"}, {"inflate": True}, {"summary": True}])
def test_pieces_join_to_the_record(monkeypatch, options):
    monkeypatch.setattr(json_text, "_ITEMS_IN_A_PIECE", 1)
    names = ['a "b"', "é\\", "c, d", "explanations"]
    model = xv.load_model(document([switch(name, 1) for name in names], "-1.5"))
    results = [
        *xv.explain(model, [["on"] * 4, ["bad"] * 4], all=True, **options),
        *xv.explain(xv.load_model(case("mixed")[0]), case("mixed")[1], all=True, **options),
    ]
    for result in results:
        assert "".join(json_text.json_pieces(result)) == json.dumps(result.to_dict())


def test_a_long_list_is_never_held_as_text(tmp_path):
    model, row = switches([1] * 18, -8.5)
    result = xv.explain(model, row, all=True, check=False)
    done = cli("explain", *on_disk(tmp_path, model, [row]), "--all", "--no-check", "--json")
    is_same = done.stdout == json.dumps(result.to_dict()) + "\n"
    assert is_same
    tracemalloc.start()
    try:
        length = sum(map(len, json_text.json_pieces(result)))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < length / 4
