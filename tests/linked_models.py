"""Small models with links, derived columns and suspicions, as the documents of their files."""

import json

import xlcverify as xv

BANDS = [["600", "640"], ["650", "690"], ["700", "740"], ["750", "790"]]
COUPLES = [["F", "Wife"], ["M", "Husband"], ["F", "Single"], ["M", "Single"]]
BURDEN = ["/", {"column": "debt"}, {"column": "low"}]
ROW = {"low": "650", "sex": "F", "high": "690", "role": "Single", "debt": "13"}


def real(name, weight, lower, upper):
    return {"name": name, "kind": "real", "weight": weight, "lower": lower, "upper": upper}


def constant(name, weight="0"):
    weights = {"weights": {"0": weight}, "other": weight, "missing": weight}
    return {"name": name, "kind": "categorical", **weights}


def loan_document(**changes):
    """ROW scores -1.6, and is declined."""
    return {
        "format": "xlcverify-model",
        "version": 3,
        "classes": ["declined", "approved"],
        "bias": "-14.2",
        "inputs": "float64",
        "features": [
            real("low", "0.01", "600", "750"),
            {"name": "sex", "kind": "categorical", "weights": {"F": "0", "M": "0.25"}},
            constant("burden", "0.5"),
            real("high", "0.01", "640", "790"),
            {
                "name": "role",
                "kind": "categorical",
                "weights": {"Single": "0", "Wife": "0.5", "Husband": "2"},
            },
            real("debt", "-0.1", "0", "20"),
        ],
        "links": [
            {"columns": ["low", "high"], "combinations": BANDS},
            {"columns": ["sex", "role"], "combinations": COUPLES},
        ],
        "derived": {"burden": BURDEN},
    } | changes


def load(folder, document, name="model.json"):
    (folder / name).write_text(json.dumps(document))
    return xv.load_model(folder / name)


def suspicion(*columns):
    finding = f"{' and '.join(columns)} determine each other"
    return {"columns": list(columns), "finding": finding, "option": f"--link {','.join(columns)}"}
