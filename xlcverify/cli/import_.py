from collections import defaultdict
from typing import Any

import click

from xlcverify.api.importing import (
    boosted_from,
    from_sklearn,
    from_statsmodels,
    from_xgboost,
)
from xlcverify.api.scorecards import scorecard_with
from xlcverify.cli import options
from xlcverify.cli.streams import say
from xlcverify.formats.estimators import load_estimator
from xlcverify.formats.models import format_suffix, save_model
from xlcverify.formats.row_files import TableOptions
from xlcverify.formats.typed_tables import read_frame
from xlcverify.importers.boosted import Boosted, is_boosted
from xlcverify.importers.scikit import Pipeline
from xlcverify.model.errors import InputError
from xlcverify.model.text import escaped, literal, plural, quoted


def _groups(texts: tuple[str, ...]) -> dict[str, list[str]]:
    groups = {}
    for text in texts:
        name, _, columns = text.partition("=")
        if not (name and columns) or name in groups:
            raise InputError(
                f"--group: cannot use {quoted(text)}; give each once, as in home=home_own,home_rent"
            )
        groups[name] = [column.strip() for column in columns.split(",")]
    return groups


def _frame(
    pipeline: Pipeline | Boosted,
    data: str,
    table: TableOptions,
    target: str | None,
    inputs: str | None,
) -> Any:
    categories: defaultdict[int, dict[object, None]] = defaultdict(dict)
    for output in {id(output): output for output in pipeline.outputs}.values():
        categories[output.source] |= dict.fromkeys(output.categories)
    numeric = {
        output.source
        for output in pipeline.outputs
        if not categories[output.source] and output.form != "coded"
    }
    frame = read_frame(
        data,
        pipeline.names,
        {i: list(found) for i, found in categories.items()},
        numeric,
        table,
        target,
    )
    if frame.shape[1] != pipeline.width:
        raise InputError(
            f"the estimator takes {pipeline.width} unnamed columns and the table has {frame.shape[1]}; "
            "give just those, in order, or name the label's column with --target"
        )
    if not (inputs or pipeline.is_float32 or isinstance(pipeline, Boosted)) or inputs == "float64":
        return frame
    narrow = frame.astype({frame.columns[i]: "float32" for i in numeric})
    if inputs or isinstance(pipeline, Pipeline):
        return narrow
    if (row := pipeline.first_difference(frame, narrow)) is not None:
        raise InputError(
            f"the pipeline decides data row {row} differently in float32 and in float64; "
            "say which it is given with --inputs"
        )
    return frame


@click.command(
    "import",
    epilog="ESTIMATOR is a skops file, a pickle or joblib file, XGBoost's JSON, or a table of points.",
)
@click.argument("estimator")
@click.option(
    "--data", metavar="TABLE", help="Rows like those that it was fitted on. They give the bounds."
)
@click.option("-o", "--output", required=True, metavar="MODEL", help="The model file to write.")
@click.option(
    "--threshold",
    type=float,
    metavar="P",
    help="Predict the second class from this probability up.",
)
@click.option(
    "--cutoff",
    metavar="POINTS",
    help="For a scorecard: the least total that gets the second class.",
)
@click.option(
    "--classes", metavar="A,B", help="The labels, for XGBoost or a scorecard (declined,approved)."
)
@click.option(
    "--missing",
    type=float,
    metavar="CODE",
    help="For XGBoost's JSON: the number that means missing.",
)
@click.option(
    "--inputs",
    type=click.Choice(["float64", "float32"]),
    help="The type of the numbers that the estimator is given.",
)
@options.bounds
@click.option(
    "--group",
    multiple=True,
    metavar="NAME=COL,COL",
    help="One-hot columns that are one feature. Repeatable.",
)
@options.flag("--no-unseen", help="Leave categories that were never seen out of the domain.")
@click.option(
    "--target", metavar="COLUMN", help="A column to skip, if the estimator has no column names."
)
@options.flag("--allow-pickle", help="Load a pickle or joblib file, which runs any code in it.")
@click.option(
    "--trust", multiple=True, metavar="TYPE", help="A type that a skops file may hold. Repeatable."
)
@options.table_options
def command(
    estimator: str, data: str | None, output: str, cutoff: str | None, no_unseen: bool, **given: Any
) -> int:
    """Turn a fitted estimator or a scorecard into an exact model, and check it."""
    table = TableOptions(None, given["decimal"], given["encoding"], given["sheet"])
    options.require_apart(output, estimator, data)
    is_table = format_suffix(estimator) in (".csv", ".tsv", ".txt", ".xlsx", ".parquet")
    is_json = format_suffix(estimator) in (".json", ".ubj")
    classes = given["classes"] and given["classes"].split(",")
    source = (
        estimator
        if is_table or is_json
        else load_estimator(estimator, allow_pickle=given["allow_pickle"], trust=given["trust"])
    )
    shared = {
        "threshold": given["threshold"],
        "bounds": options.parse_bounds(given["bounds"]),
        "groups": _groups(given["group"]),
    }
    if (is_table or type(source).__name__ == "Scorecard") != (cutoff is not None):
        raise InputError(
            "a scorecard needs --cutoff, and any other estimator takes --threshold instead"
        )
    is_trees = is_json or is_boosted(source)
    if given["missing"] is not None and not is_trees:
        raise InputError("--missing is for XGBoost; leave it out")
    if cutoff is not None:
        if shared["threshold"] is not None or shared["bounds"] or shared["groups"]:
            raise InputError(
                "--threshold, --bounds and --group do not apply to a scorecard; leave them out"
            )
        model = scorecard_with(
            source, cutoff, None, classes or ["declined", "approved"], not no_unseen, table
        )
        checked = (
            "Read from the table"
            if is_table
            else "It agrees with the scorecard on probes of every bin"
        )
    elif is_trees:
        if shared.pop("bounds"):
            raise InputError("trees take any number, so they have no bounds; leave out --bounds")
        boosted = boosted_from(source, given["threshold"], given["missing"])
        frame = (
            None if data is None else _frame(boosted, data, table, given["target"], given["inputs"])
        )
        model = from_xgboost(
            source, frame, classes=classes, missing=given["missing"], unseen=not no_unseen, **shared
        )
        rows = "" if frame is None else f"{plural(len(frame), 'row')}, and on "
        checked, data = f"It agrees with XGBoost on {rows}probes", None
    elif type(source).__module__.startswith("statsmodels."):
        model = from_statsmodels(source, **shared)
        checked = "It agrees with the estimator on the data stored in it, and on probes"
    else:
        pipeline = Pipeline(source, given["threshold"])
        if data is None:
            raise InputError("the bounds come from the data; give --data TABLE")
        frame = _frame(pipeline, data, table, given["target"], given["inputs"])
        model = from_sklearn(source, frame, unseen=not no_unseen, **shared)
        checked, data = (
            f"It agrees with the estimator on {plural(len(frame), 'row')}, and on probes",
            None,
        )
    save_model(model, output)
    labels = " or ".join(map(literal, model.classes))
    say(f"Wrote {escaped(output)}: {plural(len(model.features), 'feature')}, {labels}.")
    say(
        f"{checked}.{' --data was not needed.' if data else ''} 'xlcverify show' prints its domains."
    )
    return 0
