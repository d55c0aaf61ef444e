"""All that a question about a whole model needs of it."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from xlcverify.oracles.meaning.classifier import Model
from xlcverify.oracles.meaning.documents import TextModel
from xlcverify.oracles.meaning.intervals import Interval
from xlcverify.oracles.meaning.joints import Node
from xlcverify.oracles.meaning.values import Value
from xlcverify.oracles.meaning.view import Link


class Whole(NamedTuple):
    """``model`` is over the columns, where each term of any ``text`` is a column of counts.

    A number outside its column's ``limits`` is not in the domain. ``read_label`` gives what a
    column of categories makes of a label that it does not list.
    """

    model: Model
    text: TextModel | None
    links: Sequence[Link]
    derived: Mapping[str, Node]
    limits: Mapping[str, Interval]
    read_label: Callable[[str, str], Value]
