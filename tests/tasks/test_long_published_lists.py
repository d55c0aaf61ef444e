"""The published rows with over 5,000 AXps, which ``test_cases.py`` counts without the oracles."""

import csv

import pytest
from support import records

SHARES = 4  # So that several workers can take a part each.


def crowded_rows(data):
    for table in sorted(data.glob("nbc/*/expected.csv")):
        for expected in csv.DictReader(table.read_text().splitlines()):
            if int(expected["axps"]) > 5000:
                yield table.parent, expected


@pytest.mark.long
@pytest.mark.parametrize("share", range(SHARES))
def test_the_oracles_confirm_the_longest_published_lists(data, share):
    rows = list(crowded_rows(data))[share::SHARES]
    assert rows
    for folder, expected in rows:
        files = folder / "model.xlc", folder / "rows.csv"
        options = "--rows", expected["row"], "--summary", "--timeout", "inf"
        (found,) = records("explain", *files, *options)
        assert found["verdict"] == "certified"
        ours = [str(found[key]) for key in ("prediction", "count", "smallest", "largest")]
        assert ours == [expected[key] for key in ("prediction", "axps", "smallest", "largest")]
