"""No key of ours gets past ``verify``: each is checked, refused, or documented as claiming nothing."""

import copy
import json
import re
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

import pytest
from support import ROOT, case, cli, document, real, switch

import xlcverify as xv
from xlcverify.formats.claims.keys import CLAIM_NOTHING, OURS

MIXED = json.loads((ROOT / case("mixed")[0]).read_text())
MODELS = {
    "binary": MIXED | {"features": [*MIXED["features"], switch("idle", 0)]},
    "classes": document(
        [
            real("x", 0, -4, 4) | {"weight": ["-1", "0", "1"]},
            real("y", 0, 0, 2) | {"weight": ["0", "1", "0"]},
        ],
        ["0", "0", "0"],
        ["low", "middle", "high"],
    ),
    "trees": document(
        [
            {"name": "x", "kind": "number", "missing": True},
            {"name": "c", "kind": "category", "categories": ["a", "b"]},
        ],
        version=2,
        trees=[
            {"nodes": [{"feature": "x", "below": "1", "yes": 1, "no": 2}, "-2", "1"]},
            {"nodes": [{"feature": "c", "among": ["a"], "yes": 1, "no": 2}, "1", "-1"]},
        ],
    ),
}
# The second binary row is beyond its bounds.
TABLES = {
    "binary": "income,debt,arrears,idle,ref\n20000,0.5,Some,on,A\n120000,0.2001,None,off,B\n",
    "classes": "x,y,ref\n0.5,1,A\n-1,1,B\n",
    "trees": "x,c,ref\n2,a,A\n0,b,B\n",
}
WORDING = "feature,code,text\nincome,01,Income\ndebt,02,Debt\narrears,03,Arrears\n"
COMMANDS = [
    ("binary", "explain"),
    ("binary", "explain --all"),
    ("binary", "explain --limit 1"),
    ("binary", "explain --kind cxp --all"),
    ("binary", "explain --summary"),
    ("binary", "explain --summary --limit 1"),
    ("binary", "explain --all --inflate"),
    ("binary", "explain --actionable"),
    ("binary", "explain --immutable arrears --rise-only debt --fall-only income"),
    ("binary", "ffa"),
    ("binary", "ffa --method estimate"),
    ("binary", "paxp --delta 0.8"),
    ("binary", "paxp --delta 0.8 --minimal smallest --distribution TABLE"),
    ("binary", "precision --features income"),
    ("binary", "certify --delta 0.8 --forbid debt --forbid idle --max-size 2"),
    ("binary", "certify --no-flip income,ref"),
    ("classes", "certify --no-flip y"),
    ("binary", "reasons --top 1 --wording WORDING"),
    ("binary", "reasons --top 2 --rank ffa --immutable arrears"),
    ("binary", "reasons --reference TABLE --distribution TABLE"),
    ("classes", "reasons --versus high"),
    ("classes", "explain --kind cxp --all"),
    ("classes", "explain --versus high --inflate"),
    ("classes", "certify"),
    ("classes", "certify --versus high --delta 0.9"),
    ("trees", "explain --smallest"),
    ("trees", "ffa"),
    ("trees", "certify"),
]


def section(page, title):
    text = (ROOT / "docs" / page).read_text()
    return text.partition(f"\n## {title}\n")[2].partition("\n## ")[0]


def keys_in_column(text, column):
    lines = [line.split("|") for line in text.splitlines() if line.startswith("|")]
    return {key for line in lines for key in re.findall(r"`([a-z_.0-9]+)`", line[column])}


DOCUMENTED_AS_EMPTY = keys_in_column(section("verify.md", "Keys that claim nothing"), 1)


class Written(NamedTuple):
    """A command's records, and what it takes to verify them."""

    model: xv.Model
    table: str
    options: dict
    records: list

    def outcome(self, record):
        unused = () if "reasons" in record else ("wording", "reference")
        options = {key: value for key, value in self.options.items() if key not in unused}
        try:
            (result,) = xv.verify(self.model, self.table, record, **options)
        except xv.InputError:
            return "error"
        return result.verdict


def write(folder, kind, command):
    model, table = folder / "model.json", folder / "rows.csv"
    model.write_text(json.dumps(MODELS[kind]))
    table.write_text(TABLES[kind])
    (wording := folder / "wording.csv").write_text(WORDING)
    files = {"TABLE": table, "WORDING": wording}
    name, *words = [files.get(word, word) for word in command.split()]
    output = cli(name, model, table, *words, "--id", "ref", "--json").stdout
    options = {"id_column": "ref"}
    for flag, value in pairwise(words):
        options |= {flag.removeprefix("--"): value} if value in files.values() else {}
    options |= {"tolerance": "0.01"} if "estimate" in words else {}
    found = [json.loads(line) for line in output.splitlines()]
    assert len(found) == 2
    return Written(xv.load_model(model), table, options, found)


@pytest.fixture(scope="module", params=COMMANDS, ids=": ".join)
def written(request, tmp_path_factory):
    return write(tmp_path_factory.mktemp("written"), *request.param)


def shifted(number, by):
    return str(Fraction(str(number)) + Fraction(by))


def toggled(names, model):
    """The set with each feature put in or taken out."""
    return [sorted(set(names) ^ {name}) for name in model.feature_names]


def wrong_lists(sets, record, model):
    """A set that is one feature off an explanation is never one."""
    edits = [
        [*sets[:place], wrong, *sets[place + 1 :]]
        for place, names in enumerate(sets)
        for wrong in toggled(names, model)
    ]
    return [*edits, [*sets, *(sets[:1] or [[]])]]


def wrong_shares(shares, record, model):
    return [shares | {name: shifted(value, "0.1")} for name, value in shares.items()]


def wrong_conditions(conditions, record, model):
    unmet = {name: f"{name} is missing" for name in model.feature_names}
    return [conditions | {name: text} for name, text in unmet.items()]


def wrong_cells(cells, record, model):
    return [cells | {name: "no such value"} for name in model.feature_names]


def other_classes(label, record, model):
    return [other for other in model.classes if other != label]


def constant(*values):
    return lambda *_: values


def one_more(number, record, model):
    """Of a list that was cut short, one more may be true as well."""
    return [int(number) + (1 if record.get("complete", True) else 9)]


def frozen(names, record, model):
    """A constraint that the change breaks, or none where they are why there is no change."""
    action = record["action"]
    return [list(action["changes"])] if action["changes"] else [["no such feature"]]


def one_way(sign):
    def against_the_change(names, record, model):
        changes, before = record["action"]["changes"], record["action"]["before"]
        moved = [
            name
            for name in record["action"]["steps"]
            if sign * (Fraction(changes[name]) - Fraction(before[name])) < 0
        ]
        return [moved or ["no such feature"]]

    return against_the_change


def wrong_minimality(minimal, record, model):
    """Lists are never 'local'. Sets that are not as minimal as is said are in test_verify_faults."""
    return ["least"] if "explanation" in record else ["local"]


def wrong_completeness(complete, record, model):
    """False says nothing, and a list that is not known to be whole may be so."""
    cut_short = record.get("count") == "1" or record.get("action", {}).get("changes")
    return [True] if not complete and cut_short else ["yes"]


def wrong_margins(margin, record, model):
    exactly_right = set(record["ffa"].values()) <= {0, 1}
    return [-1] if exactly_right else [-1, 0]


def wrong_top(top, record, model):
    """A larger number is true as well if the row has no further reason."""
    given = len(record["reasons"])
    return [given - 1, *([top + 1] if top == 1 else [])]


def other_features(name, record, model):
    return [other for other in model.feature_names if other != name]


# For each key, false values made from its true value, its record and the model.
FALSE = {
    "row": constant(0, 3),
    "id": constant("Z"),
    "prediction": other_classes,
    "versus": lambda _, record, model: [record["prediction"]],
    "bounds": constant({"income": ["0", "130000"]}, {"income": ["1", "120000"]}, {}),
    "kind": constant("paxp"),
    "minimal": wrong_minimality,
    "complete": wrong_completeness,
    "explanations": wrong_lists,
    "axps": wrong_lists,
    "cxps": wrong_lists,
    "conditions": wrong_conditions,
    "changes": wrong_cells,
    "count": one_more,
    "smallest": constant(0, 9),
    "largest": constant(0, 9),
    "exact": lambda exact, *_: [not exact],
    "ffa": wrong_shares,
    "wffa": wrong_shares,
    "ffa_exact": wrong_shares,
    "wffa_exact": wrong_shares,
    "margin": wrong_margins,
    "necessary": lambda names, _, model: toggled(names, model),
    "irrelevant": lambda names, _, model: toggled(names, model),
    "undecided": lambda _, record, model: [list(model.feature_names)],
    "explanation": constant([]),
    "precision": constant([0, 0.01], [1, 0]),
    "precision_exact": lambda value, *_: [shifted(value, "-1e-30")],
    "delta": constant(1.01),
    "delta_exact": constant("101/100"),
    "proved_minimal": constant("yes"),
    "distribution": constant("normal"),
    "distribution_sha256": constant("0" * 64),
    "witnesses.changes": wrong_cells,
    "witnesses.prediction": other_classes,
    "inflated.conditions": wrong_conditions,
    "inflated.narrowed": lambda amounts, *_: [{"idle": "1"}, *([{}] if amounts else [])],
    "action.outcome": lambda outcome, *_: {"change", "impossible", "borderline"} - {outcome},
    "action.changes": wrong_cells,
    "action.before": wrong_cells,
    "action.steps": lambda steps, *_: [dict.fromkeys(steps, "1e-9") or {"income": "0"}],
    "action.immutable": frozen,
    "action.rise_only": one_way(1),
    "action.fall_only": one_way(-1),
    "no_flip.features": constant([], ["nothing"]),
    "no_flip.flips": lambda flips, *_: [not flips],
    "no_flip.changes": wrong_cells,
    "no_flip.prediction": other_classes,
    "rank": lambda rank, *_: ["best", *({"gap", "ffa", "shortfall"} - {rank})],
    "top": wrong_top,
    "reference": constant("other.csv"),
    "sufficient": lambda sufficient, *_: [not sufficient],
    "addition": lambda names, _, model: toggled(names, model),
    "reasons.feature": other_features,
    "reasons.condition": constant("income is missing", "debt is missing"),
    "reasons.score": lambda score, *_: [shifted(score, "0.001")],
    "reasons.score_exact": lambda score, *_: [shifted(score, "-1e-30")],
    "reasons.code": constant("99"),
    "reasons.text": constant("Bad luck"),
    "policies.policy": constant("forbid nothing", "be fair"),
    "policies.status": lambda status, *_: {"kept", "breached"} - {status},
}
NESTED = {path.partition(".")[0] for path in FALSE if "." in path}
# Alone, these say something else, which may be true.
NEEDS = {
    "exact": ["count", "margin", "ffa"],
    "margin": ["ffa"],
    "undecided": ["irrelevant", "necessary", "exact", "count"],
    "complete": ["action", "count"],
    "count": ["kind", "complete", "exact"],
    "explanations": ["kind"],
    "explanation": ["precision_exact"],
    "reasons": ["rank", "reference"],
    **dict.fromkeys(("top", "sufficient", "addition"), ("reasons", "rank", "reference")),
}


def falsified(record, model):
    """Pairs of a key and a false value for it. A key with no entry in FALSE is an error."""
    for key, value in record.items():
        if key in CLAIM_NOTHING & DOCUMENTED_AS_EMPTY or value is None:
            continue
        if key not in NESTED:
            yield from ((key, false) for false in FALSE[key](value, record, model))
            continue
        parts = value if isinstance(value, list) else [value]
        for place, part in enumerate(parts):
            for inner in part:
                if f"{key}.{inner}" in DOCUMENTED_AS_EMPTY:
                    continue
                for false in FALSE[f"{key}.{inner}"](part[inner], record, model):
                    edited = copy.deepcopy(parts)
                    edited[place][inner] = false
                    yield key, edited if isinstance(value, list) else edited[0]


def test_our_own_records_are_certified_with_no_key_skipped(written):
    results = xv.verify(written.model, written.table, written.records, **written.options)
    assert results.certified, results
    assert not [text for result in results for text in result.warnings if "skipped" in text]


def test_each_key_made_false_is_refuted_or_refused(written):
    for record in written.records:
        for key, false in falsified(record, written.model):
            assert written.outcome(record | {key: false}) in ("refuted", "error"), (key, false)


@pytest.mark.parametrize("true_key", ["axps", "necessary"])
def test_each_false_key_spoils_a_least_true_record(written, true_key):
    for record in written.records:
        head = {key: record[key] for key in ("row", "versus") if key in record}
        found = xv.certify(written.model, written.table, versus=record.get("versus"))
        least = head | {true_key: found[record["row"] - 1].to_dict()[true_key]}
        assert written.outcome(least) == "certified"
        for key, false in falsified(record, written.model):
            needed = {other: record[other] for other in NEEDS.get(key, ()) if other in record}
            outcome = written.outcome(least | needed | {key: false})
            assert outcome in ("refuted", "error"), (key, false)


def test_the_documented_keys_that_claim_nothing_may_have_any_value(tmp_path):
    assert CLAIM_NOTHING | {"id", "policies.detail"} == DOCUMENTED_AS_EMPTY
    written = write(tmp_path, "binary", "certify --forbid debt")
    record = written.records[0] | dict.fromkeys(CLAIM_NOTHING | {"id"}, "anything")
    record["policies"][0]["detail"] = "anything"
    (result,) = xv.verify(written.model, written.table, record)
    assert result.certified
    assert result.warnings == ("skipped 'id'; name its column with --id to have it checked",)


@pytest.mark.parametrize("key", sorted(OURS - CLAIM_NOTHING))
def test_no_key_of_ours_may_hold_nonsense(key):
    record = {"row": 1, "axps": [["income", "debt"]], key: {"no": ["sense"]}}
    written = Written(xv.load_model(MIXED), case("mixed")[1], {}, [])
    assert written.outcome(record) == "error"


def test_verify_knows_the_keys_of_the_records_that_it_refuses(tmp_path):
    written = write(tmp_path, "binary", "ffa")
    mean = json.loads(cli("ffa", *case("mixed"), "--mean", "--json").stdout.splitlines()[0])
    assert mean.keys() <= OURS
    assert written.outcome(mean) == "error"


def test_verify_knows_every_key_that_the_manual_gives_a_record():
    manual = keys_in_column(section("commands.md", "Records"), 2)
    manual |= keys_in_column(section("reasons.md", "Records"), 2)
    commands = {"explain", "paxp"}
    values = {"subset", "change", "impossible", "borderline"}
    inside_a_reason = {"feature", "condition", "score", "score_exact", "code", "text"}
    assert len(manual) > 50
    assert manual - commands - values - inside_a_reason <= OURS
