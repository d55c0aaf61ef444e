"""A *box* gives each variable some of its cells, or parts of them. Here they are divided, and found empty.

Whatever a division says, each value goes to one of its two parts, so no point is lost.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from xlcverify.checker.arithmetic import End
from xlcverify.checker.blocks import UNLISTED_LABEL
from xlcverify.checker.effort import need_within_limit
from xlcverify.checker.features import Cell, Value
from xlcverify.checker.links import LinkedFeature
from xlcverify.checker.questions import Question, Variable
from xlcverify.checker.raw_cells import Ends, RawColumn, just_short_of
from xlcverify.checker.whole_models import ScoreTerms, WholeModel

MOST_REPLAY_STEPS = 30_000_000
STEPS_FOR_A_CELL = 20


class Portion(NamedTuple):
    """The cell in this place of its column, or those of its numbers that are between the `ends`."""

    place: int
    ends: Ends | None


class Extent:
    """One variable's share of a box, in the order of its cells. Boxes share these, and so their bounds."""

    def __init__(self, portions: Iterable[Portion]) -> None:
        self.portions = list(portions)
        self.mask = sum(1 << portion.place for portion in self.portions)


VariableBox = Mapping[Variable, Extent]
Masks = Mapping[Variable, int]  # For some variables, a bit for each of some cells.


def can_rise(start: Portion, stop: Portion) -> bool:
    if start.place != stop.place:
        return start.place < stop.place
    return start.ends is not None and stop.ends is not None and start.ends[0].at < stop.ends[1].at


class QuestionSpace:
    """All the points that a question is about. It also counts the work that is spent on them."""

    def __init__(self, question: Question, cuts: Mapping[str, Sequence[End]]) -> None:
        self.question = question
        self.steps = 0
        leads: dict[WholeModel, dict[tuple[int, int], ScoreTerms]] = defaultdict(dict)
        for case in question.cases():
            for _, lead in (addend for inequality in case for addend in inequality.addends):
                self.spend(len(lead.model.domains))
                pair = lead.earlier, lead.later
                leads[lead.model][pair] = lead.model.lead_terms(*pair)
        terms = {model: by_pair.values() for model, by_pair in leads.items()}

        self.columns: dict[str, RawColumn] = {}
        self.whole: dict[Variable, Extent] = {}
        for name in dict.fromkeys(name for model in question.models for name in model.domains):
            column = self.columns[name] = RawColumn(question, name, cuts.get(name, ()), terms)
            self.spend(STEPS_FOR_A_CELL * len(column.cells))
            extent = Extent(Portion(place, cell.ends) for place, cell in enumerate(column.cells))
            self.whole.update({question.variable(name, p): extent for p in question.points})

        self.links = [self.combinations_of(model, link) for model, link in question.links]
        self.exclusions: list[Masks] = [
            {
                question.variable(name, point): self.cells_where(model, name, test.is_passed_by)
                for name, test in tests.items()
            }
            for model, tests in question.exclusions
            for point in question.points
        ]

    def spend(self, steps: int) -> None:
        self.steps += steps
        need_within_limit(self.steps, MOST_REPLAY_STEPS, "the case splits are too long to replay")

    def cells_where(self, model: WholeModel, name: str, holds: Callable[[Value], bool]) -> int:
        cells = self.columns[name].cells
        self.spend(len(cells))
        return sum(1 << place for place, cell in enumerate(cells) if holds(cell.samples[model]))

    def combinations_of(self, model: WholeModel, link: LinkedFeature) -> list[Masks]:
        """No link that is kept has a changed column, so the two points share all of these."""
        masks: dict[tuple[str, Value], int] = defaultdict(int)
        for name in link.names:
            for place, cell in enumerate(self.columns[name].cells):
                masks[name, cell.samples[model]] |= 1 << place
        return [
            {(name, 0): masks[name, value] for name, value in zip(link.names, values)}
            for values in link.combinations.values()
        ]

    def divided(
        self, box: VariableBox, variable: Variable, cut: End | None, among: Collection[Cell]
    ) -> tuple[VariableBox, VariableBox]:
        """`cut` is where the second part's numbers start. Without one, it has them all."""
        column = self.columns[variable[0]]
        self.spend(len(box) // 10 + len(box[variable].portions))
        named = {x if x is None or x in column.labels else UNLISTED_LABEL for x in among}
        first: list[Portion] = []
        second: list[Portion] = []
        for portion in box[variable].portions:
            if portion.ends is None:
                (first if column.cells[portion.place].label in named else second).append(portion)
            elif cut is None:
                second.append(portion)
            else:
                assert column.grid is not None
                lower, upper = portion.ends
                if upper < cut:
                    first.append(portion)
                elif cut <= lower:
                    second.append(portion)
                else:
                    last = column.grid.first_value(just_short_of(cut), -1, ())
                    following = column.grid.first_value(cut, 1, ())
                    first.append(Portion(portion.place, (lower, last)))
                    second.append(Portion(portion.place, (following, upper)))
        return {**box, variable: Extent(first)}, {**box, variable: Extent(second)}

    def within_links(self, box: VariableBox) -> VariableBox:
        """Without the cells that are in no combination that fits. Two models' links may overlap."""
        narrowed = dict(box)
        is_settled = False
        while not is_settled:
            is_settled = True
            for combinations in self.links:
                self.spend(len(combinations) * len(combinations[0]))
                kept = dict.fromkeys(combinations[0], 0)
                for masks in combinations:
                    if all(narrowed[variable].mask & mask for variable, mask in masks.items()):
                        for variable, mask in masks.items():
                            kept[variable] |= mask
                for variable, mask in kept.items():
                    if narrowed[variable].mask & ~mask:
                        portions = narrowed[variable].portions
                        narrowed[variable] = Extent(p for p in portions if mask >> p.place & 1)
                        is_settled = False
        return narrowed

    def is_empty(self, box: VariableBox) -> bool:
        """False says nothing."""
        self.spend(len(box) + len(self.exclusions))
        if not all(extent.mask for extent in box.values()):
            return True
        rising = self.question.rising
        if rising is not None:
            lowest, highest = box[rising, 0].portions[0], box[rising, 1].portions[-1]
            if not can_rise(lowest, highest):
                return True
        return any(
            all(not box[variable].mask & ~mask for variable, mask in masks.items())
            for masks in self.exclusions
        )
