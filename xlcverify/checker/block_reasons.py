"""A record of `reasons` in a model with blocks: the ranking, the addition and the suggested change.

A joined feature's gap is how far the lead falls when it alone moves to its worst possible value. A number
that a formula reads is tried only at 33 evenly spaced values, so that its gap is exact too.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import chain

from xlcverify.checker.actions import (
    ACTION_KEYS,
    AllowedLabels,
    AllowedNumbers,
    Hurdle,
    allowed_values,
    rounding_band,
    stated_steps,
    stated_values,
)
from xlcverify.checker.arithmetic import End
from xlcverify.checker.block_models import BlockRow
from xlcverify.checker.blocks import Block, LeastLead, Part, can_go_below
from xlcverify.checker.completeness import NOT_PROVED, certificate_leaves
from xlcverify.checker.features import NumericFeature, Piece, Value
from xlcverify.checker.findings import UNCONFIRMED, Record, need, only_keys, typed, typed_list
from xlcverify.checker.model import FeatureSet, Row
from xlcverify.checker.precision import PRECISION_KEYS
from xlcverify.checker.reasons import REASON_KEYS, REASONS_KEYS, Scores, check_ranking
from xlcverify.checker.records import Entry, check_conditions, check_verdict

GAP_STEPS = 32


def parts_for_a_gap(block: Block, name: str) -> Iterator[Part]:
    feature, is_read = block.features[name], name in block.numbers_read
    yield from (part for part in block.parts(name) if part.ends is None or not is_read)
    if is_read and isinstance(feature, NumericFeature):
        lower, upper = (Fraction(bound) for bound in feature.bounds())
        for step in range(GAP_STEPS + 1):
            spaced = feature.grid.first_value(
                End(lower + (upper - lower) * step / GAP_STEPS), -1, ()
            )
            yield from block.stretch(name, spaced, spaced)


def gaps_of_each_alone(row: BlockRow) -> Scores:
    gaps = dict(row.gaps)
    for name in row.joined:
        block = row.block_of[name]
        own, lead = row.point_in(block), row.own_lead(block)
        floors = (block.floor({**own, name: part}) for part in parts_for_a_gap(block, name))
        gaps[name] = lead - min([lead, *(floor for floor in floors if floor is not None)])
    return gaps


def ffa_from_leaves(row: Row, certificate: Record) -> Scores:
    """An AXp's own path ends at a leaf whose fixed features are sufficient, and so are just that AXp."""
    axps = []
    for fixed, released in certificate_leaves(certificate, len(row.cells)):
        names = set(row.model.names_in(fixed))
        if not row.is_sufficient(names):
            need(not row.is_sufficient(row.cells.keys() - row.model.names_in(released)), NOT_PROVED)
        elif not any(row.is_sufficient(names - {name}) for name in names):
            axps.append(names)
    times = Counter(chain.from_iterable(axps))
    return {name: Fraction(times[name], len(axps)) for name in row.cells}


class BlockChanges:
    """What allowed changes can do. A change *clears* as in "actions", and must leave a possible row."""

    def __init__(self, row: BlockRow, action: Record) -> None:
        self.row = row
        self.allowed = allowed_values(row, action)
        self.known: dict[tuple[Block, frozenset[str]], LeastLead] = {}

    def allowed_parts(self, name: str) -> list[Part]:
        block, allowed = self.row.block_of[name], self.allowed[name]
        if isinstance(allowed, AllowedLabels):
            return [part for part in block.parts(name) if allowed.allows(part.value)]
        found = []
        for ends in (part.ends for part in block.parts(name) if part.ends and allowed.pieces):
            lower = max(End(ends[0]), allowed.pieces[0].lower)
            found += block.stretch(name, lower, min(End(ends[1]), allowed.pieces[-1].upper))
        return found

    def can_clear(self, moved: set[str], hurdle: Hurdle) -> bool:
        """Parts need a grid, which a feature in no block may lack. Its loss is as in "actions"."""
        alone = moved.difference(self.row.joined)
        leads, beside = [], self.row.slack - sum(self.allowed[n].greatest_loss for n in alone)
        for block in dict.fromkeys(self.row.block_of[name] for name in sorted(moved - alone)):
            key = block, frozenset(block.features.keys() & moved)
            if key not in self.known:
                self.known[key] = self.row.least_lead(
                    block, {n: self.allowed_parts(n) for n in key[1]}
                )
            leads.append(self.known[key])
            beside -= self.row.own_lead(block)
        level = self.row.slack - hurdle.loss - beside
        return can_go_below(leads, level, or_equal=not hurdle.strict)

    def fewer_can_clear(self, size: int, hurdle: Hurdle) -> bool:
        gains = {name: self.allowed[name].greatest_loss for name in self.row.gaps}
        sets = self.row.best_sets(size - 1, gains, self.row.cells)
        return any(self.can_clear(moved, hurdle) for moved in sets)

    def loss_of(self, changes: Mapping[str, Value]) -> Fraction:
        loss = Fraction(0)
        for block in dict.fromkeys(self.row.block_of[name] for name in changes):
            lead = block.floor(self.row.point_in(block, changes))
            need(lead is not None, "changes: they give no possible row")
            loss += self.row.own_lead(block) - (lead or 0)
        return loss

    def a_lesser_one_clears(
        self, name: str, changes: Mapping[str, Value], spare: Hurdle, step: Fraction
    ) -> bool:
        """`spare` is cleared by how much lower the lead is than with these changes, which may be below 0."""
        block, allowed = self.row.block_of[name], self.allowed[name]
        point = self.row.point_in(block, changes)
        lead = block.floor(point) or Fraction(0)

        def may_clear(part: Part) -> bool:
            floor = block.floor({**point, name: part})
            is_less = isinstance(allowed, AllowedNumbers) or (floor is not None and floor > lead)
            return floor is not None and is_less and spare.is_cleared_by(lead - floor)

        if isinstance(allowed, AllowedLabels):
            return any(map(may_clear, self.allowed_parts(name)))
        if name not in self.row.joined:
            hurdle = spare.after(lead - self.row.own_lead(block))
            return allowed.a_lesser_change_clears(changes[name], hurdle, step)
        if allowed.origin is None:
            return False
        distance = abs(typed(changes[name], Fraction) - allowed.origin)
        lower, upper = End(allowed.origin - distance, 1), End(allowed.origin + distance, -1)
        spans = (part.ends for part in self.allowed_parts(name) if part.ends)
        pending = [Piece(End(a), End(b), Fraction).cut_to(lower, upper) for a, b in spans]
        while pending:
            span = pending.pop()
            first, last = (
                span.lower <= span.upper and allowed.first_multiple(span, step, way)
                for way in (1, -1)
            )
            if not isinstance(first, Fraction) or not isinstance(last, Fraction):
                continue
            if any(map(may_clear, block.stretch(name, End(first), End(last)))):
                if first == last:
                    return True
                middle = (first + last) / 2
                pending += [
                    span.cut_to(End(first), End(middle)),
                    span.cut_to(End(middle, 1), End(last)),
                ]
        return False


def check_block_action(row: BlockRow, action: Record) -> None:
    band, search, everything = rounding_band(row), BlockChanges(row, action), set(row.cells)
    hurdle = Hurdle(row.slack + band, strict=row.keeps_ties or band > 0)
    changes = stated_values(row, action["changes"])
    before = {name: row.readings[name].value for name in changes}
    need(stated_values(row, action["before"]) == before, "before: not the row's cells")
    steps = stated_steps(row, action, changes)
    if action["outcome"] != "change":
        need(action["outcome"] != "undecided", "outcome: undecided", UNCONFIRMED)
        need(not changes and not search.can_clear(everything, hurdle), "outcome: it is change")
        reaches = search.can_clear(everything, Hurdle(row.slack, strict=row.keeps_ties))
        need(
            action["outcome"] == ("borderline" if reaches else "impossible"),
            "outcome: it is another",
        )
        return

    for name, value in changes.items():
        need(
            name in steps or isinstance(search.allowed[name], AllowedLabels), "steps: one is absent"
        )
        need(search.allowed[name].allows(value), "changes: one is not allowed")
    loss = search.loss_of(changes)
    need(hurdle.is_cleared_by(loss), "changes: they do not clear")
    need(not search.fewer_can_clear(len(changes), hurdle), "changes: fewer will do")
    for name in changes:
        lesser = search.a_lesser_one_clears(
            name, changes, hurdle.after(loss), steps.get(name, Fraction(0))
        )
        need(not lesser, "changes: a lesser one clears")


def reasons_and_addition(row: Row, result: Record) -> tuple[FeatureSet, FeatureSet]:
    """As the record states them. Their conditions must hold, and its verdict must be certified."""
    listed = typed_list(result["reasons"], dict)
    reasons = row.model.feature_set("reasons", [reason["feature"] for reason in listed])
    addition = row.model.feature_set("addition", result["addition"])
    check_conditions(row, result, reasons | addition)
    check_verdict(result)
    need(result["verdict"] == "certified", f"verdict: {result['verdict']}", UNCONFIRMED)
    return reasons, addition


def check_block_reasons(row: BlockRow, entry: Entry) -> frozenset[str]:
    """Returns the keys that it has dealt with. There is no precision."""
    result, certificate = entry.result, entry.certificate
    reasons, addition = reasons_and_addition(row, result)

    ffa = None if certificate["tree"] is None else ffa_from_leaves(row, certificate)
    need(ffa or result["rank"] == "ffa" or certificate["order"] is None, "order: there is no tree")
    scores = gaps_of_each_alone(row) if result["rank"] == "gap" else {"ffa": ffa}[result["rank"]]
    check_ranking(set() if row.is_sufficient(()) else set(row.cells), result, scores)

    need(row.is_sufficient(reasons | addition), "addition: the reasons are not sufficient with it")
    for shorter in row.best_sets(len(addition) - 1, row.gaps, row.cells.keys() - reasons):
        need(not row.is_sufficient(reasons | shorter), "addition: a smaller one will do")
    need(typed(result["sufficient"], bool) == (not addition), "sufficient: wrong")
    check_block_action(row, result["action"])

    need(scores is not None, "tree: null, so the FFA scores were not recounted", UNCONFIRMED)
    only_keys(result["action"], ACTION_KEYS, UNCONFIRMED)
    for reason in result["reasons"]:
        only_keys(reason, REASON_KEYS, UNCONFIRMED)
    return REASONS_KEYS - PRECISION_KEYS - {"reference"}
