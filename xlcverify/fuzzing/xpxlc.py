"""A checkout of xpxlc, the reference tool, as a target. It lists every AXp of one instance a run."""

import re
import shutil
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

from xlcverify.formats.files import display_name
from xlcverify.fuzzing.outside import Outside, run_program
from xlcverify.fuzzing.specimen import Specimen
from xlcverify.fuzzing.trial import InapplicableError
from xlcverify.support.errors import InputError
from xlcverify.support.numbers import format_number

_PLAIN = re.compile(r"-?[0-9]+(\.[0-9]+)?")


def _plain(text: str) -> str:
    """It reads only plain decimals."""
    if not _PLAIN.fullmatch(written := format_number(Fraction(text))):
        raise InapplicableError
    return written


@dataclass(frozen=True)
class Xpxlc(Outside):
    checkout: Path
    name = "xpxlc"
    supports = ("categorical",)

    @property
    def arguments(self) -> tuple[str, ...]:
        return "--xpxlc", str(self.checkout)

    def prepare(self) -> None:
        if not (self.checkout / "scripts" / "xpxlc").is_file():
            raise InputError(
                f"{display_name(self.checkout)} has no scripts/xpxlc; give a checkout of expxlc"
            )
        if shutil.which("perl") is None:
            raise InputError("xpxlc needs Perl; install it")

    def answer(self, specimen: Specimen, folder: Path, seconds: float) -> list[dict[str, Any]]:
        features, names, scripts = specimen.features, specimen.names, self.checkout / "scripts"
        if (
            specimen.document.get("tie") == "positive"
            or len(specimen.document["classes"]) > 2
            or any(
                entry["kind"] != "categorical" or entry.keys() & {"other", "missing"}
                for entry in features
            )
        ):
            raise InapplicableError
        tables = [entry["weights"] for entry in features]
        lines = [len(names), _plain(specimen.document["bias"]), 0, len(names)]
        lines += [" ".join([str(len(t)), *map(_plain, t.values())]) for t in tables]
        (model := folder / "model.xlc").write_text("".join(f"{line}\n" for line in lines))
        records = []
        for number, row in enumerate(specimen.rows, 1):
            places = (list(table).index(cell) for table, cell in zip(tables, row, strict=True))
            (instance := folder / "row.inst").write_text(
                "".join(f"{line}\n" for line in (len(names), *places, 0))
            )
            command = ["perl", f"-I{scripts}", "--", str(scripts / "xpxlc"), "-x", "-w"]
            output = run_program([*command, "-f", str(model), "-i", str(instance)], folder, seconds)
            sets = [
                [names[int(place)] for place in re.findall(r"\bv([0-9]+)=", line)]
                for line in output.read_text().splitlines()
                if line.startswith("Expl")
            ]
            records.append({"row": number, "explanations": sets, "complete": True})
        return records
