"""Telling apart the files in which other tools store a model, and reading them within limits."""

import json
import re
from pathlib import Path
from typing import Literal

from xlcverify.formats.files import (
    STDIN,
    StrPath,
    display_name,
    file_errors,
    open_binary,
    real_path,
)
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted

StoredKind = Literal["PMML file", "ONNX file", "MLflow folder"]

MLFLOW_INDEX = "MLmodel"
MAX_PMML_BYTES = 64 << 20
MAX_ONNX_BYTES = 256 << 20

_BY_SUFFIX: dict[str, StoredKind] = {
    ".pmml": "PMML file",
    ".xml": "PMML file",
    ".onnx": "ONNX file",
}
_ONNX_START = re.compile(rb"\x08[\x03-\x40][\x12\x1a\x22\x28\x32\x3a]")  # Its version, and a field.


def kind_by_name(path: StrPath) -> StoredKind | None:
    with file_errors(path):
        is_folder = Path(path).is_dir()
        if Path(path).name == MLFLOW_INDEX or (is_folder and Path(path, MLFLOW_INDEX).exists()):
            return "MLflow folder"
    return _BY_SUFFIX.get(Path(str(path).lower().removesuffix(".gz")).suffix)


def stored_kind(path: StrPath) -> StoredKind | None:
    """By its name, or else by its first bytes. Any folder is taken for MLflow's."""
    if (kind := kind_by_name(path)) is not None or path == STDIN:
        return kind
    if Path(path).is_dir():
        return "MLflow folder"
    if not Path(path).is_file():
        return None
    with open_binary(path) as stream:
        start = stream.peek(64)[:64]
    if _ONNX_START.match(start):
        return "ONNX file"
    text = start.decode(json.detect_encoding(start), "ignore").lstrip()
    return "PMML file" if text.startswith(("<?xml", "<PMML")) else None


def read_bytes(path: StrPath, limit: int) -> bytes:
    with open_binary(path) as stream, file_errors(path):
        data = stream.read(limit + 1)
    if len(data) > limit:
        raise InputError(
            f"{display_name(path)}: it is over the limit of {limit >> 20} MiB; give a smaller model"
        )
    return data


def file_within(folder: Path, name: object) -> Path:
    """A file that a model names. Neither the name nor a link may lead out of the model's folder."""
    is_a_name = isinstance(name, str) and "\0" not in name
    if not is_a_name or not real_path(folder / str(name)).is_relative_to(real_path(folder)):
        raise InputError(
            f"it names the file {quoted(name)}, which is outside its folder; copy that in, and correct the name"
        )
    path = folder / str(name)
    with file_errors(path):
        if not path.is_file():
            raise InputError(f"its folder lacks the file {quoted(name)}; copy the whole folder")
    return path
