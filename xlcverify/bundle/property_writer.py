"""Writing a bundle of properties, so that a run which dies never looks finished.

As with rows, ``unfinished.json`` comes first and the manifest last. Such a run cannot be resumed.
"""

import hashlib
import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from xlcverify._version import __version__
from xlcverify.bundle.checking import Opinion, check_property_files
from xlcverify.bundle.folder import FORMAT, MODEL, BundleFolder, other_model_name, write_text
from xlcverify.bundle.joined_checker import checker_source
from xlcverify.bundle.property_lines import PropertyChecker, overruled_proof, property_lines
from xlcverify.bundle.report import names_of, write_report
from xlcverify.bundle.writer import software_versions
from xlcverify.checker.page import REPORT_VERSION
from xlcverify.checker.property_bundle import (
    FIRST_VERSION_WITH_PROPERTIES,
    PROPERTY_FILES,
)
from xlcverify.formats.files import file_errors
from xlcverify.formats.models.writer import model_text
from xlcverify.model.classifier import Model
from xlcverify.results.proof import Proof
from xlcverify.support.errors import InputError
from xlcverify.tasks.settings import Settings

_log = logging.getLogger(__name__)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _tell_of_doubt(number: int, opinion: Opinion) -> None:
    outlook = "may end as unconfirmed"
    if opinion.effort is not None:
        outlook = f"will end as unconfirmed unless it is given about --effort {opinion.effort}"
    _log.warning(
        "the standalone checker could not confirm property %d (%s). It found nothing false "
        "there, and the oracle's verdict stands, but a recheck of the bundle %s",
        number,
        opinion.doubt,
        outlook,
    )


class PropertyBundle:
    """The bundle in the folder that the settings name. ``others`` are compared with the model."""

    def __init__(self, model: Model, others: Sequence[Model], settings: Settings) -> None:
        assert settings.output is not None
        self._folder = BundleFolder(settings.output)
        self._settings = settings
        self._model_text = model_text(model)
        self._names = names_of(model)
        self._other_texts = {_digest(text): text for text in map(model_text, others)}
        self._sentences: list[str] = []

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Hold the folder for this run."""
        with self._folder.locked():
            with file_errors(self._folder.path, "write"):
                self._prepare()
            yield

    def _prepare(self) -> None:
        folder, contents = self._folder, self._folder.survey()
        if contents.files and not self._settings.overwrite:
            state = "a finished" if contents.marker is None else "an unfinished"
            raise InputError(
                f"{folder.name} holds {state} bundle; "
                "give --overwrite (overwrite=True in Python) to replace it, or another folder"
            )
        run = {"release": __version__, "model": _digest(self._model_text)}
        folder.begin(contents, run | {"rows": None, "options": {}})
        folder.remove(contents.drafts)
        write_text(folder.path / MODEL, self._model_text)
        for digest, text in self._other_texts.items():
            write_text(folder.path / other_model_name(digest), text)

    def _checker(self) -> PropertyChecker:
        path = self._folder.path
        with file_errors(path):
            others = {own: (path / other_model_name(own)).read_bytes() for own in self._other_texts}
            return PropertyChecker((path / MODEL).read_bytes(), others)

    def stored(self, proofs: Iterable[Proof]) -> Iterator[Proof]:
        """Each proof as it was stored, once the checker has seen it. Taking the last finishes the bundle."""
        checker = self._checker() if self._settings.recheck else None
        for number, proof in enumerate(proofs, 1):
            yield self._store(proof, number, checker)
        with file_errors(self._folder.path, "write"):
            self._finish()

    def _store(self, proof: Proof, number: int, checker: PropertyChecker | None) -> Proof:
        lines = property_lines(proof, number)
        if checker is not None:
            opinion = checker.opinion(proof, lines, self._settings.timeout)
            if opinion.objection is not None:
                proof = overruled_proof(proof, opinion.objection)
                lines = property_lines(proof, number)
            if opinion.doubt is not None:
                _tell_of_doubt(number, opinion)
        with file_errors(self._folder.path, "write"):
            for name, line in zip(PROPERTY_FILES, lines, strict=True):
                with (self._folder.path / name).open("ab") as stream:
                    stream.write(line)
                    stream.flush()
                    os.fsync(stream.fileno())
        self._sentences.append(proof.property)
        return proof

    def _finish(self) -> None:
        path = self._folder.path
        manifest = {
            "format": FORMAT,
            "version": FIRST_VERSION_WITH_PROPERTIES,
            "properties": self._sentences,
            "versions": software_versions(),
            "names": self._names,
            "report_version": REPORT_VERSION,
        }
        write_text(path / "check.py", checker_source())
        fingerprint = write_report(path, manifest)
        manifest["files"] = self._folder.hashes()
        if self._settings.recheck:
            check_property_files(path, manifest, fingerprint)
        self._folder.finish(manifest)
