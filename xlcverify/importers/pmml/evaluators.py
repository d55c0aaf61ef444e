"""Running a PMML file in JPMML or in PyPMML, whichever is installed. Both need Java."""

import importlib.util
import math
import shutil
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from xlcverify.importers.graphs.checking import Answers, Evaluator
from xlcverify.importers.graphs.evaluation import Cells
from xlcverify.importers.graphs.nodes import Input
from xlcverify.importers.pmml.document import Tag
from xlcverify.model.categorical import spelling_key
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted

_Predict = Callable[[Any], Any]
"""From a frame of rows to a frame of results."""

_READ_IF_NEEDED = ("DerivedField", "DefineFunction", "OutputField")
_RESULT = "xlcverify-result"


def _as_read(tag: Tag) -> Element:
    """A copy without what was not read. An evaluator would run that too, and a function can name a Java class."""
    copy = Element(tag.tag, tag.attrib)
    copy.text = tag.text
    for part in tag.parts:
        is_needed = part.is_read or part.kind not in _READ_IF_NEEDED
        is_empty_output = part.kind == "Output" and not any(field.is_read for field in part.parts)
        if is_needed and not is_empty_output and part.kind != "MiningBuildTask":
            copy.append(_as_read(part))
    return copy


def _with_results(root: Tag, model: Tag, classes: Sequence[str] | None) -> bytes:
    """The file, with output fields for its result and for the probability of each class."""
    copy = _as_read(root)
    prefix = str(model.tag).removesuffix(model.kind)
    output = Element(f"{prefix}Output")
    copy.findall("*")[[part.tag for part in copy].index(model.tag)].insert(1, output)
    number = {"optype": "continuous", "dataType": "double"}
    label = {"optype": "categorical", "dataType": "string"}
    own = number if classes is None else label
    SubElement(output, f"{prefix}OutputField", own, name=_RESULT, feature="predictedValue")
    for place, value in enumerate(classes or ()):
        wanted = {"name": f"{_RESULT}-{place}", "feature": "probability", "value": value}
        SubElement(output, f"{prefix}OutputField", number | wanted)
    return bytes(tostring(copy, encoding="utf-8"))


def _jpmml(document: bytes) -> _Predict:
    from jpmml_evaluator import make_evaluator

    # With this backend Java runs in a process of its own.
    evaluator = make_evaluator(document, backend="py4j", lax=True)

    def predict(rows: Any) -> Any:
        results, errors = evaluator.evaluateAll(rows, error_col=None)
        if errors is not None:
            place = errors.first_valid_index()
            values = ", ".join(map(quoted, rows.loc[place]))
            raise InputError(
                f"JPMML fails on the row {values[:300]} ({errors[place]}); correct the file, or export it again"
            )
        return results

    return predict


def _pypmml(document: bytes) -> _Predict:
    import pandas as pd
    from pypmml import Model

    model = Model.fromString(document.decode())
    # Its own way with a frame rounds the numbers to ten places.
    return lambda rows: pd.DataFrame([dict(model.predict(row)) for row in rows.to_dict("records")])


_LOADERS = {"jpmml_evaluator": ("JPMML", _jpmml), "pypmml": ("PyPMML", _pypmml)}


def _cell(column: Input, value: Any) -> Any:
    if value is None or column.kind == "text":
        return value
    if column.kind == "boolean":
        return bool(value)
    return int(value) if column.whole else value


def _answers(
    predict: _Predict,
    fields: Mapping[str, Input],
    classes: Sequence[str] | None,
    cells: Cells,
    rows: int,
) -> Answers:
    import pandas as pd

    columns = {
        name: pd.Series([_cell(column, cell) for cell in own or [None] * rows], dtype=object)
        for (name, column), own in zip(fields.items(), cells, strict=True)
    }
    results = predict(pd.DataFrame(columns))
    wanted = [_RESULT] if classes is None else [f"{_RESULT}-{n}" for n in range(len(classes))]
    shown = results.reindex(columns=wanted).astype(float).to_numpy()
    places = {spelling_key(label): place for place, label in enumerate(classes or ())}
    labels = results.get(_RESULT, [math.nan] * rows)
    return Answers(np.array([places.get(spelling_key(str(label)), 0) for label in labels]), shown)


def installed_evaluator(
    root: Tag, model: Tag, fields: Mapping[str, Input], classes: Sequence[str] | None
) -> Evaluator | None:
    """``classes`` is None for a model that gives a number."""
    for module, (name, load) in _LOADERS.items():
        if shutil.which("java") is None or importlib.util.find_spec(module) is None:
            continue
        try:
            predict = load(_with_results(root, model, classes))
        except Exception as error:  # noqa: BLE001 - Java's errors come in many types
            reason = str(error).strip().partition("\n")[0]
            raise InputError(f"{name} cannot load it ({reason}); export it again") from None
        return Evaluator(name, partial(_answers, predict, fields, classes))
    return None
