"""A program written against a release keeps working: the interface may grow, and nothing else.

``stored/interface-0.2.0.json`` is what ``interface.py`` printed for that release, less the
attributes that its docs call private. It is never edited. A later release adds a file beside it.
"""

import json

import pytest
from interface import STORED, described

RELEASES = sorted(STORED.glob("interface-*.json"))
PARTS = ["names", "bases", "arguments", "attributes", "flags", "record keys"]


def breaks(released, today, place):
    """Whatever the release had that is now gone or different."""
    if isinstance(released, dict):
        for key, value in released.items():
            if key in today:
                yield from breaks(value, today[key], f"{place} > {key}")
            else:
                yield f"{place} > {key} is gone"
    elif isinstance(released, list):
        yield from (f"{place} > {item} is gone" for item in released if item not in today)
    elif released != today:
        yield f"{place} was '{released}', and is now '{today}'"


def new_demands(released, today):
    """Additions that an old call would not supply."""
    for name, arguments in released["arguments"].items():
        for argument, text in today["arguments"].get(name, {}).items():
            is_optional = "default" in text or text.startswith("variadic")
            if argument not in arguments and not is_optional:
                yield f"{name} now requires {argument}"
    for name, flags in released["flags"].items():
        for flag, text in today["flags"].get(name, {}).items():
            if flag not in flags and text.startswith("required"):
                yield f"{name} now requires {flag}"


@pytest.fixture(scope="module")
def today(tmp_path_factory):
    return described(tmp_path_factory.mktemp("interface"))


def test_the_released_interface_is_still_there(today):
    assert RELEASES
    found = []
    for path in RELEASES:
        released = json.loads(path.read_text())
        for part in PARTS:
            found += breaks(released[part], today[part], f"{path.name}: {part}")
        found += new_demands(released, today)
    assert not found, "\n".join(found)


@pytest.mark.parametrize(
    ("now", "complaint"),
    [
        ({"f": {"a": "position 0", "b": "keyword-only, default 1"}, "g": {}}, None),
        ({}, "x > f is gone"),
        ({"f": {"b": "position 0"}}, "x > f > a is gone"),
        ({"f": {"a": "position 1"}}, "x > f > a was 'position 0', and is now 'position 1'"),
    ],
)
def test_only_additions_are_allowed(now, complaint):
    assert next(breaks({"f": {"a": "position 0"}}, now, "x"), None) == complaint


def test_a_lost_key_and_a_new_required_argument_are_noticed():
    assert list(breaks(["row", "id"], ["row", "new"], "x")) == ["x > id is gone"]
    released = {"arguments": {"f": {}}, "flags": {"run": {}}}
    now = {"arguments": {"f": {"a": "keyword-only"}}, "flags": {"run": {"--b": "required"}}}
    assert list(new_demands(released, now)) == ["f now requires a", "run now requires --b"]
