import re
import warnings
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import click

from xlcverify.api.dependence import Declaring
from xlcverify.api.importing import (
    import_pipeline,
    import_results,
    import_text,
    import_trees,
    lightgbm_trees,
    xgboost_trees,
)
from xlcverify.api.model_files import Rule, about, import_stored, read_stored
from xlcverify.api.scorecards import scorecard_with
from xlcverify.cli import options, paths
from xlcverify.cli.streams import complain, say
from xlcverify.formats.conditions.names import QUOTED, between_commas, unquoted
from xlcverify.formats.files import STDIN, file_errors, open_binary
from xlcverify.formats.models.estimators import load_estimator
from xlcverify.formats.models.kinds import StoredKind, stored_kind
from xlcverify.formats.models.loading import format_suffix, load_model, save_model
from xlcverify.formats.tables.decimals import Mark
from xlcverify.formats.tables.row_files import TableOptions, read_rows
from xlcverify.importers import fidelity
from xlcverify.importers.data_files import read_data
from xlcverify.importers.dependence.declarations import Declarations
from xlcverify.importers.interpret import pipeline_of
from xlcverify.importers.lightgbm.files import is_lightgbm_file
from xlcverify.importers.mlflow import files_of, flavour_of
from xlcverify.importers.optbinning import is_card
from xlcverify.importers.text.data_files import read_documents
from xlcverify.importers.text.layout import reads_text
from xlcverify.importers.text.pipeline import TextPipeline
from xlcverify.importers.trees.classifier import TreeClassifier
from xlcverify.importers.trees.libraries import ends_in_trees, of_estimator
from xlcverify.importers.xgboost.booster_files import is_booster_file
from xlcverify.model.classifier import Model
from xlcverify.model.text.feature import TextDomain
from xlcverify.support.errors import ImportNotice, InputError
from xlcverify.support.text import escaped, literal, plural, quoted

_TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet")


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


def _formulas(texts: tuple[str, ...]) -> dict[str, str]:
    formulas = {}
    for text in texts:
        found = re.fullmatch(rf"\s*({QUOTED}|[^=]+?)\s*=(.+)", text, re.DOTALL)
        if found is None or unquoted(found[1]) in formulas:
            raise InputError(
                f"--derive: cannot use {quoted(text)}; give each once, as in 'burden = debt / pay'"
            )
        formulas[unquoted(found[1])] = found[2].strip()
    return formulas


def _is_model_file(path: str) -> bool:
    suffix = format_suffix(path)
    if suffix != ".json" or not Path(path).is_file():
        return suffix in (".xlc", ".cnbc")
    with open_binary(path) as stream, file_errors(path):
        return re.search(rb'"format"\s*:\s*"xlcverify-model"', stream.read()) is not None


def _is_booster_file(path: str) -> bool:
    if format_suffix(path) in (".json", ".ubj"):
        return True
    with open_binary(path) as stream:
        return is_booster_file(stream.peek(64)[:64])


@dataclass(frozen=True, kw_only=True)
class _Import:
    """The command's arguments. Each kind of source gives a model, and a sentence on its check."""

    estimator: str
    data: str | None
    threshold: float | None
    cutoff: str | None
    classes: str | None
    missing: float | None
    inputs: str | None
    bounds: tuple[str, ...]
    group: tuple[str, ...]
    link: tuple[str, ...]
    exclude: tuple[str, ...]
    derive: tuple[str, ...]
    no_unseen: bool
    target: str | None
    text_column: str | None
    text_domain: TextDomain | None
    allow_pickle: bool
    trust: tuple[str, ...]
    decimal: Mark | None
    encoding: str | None
    sheet: str | None
    missing_text: str | None

    @property
    def table(self) -> TableOptions:
        return TableOptions(None, self.decimal, self.encoding, self.sheet, self.missing_text)

    @property
    def labels(self) -> list[str] | None:
        return self.classes.split(",") if self.classes else None

    @property
    def last_step(self) -> Declaring:
        links = tuple(tuple(map(unquoted, between_commas(text))) for text in self.link)
        declarations = Declarations(links, self.exclude, _formulas(self.derive))
        return Declaring(declarations, by_command=True, options=self.table)

    def run(self) -> tuple[Model, str]:
        kind = stored_kind(self.estimator)
        if kind is None:
            return self._model_file() if _is_model_file(self.estimator) else self._saved()
        with about(kind, self.estimator):
            if kind != "MLflow folder":
                return self._stored(kind)
            flavour = flavour_of(self.estimator)
            inner = replace(self, estimator=str(flavour.path))
            return inner._stored("ONNX file") if flavour.name == "onnx" else inner._saved()

    def _model_file(self) -> tuple[Model, str]:
        for_estimators = (self.threshold, self.cutoff, self.classes, self.missing, self.inputs)
        is_given = (self.group, self.no_unseen, self.text_column, self.text_domain)
        if any(value is not None for value in for_estimators) or any(is_given):
            raise InputError(
                "a model file takes only --link, --exclude, --derive, --bounds and --data; "
                "for the other options, import the estimator again"
            )
        if not (self.last_step.declarations or self.data):
            raise InputError(
                f"{quoted(self.estimator)} is a model file already; use it as it is, "
                "or add to it with --link, --exclude or --derive"
            )
        model = load_model(self.estimator, bounds=options.parse_bounds(self.bounds))
        checked = (
            "It was held against the data" if self.data else "It was not held against any data"
        )
        return self.last_step.with_table(model, self.data), checked

    def _stored(self, kind: StoredKind) -> tuple[Model, str]:
        if self.missing is not None or self.inputs or self.text_column or self.text_domain:
            raise InputError(
                "--missing, --inputs, --text-column and --text-domain do not apply to it; leave them out"
            )
        rule = Rule(cutoff=self.cutoff, threshold=self.threshold, classes=self.labels)
        stored, frame = read_stored(kind, self.estimator, rule), None
        if self.data is not None:
            frame = read_data(self.data, stored, self.table, self.target, None)
        imported, evaluator = import_stored(
            kind,
            stored,
            frame,
            bounds=options.parse_bounds(self.bounds),
            groups=_groups(self.group),
            unseen=not self.no_unseen,
        )
        checked = "probes" if self.data is None else self._check_file(imported, self.data)
        source = f"{evaluator} on the {kind}" if evaluator else f"xlcverify's own run of the {kind}"
        model = self.last_step.after_import(imported, self.data)
        return model, f"It agrees with {source}, on {checked}"

    def _saved(self) -> tuple[Model, str]:
        if Path(self.estimator).is_file() and is_lightgbm_file(self.estimator):
            return self._lightgbm_file()
        suffix = format_suffix(self.estimator)
        is_table = suffix in _TABLES or (suffix == ".json" and self.cutoff is not None)
        is_file = is_table or _is_booster_file(self.estimator)
        source: Any = self.estimator
        if not is_file:
            source = load_estimator(source, allow_pickle=self.allow_pickle, trust=self.trust)
        is_scorecard = is_table or is_card(source)
        if is_scorecard != (self.cutoff is not None):
            raise InputError(
                "a scorecard needs --cutoff, and any other estimator takes --threshold instead"
            )
        has_text = not is_file and reads_text(source)
        if not has_text and (self.text_column or self.text_domain):
            raise InputError(
                "--text-column and --text-domain are for a pipeline that takes documents; leave them out"
            )
        if is_file and not is_scorecard:
            return self._trees(xgboost_trees(source, self.threshold, self.missing))
        if not (is_scorecard or has_text) and ends_in_trees(source):
            return self._trees(of_estimator(source, self.threshold, self.missing))
        if self.missing is not None:
            raise InputError("--missing is for XGBoost; leave it out")
        if is_scorecard:
            return self._scorecard(source, is_table=is_table)
        if type(source).__module__.startswith("statsmodels."):
            return self._statsmodels(source)
        return self._text(source) if has_text else self._pipeline(source)

    def _without_data(self, checked: str) -> str:
        return f"{checked}. --data was not needed" if self.data else checked

    def _scorecard(self, source: Any, *, is_table: bool) -> tuple[Model, str]:
        if self.threshold is not None or self.bounds or self.group:
            raise InputError(
                "--threshold, --bounds and --group do not apply to a scorecard; leave them out"
            )
        labels = self.labels or ["declined", "approved"]
        data = self.data if is_table else None
        model = scorecard_with(source, self.cutoff, data, labels, not self.no_unseen, self.table)
        for_data = replace(self.table, sheet=None)  # The sheet is the card's.
        last_step = replace(self.last_step, options=for_data)
        model = last_step.after_scorecard(model, self._data_to_read_again())
        if is_table:
            return model, "Read from the table" + (", and it scores the data" if data else "")
        return model, "It agrees with the scorecard on probes of every bin"

    def _data_to_read_again(self) -> str | None:
        """A pipe cannot be."""
        is_file = self.data is not None and self.data != STDIN and Path(self.data).is_file()
        return self.data if is_file else None

    def _statsmodels(self, source: Any) -> tuple[Model, str]:
        model = import_results(
            source,
            None,
            self.last_step,
            threshold=self.threshold,
            bounds=options.parse_bounds(self.bounds),
            groups=_groups(self.group),
            classes=self.labels,
        )
        checked = "It agrees with the estimator on the data stored in it, and on probes"
        return model, self._without_data(checked)

    def _check_file(self, imported: fidelity.Imported, data: str) -> str:
        """The file is read once more, as ``explain`` will read it. A pipe cannot be."""
        if self._data_to_read_again():
            rows = read_rows(data, imported.model, self.table, keep_empty=False)
            fidelity.check_file(imported, rows)
        return f"{plural(len(imported.sample), 'row')}, and on probes"

    def _lightgbm_file(self) -> tuple[Model, str]:
        if (
            self.cutoff is not None
            or self.missing is not None
            or self.text_column
            or self.text_domain
        ):
            raise InputError(
                "--cutoff, --missing, --text-column and --text-domain do not apply to LightGBM; leave them out"
            )
        return self._trees(lightgbm_trees(self.estimator, self.threshold, None))

    def _trees(self, trees: TreeClassifier) -> tuple[Model, str]:
        if self.bounds:
            raise InputError("trees take any number, so they have no bounds; leave out --bounds")
        frame = None
        if self.data is not None:
            frame = read_data(self.data, trees, self.table, self.target, self.inputs)
        imported = import_trees(
            trees,
            frame,
            classes=self.labels,
            groups=_groups(self.group),
            unseen=not self.no_unseen,
        )
        checked = "probes" if self.data is None else self._check_file(imported, self.data)
        model = self.last_step.after_import(imported, self.data)
        return model, f"It agrees with {trees.library} on {checked}"

    def _text(self, source: Any) -> tuple[Model, str]:
        pipeline = TextPipeline(source, self.threshold)
        if self.data is None:
            raise InputError("the import is checked on documents; give --data TABLE")
        frame = read_documents(self.data, pipeline, self.table, self.text_column, self.inputs)
        model = import_text(
            pipeline,
            frame,
            text_domain=self.text_domain,
            bounds=options.parse_bounds(self.bounds),
            groups=_groups(self.group),
            unseen=not self.no_unseen,
        )
        model = self.last_step.without_data(model)
        rows = plural(len(frame), "row")
        return model, f"It agrees with the estimator on the terms of {rows}, and on probes"

    def _pipeline(self, source: Any) -> tuple[Model, str]:
        pipeline = pipeline_of(source, self.threshold)
        if self.data is None:
            raise InputError("the bounds come from the data; give --data TABLE")
        imported = import_pipeline(
            pipeline,
            read_data(self.data, pipeline, self.table, self.target, self.inputs),
            bounds=options.parse_bounds(self.bounds),
            groups=_groups(self.group),
            unseen=not self.no_unseen,
        )
        checked = self._check_file(imported, self.data)
        model = self.last_step.after_import(imported, self.data)
        return model, f"It agrees with the estimator on {checked}"


@click.command(
    "import",
    epilog="ESTIMATOR is a skops file, a pickle or joblib file, XGBoost's JSON or UBJSON, "
    "LightGBM's text, a table of points, a PMML or ONNX file, an MLflow model's folder, "
    "or a model file to add links, exclusions or derived columns to.",
)
@click.argument("estimator", type=paths.Reads(files_of))
@click.option(
    "--data",
    type=paths.INPUT,
    metavar="TABLE",
    help="Rows like those that it was fitted on. They give the bounds.",
)
@click.option(
    "-o",
    "--output",
    type=paths.OUTPUT,
    required=True,
    metavar="MODEL",
    help="The model file to write.",
)
@click.option(
    "--threshold",
    type=float,
    metavar="P",
    help="Predict the second class from this probability up.",
)
@click.option(
    "--cutoff",
    metavar="POINTS",
    help="For a scorecard or a PMML regression: the least total that gets the second class.",
)
@click.option(
    "--classes",
    metavar="A,B",
    help="The labels, for XGBoost, LightGBM, statsmodels or a scorecard (declined,approved).",
)
@click.option(
    "--missing",
    type=float,
    metavar="CODE",
    help="For XGBoost's own files: the number that means missing.",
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
@click.option(
    "--link",
    multiple=True,
    metavar="COL,COL",
    help="Columns that take only the combinations in the data. Repeatable.",
)
@click.option(
    "--exclude",
    multiple=True,
    metavar="CONDITIONS",
    help="What no row is like, as in 'a = x and b > 3'. Repeatable.",
)
@click.option(
    "--derive",
    multiple=True,
    metavar="COL=FORMULA",
    help="A column that is computed from others. Repeatable.",
)
@options.flag("--no-unseen", help="Leave categories that were never seen out of the domain.")
@click.option(
    "--target", metavar="COLUMN", help="A column to skip, if the estimator has no column names."
)
@click.option(
    "--text-column", metavar="COLUMN", help="The column of documents, if it is not called text."
)
@click.option(
    "--text-domain",
    type=click.Choice(["deletions", "counts"]),
    help="Words can only be deleted (the default), or take any counts.",
)
@options.flag("--allow-pickle", help="Load a pickle or joblib file, which runs any code in it.")
@click.option(
    "--trust", multiple=True, metavar="TYPE", help="A type that a skops file may hold. Repeatable."
)
@options.table_options
@options.missing_text
def command(output: str, **given: Any) -> int:
    """Turn a fitted estimator or a scorecard into an exact model, and check it."""
    arguments = _Import(**given)
    with warnings.catch_warnings(record=True, action="always", category=ImportNotice) as notices:
        model, checked = arguments.run()
    save_model(model, output)
    labels = " or ".join(map(literal, model.classes))
    say(f"Wrote {escaped(output)}: {plural(len(model.features), 'feature')}, {labels}.")
    say(f"{checked}. 'xlcverify show' prints its domains.")
    for notice in notices:
        if notice.category is ImportNotice:
            complain(f"warning: {notice.message}")
    return 0
