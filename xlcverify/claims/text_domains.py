"""How each domain of text is put into words, wherever a result or a model is shown."""

TEXT_DOMAINS = {
    "deletions": "words can only be deleted, so a rule's words are enough whatever else is deleted",
    "lower counts": (
        "no term occurs more often than here, so a rule holds after any deletion that raises no "
        "count; a CXp lowers counts one by one, and may match no edit of the text"
    ),
    "any counts": (
        "each known term may occur up to as often as in the data or in this document, "
        "each on its own"
    ),
}
