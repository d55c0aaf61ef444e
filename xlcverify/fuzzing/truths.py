"""Which reference has the right answers for a case."""

from collections.abc import Sequence

from xlcverify.fuzzing.block_reference import BlockTruth
from xlcverify.fuzzing.excluding_reference import ExcludingTruth
from xlcverify.fuzzing.general_reference import GeneralTruth
from xlcverify.fuzzing.reference import BinaryTruth, Entry


def has_blocks(document: Entry) -> bool:
    return bool(document.get("joint") or document.get("exclude"))


def truth_of(document: Entry, cells: Sequence[str | None]) -> BinaryTruth | GeneralTruth:
    if "trees" in document and document.get("exclude"):
        return ExcludingTruth(document, cells)
    if has_blocks(document):
        return BlockTruth(document, cells)
    is_general = len(document["classes"]) > 2 or "trees" in document
    return (GeneralTruth if is_general else BinaryTruth)(document, cells)
