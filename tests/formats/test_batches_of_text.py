"""A text file gives the same rows in batches as one at a time, whichever parser splits its lines."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import document, switch

import xlcverify as xv
from xlcverify.formats.tables import batches
from xlcverify.formats.tables.row_files import TableOptions, bound_table

PIECES = [
    "on",
    "off",
    "",
    " ",
    "\xa0",
    "\ufeff",
    "\0",
    "é",
    "\\",
    "'",
    "NA",
    "null",
    "\x0c",
    "\u2028",
]
cells = st.lists(st.sampled_from(PIECES), max_size=2).map("".join)
rows = st.lists(cells, min_size=3, max_size=3)
odd_rows = st.lists(cells | st.sampled_from(['"', '"on"', ' "on"', '"o\nn"']), max_size=4)
lines = st.tuples(st.one_of(rows, rows, rows, odd_rows), st.sampled_from(["\n", "\r\n", "\r"]))


def model_of(**more):
    return xv.load_model(document([switch("a", 2) | more, switch("b", 3) | more], "-1"))


def until_error(items):
    seen = []
    try:
        seen.extend(items)
    except xv.InputError as error:
        seen.append(str(error))
    return seen


def rows_in_batches(table, size):
    for batch in batches.batches_of_table(table, size):
        for place, raw in enumerate(batch.raws()):
            if batch.regular[place] and raw.error is None:
                assert (batch.numbers[place], batch.ids[place]) == (raw.number, raw.id)
                texts = [
                    (own, own.cells[place if own.places is None else own.places[place]])
                    for own in batch.columns
                ]
                assert [own.read(text) for own, text in texts] == list(raw.cells)
            yield raw


@given(st.lists(lines, max_size=12), st.sampled_from(",;\t|"), st.integers(1, 3), st.booleans())
def test_any_lines_give_the_same_rows(tmp_path_factory, body, delimiter, size, keeps_empty):
    model = model_of(missing=0) if keeps_empty else model_of()
    path = tmp_path_factory.mktemp("lines") / "rows.csv"
    whole = [(["a", "key", "b"], "\n"), (["on", "1", "off"], "\n"), *body]
    path.write_bytes("".join(delimiter.join(own) + end for own, end in whole).encode())

    def read(rows_of):
        with bound_table(path, model, TableOptions("key")) as table:
            yield from rows_of(table)

    expected = until_error(read(lambda table: table.rows()))
    assert until_error(read(lambda table: rows_in_batches(table, size))) == expected


@pytest.mark.parametrize("odd", ["on,off,on", "", ",", "\ufeffon,off"])
def test_arrow_takes_over_again_after_a_line_that_is_not_plain(tmp_path, odd):
    path = tmp_path / "rows.csv"
    path.write_text("\n".join(["a,b", *["on,off"] * 4, odd, *["off,on"] * 3]), "utf-8")
    with bound_table(path, model_of(), TableOptions()) as table:
        found = list(batches.batches_of_table(table, 2))
    assert [own.columns[0].places is not None for own in found] == [False, True, False, True]
    assert found[-1].raw_at(1).place.endswith("(line 9)")
