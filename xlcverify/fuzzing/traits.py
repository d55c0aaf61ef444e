"""What a case asks of an explainer, and which corners it visits."""

from collections.abc import Iterable, Iterator
from fractions import Fraction

from xlcverify.fuzzing.general_reference import GeneralTruth
from xlcverify.fuzzing.reference import MOST_LISTED, BinaryTruth, Truth, subsets
from xlcverify.fuzzing.specimen import Specimen
from xlcverify.fuzzing.truths import has_blocks
from xlcverify.support.errors import InputError
from xlcverify.support.numbers import format_number
from xlcverify.support.text import quoted, suggestion

KINDS = ("categorical", "real", "binned", "piecewise")
IMPLIED = ("binary", "additive")  # Allowed unless they are left out by name.
_KEYS = ("other", "missing", "special", "integer")
TRAITS = (
    *KINDS,
    *_KEYS,
    "float-inputs",
    "tie-positive",
    "out-of-bounds",
    "odd-names",
    "decimals",
    "ratios",
    "extremes",
    "wide",
    "crowded",
    "multi-class",
    "trees",
    "curved",
    "blocks",
    *IMPLIED,
)
_WIDE = 24


def chosen_traits(supports: Iterable[str], without: Iterable[str]) -> frozenset[str]:
    supports, without = list(supports), list(without)
    for trait in (*supports, *without):
        if trait not in TRAITS:
            raise InputError(
                f"unknown trait {quoted(trait)}{suggestion(str(trait), TRAITS)}; "
                f"use {', '.join(TRAITS)}"
            )
    if (chosen := frozenset([*supports, *IMPLIED]) - frozenset(without)).isdisjoint(KINDS):
        raise InputError(f"no kind of feature is supported; allow one of {', '.join(KINDS)}")
    for pair in (("binary", "multi-class"), ("additive", "trees")):
        if chosen.isdisjoint(pair):
            raise InputError(f"no kind of model is supported; allow {' or '.join(pair)}")
    return chosen


def _number_traits(number: Fraction) -> Iterator[str]:
    text = format_number(number)
    if "/" in text:
        yield "ratios"
    elif number.denominator.bit_count() > 1:
        yield "decimals"
    if "e" in text or max(map(len, text.split("/"))) > 12:
        yield "extremes"


def traits_of(specimen: Specimen, truths: Iterable[Truth]) -> set[str]:
    document, features, truths = specimen.document, specimen.features, list(truths)
    labels = (label for f in features if f["kind"] == "categorical" for label in f["weights"])
    found = {
        "float-inputs": any(e.get("inputs", "decimal") != "decimal" for e in (document, *features)),
        "tie-positive": document.get("tie") == "positive",
        "out-of-bounds": any(truth.widened for truth in truths),
        "odd-names": not all(n.isascii() and n.isidentifier() for n in (*specimen.names, *labels)),
        "categorical": any(entry["kind"] == "category" for entry in features),
        "curved": any(entry["kind"] == "curved" for entry in features),
        "blocks": has_blocks(document),
        "special": any("missing_codes" in entry for entry in features),
        "multi-class" if len(document["classes"]) > 2 else "binary": True,
        "trees" if "trees" in document else "additive": True,
        "wide": len(features) > _WIDE,
        "crowded": any(len(truth.active) > MOST_LISTED for truth in truths),
    }
    return {
        *(entry["kind"] for entry in features if entry["kind"] in KINDS),
        *(key for entry in features for key in _KEYS if entry.get(key)),
        *(trait for number in set(specimen.weights()) for trait in _number_traits(number)),
        *(trait for trait, present in found.items() if present),
    }


def corners_of(truth: BinaryTruth | GeneralTruth) -> set[str]:
    """Measured on the row, and not taken from what the generator meant to do."""
    if isinstance(truth, GeneralTruth):
        return {corner for corner, present in truth.corners().items() if present}
    losses = [abs(loss) for loss in truth.losses if loss]
    fixed = subsets(truth.active) if truth.listable else (0, truth.everything)
    nearest, width = min(abs(truth.worst(mask)) for mask in fixed), len(truth.terms)
    found = {
        "positive class": truth.positive,
        "negative class": not truth.positive,
        "score of 0": not truth.score,
        "tie at a worst case": not nearest,
        "near-tie": 0 < nearest < sum(losses) / 2**53,
        "constant prediction": truth.suffices(0),
        "extreme inside a curve": any(term.turns for term in truth.terms),
        "equal gaps": len(set(losses)) < len(losses),
        "zero gap": len(losses) < width,
        "constant term": any(term.least == term.most for term in truth.terms),
        "gaps over 2^64 apart": bool(losses) and max(losses) > min(losses) * 2**64,
        "about 64 features": 60 <= width <= 68,
        "about 128 features": 124 <= width <= 132,
    }
    return {corner for corner, present in found.items() if present}
