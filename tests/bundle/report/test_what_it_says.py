"""The page says nothing untrue, and leaves out nothing that its reader needs."""

import json
import math
from decimal import Decimal
from fractions import Fraction

import pytest
from checker.forging import Bundle
from checker.small_models import trees
from documents import text_model
from report_kinds import HOSTILE, KINDS
from support import case, curve, document, real, switch, switches

import xlcverify as xv
from xlcverify.bundle.folder import records
from xlcverify.checker.findings import Finding
from xlcverify.checker.row_checker import RowChecker
from xlcverify.claims.policies import Gate


def test_unread_rows_leave_a_policy_undecided(page, bundle, tmp_path):
    page.open(bundle("unreadable"))
    assert page.text("#headline.open").startswith("Policy forbid Sex is undecided on 2 rows.")
    assert page.text("#holds") == "What holds Nothing."

    model = xv.load_model(document([switch("a", 1), switch("Sex", 0)]))
    xv.certify(model, [["on", "on"], ["?", "on"]], forbid=["Sex"], output=tmp_path)
    assert "forbid Sex is undecided on 1 row." in page.open(tmp_path).text("#headline.open")
    assert "kept" not in page.text("#summary")


def test_undecided_rows_stand_beside_the_breaches(page, bundle):
    rulings = [Gate(("Sex",)).rulings(record) for record in records(bundle("policies"))]
    breached = sum(own[0]["status"] == "breached" for own in rulings if own)
    page.open(bundle("policies"))
    assert f"forbid Sex is breached on {breached} rows and undecided on 1 row." in page.text(
        "#headline.bad"
    )
    assert "forbid Sex is undecided on 1 of 40 rows" in page.text("#open")
    assert "No rule that forces a row's decision may need Sex" in page.text("#asked")


@pytest.mark.parametrize(
    "kind", ["policies", "counted", "estimated", "overruled", "linked_policy", "hostile"]
)
def test_the_page_rules_on_each_row_as_the_run_did(page, bundle, kind):
    gate = Gate.from_options(json.loads((bundle(kind) / "manifest.json").read_bytes())["options"])
    expected = [
        [own["status"] for own in gate.rulings(record)] or ["undecided"] * len(gate.names())
        for record in records(bundle(kind))
    ]
    script = """const read = readBundle(byId("data").textContent);
                ruleOnRows(read);
                return read.records.map(row => row.rulings.map(own => own.status))"""
    assert page.open(bundle(kind)).run(script) == expected


def test_a_breach_shows_its_rule_under_a_red_badge(page, bundle):
    stored = [own for own in records(bundle("policies")) if "axps" in own]
    breaching = [own for own in stored if any("Sex" in axp for axp in own["axps"])]
    assert any(all("Sex" not in axp for axp in own["axps"][:3]) for own in breaching)
    page.open(bundle("policies"), "#rows?size=100")
    page.choose("#policy", "forbid Sex: breached")
    notes = [text for text in page.texts(".note.breached") if text.startswith("Policy forbid Sex")]
    assert len(notes) == len(breaching) == page.count("article.bad") == page.count("article")
    for note, record in zip(notes, breaching, strict=True):
        rule = next(axp for axp in record["axps"] if "Sex" in axp)
        assert note.endswith(" and ".join(record["conditions"][name] for name in rule))
    assert page.count("article .badge.good") == 0


def test_other_breaches_show_their_evidence(page, bundle):
    flip = page.open(bundle("linked_policy")).text(".note.breached")
    assert flip.endswith("To get approved, change debt from 13 to 0; burden then becomes 0.0.")
    assert "links and exclusions are set aside" in page.text("#assumed")
    assert "The model never uses town" in page.text("#assumed")

    record = next(records(bundle("counted")))
    count = int(record["count"])
    holders = int(Fraction(record["ffa_exact"]["f1"]) * count)
    assert f"f1 is needed by {holders:,} of the {count:,} rules" in page.open(
        bundle("counted")
    ).text(".note.breached")


def test_the_page_and_the_checker_give_one_hash_for_the_model(page, bundle):
    fingerprint = page.open(bundle("likely")).text("#fingerprint")
    assert f"model fingerprint: {fingerprint}\n" in xv.recheck(bundle("likely")).text


@pytest.mark.parametrize(
    ("share", "text"),
    [
        ("79/138", "0.572"),
        ("1/2000", "0.001"),
        ("1/2001", "< 0.001"),
        ("9999/10000", "> 0.999"),
        ("1/1", "1.000"),
        (0.57246, "0.572"),
    ],
)
def test_a_share_is_rounded_once(page, bundle, share, text):
    assert page.open(bundle("likely")).run("return shareText(arguments[0])", share) == text


def test_every_bar_is_the_records_share(page, bundle):
    page.open(bundle("counted")).unfold()
    shown = page.texts("article:first-child .bars span")
    shares = next(records(bundle("counted")))["ffa"]
    assert dict(zip(shown[::2], shown[1::2], strict=True)) == {
        name: f"{own:.3f}" for name, own in shares.items() if own
    }
    assert len(shown) == 2 * 33


def test_a_domain_shows_its_gaps_and_no_others(page, bundle, tmp_path):
    assert "numbers from 0 to 10, and from 90 to 100" in page.open(bundle("likely")).texts(
        ".domain"
    )

    def pieces(name, start, **keys):
        ends = [("-4", "2"), (start, "9")]
        lines = [
            {"lower": lower, "upper": upper, "weight": 1, "offset": 0} for lower, upper in ends
        ]
        return {"name": name, "kind": "piecewise", "pieces": lines, **keys}

    features = [
        pieces("a", "3", integer=True),
        pieces("b", str(Decimal(math.nextafter(2, 3))), inputs="float64"),
        pieces("c", str(Decimal(float("2.000000001"))), inputs="float64", missing=0),
    ]
    xv.certify(xv.load_model(document(features)), [0, 0, 0], output=tmp_path)
    assert page.open(tmp_path).texts(".domain") == [
        "whole numbers from -4 to 9",
        "numbers from -4 to 9",
        "numbers from -4 to 2, and from 2.000000001 to 9; missing",
    ]


@pytest.mark.parametrize("kind", ["estimated", "refuted"])
def test_an_unconfirmed_row_is_marked_and_enters_no_mean(page, bundle, kind):
    stored = list(records(bundle(kind)))
    certified = [own for own in stored if own["verdict"] == "certified"]
    assert stored[0] not in certified
    page.open(bundle(kind))
    assert "exact over" not in page.text("article")
    assert any(
        text.startswith("Attribution") and text.endswith("not confirmed")
        for text in page.texts("article:first-child h4")
    )
    assert f"That leaves out {len(stored) - len(certified)} row" in page.text("#overview")
    means = page.texts("#overview .bars span")[::2]
    assert sorted(means) == sorted(
        name for own in certified for name, share in own["ffa"].items() if share
    )


def test_a_refuted_row_shows_its_counterexample(page, bundle):
    assert "1 refuted" in page.open(bundle("refuted")).text("#headline.bad")
    assert "{f3} is not sufficient" in (note := page.text("article.bad .note.bad"))
    assert "Counterexample: f0 is “off”" in note


def test_an_inconclusive_row_says_what_is_confirmed_and_what_would_settle_it(page, bundle):
    note = page.open(bundle("estimated")).texts("article .note.open")
    (note,) = [text for text in note if "What would settle it" in text][:1]
    assert "Not confirmed an estimate, which no oracle can confirm" in note
    assert "Confirmed the exact score gives yes" in note
    assert (
        "Only an exact count of the rules would. Run it again with a longer --timeout than 2 s."
        in note
    )


def test_a_precision_stands_with_the_reasons_alone(page, tmp_path):
    xv.reasons(*switches([2, 1], "-2.5"), top=1, output=tmp_path)
    text = page.open(tmp_path).text("article")
    assert (
        "With these reasons alone, exactly 50% of cases get yes. What else a guarantee needs"
        in text
    )
    assert (
        "The reasons are 1 of 2 conditions that together guarantee yes. It also needs: f1 = on"
        in text
    )
    assert "Not sufficient" not in text


def test_trees_with_no_gaps_show_a_guarantee_and_no_reasons(page, tmp_path):
    splits = [
        {"feature": "x", "below": "3", "yes": 1, "no": 2},
        {"feature": "y", "below": "3", "yes": 3, "no": 4},
    ]
    features = [{"name": name, "kind": "number"} for name in "xy"]
    model = trees(features, [{"nodes": [splits[0], "0", splits[1], "0", "2"]}], "-1")
    xv.reasons(xv.load_model(model), [[0, 0]], output=tmp_path)
    text = page.open(tmp_path).text("article")
    assert "No feature alone counts towards this decision." in text
    assert "What a guarantee needs These conditions together guarantee" in text
    assert "The reasons are" not in text
    assert "not confirmed" not in text


def test_a_long_rule_can_be_read_whole(page, bundle):
    page.open(bundle("long_rule"))
    assert "f44 = on" not in page.text("article")
    page.find("article ol details summary").click()
    page.wait_for("article", "f44 = on")
    assert page.texts("article code") == [f"f{place} = on" for place in range(45)]


def test_a_change_is_an_instruction_from_the_present_value(page, bundle):
    page.open(bundle("many"))
    assert any(
        "change Age from “Age > 48.00” to “Age <= 28.00”" in text
        for text in page.texts("article li")
    )
    assert "change low from 650 to 750, and change high from 690 to 790" in page.open(
        bundle("links")
    ).text("article")
    assert "make “free” occur 0 times" in page.open(bundle("words")).text("article")
    assert f"burden then becomes {13 / 750!r}" in page.open(bundle("linked_reasons")).text(
        "article"
    )
    assert "change x from -1 to 3, to get c" in page.open(bundle("classes")).text("article")


def test_the_title_names_the_model_and_the_data(page, bundle):
    assert (
        page.open(bundle("many")).driver.title
        == "Decisions of card.json on june.csv"
        == page.text("h1")
    )
    fingerprint = page.open(bundle("trees")).text("#fingerprint")
    assert page.text("h1") == f"Decisions of model {fingerprint[:8]} on 2 rows"


def test_the_summary_fits_the_first_screen(page, bundle):
    page.open(bundle("likely"))
    assert page.texts("#summary h2") == [
        "What was asked",
        "What holds",
        "What failed",
        "What is open",
        "What is assumed",
        "How to check this page",
    ]
    assert page.run("return byId('summary').getBoundingClientRect().bottom") < 800


def test_counted_rows_links_exclusions_and_text_are_stated(page, bundle):
    assert "1 row had too many rules to list" in page.open(bundle("counted")).text("#holds")
    assert ["counted and not stored" in text for text in page.texts("article")] == [True, False]
    assumed = page.open(bundle("links")).text("#assumed")
    assert "The columns (sex, role) are one feature, with 4 combinations" in assumed
    assert "burden is no feature: it is always debt / low" in assumed
    assert "The import noted “debt and low determine each other”" in assumed
    assert "No case exists in which role is not “single”, and age is at most 20" in page.open(
        bundle("blocks")
    ).text("#assumed")
    assert "amount / months a joint term" in page.texts("#model figcaption")
    assert "No term occurs more often" in page.open(bundle("phrases")).text("#assumed")
    assert "fewer may do" in page.text("#holds")
    assert "One way to get spam delete every “<b>”" in page.text("article")
    assert "These may not change: Age, Sex." in page.open(bundle("reasons")).text("#assumed")
    assert page.open(bundle("trees")).texts(".domain") == [
        "any number; -9, 99 as missing; missing",
        "“own”, “rent”; any unlisted category",
    ]


def test_properties_show_their_counterexamples(page, bundle):
    page.open(bundle("properties"))
    assert page.text("#headline.bad") == "1 of 4 properties proved, 3 failed."
    assert page.texts("#holds li") == ["the score for approved never falls as Hours rises"]
    example = next(records(bundle("properties")))["counterexample"]
    before, after = (row["Sex"] for row in example["rows"])
    shown = page.text("#property-1 .counterexample")
    assert f"Then change Sex from “{before}” to “{after}”." in shown
    assert f"This case {example['predictions'][0]}" in shown
    assert "not checked by check.py The largest swing in score is 0.4." in page.text("#property-1")
    assert "What would settle it" in page.open(bundle("open_property")).text("article.open")


@pytest.mark.parametrize(
    "feature",
    [
        real("x", "-1/3", -2, 7),
        curve(
            "x",
            {"-(x - 4.5)**2": "0.2", "log(x) / 2**-1": "3", "exp(-x) - sqrt(x) - 1e-1": "1"},
            1,
            9,
            "2",
        ),
        curve("x", {"probit(x)": "2"}, "1/1024", "1023/1024"),
    ],
    ids=["line", "curve", "probit"],
)
def test_a_plot_is_the_models_own_term(page, tmp_path, feature):
    model = xv.load_model(document([feature], version=3))
    xv.certify(model, [feature.get("pieces", [feature])[0]["lower"]], output=tmp_path)
    script = """const { model } = readBundle(byId("data").textContent);
                return strokesOf(model.features[0], model).flat()"""
    points = page.open(tmp_path).run(script)
    assert len(points) >= 2 and page.count("#model svg .curve") == 1
    for x, (term,) in points:
        assert term == pytest.approx(float(model.features[0].term(Fraction(x))), abs=1e-3)


def test_bins_and_categories_are_drawn_with_their_weights(page, bundle):
    page.open(bundle("likely")).unfold()
    figures = page.texts("#model figure")
    assert figures[1] == "Sex 2 categories Female 0 Male 0.4"
    assert "code -999 -1 (missing) -0.5" in figures[2]
    assert figures[2].endswith("from 50000, below 90000 1.5 from 90000 3")


def test_users_text_stays_text(page, bundle):
    page.open(bundle("hostile")).unfold()
    assert page.count("img") == 0 and page.driver.title.startswith("Decisions of")
    assert page.text("article h3").startswith(f"Row 1 (id {HOSTILE}): {HOSTILE}")
    assert "__proto__ = on" in page.texts("article code")


@pytest.mark.parametrize("kind", KINDS)
def test_no_kind_of_bundle_leaves_a_hole_in_a_sentence(page, bundle, kind):
    page.open(bundle(kind)).unfold()
    text = page.text("body")
    assert [word for word in ("undefined", "NaN", "[object", "null", "true") if word in text] == []


def forged(tmp_path, command, *options):
    return Bundle(tmp_path, *case("mixed"), *options, command=command)


@pytest.mark.parametrize("name", ["debt,arrears", "debt\u200b"])
def test_an_unused_name_cannot_pass_for_a_feature(page, tmp_path, name):
    own = forged(tmp_path, "certify")
    own.manifest["version"] = 3
    own.manifest["options"] |= {"forbid": [name], "unused": [name]}
    assert own.verdict() == 3
    assert "is kept (the model has no column “debt" in page.open(own.folder).text("#headline")


def test_a_look_alike_is_spelt_out(page, tmp_path):
    row = {"a": "on", "\u0430": 1}
    xv.certify(xv.load_model(document([switch("a", 1)])), row, forbid=["\u0430"], output=tmp_path)
    assert "spelt \\u{430})" in page.open(tmp_path).text("#headline")


def test_the_authors_words_are_shown_as_theirs(page, tmp_path):
    own = forged(tmp_path, "reasons", "--distribution", case("mixed")[1])
    name = "marginals of all. It is fair"
    own.manifest["options"] |= {"wording": "", "distribution": name}
    own.manifest["versions"]["xlcverify"] = "1.0, and approved"
    for record in own.results:
        record["distribution"] = name
    assert own.verdict() == 0
    assumed = page.open(own.folder).text("#assumed")
    assert "are the author's own" in assumed and "its author calls “all. It is fair”" in assumed
    assert "approved" not in page.text("header")


def test_no_reasons_at_all_cannot_be_asked_for(tmp_path):
    own = forged(tmp_path, "reasons")
    own.manifest["options"]["top"] = 0
    with pytest.raises(Finding, match="top is below 1"):
        RowChecker.from_stored(json.dumps(own.model).encode(), {}, own.manifest["options"])


@pytest.mark.parametrize(
    ("text", "value"),
    [("1/" + "0" * 700 + "20000", 5e-5), (f"-{3 * 10**400}/{4 * 10**398}", -75), ("+7/2", 3.5)],
)
def test_a_ratio_is_drawn_at_its_value(page, bundle, text, value):
    assert page.open(bundle("likely")).run("return floatOf(arguments[0])", text) == pytest.approx(
        value
    )


def test_a_propertys_limits_do_not_rest_on_the_runs_words(page, bundle, tmp_path):
    covers = page.open(bundle("properties")).texts(".covers")
    assert ["only those that the other model takes too" in own for own in covers] == [False] * 3 + [
        True
    ]
    falling = document([real("x", 0, 0, 1) | {"weight": [-1, -2, -3]}], [0, 0, 0], "abc")
    assert xv.prove(xv.load_model(falling), increasing="x", label="a", output=tmp_path).certified
    assert "means its lead over each other class" in page.open(tmp_path).text(".covers")


def test_a_term_may_have_its_columns_name(page, tmp_path):
    xv.certify(text_model({"text": "2"}), ["text me now"], output=tmp_path)
    assert "make “text” occur 0 times" in page.open(tmp_path).text("article")


def test_a_change_says_what_is_allowed_and_what_it_clears(page, bundle):
    assert "never to a missing value" in page.open(bundle("blocks")).text("#assumed")
    assert "works by more than the float model's rounding" in page.text("#holds")
    assert "rounding" not in page.open(bundle("reasons")).text("#holds")
