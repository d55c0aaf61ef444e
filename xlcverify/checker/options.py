"""The manifest's options say what was asked, and every record answers just that.

The report words its claims from the options: "at least 0.95", "rather than B", "uniform". So they
are claims too. Each must make sense for the model, and agree with every record, whose own claims
the parts above confirm.
"""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction

from xlcverify.checker.actions import CONSTRAINT_KEYS
from xlcverify.checker.arithmetic import exact
from xlcverify.checker.binary import BinaryRow
from xlcverify.checker.findings import (
    MALFORMED,
    UNCONFIRMED,
    Record,
    need,
    only_keys,
    typed,
    typed_list,
    typed_or_null,
)
from xlcverify.checker.labels import may_be_read_as, spelling_key
from xlcverify.checker.marginals import Marginals
from xlcverify.checker.model import Model, Row
from xlcverify.checker.reasons import possible_reasons, shortfalls
from xlcverify.checker.records import WORK_UNDONE
from xlcverify.checker.selection import Selection

READING_OPTIONS = ("id_column", "decimal", "encoding", "sheet", "missing_text")
COMMON_OPTIONS = {"forbid", "max_size", "timeout", "strict_domain", "selection", *READING_OPTIONS}
DISTRIBUTION_OPTIONS = {"distribution", "distribution_sha256"}
LATER_POLICY_OPTIONS = {"no_flip", "unused"}
FIRST_VERSION_WITH_LATER_POLICIES = 3


class Options:
    """What every bundle's options say. `known` grows with the keys that have been checked."""

    def __init__(self, stated: Record, model: Model, version: int) -> None:
        self.stated = stated
        self.known = set(COMMON_OPTIONS)
        self.strict_domain = typed(stated["strict_domain"], bool)
        self.reading = {key: typed(stated[key], str) for key in READING_OPTIONS if key in stated}
        need(self.reading.get("decimal", ".") in (".", ","), "decimal: unknown", MALFORMED)
        self.selection = None
        if "selection" in stated:
            self.selection = Selection(typed(stated["selection"], str))

        self.forbid = typed_list(stated["forbid"], str)
        self.no_flip = typed_list(stated.get("no_flip", []), str)
        self.unused = typed_list(stated.get("unused", []), str)
        self.check_names_in_policies(model, version)
        self.max_size = typed_or_null(stated["max_size"], int)
        need(self.max_size is None or self.max_size >= 0, "options: max_size is below 0")

        self.only_class: str | None = None
        self.exports_proofs = False
        self.versus = None
        if "versus" in stated:
            need(version > 1, "options: version 1 has no versus", MALFORMED)
            self.versus = typed(stated["versus"], str)
            self.known.add("versus")

    def check_names_in_policies(self, model: Model, version: int) -> None:
        """Each is a feature, or is said to be `unused` and is no column of the model in any spelling."""
        for key in sorted(LATER_POLICY_OPTIONS & self.stated.keys()):
            is_known = version >= FIRST_VERSION_WITH_LATER_POLICIES
            need(is_known, f"options: version {version} has no {key}", MALFORMED)
            need(self.stated[key], f"options: {key} is empty", MALFORMED)
            self.known.add(key)
        for key, names in (("forbid", self.forbid), ("no_flip", self.no_flip)):
            for name in names:
                is_found = model.has_feature(name) or name in self.unused
                need(is_found, f"options: {key} names {name!r}, which is no feature")
        spellings = set(map(spelling_key, model.column_names))
        for name in self.unused:
            is_a_column = spelling_key(name) in spellings
            is_used = is_a_column or model.has_feature(name)
            need(not is_used, f"options: {name!r} is said to be unused, and the model has it")
            is_named = name in self.forbid or name in self.no_flip
            need(is_named, f"options: {name!r} is said to be unused, and no policy names it")
            reason = f"options: {name!r} is one name, and reads as several or as another"
            need(not may_be_read_as(name, spellings), reason, UNCONFIRMED)

    def check_question(self, result: Record) -> None:
        need(result.get("versus") == self.versus, "options: versus is not the record's")
        if "no_flip" in result:
            is_as_asked = self.no_flip and result["no_flip"]["features"] == self.no_flip
            need(is_as_asked, "options: no_flip is not the record's")
        else:
            need(not self.no_flip or result["verdict"] != "certified", WORK_UNDONE)

    def check_record(self, row: Row, result: Record) -> None:
        is_selected = self.selection is None or result["row"] in self.selection
        need(is_selected, "options: the selection leaves this row out")
        is_within = not (
            self.strict_domain and (row.widened_domains() or row.model.is_excluded(row.cells))
        )
        need(is_within, "options: strict_domain, and the row is beyond the bounds")
        self.check_question(result)

    def check_distribution(self, table: Marginals | None) -> None:
        """A table is never called uniform, and the other way round."""
        name = typed_or_null(self.stated["distribution"], str)
        check_table(self.stated["distribution_sha256"], table, "distribution")
        if table is None:
            need(name in (None, "uniform"), "distribution.json is not in the manifest", MALFORMED)
        else:
            is_named = name is not None and name.startswith("marginals of ")
            need(is_named, "options: the distribution is a table's marginals")
        self.known |= DISTRIBUTION_OPTIONS

    def check_same_distribution(self, result: Record) -> None:
        if self.stated.get("distribution") is None:
            has_none = result.keys().isdisjoint(DISTRIBUTION_OPTIONS)
            need(has_none, "options: no precision was asked for")
            return
        for key in sorted(DISTRIBUTION_OPTIONS):
            need(result.get(key) == self.stated[key], f"options: {key} is not the record's")

    def check_no_key_is_unknown(self) -> None:
        only_keys(self.stated, self.known, UNCONFIRMED)


def check_table(fingerprint: object, table: Marginals | None, role: str) -> None:
    if table is None:
        need(fingerprint is None, f"{role}.json is not in the manifest", MALFORMED)
    else:
        need(fingerprint == table.fingerprint, f"options: {role}_sha256 is not that of {role}.json")


class CertifyOptions(Options):
    def __init__(
        self, stated: Record, model: Model, version: int, tables: Mapping[str, Marginals]
    ) -> None:
        super().__init__(stated, model, version)
        self.exports_proofs = typed(stated["export_proofs"], bool)
        self.known.add("export_proofs")
        self.delta = None
        if "delta" in stated:
            self.delta = exact(stated["delta"])
            need(
                stated["minimal"] in ("local", "subset", "smallest"), "minimal: unknown", MALFORMED
            )
            self.check_distribution(tables.get("distribution.json"))
            self.known |= {"delta", "minimal"}

    def check_record(self, row: Row, result: Record) -> None:
        super().check_record(row, result)
        need("reasons" not in result, "options: they are not those of reasons")
        has_paxp = isinstance(row, BinaryRow) and "explanation" in result
        need(has_paxp == (self.delta is not None), "options: a delta and a PAXp go together")
        self.check_same_distribution(result)
        if self.delta is not None:
            need(exact(result["delta_exact"]) == self.delta, "options: delta is not the record's")
            is_as_asked = result["minimal"] == self.stated["minimal"]
            proved = typed(result["proved_minimal"], bool)
            need(proved == is_as_asked, "options: minimal is not the record's")


class ReasonsOptions(Options):
    def __init__(
        self, stated: Record, model: Model, version: int, tables: Mapping[str, Marginals]
    ) -> None:
        super().__init__(stated, model, version)
        need(not has_policies(stated), "options: reasons have no policies")
        self.top = typed(stated["top"], int)
        need(self.top > 0, "options: top is below 1")
        self.rank = stated["rank"]
        self.only_class = typed_or_null(stated["class"], str)
        self.has_wording = typed_or_null(stated["wording"], str) is not None
        self.reference = tables.get("reference.json")
        check_table(stated["reference_sha256"], self.reference, "reference")
        fits = (self.rank == "shortfall") == (self.reference is not None)
        need(fits, "options: a reference goes with the rank shortfall, and no other")
        self.check_distribution(tables.get("distribution.json"))
        self.steps = read_step_options(stated["steps"], model)
        self.known |= {"top", "rank", "class", "wording", "reference_sha256", "steps"}
        self.known |= set(CONSTRAINT_KEYS)

    def check_record(self, row: Row, result: Record) -> None:
        super().check_record(row, result)
        need("reasons" in result, "options: they are those of reasons")
        need(result["top"] == self.top, "options: top is not the record's")
        is_as_asked = result["rank"] == self.rank or self.falls_back_to_gaps(row, result)
        need(is_as_asked, "options: rank is not the record's")
        need(self.only_class in (None, row.prediction), "options: class is not the prediction")
        self.check_same_distribution(result)
        has_reference = typed_or_null(result.get("reference"), str) is not None
        need(
            has_reference == (self.reference is not None), "options: reference is not the record's"
        )

        for reason in result["reasons"]:
            words = [typed_or_null(reason[key], str) for key in ("code", "text")]
            need(self.has_wording or not any(words), "options: no wording was given")
        action = result["action"]
        for key in CONSTRAINT_KEYS:
            need(action[key] == self.stated[key], f"options: {key} is not the record's")
        for name in action["steps"].keys() & self.steps.keys():
            is_as_asked = exact(action["steps"][name]) == self.steps[name]
            need(is_as_asked, "options: a step is not the record's")

    def falls_back_to_gaps(self, row: Row, result: Record) -> bool:
        """A row is ranked by gap if its FFA was not found, or if no feature falls short."""
        if result["rank"] != "gap":
            return False
        if self.rank == "ffa":
            return bool(result["verdict"] != "certified")
        if self.rank != "shortfall":
            return False
        assert isinstance(row, BinaryRow)
        scores = shortfalls(row, self.reference)
        return all(scores[name] <= 0 for name in possible_reasons(row))


def read_step_options(stated: object, model: Model) -> dict[str, Fraction]:
    """The whole multiples of p/q are those of p, so that is an integer feature's step."""
    steps = {}
    for name, text in typed(stated, dict).items():
        is_integer = model.is_whole_number(name)
        size = exact(text)
        need(is_integer is not None and size > 0, "options: a step is not valid")
        steps[name] = Fraction(size.numerator) if is_integer else size
    return steps


def has_policies(stated: object) -> bool:
    options = typed(stated, dict)
    has_names = bool(options.get("forbid") or options.get("no_flip"))
    return has_names or options.get("max_size") is not None


def has_later_policies(options: Record) -> bool:
    return not LATER_POLICY_OPTIONS.isdisjoint(options)


def read_options(
    stated: object, model: Model, version: int, tables: Mapping[str, Marginals]
) -> Options:
    options = typed(stated, dict)
    if "rank" not in options:
        return CertifyOptions(options, model, version, tables)
    need(version > 1, "options: version 1 has no reasons", MALFORMED)
    return ReasonsOptions(options, model, version, tables)
