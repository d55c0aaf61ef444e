"""Every key of every kind of bundle is a claim that is checked, or is listed as claiming nothing.

Each edit is made as a forger would make it, with the report and the hashes rebuilt.
"""

import re

import pytest
from key_edits import ANYTHING, KINDS, RELEASED, Forgery, edits_of, make, replaced
from support import ROOT


def documented():
    """The edits that pass, by key, from the table in the format's page."""
    page = (ROOT / "docs" / "bundle-format.md").read_text("utf-8")
    section = page.split("## Keys that claim nothing")[1].split("\n## ")[0]
    allowed = {}
    for keys, edits in re.findall(r"^\| (`.*?) \| (.*?) \|", section, re.MULTILINE):
        for key in re.findall(r"`(.*?)`", keys):
            allowed.setdefault(key, set()).update(edits.split(", "))
    return allowed


def accepted_edits(folder, kind, *, every_place):
    """The (path, kind of edit) pairs that the checker accepts, with no help from the report's check."""
    make(folder, kind)
    forgery = Forgery(folder)
    assert (honest := forgery.recheck()).certified, honest
    accepted, first_holders, count = set(), {}, 0
    for path, edit, holder, content in list(edits_of(forgery.documents())):
        if not every_place and first_holders.setdefault(path, holder) is not holder:
            continue
        count += 1
        with replaced(holder, content):
            if "\nACCEPTED" in forgery.recheck().text:
                accepted.add((path, edit))
    assert count > 200
    return accepted


def entry_for(path, edit, allowed):
    """The listed key that covers this edit. What may be anything may hold anything."""
    for key, edits in allowed.items():
        if ANYTHING in edits and f"{path}.".startswith(f"{key}."):
            return key, ANYTHING
        if edit in edits and path in (key, f"{key}.*"):
            return key, edit
    return None


@pytest.mark.long
@pytest.mark.parametrize("kind", ["policies", "no flip", "gap", "versus"])
def test_an_edit_to_each_key_is_rejected_or_documented(tmp_path, kind):
    accepted, allowed = accepted_edits(tmp_path, kind, every_place=False), documented()
    assert sorted(edit for edit in accepted if not entry_for(*edit, allowed)) == []


@pytest.mark.long
def test_every_edit_to_every_kind_is_rejected_or_documented_and_the_list_is_tight(tmp_path):
    accepted, allowed = set(), documented()
    for kind in [*KINDS, *RELEASED]:
        (tmp_path / kind).mkdir()
        accepted |= accepted_edits(tmp_path / kind, kind, every_place=True)
    assert sorted(edit for edit in accepted if not entry_for(*edit, allowed)) == []
    needed = {entry_for(*edit, allowed) for edit in accepted}
    assert needed == {(key, edit) for key, edits in allowed.items() for edit in edits}
