"""The fuzzer finds each fault of ``fuzz/planted.toml``, and nothing in the package as it is."""

import shlex

import plant
import pytest
from support import ROOT

import xlcverify as xv


@pytest.mark.long
def test_the_corpus_replays_clean():
    campaign = xv.fuzz(replay=ROOT / "fuzz" / "corpus", timeout=120)
    assert campaign.clean, campaign
    assert campaign.cases > len(plant.BUGS) >= 25


def test_every_planted_fault_still_applies_and_has_its_case():
    compile(plant.without_shrinking(), "campaign", "exec")
    for name in plant.BUGS:
        compile(plant.with_fault(name), name, "exec")
        assert (ROOT / "fuzz" / "corpus" / name / "model.json").exists()


@pytest.mark.long
@pytest.mark.parametrize("name", ["strict-threshold", "unknown-as-unsat", "checker-minimality"])
def test_a_campaign_finds_a_planted_fault_and_its_replay_command_fails_again(name):
    with plant.planted(name) as folder:
        (failure,) = plant.fuzz(folder, "--cases", 500, "--timeout", 120)["failures"]
        assert failure["features"] <= 4
        again = plant.fuzz(folder, *shlex.split(failure["replay"])[2:], "--timeout", 120)
    assert [f["detail"] for f in again["failures"]] == [failure["detail"]]


@pytest.mark.long
@pytest.mark.parametrize("name", plant.BUGS)
def test_every_planted_fault_fails_its_corpus_case_and_is_found_by_a_campaign(name):
    with plant.planted(name, shrinks=False) as folder:
        assert plant.replay(name, folder), (
            f"renew its case with: python fuzz/plant.py {name} --keep"
        )
        assert plant.hunt(name, folder)
