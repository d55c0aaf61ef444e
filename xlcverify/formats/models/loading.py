"""Loading a model from any of its formats, and saving it."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from xlcverify.formats import strict_json
from xlcverify.formats.files import StrPath, display_name, read_text, replacing
from xlcverify.formats.models import xpxlc
from xlcverify.formats.models.kinds import kind_by_name
from xlcverify.formats.models.reader import model_from_document
from xlcverify.formats.models.writer import model_text
from xlcverify.model.bounds import exact_bounds, with_bounds
from xlcverify.model.classifier import Model
from xlcverify.support.errors import InputError, located


def load_model(
    source: StrPath | Mapping[str, Any],
    *,
    xmap: StrPath | None = None,
    bounds: Mapping[str, tuple[Any, Any]] | None = None,
) -> Model:
    """Read a model file (JSON, ``.xlc`` or ``.cnbc``), or the JSON's content as a dict.

    ``xmap`` names an xpxlc model's features; by default it is the ``.xmap`` beside the model.
    ``bounds`` maps a real feature's name to ``(lower, upper)``. An ``.xlc`` file needs them,
    and for other models they replace the file's own.
    """
    exact = exact_bounds(bounds or {})
    suffix = "" if isinstance(source, Mapping) else format_suffix(source)
    if xmap is not None and suffix not in (".xlc", ".cnbc"):
        raise InputError("a map belongs to an .xlc or .cnbc model; leave it out")
    if isinstance(source, Mapping):
        model = model_from_document(source)
    elif suffix in (".xlc", ".cnbc"):
        beside = Path(str(source).removesuffix(".gz")).with_suffix(".xmap")
        xmap = beside if xmap is None and beside.exists() else xmap
        model = (
            xpxlc.read_xlc(source, xmap, exact)
            if suffix == ".xlc"
            else xpxlc.read_cnbc(source, xmap)
        )
    else:
        if (kind := kind_by_name(source)) is not None:
            raise InputError(
                f"{kind} {display_name(source)}: import it first, with 'xlcverify import' or from_file"
            )
        text = read_text(source)
        with located(display_name(source)):
            if text.strip() and text.lstrip()[0] not in "{[/":
                raise InputError(
                    "this is not a model file; give a JSON model, or a file named .xlc or .cnbc"
                )
            model = model_from_document(strict_json.loads(text))
    files = (path for path in (source, xmap) if isinstance(path, str | os.PathLike))
    source_files = tuple(str(Path(path).absolute()) for path in files)
    return replace(with_bounds(model, exact), source_files=source_files)


def save_model(model: Model, path: StrPath) -> None:
    """Write the model as JSON. Loading it again gives the same model, exactly."""
    data = model_text(model).encode()
    with replacing(path) as stream:
        stream.write(data)


def format_suffix(path: StrPath) -> str:
    return Path(str(path).lower().removesuffix(".gz")).suffix
