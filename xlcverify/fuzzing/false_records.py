"""A property of ``verify``: it certifies a true record, and no copy with one key made false."""

from collections.abc import Iterator
from typing import Any

from xlcverify.claims.distribution import UNIFORM
from xlcverify.formats.claims import read_claims
from xlcverify.fuzzing.trial import Trial, require
from xlcverify.tasks.settings import Settings
from xlcverify.tasks.verify import verify_job

_Record = dict[str, Any]


def _false_keys(trial: Trial) -> Iterator[_Record]:
    """Each is one step from what brute force finds."""
    axps = [trial.names(mask) for mask in trial.true_sets("axp")]
    sizes = [len(axp) for axp in axps]
    yield {"count": len(axps) + 1}
    yield {"smallest": min(sizes) + 1}
    yield {"largest": max(sizes) + 1}
    yield {"policies": [{"policy": f"max-size {min(sizes)}", "status": "breached"}]}

    names = trial.model.feature_names
    necessary = {name for name in names if all(name in axp for axp in axps)}
    irrelevant = {name for name in names if not any(name in axp for axp in axps)}
    for name in dict.fromkeys([*names[:2], *names[-2:]]):
        yield {"necessary": sorted(necessary ^ {name})}
        yield {"irrelevant": sorted(irrelevant ^ {name})}
        status = "breached" if name in irrelevant else "kept"
        yield {"policies": [{"policy": f"forbid {name}", "status": status}]}


def verification(trial: Trial) -> None:
    job = verify_job(trial.model, Settings(), "1e-6", UNIFORM)

    def verdict(record: _Record) -> str:
        (claim,) = read_claims(record, trial.model)
        return job((trial.raw, claim)).verdict

    true = trial.certificate.to_dict()
    found = verdict(true)
    require(found == "certified", f"a true record is {found}")
    for keys in trial.some(_false_keys(trial), 2):
        found = verdict(true | keys)
        require(found == "refuted", f"a record with the false {keys} is {found}")
