"""Loading the files that XGBoost's ``save_model`` writes: JSON, and its binary form UBJSON."""

import json
import subprocess
import sys
from typing import Any

from xlcverify.importers.scikit_learn.wrappers import Threshold
from xlcverify.importers.xgboost.booster import Booster
from xlcverify.support.errors import InputError

_UBJSON_START = b"{L"  # An object, and the length of its first key as a 64-bit integer.
_CONVERSION_SECONDS = 600
_TO_JSON = """
import sys, xgboost
booster = xgboost.Booster(model_file=bytearray(sys.stdin.buffer.read()))
sys.stdout.buffer.write(booster.save_raw("json"))
"""


def is_booster_file(start: bytes) -> bool:
    """Told by its first bytes, since XGBoost writes UBJSON under any name that is not .json."""
    return start.startswith(_UBJSON_START) or start.lstrip().startswith(b'{"learner"')


def _library() -> Any:
    try:
        import xgboost
    except ImportError:
        raise InputError(
            "an import is checked against XGBoost itself; install xlcverify with its 'xgboost' extra"
        ) from None
    return xgboost


def _as_json(data: bytes) -> bytes:
    """XGBoost converts it in a process of its own, since a damaged file can crash its reader."""
    _library()
    command = [sys.executable, "-P", "-c", _TO_JSON]
    try:
        return subprocess.run(
            command, input=data, capture_output=True, check=True, timeout=_CONVERSION_SECONDS
        ).stdout
    except subprocess.SubprocessError:
        raise InputError(
            "XGBoost cannot load it, so it is damaged or cut short; save it again"
        ) from None


def load_booster(data: bytes, threshold: Threshold | None) -> tuple[Booster, Any]:
    """As read here, and as XGBoost's own object. XGBoost comes second, since it trusts a file's indexes."""
    if data.startswith(_UBJSON_START):
        data = _as_json(data)
    try:
        document = json.loads(data)
    except (ValueError, RecursionError):
        raise InputError(
            "this is not XGBoost's JSON or UBJSON; call save_model with a name that ends in .json or .ubj"
        ) from None
    booster, xgboost = Booster(document, stop_early=None, threshold=threshold), _library()
    head = (
        xgboost.XGBClassifier(enable_categorical=True)
        if booster.is_classifier
        else xgboost.Booster()
    )
    try:
        head.load_model(bytearray(data))
    except (ValueError, TypeError) as error:
        raise InputError(
            f"XGBoost cannot load it ({str(error).splitlines()[0]}); save it again"
        ) from None
    return booster, head
