"""A model with joint terms or exclusions, and a row in it.

Its score is a sum over blocks, whose points combine freely. So a set is sufficient exactly if the blocks'
least leads, each with its own features of the set fixed, sum to enough. An exclusion that the row itself
meets does not hold for that row. A feature that nothing ties to another is a block of its own.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import combinations, product
from math import inf

from xlcverify.checker.arithmetic import End
from xlcverify.checker.binary import BinaryModel
from xlcverify.checker.blocks import Block, Exclusion, LeastLead, Part, Region, can_go_below, is_met
from xlcverify.checker.conditions import holds_for_sign, says_just
from xlcverify.checker.feature_specs import ReadWeight
from xlcverify.checker.features import (
    BinnedFeature,
    CategoricalFeature,
    Feature,
    NumericFeature,
    Value,
)
from xlcverify.checker.findings import (
    FALSE,
    MALFORMED,
    Finding,
    Json,
    Record,
    need,
    only_keys,
    typed,
    typed_list,
)
from xlcverify.checker.joint_formulas import (
    JointTerm,
    NoValue,
    columns_read_by,
    formula_form,
    operand_of,
    stored_float,
)
from xlcverify.checker.model import Cells, Model, Outcomes, Row
from xlcverify.checker.several_classes import SeveralClassModel

MOST_BLOCK_FEATURES = 12
MOST_REMEMBERED_LEADS = 4096


def joint_form(spec: Record, weight: ReadWeight) -> Record:
    only_keys(spec, {"formula", "edges", "weights", "offsets", "missing"})
    edges = [stored_float(edge) for edge in typed(spec.get("edges", []), list)]
    form = {"formula": formula_form(spec["formula"]), "edges": edges}
    form["weights"] = [weight(w) for w in typed(spec["weights"], list)]
    zeros = [["0"] * len(w) if isinstance(w, list) else "0" for w in spec["weights"]]
    form["offsets"] = [weight(w) for w in typed(spec.get("offsets", zeros), list)]
    form["missing"] = weight(spec["missing"]) if "missing" in spec else None
    sizes = {len(form["weights"]), len(form["offsets"]), len(edges) + 1}
    need(len(sizes) == 1 and edges == sorted(set(edges)), "a joint term is not valid", MALFORMED)
    return form


def exclusion_test(spec: Json, feature: Feature) -> Record:
    if isinstance(spec, dict) and "not" not in spec:
        only_keys(spec, {"lower", "upper"})
        need(isinstance(feature, NumericFeature), "categories have no order", MALFORMED)
        return {
            key: feature.value_of(spec[key]) if key in spec else None for key in ("lower", "upper")
        }
    if isinstance(spec, dict):
        only_keys(spec, {"not"})
    cells = typed(spec["not"] if isinstance(spec, dict) else spec, list)
    listed = [feature.value_of(cell) for cell in cells]
    may_be_listed = (
        feature.codes if isinstance(feature, NumericFeature) else getattr(feature, "terms", ())
    )
    need(
        all(v is None or v in may_be_listed for v in listed), "an exclusion is not valid", MALFORMED
    )
    return {"listed": listed, "negated": isinstance(spec, dict)}


def exclusions_of(specs: Json, features: Mapping[str, Feature]) -> list[Exclusion]:
    return [
        {name: exclusion_test(test, features[name]) for name, test in spec.items()}
        for spec in typed_list(specs, dict)
    ]


def check_ends_within_limits(
    exclusion: Exclusion, features: Mapping[str, Feature], limits: Mapping[str, Sequence[Json]]
) -> None:
    """Each end has a value that a row can have on both of its sides.

    Otherwise a claim could rest on a part of an outer bin that lies wholly beyond the limits.
    """
    for name in exclusion.keys() & limits.keys():
        feature, test = features[name], exclusion[name]
        if not isinstance(feature, BinnedFeature) or "listed" in test:
            continue
        least, greatest = (
            way * -inf if end is None else feature.grid.first_value(End(end), way, feature.codes).at
            for end, way in zip(limits[name], (1, -1))
        )
        is_lower_within = test["lower"] is None or least < test["lower"] <= greatest
        is_upper_within = test["upper"] is None or least <= test["upper"] < greatest
        need(is_lower_within and is_upper_within, "an exclusion ends beyond the limits", MALFORMED)


class BlockModel(Model):
    """`plain` is the model without the joint terms and the exclusions."""

    def __init__(
        self,
        plain: BinaryModel | SeveralClassModel,
        joints: Sequence[Record],
        exclusions: Sequence[Exclusion],
    ) -> None:
        super().__init__(
            Outcomes(plain.classes, plain.precedence, plain.rounding_error), plain.features
        )
        self.plain = plain
        self.joint_forms = joints
        self.exclusions = exclusions
        self.known_leads: dict[object, LeastLead] = {}
        leaves = [leaf for joint in joints for leaf in columns_read_by(joint["formula"])]
        for leaf in leaves:
            feature = self.features[leaf["column"]]
            is_label = isinstance(feature, CategoricalFeature) and leaf.get("is") in feature.terms
            is_bounded = isinstance(feature, NumericFeature) and not isinstance(
                feature, BinnedFeature
            )
            need(is_label if "is" in leaf else is_bounded, "a formula is not valid", MALFORMED)
        for name in {leaf["column"] for leaf in leaves}.union(*exclusions):
            grid = getattr(self.features[name], "grid", None)
            need(
                grid is None or grid.formats or grid.integer,
                f"{name} takes any rational",
                MALFORMED,
            )

    def leads(self, own: str, rival: str) -> tuple[BinaryModel, int, list[JointTerm]]:
        """A binary model, the sign that makes its score own's lead, and the joint terms of that lead."""
        binary = (
            self.plain if isinstance(self.plain, BinaryModel) else self.plain.against(own, rival)
        )
        sign = 1 if own == binary.classes[1] else -1

        def lead(weight: Json) -> Fraction:
            if isinstance(weight, list):
                return Fraction(weight[self.classes.index(own)] - weight[self.classes.index(rival)])
            return Fraction(sign * weight)

        joints = [
            JointTerm(
                form["formula"],
                [float(edge) for edge in form["edges"]],
                [lead(weight) for weight in form["weights"]],
                [lead(offset) for offset in form["offsets"]],
                None if form["missing"] is None else lead(form["missing"]),
            )
            for form in self.joint_forms
        ]
        return binary, sign, joints

    def values_in(self, cells: Cells) -> dict[str, Value]:
        return {name: feature.read(cells[name]).value for name, feature in self.features.items()}

    def lead_at(self, cells: Cells, own: str, rival: str) -> Fraction:
        binary, sign, joints = self.leads(own, rival)
        columns = {name: operand_of(value) for name, value in self.values_in(cells).items()}
        try:
            joint = sum(term.least(columns) for term in joints)
        except NoValue:
            raise Finding(FALSE, "a joint term has no value at a row or a change") from None
        return Fraction(sign * binary.score(binary.classes[1], cells) + joint)

    def beats(self, cells: Cells, own: str, rival: str) -> bool:
        lead = self.lead_at(cells, own, rival)
        return lead > 0 or (lead == 0 and self.wins_ties(own, rival))

    def predict(self, cells: Cells, among: Collection[str]) -> str:
        for own in among:
            if all(self.beats(cells, own, rival) for rival in among if rival != own):
                return own
        raise Finding(MALFORMED, "no class beats all the others")

    def exclusions_beside(self, cells: Cells) -> list[Exclusion]:
        """Those that these cells do not meet."""
        values = self.values_in(cells)
        return [own for own in self.exclusions if not is_met(own, self.features, values)]

    def is_excluded(self, cells: Cells, row: Cells | None = None) -> bool:
        exclusions = self.exclusions if row is None else self.exclusions_beside(row)
        return any(is_met(own, self.features, self.values_in(cells)) for own in exclusions)

    def versus_row(self, cells: Cells, own: str, rival: str) -> Row:
        return BlockRow(self, cells, own, rival)


def tied_sets(names: Collection[str], ties: Sequence[Collection[str]]) -> list[list[str]]:
    sets = [{name} for name in names]
    for tie in ties:
        joined = set().union(*(own for own in sets if not own.isdisjoint(tie)))
        need(0 < len(joined) <= MOST_BLOCK_FEATURES, "a block is empty or too large", MALFORMED)
        sets = [joined, *(own for own in sets if own.isdisjoint(tie))]
    return [sorted(own) for own in sets]


class BlockRow(Row):
    """One class against a rival. `joined` are the features that something ties, and `gaps` has the others'."""

    def __init__(self, model: BlockModel, cells: Cells, own: str, rival: str) -> None:
        binary, self.sign, joints = model.leads(own, rival)
        super().__init__(binary, cells)
        self.whole_model = model
        self.prediction = own
        self.rival = rival
        self.slack = model.lead_at(cells, own, rival)
        self.keeps_ties = model.wins_ties(own, rival)

        exclusions = model.exclusions_beside(cells)
        read = [{leaf["column"] for leaf in columns_read_by(joint.formula)} for joint in joints]
        self.joined = sorted(set().union(*read, *exclusions))
        self.block_of: dict[str, Block] = {}
        for names in tied_sets(cells, [*read, *exclusions]):
            block = Block(
                {name: self.readings[name].domain for name in names},
                [joint for joint, columns in zip(joints, read) if not columns.isdisjoint(names)],
                [own for own in exclusions if not own.keys().isdisjoint(names)],
                self.sign,
            )
            self.block_of.update(dict.fromkeys(names, block))
        self.gaps = {
            name: reading.above_least if self.sign > 0 else reading.below_greatest
            for name, reading in self.readings.items()
            if name not in self.joined
        }
        self.blocks = list(dict.fromkeys(self.block_of[name] for name in self.joined))
        self.beside_blocks = self.slack - sum(map(self.own_lead, self.blocks))
        self.least_leads: dict[tuple[Block, frozenset[str]], LeastLead] = {}

    def point_in(self, block: Block, changes: Mapping[str, Value] | None = None) -> Region:
        values = {name: self.readings[name].value for name in block.features}
        return {
            name: block.single(name, (changes or {}).get(name, values[name])) for name in values
        }

    def own_lead(self, block: Block) -> Fraction:
        lead = block.floor(self.point_in(block))
        assert lead is not None
        return lead

    def least_lead(self, block: Block, options: Mapping[str, Sequence[Part]]) -> LeastLead:
        """Where some features may take these parts, or keep the row's values as the others do."""
        own = self.point_in(block)
        choices = product(*([own[name], *options.get(name, ())] for name in own))
        return LeastLead(block, (dict(zip(own, parts)) for parts in choices), self.own_lead(block))

    def when_free(self, block: Block, free: frozenset[str]) -> LeastLead:
        """Rows that agree on the rest share it."""
        if (block, free) not in self.least_leads:
            known = self.whole_model.known_leads
            fixed = tuple(
                (name, self.readings[name].value) for name in block.features if name not in free
            )
            domains = (*block.features.values(), *map(id, block.exclusions))
            key = self.prediction, self.rival, fixed, domains
            if key not in known:
                if len(known) >= MOST_REMEMBERED_LEADS:
                    known.clear()
                known[key] = self.least_lead(block, {name: block.parts(name) for name in free})
            self.least_leads[block, free] = known[key]
        return self.least_leads[block, free]

    def is_sufficient(self, fixed: Collection[str]) -> bool:
        lost = sum(gap for name, gap in self.gaps.items() if name not in fixed)
        leads = [
            self.when_free(block, frozenset(block.features).difference(fixed))
            for block in self.blocks
        ]
        return not can_go_below(leads, lost - self.beside_blocks, or_equal=not self.keeps_ties)

    def condition_holds(self, name: str, condition: str) -> bool:
        """In a block, only the row's own value is known to be as good as it."""
        reading = self.readings[name]
        return holds_for_sign(reading, condition, self.sign) and (
            name not in self.joined or says_just(reading, condition)
        )

    def best_sets(
        self, size: int, gains: Mapping[str, Fraction], among: Collection[str]
    ) -> Iterator[set[str]]:
        """If any set of at most this size is enough, one of these is: each choice of joined features,
        filled up with the others that gain most."""
        ranked = sorted(
            (name for name in gains if name in among), key=gains.__getitem__, reverse=True
        )
        joined = [name for name in self.joined if name in among]
        for count in range(min(size, len(joined)) + 1):
            for chosen in combinations(joined, count):
                yield {*chosen, *ranked[: size - count]}
