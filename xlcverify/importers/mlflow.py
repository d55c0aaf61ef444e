"""An MLflow model folder, whose ``MLmodel`` file says which of its other files holds the model.

Nothing else in it is used. Its code is never imported, and the types that it calls trusted are not.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from xlcverify.formats.files import StrPath, file_errors
from xlcverify.formats.models.kinds import MLFLOW_INDEX, file_within, kind_by_name, read_bytes
from xlcverify.support.errors import InputError
from xlcverify.support.text import some

MAX_INDEX_BYTES = 1 << 20

_FILE_KEYS = {"sklearn": "pickled_model", "xgboost": "data", "statsmodels": "data", "onnx": "data"}


class Flavour(NamedTuple):
    name: str
    path: Path


def folder_of(path: StrPath) -> Path:
    return Path(path).parent if Path(path).name == MLFLOW_INDEX else Path(path)


def files_of(path: StrPath) -> list[StrPath]:
    """The path, and all that is in it if it is a model's folder. No output may replace these."""
    if kind_by_name(path) != "MLflow folder":
        return [path]
    with file_errors(path):
        return [path, *folder_of(path).iterdir()]


def _index(folder: Path) -> Any:
    data = read_bytes(file_within(folder, MLFLOW_INDEX), MAX_INDEX_BYTES)
    try:
        import yaml
    except ImportError:
        raise InputError(
            "reading it needs PyYAML; install xlcverify with its 'mlflow' extra"
        ) from None
    try:
        return yaml.load(data, yaml.BaseLoader)  # This builds only text, lists and mappings.
    except (yaml.YAMLError, RecursionError) as error:
        reason = " ".join(str(error).split())[:200]
        raise InputError(
            f"{MLFLOW_INDEX} is not well-formed YAML ({reason}); save the model again"
        ) from None


def flavour_of(path: StrPath) -> Flavour:
    folder = folder_of(path)
    index = _index(folder)
    flavours = index.get("flavors") if isinstance(index, Mapping) else None
    if not isinstance(flavours, Mapping) or not flavours:
        raise InputError(f"{MLFLOW_INDEX} lists no flavors; save the model again")
    for name, key in _FILE_KEYS.items():
        if name in flavours:
            entry = flavours[name]
            if not (isinstance(entry, Mapping) and isinstance(entry.get(key), str)):
                raise InputError(
                    f"its {name} flavor names no file as its {key}; save the model again"
                )
            return Flavour(name, file_within(folder, entry[key]))
    raise InputError(
        f"it has only the flavors {some(list(flavours))}; save the model with one of {some(list(_FILE_KEYS))}"
    )
