"""Searching, paging, printing, a phone's width, and accessibility."""

import os
import re
from pathlib import Path

import pytest
from report_kinds import KINDS
from selenium.webdriver.common.keys import Keys


def first_row(page):
    return page.text("article h3").split(" (")[0]


def test_next_at_the_foot_goes_to_the_top_of_the_new_page(page, bundle):
    page.open(bundle("many")).find("#next-below").click()
    assert (first_row(page), page.text("#showing")) == ("Row 26", "Showing 26 to 50 of 260 rows.")
    assert (
        0 <= page.run("return document.querySelector('article').getBoundingClientRect().top") < 300
    )


def test_focus_stays_on_next_at_the_last_page(page, bundle):
    page.open(bundle("many"), "#rows?size=100&page=2").find("#next").send_keys(Keys.ENTER)
    page.driver.switch_to.active_element.send_keys(Keys.ENTER)
    assert page.text("#showing") == "Showing 201 to 260 of 260 rows."
    focused = page.driver.switch_to.active_element
    assert (focused.get_attribute("id"), focused.get_attribute("aria-disabled")) == ("next", "true")


def test_the_controls_and_the_list_agree_after_back(page, bundle):
    def state():
        return (
            page.find("#decision").get_property("value"),
            page.find("#search").get_property("value"),
            page.text("#showing"),
        )

    page.open(bundle("many"))
    plain = state()
    page.choose("#decision", "approved")
    chosen = state()
    page.find("#search").send_keys("Male")
    page.find("#next").click()
    searched = state()
    assert len({plain, chosen, searched}) == 3

    page.driver.get((bundle("many") / "model.json").as_uri())
    page.driver.back()
    assert state() == searched
    page.driver.refresh()
    assert state() == searched
    for _ in range(2):
        page.driver.back()
    page.wait_for("#showing", chosen[2])
    assert state() == chosen
    page.driver.back()
    page.wait_for("#showing", plain[2])
    assert state() == plain


@pytest.mark.parametrize("words", ["237", "Row 237", "#237", " row #237 ", "a1237"])
def test_a_search_finds_a_row_by_its_number_or_id(page, bundle, words):
    page.open(bundle("many")).search(words)
    assert first_row(page) == "Row 237"


def test_a_search_finds_verdicts_and_conditions(page, bundle):
    page.open(bundle("estimated")).search("inconclusive")
    assert page.count("article") > 0 and all(
        "inconclusive" in own for own in page.texts("article h3")
    )
    page.open(bundle("many")).search("INCOME >= 90000")
    assert "that match, out of 260" in page.text("#showing")
    page.search("no such thing")
    assert page.text("#showing") == "No row matches."


def test_a_finding_in_the_summary_leads_to_its_rows(page, bundle):
    page.open(bundle("policies")).find("#open a").click()
    page.wait_for("#showing", "of 1 row that match")
    assert (first_row(page), page.find("#policy").get_property("value")) == ("Row 3", "0-undecided")
    assert page.run("return byId('rows').getBoundingClientRect().top < innerHeight")


@pytest.mark.long
def test_a_print_has_every_matching_row_and_states_the_filter(page, bundle):
    page.open(bundle("policies"))
    sheets = page.printed()
    assert "How to check this page" in sheets[0] and "Which features matter" not in sheets[0]
    assert "This print has all 40 rows." in sheets[0]
    assert len(re.findall(r"Row \d+ \(id", " ".join(sheets))) == 40
    assert page.count("article") == 25

    page.choose("#verdict", "not read")
    assert (
        "has only 1 to 1 of 1 row that match, out of 40. Filter: verdict “not read”."
        in page.printed()[0]
    )


def test_a_print_of_part_of_a_long_list_says_so(page, bundle):
    page.open(bundle("many"))
    # As for a list that is over the limit.
    page.run(
        """document.body.append(make("script", "RowList.prototype.showForPrint = () => {}"))"""
    )
    assert (
        "This print has only 1 to 25 of 260 rows. No filter is set. To print others"
        in page.printed()[0]
    )


@pytest.mark.long
def test_a_print_keeps_each_chart_with_its_heading(page, bundle):
    for sheet in page.open(bundle("policies")).printed()[2:]:
        rows = len(re.findall(r"Row \d+ \(id A\d+\): ", sheet))
        assert len(re.findall(r"Attribution, exact over \d+ rules? [A-Z]", sheet)) == rows
    (overview,) = [own for own in page.printed() if "Which features matter" in own]
    assert re.search(r"declined, \d+ rows [A-Z].* 0\.\d{3}", overview)


@pytest.mark.parametrize("kind", ["policies", "hostile", "properties", "links", "reasons"])
def test_nothing_overflows_a_phone(page, bundle, kind):
    page.open_at_width(bundle(kind), 320).unfold()
    widths = page.run(
        "return [document.documentElement.scrollWidth, document.documentElement.clientWidth]"
    )
    assert widths[0] <= widths[1] <= 320


@pytest.mark.long
@pytest.mark.parametrize("kind", KINDS)
def test_axe_finds_nothing(page, bundle, kind):
    if "XLCVERIFY_AXE" not in os.environ:
        pytest.skip("set XLCVERIFY_AXE to axe-core's axe.min.js")
    page.open(bundle(kind), "#rows?search=Row+1" if kind == "many" else "").unfold()
    page.driver.set_script_timeout(300)
    source = Path(os.environ["XLCVERIFY_AXE"]).read_text("utf-8")
    found = page.driver.execute_async_script(
        f"""{source}
        const done = arguments[0];
        const named = own => [own.id, own.nodes[0].html];
        window.axe.run().then(found => done([found.passes.length, found.violations.map(named)]))"""
    )
    assert found[0] > 10 and found[1] == []
