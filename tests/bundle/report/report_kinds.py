"""A bundle of every kind that the report must show. Each function writes one into a folder."""

import random
from dataclasses import replace
from unittest.mock import patch

from block_models import LOAN, LOAN_ROWS
from checker.small_models import COUNTED, LINES
from checker.small_models import LOAN as FOREST
from documents import WORDS, text_model
from linked_models import ROW, loan_document, suspicion
from support import crowded, document, real, switch, switches

import xlcverify as xv
from xlcverify.engine.threshold import enumeration
from xlcverify.tasks import certify

HOSTILE = '</script><img src=x onerror="document.title=1"> /*DATA*/ <!--'
AGES = ["Age <= 28.00", "28.00 < Age <= 48.00", "Age > 48.00"]
CENSUS = document(
    [
        {"name": "Age", "kind": "categorical", "weights": dict(zip(AGES, [-3, 1, 2], strict=True))},
        {"name": "Sex", "kind": "categorical", "weights": {"Female": "0", "Male": "0.4"}},
        {
            "name": "Income",
            "kind": "binned",
            "edges": [20000, 50000, 90000],
            "weights": [-2, 0, "1.5", 3],
            "special": {"-999": -1},
            "missing": "-0.5",
        },
        real("Hours", "0.05", 0, 80),
        {
            "name": "Savings",
            "kind": "piecewise",
            "pieces": [
                {"lower": 0, "upper": 10, "weight": "0.1", "offset": 0},
                {"lower": 90, "upper": 100, "weight": 0, "offset": 2},
            ],
        },
        *(
            switch(f"Flag {letter}", weight)
            for letter, weight in zip("ABCD", ["1.1", "0.9", "1.3", "0.7"], strict=True)
        ),
    ],
    "-5.2",
    ["declined", "approved"],
)


def census_rows(count):
    draw = random.Random(0)
    return [
        [
            draw.choice(AGES),
            draw.choice(["Female", "Male"]),
            draw.choice([15000, 30000, 60000, 95000]),
            draw.choice([10, 40, 60]),
            draw.choice([0, 5, 95]),
            *draw.choices(["on", "off"], k=4),
        ]
        for _ in range(count)
    ]


def _on_files(ask, folder, rows, **options):
    model, table = (
        folder.parent / f"{folder.name}-files" / name for name in ("card.json", "june.csv")
    )
    model.parent.mkdir()
    xv.save_model(loaded := xv.load_model(CENSUS), model)
    lines = [["key", *loaded.feature_names], *([f"A{n}", *row] for n, row in enumerate(rows, 1001))]
    table.write_text("".join(",".join(map(str, line)) + "\n" for line in lines))
    return ask(xv.load_model(model), table, output=folder, id_column="key", **options)


def many(folder):
    _on_files(xv.certify, folder, census_rows(260))


def policies(folder):
    rows = census_rows(40)
    rows[2][1] = "?"
    _on_files(xv.certify, folder, rows, forbid=["Sex"], max_size=4, no_flip=["Sex"])


def likely(folder):
    _on_files(xv.certify, folder, census_rows(3), delta=0.9)


def reasons(folder):
    wording = {"Income": ("R01", "Income is too low"), "Age": ("R02", "Age")}
    options = {"wording": wording, "top": 2, "label": "declined", "immutable": ["Age", "Sex"]}
    _on_files(xv.reasons, folder, census_rows(10), **options)


def unreadable(folder):
    xv.certify(xv.load_model(CENSUS), [["?"] * 9] * 2, forbid=["Sex"], output=folder)


def estimated(folder):
    model, row = crowded(70)
    xv.certify(model, [row, ["off"] * 70], forbid=["f0"], timeout=2, output=folder)


def refuted(folder):
    """The engine is made to give the first row an AXp that is none."""
    model, row = switches([3, 2, 2, 1], -3)
    honest = enumeration.minimal_sets

    def faulty(problem):
        return iter(
            [0b1000] * (problem.gaps == [3, 2, 2, 1] and problem.need == 4) + [*honest(problem)]
        )

    with patch.object(enumeration, "minimal_sets", faulty):
        xv.certify(model, [row, ["on", "on", "off", "off"]], output=folder)


def overruled(folder):
    """The checker rejects what is stored of every row."""
    honest = certify.evidence_for
    with patch.object(certify, "evidence_for", lambda *given: replace(honest(*given), tree="00")):
        xv.certify(xv.load_model(CENSUS), census_rows(2), forbid=["Sex"], output=folder)


def counted(folder):
    rows = [["on"] * 34, ["off"] + ["on"] * 33]
    xv.certify(xv.load_model(COUNTED), rows, forbid=["idle", "f1"], output=folder)


def long_rule(folder):
    xv.certify(*switches([1] * 45, "-44.5"), output=folder)


def classes(folder):
    xv.certify(xv.load_model(LINES), [[-1, 1], [2.5, 0]], output=folder)


def versus(folder):
    xv.certify(xv.load_model(LINES), [[-1, 1]], versus="c", output=folder)


def trees(folder):
    xv.certify(xv.load_model(FOREST), [[40, "own"], [None, "boat"]], output=folder)


def blocks(folder):
    rows = [line.split(",") for line in LOAN_ROWS.splitlines()[1:]]
    xv.reasons(xv.load_model(LOAN), rows, output=folder)


def links(folder):
    model = xv.load_model(loan_document(suspected=[suspicion("debt", "low")]))
    xv.certify(model, [ROW], output=folder)


def linked_reasons(folder):
    xv.reasons(xv.load_model(loan_document()), [ROW], immutable=["sex"], output=folder)


def linked_policy(folder):
    model = xv.load_model(loan_document(bias="-13.5"))
    xv.certify(model, ROW | {"town": 1}, no_flip=["debt"], forbid=["town"], output=folder)


def words(folder):
    xv.certify(text_model(WORDS), ["Free prize now, free lunch", "lunch"], output=folder)


def phrases(folder):
    model = text_model({"good": "2", "<b> good": "-4", "bad": "-2"}, pattern=r"\S+", ngrams=[1, 2])
    xv.reasons(model, ["<b> good", "bad"], output=folder)


def properties(folder):
    other = xv.load_model(CENSUS | {"bias": "-5"})
    asked = {
        "independent_of": "Sex",
        "increasing": "Hours",
        "decreasing": "Income",
        "same_as": other,
    }
    xv.prove(xv.load_model(CENSUS), **asked, data=census_rows(20), output=folder)


def open_property(folder):
    xv.prove(xv.load_model(CENSUS), independent_of="Sex", timeout=1e-9, output=folder)


def hostile(folder):
    features = [switch(HOSTILE, 2), switch("__proto__", 1), switch("7", 1)]
    model = xv.load_model(document(features, "-2.5", ["no", HOSTILE]))
    rows = [
        {HOSTILE: cell, "__proto__": "on", "7": "off", "id": HOSTILE} for cell in ("on", HOSTILE)
    ]
    xv.certify(model, rows, output=folder, id_column="id", forbid=[HOSTILE, "__proto__"])


KINDS = {
    write.__name__: write
    for write in (
        many,
        policies,
        likely,
        reasons,
        unreadable,
        estimated,
        refuted,
        overruled,
        counted,
        long_rule,
        classes,
        versus,
        trees,
        blocks,
        links,
        linked_reasons,
        linked_policy,
        words,
        phrases,
        properties,
        open_property,
        hostile,
    )
}
