"""What makes a run the same as one that was cut short.

Nothing here lists what matters. The settings and the task are taken whole, field by field, so a new
option counts unless it is put into ``FREE_ON_RESUME``.
"""

import hashlib
import json
import numbers
import os
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from fractions import Fraction
from typing import Any

from xlcverify._version import __version__
from xlcverify.support.errors import InputError
from xlcverify.support.numbers import format_ratio
from xlcverify.tasks.job import Job
from xlcverify.tasks.settings import FREE_ON_RESUME


def _plain(value: object) -> object:
    """The value in JSON's terms. One whose text shows its address never equals a stored one."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, Fraction):
        return format_ratio(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return [_plain(item) for item in value.items()]
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(map(_plain, value), key=json.dumps)
    if is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    return repr(value)


def _fingerprint(value: object) -> str:
    return hashlib.sha256(json.dumps(_plain(value)).encode()).hexdigest()


def run_identity(job: Job[Any], model_sha256: str, table_sha256: str | None) -> dict[str, Any]:
    """As ``unfinished.json`` holds it. Rows that come from no file are compared one by one."""
    task: Any = job.task
    options: dict[str, object] = {}
    for field in fields(task):
        options[field.name] = _fingerprint(getattr(task, field.name))
    for name, value in vars(job.settings).items():
        if name not in FREE_ON_RESUME:
            options[name] = _plain(value)
    return {
        "release": __version__,
        "model": model_sha256,
        "rows": {"sha256": table_sha256, "selection": job.settings.selection},
        "options": options,
    }


def _what_changed(earlier: Mapping[str, Any], run: Mapping[str, Any]) -> str | None:
    for key in ("release", "model", "rows"):
        if earlier[key] != run[key]:
            return f"the {key} changed"
    before, now = earlier["options"], run["options"]
    if before == now:
        return None
    if not isinstance(before, dict) or before.keys() != now.keys():
        return "the options changed"
    return f"the options changed ({', '.join(name for name in now if before[name] != now[name])})"


def require_same_run(folder_name: str, earlier: Mapping[str, Any], run: Mapping[str, Any]) -> None:
    if change := _what_changed(earlier, run):
        raise InputError(
            f"{folder_name}: cannot resume, since {change}; "
            "restore that, or give --overwrite (overwrite=True in Python)"
        )
