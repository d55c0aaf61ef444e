"""The report in a real browser, and the plots."""

import json
import shutil

import matplotlib
import pytest
from documents import text_model
from linked_models import ROW, loan_document, suspicion
from support import ROOT, case, cli, crowded, document, switch

import xlcverify as xv
from xlcverify.bundle import report

matplotlib.use("agg")
HOSTILE = '</script><img src=x onerror="document.title=1"> $\\oops$ /*DATA*/'


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (path := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-quic"])


@pytest.fixture
def page(browser):
    page, trouble = browser.new_page(), []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on(
        "request", lambda request: request.url.startswith("file:") or trouble.append(request.url)
    )
    yield page
    page.close()
    assert trouble == []


def test_users_text_stays_text(page, tmp_path):
    model = xv.load_model(
        document([switch(HOSTILE, 1), switch("__proto__", 0)], classes=["no", HOSTILE])
    )
    rows = [{HOSTILE: cell, "__proto__": "on", "id": HOSTILE} for cell in ("on", HOSTILE)]
    xv.certify(model, rows, output=tmp_path, id_column="id", delta=0.9)
    page.goto((tmp_path / "report.html").as_uri())
    assert (page.title(), page.locator("img").count()) == ("Explanation audit", 0)
    assert (
        page.locator("article h3").first.text_content()
        == f"Row 1 (id {HOSTILE}): {HOSTILE} certified"
    )
    assert page.locator("#totals .badge").all_text_contents() == ["1 certified", "1 error"]
    assert "their distribution is: uniform" in page.inner_text("#assumed")


def test_a_breached_policy_stands_beside_the_verdicts(page, tmp_path):
    cli("certify", *case("mixed"), "-o", tmp_path, "--forbid", "debt", "--max-size", 2)
    page.goto((tmp_path / "report.html").as_uri())
    badges = ["3 certified", "forbid debt: breached on 2 rows", "max-size 2: kept"]
    assert page.locator("#totals .badge").all_text_contents() == badges
    page.fill("#search", "breached")
    assert page.locator("article").count() == 2


def test_a_breach_of_no_flip_shows_its_change(page, tmp_path):
    model = xv.load_model(loan_document(bias="-13.5"))
    with pytest.warns(UserWarning, match="breached"):
        xv.certify(model, ROW | {HOSTILE: 1}, no_flip=["debt"], forbid=[HOSTILE], output=tmp_path)
    page.goto((tmp_path / "report.html").as_uri())
    assert page.locator("#totals .badge").last.text_content() == "no-flip debt: breached on 1 row"
    assert page.inner_text(".flip").endswith("debt = 0, and so burden = 0.0, gives approved.")
    assert "Changing only debt never alters the decision, unless" in page.inner_text("#proved")
    assert "links and exclusions are set aside" in page.inner_text("#assumed")
    assert f"The model never uses {HOSTILE}" in page.inner_text("#assumed")


def test_a_counted_row_says_that_its_list_is_not_stored(page, tmp_path):
    shutil.unpack_archive(ROOT / "tests" / "stored" / "bundle-v3-counted.zip", tmp_path)
    page.goto((tmp_path / "report.html").as_uri())
    counted, listed = page.locator("article").all_inner_texts()
    assert "were confirmed. The list is not stored." in counted
    assert "(one of them)" in counted
    assert "Counted" not in listed
    assert "no other reasons or changes, unless the row is counted" in page.inner_text("#proved")


def test_declarations_are_stated_as_assumptions(page, tmp_path):
    found = suspicion("debt", "low") | {"finding": HOSTILE}
    model = xv.load_model(loan_document(suspected=[found]))
    xv.reasons(model, [ROW], immutable=["sex"], output=tmp_path)
    page.goto((tmp_path / "report.html").as_uri())
    assumed = page.inner_text("#assumed")
    assert "But for what follows, features vary independently" in assumed
    assert "The columns (sex, role) are one feature, with 4 combinations" in assumed
    assert HOSTILE in assumed
    assert page.locator("img").count() == 0
    assert f"Then burden = {13 / 750!r}" in page.inner_text("article")


def test_an_estimate_is_shown_as_one(page, tmp_path):
    xv.certify(*crowded(70), output=tmp_path)
    page.goto((tmp_path / "report.html").as_uri())
    assert all(
        words in page.inner_text("article")
        for words in ("inconclusive", "estimated to ±0.01", "Not confirmed (ffa)")
    )


def test_searching_filtering_paging_and_printing_ten_thousand_rows(page, tmp_path):
    three = xv.certify(
        xv.load_model(case("mixed")[0]), case("mixed")[1], output=tmp_path
    ).to_dicts()
    many = (three[n % 3] | {"row": n + 1} for n in range(10_000))
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    (tmp_path / "many.html").write_bytes(b"".join(report.pieces(tmp_path, manifest, many)))
    page.goto((tmp_path / "many.html").as_uri())
    assert page.locator("article").count() == 25
    page.click("#next")
    assert page.inner_text("#showing") == "Showing 26 to 50 of 10,000 rows."
    page.select_option("#prediction", label="declined")
    page.fill("#search", "DEBT >= 0.5")
    assert page.inner_text("#showing") == "Showing 1 to 25 of 3,333 rows that match, out of 10,000."
    page.fill("#search", "#9999")
    assert page.inner_text("article h3").startswith("Row 9999: declined")
    page.emulate_media(media="print")
    assert (page.is_visible("#controls"), page.is_visible("article")) == (False, True)


def test_plots_draw_the_values_and_keep_names_as_text():
    model = xv.load_model(
        document(
            [switch(n, w) for n, w in zip([HOSTILE, "b", "c", "d"], (3, 2, 2, 1), strict=True)],
            "-3",
        )
    )
    result = xv.ffa(model, ["on"] * 4)
    axes = xv.plot(result, top=3)
    axes.figure.canvas.draw()
    assert [bar.get_width() for bar in axes.patches] == [0.75, 0.5, 0.5]
    assert axes.get_yticklabels()[0].get_text() == HOSTILE
    assert xv.plot(result, shape=(2, 2)).images[0].get_array().tolist() == [
        [0.75, 0.5],
        [0.5, 0.25],
    ]
    with pytest.raises(xv.InputError, match="does not hold 4"):
        xv.plot(result, shape=(3, 3))


def test_reasons_in_the_report_stay_text(page, tmp_path):
    model = xv.load_model(document([switch(HOSTILE, 2), switch("b", 1)], "-2.5"))
    words, rows = {HOSTILE: (HOSTILE, "Too little")}, [["off", "on"], ["on", "on"]]
    xv.reasons(model, rows, top=1, wording=words, immutable="b", output=tmp_path)
    page.goto((tmp_path / "report.html").as_uri())
    first, second = page.locator("article").all_inner_texts()
    assert f"{HOSTILE} Too little" in first and "Sufficient" in first and "off → on" in first
    assert "Not sufficient. That takes 1 more" in second and "50.00% to 50.00%" in second
    assert "These may not change: b." in page.inner_text("#assumed")
    assert page.title() == "Explanation audit" and page.locator("img").count() == 0


def test_each_change_names_its_class_and_trees_show_their_domains(page, tmp_path):
    stumps = [
        {"class": k, "nodes": [{"feature": name, "below": "1", "yes": 1, "no": 2}, "0", "2"]}
        for k, name in ((1, "x"), (2, "y"))
    ]
    features = [{"name": name, "kind": "number", "missing": name == "x"} for name in "xy"]
    model = xv.load_model(
        document(features, ["1", "0", "0"], ["a", "b", HOSTILE], version=2, trees=stumps)
    )
    xv.certify(model, [[0, 0]], output=tmp_path)
    page.goto((tmp_path / "report.html").as_uri())
    assert "→ b" in (text := page.inner_text("article")) and f"→ {HOSTILE}" in text
    assert "the first wins" in page.inner_text("#assumed") and "2 trees" in page.inner_text(
        "#assumed"
    )
    assert page.locator("#domains td").all_text_contents() == [
        "x",
        "any number; missing",
        "y",
        "any number",
    ]


def test_a_report_on_text_states_the_domain_and_shows_words_as_text(page, tmp_path):
    model = text_model({"good": "2", "<b> good": "-4", "bad": "-2"}, pattern=r"\S+", ngrams=[1, 2])
    assert xv.reasons(model, ["<b> good", "bad"], output=tmp_path / "audit").certified
    page.goto((tmp_path / "audit" / "report.html").as_uri())
    assert "no term occurs more often than here" in page.inner_text("#assumed")
    assert "fewer may do" in page.inner_text("#proved")
    first, second = page.locator("article").all_inner_texts()
    assert "One way to get spam: delete these words\n\n<b>" in first
    assert "No words to delete were found" in second
    assert page.locator("article b").count() == 0
