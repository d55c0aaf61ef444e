"""xpxlc's output, in which each AXp is a line such as ``Expl_(#2/5): a=1 b=0``.

Its other lines are statistics. They are counted and skipped, unless one looks like an
explanation that has been damaged.
"""

import re
from collections.abc import Iterable
from dataclasses import replace

from xlcverify.claims.statements import Listing
from xlcverify.formats.claims.features import index_of
from xlcverify.formats.claims.stated import Stated, StatedLists
from xlcverify.model.categorical import Categorical
from xlcverify.model.classifier import Feature, Model, Value
from xlcverify.support.bit_sets import mask_of
from xlcverify.support.errors import InputError, located
from xlcverify.support.text import plural, quoted

_EXPL = re.compile(
    r"Expl(?:_\(#(?P<size>[0-9]{1,9})/(?P<width>[0-9]{1,9})(?P<weight>;W:[^)]*)?\))?:(?P<rest>.*)"
)
_NEARLY_EXPL = re.compile(
    r"^\W*expl(?![a-z])|\bexpl(?:_\S{0,40})?\s*:|^explanations?\s*:", re.IGNORECASE
)
_LITERAL = re.compile(r"\s*(?:'(.*?)'|([^\s=]+))=(?:'(.*?)'(?=\s|$)|(\S*))")
_TALLY = re.compile(r": [0-9]+$")  # Its summary says how often each NAME=VALUE occurs.
_NUMBERED = re.compile(r"v([0-9]{1,6})")


def _numbered(model: Model, name: str) -> int | None:
    """Without a map of names, xpxlc calls the features v0, v1 and so on."""
    match = _NUMBERED.fullmatch(name)
    if match is None or name in model.feature_names or int(match[1]) >= len(model.features):
        return None
    return int(match[1])


def _meanings(feature: Feature, text: str, *, numbered: bool) -> frozenset[Value]:
    """xpxlc may give a category's index, or put ?? for the feature's name and drop the spaces."""
    if isinstance(feature, Categorical):
        if numbered:
            return frozenset(label for i, label in enumerate(feature.weights) if str(i) == text)
        squeezed = "".join(text.replace("??", feature.name).split())
        alike = frozenset(label for label in feature.weights if "".join(label.split()) == squeezed)
        if alike and text not in feature.weights:
            return alike
    with located(f"the value of {quoted(feature.name)}"):
        return frozenset([feature.read(text)])


def _values(model: Model, text: str) -> dict[int, frozenset[Value]]:
    values: dict[int, frozenset[Value]] = {}
    position = 0
    while position < len(text):
        match = _LITERAL.match(text, position)
        if match is None:
            raise InputError(f"cannot read {quoted(text[position:].strip())}; write NAME=VALUE")
        position = match.end()
        name = match[1] or match[2] or ""
        value = match[3] or match[4] or ""
        numbered = _numbered(model, name)
        index = index_of(model, name) if numbered is None else numbered
        if index in values:
            raise InputError(f"duplicate feature {quoted(name)}; give each once")
        values[index] = _meanings(model.features[index], value, numbered=numbered is not None)
    return values


def _claim(model: Model, number: int, place: str, line: re.Match[str]) -> Stated:
    values = _values(model, line["rest"])
    if line["size"] is not None and int(line["size"]) != len(values):
        raise InputError(
            f"it says {plural(int(line['size']), 'feature')}, but has {len(values)}; "
            "copy the whole line again"
        )
    error = None
    if line["width"] is not None and int(line["width"]) != len(model.features):
        error = (
            f"it is about a model of {plural(int(line['width']), 'feature')}, "
            f"not {len(model.features)}; give the model that it explains"
        )
    return Stated(
        number=number,
        place=place,
        row=None,
        error=error,
        values=values,
        lists=StatedLists({"axp": Listing([mask_of(values)])}),
        notes=("skipped xpxlc's weight 'W'",) if line["weight"] else (),
    )


def _require_no_claim_in(model: Model, line: str) -> None:
    if _NEARLY_EXPL.search(line):
        raise InputError(f"cannot read {quoted(line)}; write Expl: NAME=VALUE NAME=VALUE")
    if line.startswith('{"'):
        raise InputError(
            "this record follows lines that are not records; give a file of records alone"
        )
    literal = _LITERAL.match(line)
    if literal and not _TALLY.search(line):
        name = literal[1] or literal[2] or ""
        if name in model.feature_names or _numbered(model, name) is not None:
            raise InputError(
                f"{quoted(line)} has no 'Expl:' before it; write each explanation on one line"
            )


def from_lines(model: Model, source: str, lines: Iterable[str]) -> list[Stated]:
    claims: list[Stated] = []
    skipped: list[int] = []
    for number, line in enumerate(map(str.strip, lines), 1):
        if not line or line.startswith(("#", "//")):
            continue
        with located(place := f"{source}, line {number}"):
            if match := _EXPL.fullmatch(line):
                claims.append(_claim(model, len(claims) + 1, place, match))
            else:
                _require_no_claim_in(model, line)
                skipped.append(number)
    if claims and skipped:
        note = f"skipped {plural(len(skipped), 'line')} without 'Expl:', first line {skipped[0]}"
        claims[0] = replace(claims[0], notes=(*claims[0].notes, note))
    return claims
