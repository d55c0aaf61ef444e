"""Adding a link to a model. Its combinations are those of the data."""

import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from xlcverify.importers.dependence.data import UNREADABLE, Data, distinct_cells
from xlcverify.importers.dependence.features import feature_named, with_feature
from xlcverify.model.classifier import Model, require_distinct
from xlcverify.model.dependence import Link
from xlcverify.model.dependence_rules import MAX_COMBINATIONS
from xlcverify.model.numeric import Numeric
from xlcverify.support.errors import ImportNotice, InputError
from xlcverify.support.text import plural, quoted, some


def _combinations(model: Model, columns: Sequence[str], data: Data) -> Link:
    features = [feature_named(model, name) for name in columns]
    for feature in features:
        # Reading every number of a long column would take far longer than counting them.
        is_numeric = isinstance(feature, Numeric)
        if is_numeric and len(distinct_cells(data.cells(feature.name)).values) > MAX_COMBINATIONS:
            raise InputError(
                f"{quoted(feature.name)} has more values than the limit of {MAX_COMBINATIONS:,} "
                "combinations in a link; derive one column from the others, or use exclusions"
            )
    read = [data.read(model, feature) for feature in features]
    codes = np.column_stack([column.codes for column in read])
    readable = (codes != UNREADABLE).all(axis=1)
    distinct = np.unique(codes[readable], axis=0)
    if not len(distinct):
        raise InputError("the model can read no row of the data in these columns; correct it")
    if not readable.all():
        first = int(readable.argmin())
        warnings.warn(
            f"the link of {some(columns)} leaves out {plural(int((~readable).sum()), 'row')} of the "
            f"data, first row {first + 1}, whose {quoted(columns[int(codes[first].argmin())])} the "
            "model cannot read",
            ImportNotice,
            stacklevel=2,
        )
    found = [
        [column.values[code] for column, code in zip(read, row, strict=True)]
        for row in distinct.tolist()
    ]
    # The order settles ties between changes, so it must not depend on that of the rows.
    found.sort(key=lambda values: [(value is None, value) for value in values])
    combinations = (
        tuple(feature.write(value) for feature, value in zip(features, values, strict=True))
        for values in found
    )
    return Link(tuple(columns), tuple(combinations))


def link_of(model: Model, columns: Sequence[str], data: Data | None) -> tuple[Model, Link]:
    """With a model that has all its columns. It takes in any link that shares one of them."""
    require_distinct("column", columns)
    if len(columns) < 2:
        raise InputError("it joins nothing; give two columns or more")
    if data is None:
        raise InputError("its combinations come from the data; give it")
    for name in columns:
        model = with_feature(model, name, data)
    sharing = (link for link in model.dependence.links if set(link.columns) & set(columns))
    earlier = [name for link in sharing for name in link.columns]
    return model, _combinations(model, list(dict.fromkeys([*earlier, *columns])), data)


def with_link(model: Model, link: Link) -> Model:
    apart = (own for own in model.dependence.links if set(own.columns).isdisjoint(link.columns))
    return replace(model, dependence=replace(model.dependence, links=(*apart, link)))
