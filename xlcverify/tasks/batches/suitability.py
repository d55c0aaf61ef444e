"""Which jobs can be done in arrays. Asking does not load NumPy."""

from typing import Any

from xlcverify.model.categorical import Categorical
from xlcverify.model.numeric import Straight
from xlcverify.tasks.job import Job


def suits_arrays(job: Job[Any]) -> bool:
    model, task, settings = job.model, job.task, job.settings
    if settings.check or settings.versus is not None or not getattr(task, "suits_arrays", False):
        return False
    if len(model.classes) != 2 or not model.is_additive or model.has_blocks or model.has_view:
        return False
    return all(isinstance(feature, Categorical | Straight) for feature in model.features)
