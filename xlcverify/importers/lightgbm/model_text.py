"""The text that LightGBM saves a model as: a header, a block for each tree, and pandas' categories.

LightGBM's own reader trusts the text, and damage can crash the process. So it is given only the lines
that were checked here, in their own words, as ``ModelText.checked``.
"""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from xlcverify.model.classifier import MAX_FEATURES, MAX_WEIGHTS
from xlcverify.support.errors import InputError
from xlcverify.support.text import quoted

MAX_BYTES = 256 << 20
MAX_CLASSES = 1000
MAX_CODE_WORDS = 1 << 22  # Of 32 category codes each, in all the trees together.

_WHOLE = re.compile(r"-?[0-9]{1,10}")
_REAL = re.compile(r"-?(?:inf|[0-9]{1,25}(?:\.[0-9]{1,40})?(?:e[+-]?[0-9]{1,3})?)")
_CATEGORIES = "pandas_categorical:"
_CATEGORY_COLUMNS = re.compile(r"\[categorical_feature: ([0-9]{1,6}(?:,[0-9]{1,6})*)\]")
_MEND = "save the model again with save_model"


class TreeArrays(NamedTuple):
    """All but the last three have an item for each split. A child below 0 is the leaf ``~child``."""

    line: int
    inputs: list[int]
    thresholds: list[float]
    kinds: list[int]
    lefts: list[int]
    rights: list[int]
    leaves: list[float]
    code_starts: list[int]
    code_words: list[int]


def damage(line: int, what: str) -> InputError:
    return InputError(f"line {line}: {what}; {_MEND}")


@dataclass
class _Block:
    """Lines of ``key=value``. Those that were read are ``used``."""

    line: int
    fields: dict[str, tuple[int, str]] = field(default_factory=dict)
    used: dict[str, str] = field(default_factory=dict)

    def add(self, line: int, text: str) -> None:
        key, _, value = text.partition("=")
        if key in self.fields:
            raise damage(line, f"{quoted(key)} is repeated")
        self.fields[key] = line, value

    def words(self, key: str, count: int | None = None) -> list[str]:
        if key not in self.fields:
            raise damage(self.line, f"the block that starts here has no {key}")
        line, value = self.fields[key]
        words = [word for word in value.split(" ") if word]
        if count is not None and len(words) != count:
            raise damage(line, f"{key} has {len(words):,} values, and needs {count:,}")
        self.used[key] = " ".join(words)
        return words

    def _wrong(self, key: str, word: str, wanted: str) -> InputError:
        return damage(self.fields[key][0], f"{key} has {quoted(word)}, where it needs {wanted}")

    def wholes(self, key: str, count: int, least: int, most: int) -> list[int]:
        words = self.words(key, count)
        for word in words:
            if not (_WHOLE.fullmatch(word) and least <= int(word) <= most):
                raise self._wrong(key, word, f"a whole number from {least:,} to {most:,}")
        return list(map(int, words))

    def whole(self, key: str, least: int, most: int) -> int:
        return self.wholes(key, 1, least, most)[0]

    def reals(self, key: str, count: int, *, may_be_infinite: bool = False) -> list[float]:
        words = self.words(key, count)
        for word in words:
            is_number = _REAL.fullmatch(word) is not None
            if not is_number or not (math.isfinite(float(word)) or word.endswith("inf")):
                raise self._wrong(key, word, "a number")
            if word.endswith("inf") and not may_be_infinite:
                raise self._wrong(key, word, "a finite number")
        return list(map(float, words))

    def checked(self) -> str:
        return "".join(f"{key}={value}\n" for key, value in self.used.items())


def _tree(block: _Block, width: int) -> TreeArrays:
    if block.fields.get("is_linear", (0, "0"))[1] != "0":
        raise InputError("its leaves are linear models; fit it without linear_tree")
    leaves = block.whole("num_leaves", 1, MAX_WEIGHTS)
    splits = leaves - 1
    starts, words = [0], []
    if sets := block.whole("num_cat", 0, splits):
        starts = block.wholes("cat_boundaries", sets + 1, 0, MAX_CODE_WORDS)
        if starts != sorted(starts) or starts[0]:
            raise damage(block.fields["cat_boundaries"][0], "cat_boundaries do not rise from 0")
        words = block.wholes("cat_threshold", starts[-1], 0, 2**32 - 1)
    return TreeArrays(
        block.line,
        block.wholes("split_feature", splits, 0, width - 1),
        block.reals("threshold", splits, may_be_infinite=True),
        block.wholes("decision_type", splits, 0, 11),
        block.wholes("left_child", splits, -leaves, splits - 1),
        block.wholes("right_child", splits, -leaves, splits - 1),
        block.reals("leaf_value", leaves),
        starts,
        words,
    )


def _blocks(lines: Iterator[tuple[int, str]]) -> list[_Block]:
    """The header and the trees. The lines after them are left."""
    number, text = next(lines, (1, ""))
    if text != "tree":
        raise InputError("this is not LightGBM's text; give the file that save_model writes")
    blocks = [_Block(number)]
    for number, text in lines:
        if text == "end of trees":
            return blocks
        if not text.startswith("Tree="):
            blocks[-1].add(number, text)
        elif text == f"Tree={len(blocks) - 1}":
            blocks.append(_Block(number))
        else:
            raise damage(number, f"it has {quoted(text)} where tree {len(blocks) - 1} is due")
    raise damage(number, "the file is cut short before 'end of trees'")


def _category_lists(line: int, text: str) -> list[list[Any]]:
    try:
        lists = json.loads(text)
    except (ValueError, RecursionError):
        raise damage(line, "pandas_categorical is not JSON") from None
    if lists is None:
        return []
    if not isinstance(lists, list) or not all(isinstance(own, list) for own in lists):
        raise damage(line, "pandas_categorical is not a list of lists")
    for own in lists:
        are_plain = all(isinstance(v, str | int | float) and v == v for v in own)
        if not are_plain or len(set(own)) != len(own):
            raise damage(
                line, "pandas_categorical has a repeated category, or one that is no value"
            )
    return lists


class ModelText:
    """``category_lists`` has the categories of each pandas column that declared any, but not which those are.

    ``category_columns`` are the columns that LightGBM was to split as categories, if the text says.
    ``ranges`` are its words for the values that each column had.
    """

    def __init__(self, text: str) -> None:
        stripped = (line.strip(" \t") for line in re.split(r"\r\n|\r|\n", text))
        lines = ((number, line) for number, line in enumerate(stripped, 1) if line)
        header, *blocks = _blocks(lines)
        self._read_header(header, len(blocks))
        self.trees = [_tree(block, self.width) for block in blocks]
        if sum(2 * len(tree.leaves) - 1 for tree in self.trees) > MAX_WEIGHTS:
            raise InputError(f"it has over the limit of {MAX_WEIGHTS:,} nodes; fit fewer trees")
        if sum(len(tree.code_words) for tree in self.trees) > MAX_CODE_WORDS:
            raise InputError("its sets of categories are over the limit; use codes from 0 upward")
        self._read_ending(lines)
        averages = "average_output\n" if self.averages else ""
        trees = "".join(f"Tree={at}\n{block.checked()}\n\n" for at, block in enumerate(blocks))
        self.checked = (
            f"tree\n{header.checked()}label_index=0\n{averages}\n{trees}end of trees\n\n"
            f"{_CATEGORIES}{json.dumps(self.category_lists)}\n"
        )

    def _read_header(self, header: _Block, trees: int) -> None:
        (version,) = header.words("version", 1)
        if version not in ("v2", "v3", "v4"):
            raise InputError(f"its format is {quoted(version)}; save it from LightGBM 2, 3 or 4")
        self.scores = header.whole("num_class", 1, MAX_CLASSES)
        header.whole("num_tree_per_iteration", self.scores, self.scores)
        self.width = header.whole("max_feature_idx", 0, MAX_FEATURES - 1) + 1
        self.objective = header.words("objective") if "objective" in header.fields else []
        self.names = header.words("feature_names", self.width)
        self.ranges = header.words("feature_infos", self.width)
        if "\0" in "".join(header.used.values()):
            raise damage(header.line, "the header has a null character")
        self.averages = "average_output" in header.fields
        stated = (
            len(header.fields["tree_sizes"][1].split()) if "tree_sizes" in header.fields else trees
        )
        if not trees or trees % self.scores or trees != stated:
            raise damage(header.line, f"its {trees:,} trees are not as many as the header needs")

    def _read_ending(self, lines: Iterator[tuple[int, str]]) -> None:
        self.category_lists: list[list[Any]] = []
        self.category_columns: set[int] = set()
        number, is_open = 0, False
        for number, text in lines:
            if text in ("parameters:", "end of parameters"):
                is_open = text == "parameters:"
            elif text.startswith(_CATEGORIES):
                self.category_lists = _category_lists(number, text.removeprefix(_CATEGORIES))
            elif found := _CATEGORY_COLUMNS.fullmatch(text):
                self.category_columns = set(map(int, found[1].split(",")))
            elif text == "tree":
                raise damage(number, "a second model starts here")
        if is_open:
            raise damage(number, "the file is cut short before 'end of parameters'")
