"""Which jobs can be done in arrays. Asking does not load NumPy."""

from typing import Any

from xlcverify.model.categorical import Categorical
from xlcverify.model.numeric import Straight
from xlcverify.tasks.explain import Explain
from xlcverify.tasks.job import Job
from xlcverify.tasks.reasons import FindReasons


def suits_arrays(job: Job[Any]) -> bool:
    model, task, settings = job.model, job.task, job.settings
    if settings.check or settings.versus is not None:
        return False
    if len(model.classes) != 2 or not model.is_additive or model.has_blocks or model.has_view:
        return False
    if not all(isinstance(feature, Categorical | Straight) for feature in model.features):
        return False
    if isinstance(task, Explain):
        return task.is_single and not task.inflate
    return isinstance(task, FindReasons) and task.rank != "ffa"
