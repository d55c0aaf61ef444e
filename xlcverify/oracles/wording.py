"""The oracles' own look-up in the user's table of codes and texts."""

from xlcverify.claims.sent_reasons import WordingLines


def words_for(
    lines: WordingLines, name: str, value: object, label: str
) -> tuple[str | None, str | None]:
    """A feature's code and text: those of the most specific line that fits its value and the class."""
    fitting = [(name, value, label), (name, value, ...), (name, ..., label), (name, ..., ...)]
    return next((lines[key] for key in fitting if key in lines), (None, None))
