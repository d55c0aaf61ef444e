"""Turning what was typed into the arguments that Python's functions take."""

from collections.abc import Iterable
from typing import Any

from xlcverify.cli.options import load_given_model
from xlcverify.cli.output import Printer
from xlcverify.support.errors import InputError

_FEATURE_LISTS = ("immutable", "rise_only", "fall_only", "forbid", "no_flip")


class RowArguments:
    """``keywords`` has every option that is not about the model or the printing, under its name."""

    def __init__(
        self,
        *,
        model: str,
        xmap: str | None,
        bounds: tuple[str, ...],
        rows: str,
        json: bool,
        quiet: bool,
        **keywords: Any,
    ) -> None:
        if (keywords.get("overwrite") or keywords.get("resume")) and keywords["output"] is None:
            raise InputError("--overwrite and --resume need -o BUNDLE")
        self.model = load_given_model(model, xmap, bounds)
        self.rows = rows
        self.printer = Printer(json, quiet)
        self.keywords = keywords
        for name in _FEATURE_LISTS:
            if name in keywords:
                keywords[name] = self._some_features(name, keywords[name])
        if "step" in keywords:
            keywords["step"] = self._steps(keywords["step"])

    def feature_list(self, texts: Iterable[str]) -> list[str]:
        """Names separated by commas; a text that is itself a name is taken whole."""
        known = set(self.model.feature_names)
        if self.model.dependence.links:
            from xlcverify.model.view import view_of

            known.update(view_of(self.model).feature_names)
        parts = (part for text in texts for part in ([text] if text in known else text.split(",")))
        return [part if part in known else part.strip() for part in parts if part.strip()]

    def _some_features(self, name: str, texts: tuple[str, ...]) -> list[str]:
        if not all(self.feature_list([text]) for text in texts):  # An unset variable must not pass.
            flag = f"--{name.replace('_', '-')}"
            raise InputError(f"{flag} names no feature; give one, or leave it out")
        return self.feature_list(texts)

    def _steps(self, texts: tuple[str, ...]) -> dict[str, str] | None:
        """A size without a name is for every numeric feature that has none of its own."""
        given = {name: size for name, _, size in (text.rpartition("=") for text in texts)}
        if len(given) < len(texts):
            raise InputError("--step: give each feature once, as in income=100")
        numeric = (f.name for f in self.model.features if f.kind not in ("categorical", "text"))
        return (dict.fromkeys(numeric, given.pop("")) if "" in given else {}) | given or None
