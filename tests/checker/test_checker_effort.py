"""--effort multiplies the checker's limits, and a claim beyond them says how much to ask for."""

import pickle
import re
import zipfile

import pytest
from forging import run
from support import ROOT, cli

import xlcverify as xv
from xlcverify.checker import tree_search
from xlcverify.checker.effort import BeyondLimit, effort_of, need_within_limit
from xlcverify.checker.findings import UNCONFIRMED


def test_the_effort_multiplies_a_limit_and_is_then_put_back():
    need_within_limit(100, 100, "too much")
    with effort_of(3):
        need_within_limit(300, 100, "too much")
        with pytest.raises(BeyondLimit, match="30"):
            need_within_limit(301, 100, "too much")
    with pytest.raises(BeyondLimit) as raised:
        need_within_limit(101, 100, "too much", expected=401)
    finding = pickle.loads(pickle.dumps(raised.value))
    assert (finding.code, finding.reason) == (UNCONFIRMED, "too much; try --effort 5")


@pytest.mark.parametrize("effort", ["0", "-1", "1.5", "lots"])
def test_an_effort_that_is_no_whole_number_from_1_is_refused(tmp_path, effort, capsys):
    with pytest.raises(SystemExit, match="2"):
        run(tmp_path, "--effort", effort)
    assert "--effort" in capsys.readouterr().err
    done = cli("recheck", tmp_path, "--effort", effort)
    assert done.exit_code == 2
    assert "effort" in done.stderr
    with pytest.raises(xv.InputError, match="whole number"):
        xv.recheck(tmp_path, effort=effort)


def test_each_way_of_checking_takes_the_effort(tmp_path, monkeypatch, capsys):
    zipfile.ZipFile(ROOT / "tests" / "stored" / "bundles-v2.zip").extractall(tmp_path)
    folder = tmp_path / "trees"
    monkeypatch.setattr(tree_search, "MOST_LEAVES_SEEN", 5)
    assert run(folder) == 3
    assert re.search(r"too large to search; try --effort \d+", capsys.readouterr().out)
    assert xv.recheck(folder).exit_code == 3
    assert run(folder, "--effort", 100_000) == 0
    assert cli("recheck", folder, "--effort", 100_000).exit_code == 0
    assert xv.recheck(folder, effort=100_000).certified
