"""The ``verify`` task: another tool's claims, put to the same oracles as the engine's."""

from xlcverify.tasks.verify.job import DEFAULT_TOLERANCE, verify_job
from xlcverify.tasks.verify.rows import paired

__all__ = ["DEFAULT_TOLERANCE", "paired", "verify_job"]
