"""Editing a document: deleting some of its words, or adding some at its end."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from itertools import accumulate

from xlcverify.model.text.tokenising import Tokenising


class Editable:
    """A document with the place of each of its words, as it was written."""

    def __init__(self, rules: Tokenising, document: str) -> None:
        self.document = document
        self.words = rules.words(document)
        self._spans = rules.word_pattern.spans(rules.prepared(document))
        if not document.isascii():
            # Preparing a character may drop it, or make several of it.
            lengths = (len(rules.prepared(char)) for char in document)
            starts = list(accumulate(lengths, initial=0))
            self._spans = [_as_written(starts, start, end) for start, end in self._spans]

    def _cut(self, places: Iterable[int]) -> str:
        """A space takes a word's place, unless there is white space beside it already."""
        kept: list[str] = []
        position = 0
        for place in places:
            start, end = self._spans[place]
            kept.append(self.document[position:start])
            position = max(position, end)
        kept.append(self.document[position:])
        edited = [kept[0]]
        for part in filter(None, kept[1:]):
            last = edited[-1][-1:]
            if last in ("", " "):
                part = part.removeprefix(" ")
            elif not (last.isspace() or part[0].isspace()):
                edited.append(" ")
            if part:
                edited.append(part)
        return "".join(edited)

    def without(self, words: Collection[str]) -> str:
        return self._cut(place for place, word in enumerate(self.words) if word in words)

    def with_counts(self, counts: Mapping[str, int]) -> str:
        """Each of these words keeps its first occurrences, and any that it lacks are added."""
        seen: Counter[str] = Counter()
        surplus = []
        for place, word in enumerate(self.words):
            seen[word] += 1
            if seen[word] > counts.get(word, seen[word]):
                surplus.append(place)
        added = [word for word, count in counts.items() for _ in range(count - seen[word])]
        return " ".join([self._cut(surplus), *added])


def _as_written(starts: list[int], start: int, end: int) -> tuple[int, int]:
    """``starts`` has where each written character starts in the prepared text. Accents go with their letter."""
    first = bisect_right(starts, start) - 1
    last = bisect_right(starts, end) - 1
    return first, max(last, bisect_left(starts, end))
