"""Loading an ONNX file, with any tensors that it keeps in other files of its own folder."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from xlcverify.formats.files import file_errors
from xlcverify.formats.models.kinds import file_within
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted

MAX_CELLS = 5_000_000


def library() -> Any:
    try:
        import onnx
    except ImportError:
        raise InputError(
            "reading it needs the onnx package; install xlcverify with its 'onnx' extra"
        ) from None
    return onnx


def numpy_type(code: int) -> np.dtype[Any]:
    """Of the types that are supported, by ONNX's number for it."""
    try:
        kind: np.dtype[Any] = library().helper.tensor_dtype_to_np_dtype(code)
    except KeyError:
        raise InputError("it has a tensor of an unknown type; export it again") from None
    if kind.kind not in "biuO" and kind not in (np.float32, np.float64):
        raise InputError(f"it computes in {kind}; export it in float32 or float64")
    return kind


def parse(data: bytes) -> Any:
    onnx = library()
    try:
        model = onnx.load_model_from_string(data)
    except Exception:  # noqa: BLE001 - protobuf's own error, which this package does not import
        raise InputError("it is damaged or cut short; export it again") from None
    if not model.graph.node or not model.graph.output:
        raise InputError("it has no graph; export it again")
    return model


def _load_external(tensor: Any, folder: Path | None) -> None:
    entries = {entry.key: entry.value for entry in tensor.external_data}
    if folder is None:
        raise InputError(
            f"the tensor {quoted(tensor.name)} is in another file; give the model's path"
        )
    path = file_within(folder, entries.get("location", ""))
    most = math.prod(tensor.dims) * numpy_type(tensor.data_type).itemsize
    length = min(int(entries.get("length", most)), most)
    with file_errors(path), path.open("rb") as stream:
        stream.seek(int(entries.get("offset", 0)))
        tensor.raw_data = stream.read(max(length, 0))
    tensor.data_location = tensor.DEFAULT
    del tensor.external_data[:]


def array_of(tensor: Any, folder: Path | None) -> np.ndarray[Any, Any]:
    """The tensor then holds its own data, so that the runtime opens no file."""
    if math.prod(tensor.dims) > MAX_CELLS:
        raise InputError(
            f"the tensor {quoted(tensor.name)} is over the limit of {MAX_CELLS:,} numbers; give a smaller model"
        )
    numpy_type(tensor.data_type)
    if tensor.data_location == tensor.EXTERNAL:
        _load_external(tensor, folder)
    return np.asarray(library().numpy_helper.to_array(tensor))
