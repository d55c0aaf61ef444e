"""Intervals and single numbers fitted together into one binned feature."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from xlcverify.formats.models.points.card import Bin
from xlcverify.model.classifier import require_distinct
from xlcverify.model.grid import Grid
from xlcverify.model.numeric import ZERO, Binned, Interval
from xlcverify.support.errors import InputError
from xlcverify.support.numbers import format_number
from xlcverify.support.text import quoted

HOW_TO_LABEL = "if the rows hold this very text, give the data, or write the bin as ['text']"


@dataclass(frozen=True)
class Tile:
    interval: Interval
    bin: Bin

    @property
    def order(self) -> tuple[bool, Fraction, bool]:
        lower = self.interval.lower
        return lower is not None, lower or ZERO, self.interval.lower_open


@dataclass(frozen=True)
class Code:
    value: Fraction
    bin: Bin


def lone_bin(entry: Bin) -> InputError:
    """A misspelt name would otherwise split one feature in two."""
    return entry.error("it has only one bin; add the rest, or correct the feature's name")


def _require_values(tile: Tile) -> None:
    interval = tile.interval
    if interval.lower is None or interval.upper is None:
        return
    if (interval.lower + interval.upper) / 2 not in interval:
        raise tile.bin.error(
            f"{quoted(tile.bin.text)} holds no number; put its lower end first, or give its ends "
            f"more digits if they were rounded; {HOW_TO_LABEL}"
        )


def _with_numbers(tiles: list[Tile], numbers: Sequence[Code]) -> tuple[list[Tile], list[Code]]:
    """A number that adjoins the bins, as in 0, 1, 2-3, 4+, is a bin. Any other is a code."""
    ends = {end for tile in tiles for end in (tile.interval.lower, tile.interval.upper)}
    outside = []
    codes = []
    for number in numbers:
        after = bisect_right(tiles, (True, number.value, False), key=lambda tile: tile.order)
        is_inside = after > 0 and number.value in tiles[after - 1].interval
        if is_inside or number.value < 0:
            codes.append(number)
        else:
            outside.append(number)
    outside.sort(key=lambda number: number.value)
    for number in (*outside, *reversed(outside)):
        if number.value - 1 in ends or number.value + 1 in ends:
            ends.add(number.value)
    codes += [number for number in outside if number.value not in ends]
    adjoining = [Tile(Interval(n.value, n.value), n.bin) for n in outside if n.value in ends]
    return sorted(tiles + adjoining, key=lambda tile: tile.order), codes


def _touch(below: Interval, above: Interval) -> bool:
    """Does each number near their shared end lie in just one of them?"""
    is_shared = below.upper is not None and below.upper == above.lower
    return is_shared and below.upper_open != above.lower_open


def _follow(below: Interval, above: Interval) -> bool:
    """Does the second start at the whole number after the first one's last?"""
    if below.upper is None or above.lower is None:
        return False
    if below.upper.denominator != 1 or above.lower.denominator != 1:
        return False
    return below.upper - below.upper_open + 1 == above.lower + above.lower_open


def _misfit(tiles: Sequence[Tile]) -> InputError:
    pairs = [(a, b) for a, b in pairwise(tiles) if not _touch(a.interval, b.interval)]
    worst = [(a, b) for a, b in pairs if not _follow(a.interval, b.interval)]
    below, above = (worst or pairs)[0]
    return above.bin.error(
        f"{quoted(below.bin.text)} and {quoted(above.bin.text)} overlap, leave a gap, or do not "
        f"say which holds their edge; write bins such as [0, 5) and [5, 9); {HOW_TO_LABEL}"
    )


def tiled(
    name: str,
    intervals: Sequence[Tile],
    numbers: Sequence[Code],
    stated_codes: Sequence[Code],
    missing: Fraction | None,
    *,
    has_fractions: bool,
) -> Binned:
    """``has_fractions`` says that the rows are known not to be whole numbers."""
    for tile in intervals:
        _require_values(tile)
    tiles, codes = _with_numbers(sorted(intervals, key=lambda tile: tile.order), numbers)
    codes += stated_codes
    require_distinct("code", (format_number(code.value) for code in codes))
    only = tiles[0].interval
    if len(tiles) == 1 and (only.lower is not None or only.upper is not None):
        raise lone_bin(tiles[0].bin)

    pairs = list(pairwise(tile.interval for tile in tiles))
    all_touch = all(_touch(below, above) for below, above in pairs)
    all_follow = all(_follow(below, above) for below, above in pairs)
    if not (all_touch or all_follow):
        raise _misfit(tiles)
    sides = {below.upper_open for below, _ in pairs}
    is_whole = not all_touch or (len(sides) > 1 and all_follow and not has_fractions)

    special = {}
    edges = [above.lower or ZERO for _, above in pairs]
    if is_whole:
        edges = [edge + above.lower_open for edge, (_, above) in zip(edges, pairs, strict=True)]
    elif len(sides) > 1:
        # A feature's bins all close on one side, so an edge that goes the other way becomes a code.
        for edge, tile in zip(edges, tiles, strict=False):
            if not tile.interval.upper_open:
                special[edge] = tile.bin.points
        tiles = [tile for tile in tiles if not _is_inner_point(tile, tiles)]
        edges = [tile.interval.lower or ZERO for tile in tiles[1:]]
    return Binned(
        name=name,
        grid=Grid(integer=is_whole),
        edges=tuple(edges),
        weights=tuple(tile.bin.points for tile in tiles),
        closed="right" if sides == {False} and not is_whole else "left",
        special=special | {code.value: code.bin.points for code in codes},
        missing=missing,
    )


def _is_inner_point(tile: Tile, tiles: Sequence[Tile]) -> bool:
    is_outer = tile is tiles[0] or tile is tiles[-1]
    return not is_outer and tile.interval.lower == tile.interval.upper
