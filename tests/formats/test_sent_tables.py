"""Tables of sent reasons, in the forms in which lenders keep them."""

import gzip
import io

import pandas as pd
import pyarrow as pa
import pytest
from support import case

import xlcverify as xv
from xlcverify.formats.claims.sent import lines

MODEL = xv.load_model(case("mixed")[0])
ROWS = pd.DataFrame(
    {"id": ["007", "008", "009"], "income": 20000, "debt": 0.5, "arrears": "Some"},
)
CODES = {
    "income": ("01", "Income is too low"),
    "debt": ("04", "Debt is high, for the income"),
    "arrears": ("07", "Recent arrears"),
}
WIDE = "id,reason_1,reason_2,reason_3\n007,01,07,\n008,04,,\n009,,,\n"
MEANT = [(1, ["income", "arrears"]), (2, ["debt"])]


def verify(sent, rows=ROWS, **options):
    options = {"id_column": "id", "wording": CODES, "precision": False} | options
    return xv.verify(MODEL, rows, sent, **options)


def as_read(results):
    return [(r.row, [one.features[0] for one in r.answers.reasons]) for r in results]


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "sent.csv").write_text(text)
        return tmp_path / "sent.csv"

    return save


@pytest.mark.parametrize(
    "text",
    [
        WIDE,
        "Letters of May\n\nID;ReasonCode2;ReasonCode1\n007;7;1\n008;0;4\n009;-;N/A\n",
        "id,RC1,RC10,RC2\n7,1.0,7.0,\n8.0,,4.0,\n",
        "id,secondary reason,primary reason\n007,recent  ARREARS,Income\n008,,debt\n",
        "id,code_1,reason_1,reason_1_points,code_2,zip_code\n007,01,x,9,07,04\n008,-,debt,1,,01\n",
        'id,reason_codes\n007,"01, 07"\n008,04\n009,\n',
        "id,reasons\n007,01|07\n008,04;\n",
        "id,codes\n007,1 7\n008,4\n",
        "id,reasons\n007,\"['01', '07']\"\n008,[4]\n009,[]\n",
        'id,reasons\n007,01 - Income is too low; Recent arrears\n008,"Debt is high, for the income"\n',
        "id,feature\n007,income\n008,debt\n007,arrears\n",
        "code,reason_no,id\n07,2,007\n04,1,008\n01,1,007\n,,009\n",
        "id,code,rank\n007,01,\n007,07,\n008,04,\n",
    ],
)
def test_each_layout_gives_the_same_reasons(saved, text):
    results = verify(saved(text))
    assert as_read(results) == MEANT
    assert results.unclaimed == (3,)


def test_each_container_gives_the_same_reasons(tmp_path):
    numbers = pd.read_csv(io.StringIO(WIDE))  # The zeros are lost, and blanks make floats.
    listed = pd.DataFrame({"id": ["007", "008", "009"], "codes": [["01", "07"], ["04"], []]})
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        ROWS.to_excel(book, sheet_name="rows", index=False)
        numbers.to_excel(book, sheet_name="letters", index=False)
    numbers.to_parquet(tmp_path / "numbers.parquet")
    listed.to_parquet(tmp_path / "listed.parquet")
    (tmp_path / "sent.gz").write_bytes(gzip.compress(WIDE.encode("utf-16")))
    frames = [numbers, numbers.convert_dtypes(), listed.set_index("id"), pa.table(listed)]
    frames.append(pd.read_parquet(tmp_path / "listed.parquet"))
    for sent in (*frames, *tmp_path.iterdir()):
        assert as_read(verify(sent)) == MEANT, sent


def test_columns_can_be_named_and_the_rest_are_said_to_be_skipped(saved):
    sent = saved("id,motif B,motif A,branch\n007,07,01,x\n008,,04,y\n")
    results = verify(sent, reason_columns=["motif A", "motif B"])
    assert as_read(results) == MEANT
    assert "skipped the column 'branch'" in results[0].warnings


def test_the_rows_may_hold_the_reasons_too():
    both = ROWS.assign(reason_1="01")
    results = verify(both, rows=both, label="declined")
    assert results.certified
    assert not results[0].warnings


def test_a_number_is_not_taken_for_one_of_two_codes_that_it_could_be(saved):
    wording = {"income": ("01", "Income"), "debt": ("1", "Debt")}
    assert as_read(verify(saved("id,code\n007,01\n008,1\n"), wording=wording)) == [
        (1, ["income"]),
        (2, ["debt"]),
    ]
    (result,) = verify(pd.DataFrame({"id": ["007"], "code": [1]}), wording=wording)
    assert "'1' could be '01' or '1'" in result.error


def test_ids_are_matched_exactly_first_and_never_by_a_guess(saved):
    rows = ROWS.assign(id=["7", "007", "a"])
    exact, unclear = verify(saved("id,code\n007,01\n07,01\n"), rows)
    assert (exact.row, exact.certified) == (2, True)
    assert "rows 1 and 2 both fit the id '07'" in unclear.error
    with pytest.raises(xv.InputError, match="has the id 'A'"):
        verify(saved("id,code\nA,01\n"), rows)
    assert as_read(verify(saved(WIDE), selection="2")) == MEANT[1:]


@pytest.mark.parametrize(
    ("lines_of_one", "message"),
    [
        ("007,01;99,", "line 2: column 'code': '99' is no feature, and no code or text"),
        ("007,incme,", "did you mean 'income'"),
        ("007,debt / income,", "is no feature"),
        ("007,#N/A,", "is no feature"),
        ("007,01,1\n007,07,", "line 3: column 'rank': give each reason's rank"),
        ("007,01;07,\n007,04,", "may be one letter or more"),
        ("007," + "01;" * 1001 + ",", "over the limit of 1,000"),
        ("\n".join(["007,01,"] * 1001), "over the limit of 1,000"),
    ],
    ids=lambda text: text[:20],
)
def test_what_cannot_be_read_is_an_error_for_that_applicant_alone(saved, lines_of_one, message):
    bad, good = verify(saved(f"id,code,rank\n{lines_of_one}\n008,01,1\n"))
    assert message in bad.error
    assert good.certified


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (WIDE, {"id_column": None}, "with --id"),
        ("ref,code\n007,01\n", {}, "missing column 'id'"),
        ("id,zip_code\n007,01\n", {}, "--reason-columns"),
        ("id,reasons,reason_1\n007,01,01\n", {}, "'reasons' or 'reason_1'"),
        ("id,bureau_reason_1,own_reason_1\n007,01,04\n", {}, "cannot tell whether"),
        ("id,code,rank,order\n007,01,1,1\n", {}, "the rank could be"),
        ("id,code\n007,01\n,07\n", {}, "line 3: column 'id' is empty"),
        ("id,code\n007,01\n11,01\n12,01\n", {}, "line 3: .* the id '11', nor 1 later id"),
        ("id,code\n007,01,07\n", {}, "put quotes around"),
        ("id,code\n007,\n", {}, "there are no reasons"),
    ],
)
def test_a_table_that_is_unclear_is_refused(saved, text, options, message):
    with pytest.raises(xv.InputError, match=message):
        verify(saved(text), **options)


def test_a_table_past_the_limit_is_refused(saved, monkeypatch):
    monkeypatch.setattr(lines, "MOST_LINES", 2)
    with pytest.raises(xv.InputError, match="over the limit of 2 lines"):
        verify(saved(WIDE))


def test_reasons_under_a_merged_heading_are_not_passed_over(saved):
    several, one = verify(saved(",id,reasons,,\n0,007,01,04,\n1,008,01,,\n"))
    assert "column 4 has no name, and '04'" in several.error
    assert one.certified


def test_an_id_in_two_spellings_does_not_split_an_applicants_reasons(saved):
    one, other, apart = verify(saved("id,code\n007,01\n7,01\n008,01\n"))
    assert all("spelt in several ways, '007', '7'" in result.error for result in (one, other))
    assert apart.certified
    two_people = verify(saved("id,code\n007,01\n7,01\n"), ROWS.assign(id=["7", "007", "a"]))
    assert as_read(two_people) == [(2, ["income"]), (1, ["income"])]
    two_letters = verify(saved("id,code_1,code_2\n007,01,\n7,01,\n"))
    assert as_read(two_letters) == [(1, ["income"])] * 2


def test_a_rows_number_in_two_spellings_is_one_claim(saved):
    (result,) = xv.verify(MODEL, ROWS, saved("row,reason\n2,income\n2.0,income\n"))
    assert (result.row, result.verdict) == (2, "refuted")
