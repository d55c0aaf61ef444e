"""Telling and reading the file that LightGBM's ``save_model`` writes."""

import io
import json
import re

from xlcverify.formats.files import StrPath, decoded, file_errors, open_binary
from xlcverify.formats.models.kinds import read_bytes
from xlcverify.importers.lightgbm.model_text import MAX_BYTES

_START = re.compile(r"\s*tree\s+version=")


def is_lightgbm_file(path: StrPath) -> bool:
    """Told by its first lines, since it may have any name."""
    with open_binary(path) as stream:
        start = stream.peek(128)[:128]
    return _START.match(start.decode(json.detect_encoding(start), "ignore")) is not None


def read_text(path: StrPath) -> str:
    stream: io.BufferedReader = io.BufferedReader(io.BytesIO(read_bytes(path, MAX_BYTES)))
    with file_errors(path), decoded(stream) as text:
        return text.read()
