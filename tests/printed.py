"""Printed conditions read back with none of the package's code, for models with plain names."""

import re
from fractions import Fraction

import reference

NUMBER = r"-?[0-9][0-9./e+-]*"


def admits(text, feature, cell):
    if feature["kind"] == "categorical":
        word = "(missing)" if cell is None else cell if cell in feature["weights"] else "(unlisted)"
        if found := re.fullmatch(r"\w+ (not )?in \{(.*)\}", text):
            return (word in found[2].split(", ")) != bool(found[1])
        return text == f"{feature['name']} {'is missing' if cell is None else f'= {cell}'}"
    parts = text[1:-1].split(" or ") if text.startswith("(") else [text]
    return any(_admits_number(part, feature["name"], cell) for part in parts)


def _admits_number(text, name, cell):
    if cell is None or text.endswith("is missing"):
        return cell is None and text.endswith("is missing")
    text, _, codes = text.removesuffix(")").partition(" (not ")
    text = re.sub(NUMBER, r"Q('\g<0>')", text.replace(name, "x").replace(" = ", " == "))
    inside = text == "x is a number" or eval(text, {"Q": Fraction, "x": Fraction(cell)})
    return inside and Fraction(cell) not in map(Fraction, filter(None, codes.split(", ")))


def bounds(text, name):
    return [Fraction(number) for number in re.findall(NUMBER, text.replace(name, "x"))]


def in_domain(feature, x):
    pieces = feature.get("pieces", [feature])
    return feature["kind"] == "binned" or any(
        Fraction(p["lower"]) <= x <= Fraction(p["upper"]) for p in pieces
    )


def many_cells(feature, around=()):
    """Every category and code, and numbers in quarters and on and beside the given ones."""
    if feature["kind"] == "categorical":
        return reference.cells(feature)
    near = [x + Fraction(way, 10**70) for x in around for way in (-1, 0, 1)]
    numbers = [*near, *(Fraction(n, 4) for n in range(-32, 33))]
    return [*reference.cells(feature), *(str(x) for x in numbers if in_domain(feature, x))]
