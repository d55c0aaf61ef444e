"""Small models with trees or with several classes."""

from support import document, real

ABC = ("a", "b", "c")


def trees(features, forest, bias="0", classes=("no", "yes"), **keys):
    return document(features, bias, classes, **keys) | {"version": 2, "trees": forest}


def stump(feature, yes, no, **test):
    return {"nodes": [{"feature": feature, "yes": 1, "no": 2, **test}, str(yes), str(no)]}


AGE = {"name": "age", "kind": "number", "missing": True, "missing_codes": ["-9", "99"]}
HOME = {"name": "home", "kind": "category", "categories": ["own", "rent"], "other": True}
LOAN = trees(
    [AGE, HOME],
    [stump("age", -1, 1, below="30", missing="yes"), stump("home", 1, 0, among=["own"])],
    "-1",
)
LINES = document(
    [
        real("x", 0, -3, 3) | {"weight": ["0", "1", "2"]},
        real("y", 0, 0, 1) | {"weight": ["1", "0", "0"]},
    ],
    ["0", "0", "-2"],
    ABC,
    rounding_error="0.05",
)
