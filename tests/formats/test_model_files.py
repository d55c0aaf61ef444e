"""Stored model files of every version."""

import json

from support import ROOT

import xlcverify as xv


def test_every_key_of_each_version_survives_loading_and_saving(tmp_path):
    for stored in sorted((ROOT / "tests" / "stored").glob("model-v*.json")):
        xv.save_model(xv.load_model(stored), tmp_path / stored.name)
        assert json.loads((tmp_path / stored.name).read_text()) == json.loads(stored.read_text())
    versions = {json.loads(saved.read_text())["version"] for saved in tmp_path.iterdir()}
    assert versions == {1, 2, 3}
