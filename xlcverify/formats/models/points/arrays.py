"""A bin that lists its categories as Python, NumPy or pandas prints an array."""

import ast
import re
import warnings

from xlcverify.formats.models.points.intervals import PLAIN_NUMBER
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted

Member = str | int | float | bool | None
"""A category in its own type, or None for the missing value."""

_PANDAS = re.compile(r"<\w+Array>\s*(\[.*\])\s*Length: [0-9]+, dtype: [^\n]*", re.DOTALL)
_WRAPPED = re.compile(r"(?:array|Index)\((\[.*\])(?:,\s*dtype=[^\n]*)?\)", re.DOTALL)
_FOOTER = re.compile(r"\](?=\s(?:Length: [0-9]+\s+)?Categories \([0-9]+, )")
_STRING = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_CONSTANTS: dict[str, Member] = {"True": True, "False": False} | dict.fromkeys(
    ("nan", "NaN", "None", "<NA>")
)
_VALUE = rf"{_STRING}|\.\.\.|{PLAIN_NUMBER}|{'|'.join(_CONSTANTS)}"
_TOKEN = re.compile(rf"\s*+(?:np\.\w+\(({_VALUE})\)|(?:np\.)?({_VALUE})_?)(?:\s*,|\s|$)")
_MAX_DIGITS = 100


def _cut_short(text: str) -> InputError:
    return InputError(
        f"the list {quoted(text)} was cut short when it was printed; write out all its "
        "categories, or import the scorecard itself or its table as a frame"
    )


def _member(token: str) -> Member:
    if token in _CONSTANTS:
        return _CONSTANTS[token]
    if token[0] in "'\"":
        try:
            with warnings.catch_warnings(action="ignore"):
                return str(ast.literal_eval(token))
        except (SyntaxError, ValueError):
            return token[1:-1]
    if len(token) > _MAX_DIGITS:
        return token
    return int(token) if token.lstrip("+-").isdigit() else float(token)


def _tokens(inside: str) -> list[str] | None:
    inside = inside.strip()
    tokens = []
    position = 0
    while position < len(inside):
        match = _TOKEN.match(inside, position)
        if match is None:
            return None
        tokens.append(match[1] or match[2])
        position = match.end()
    return tokens


def _unescaped(inside: str) -> list[Member] | None:
    """pandas parts strings with commas, and does not escape an apostrophe inside one."""
    if not (len(inside) > 1 and inside[0] == inside[-1] == "'"):
        return None
    labels = re.split(r"',\s+'", inside[1:-1])
    if any(re.search(r"',|'\s+'", label) for label in labels):
        return None
    return list(labels)


def _listed(inside: str, text: str) -> list[Member] | None:
    tokens = _tokens(inside)
    if tokens is None:
        return _unescaped(inside.strip())
    if "..." in tokens:
        raise _cut_short(text)
    return [_member(token) for token in tokens]


def members_in(text: str) -> list[Member] | None:
    """The categories that the text lists, or None if it is no list."""
    if match := _PANDAS.fullmatch(text) or _WRAPPED.fullmatch(text):
        text = match[1]
    elif match := _FOOTER.search(text):
        text = text[: match.end()]
    is_closed = text.startswith("[") and text.endswith("]")
    members = _listed(text[1:-1], text) if is_closed else None
    if members is None and re.match(r"""\[\s*['"]|<\w+Array>""", text):
        if re.search(r"\.\.\.[,\]]", text):
            raise _cut_short(text)
        raise InputError(f"cannot read the list {quoted(text)}; write it as ['own', 'rent']")
    return members
