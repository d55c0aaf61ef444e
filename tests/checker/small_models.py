"""Small models with trees or with several classes."""

from support import document, real, switch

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

# Its first row has too many AXps to list, and its second has one. All of them hold "key".
_POINTS = {"key": 100, "idle": 0} | {f"f{index}": 1 + index % 4 for index in range(32)}
COUNTED = document([switch(name, points) for name, points in _POINTS.items()], "-140")
COUNTED_ROWS = f"{','.join(_POINTS)}\non{',on' * 33}\noff{',on' * 33}\n"
