"""Makes what another user wrote safe to stand inside a sentence of Nova's."""

_MARKS = str.maketrans('[]"„“”`', "()'''''")


def inert(text: str) -> str:
    """Return the text without marks that could end a quotation around it, or pose as a note in a prompt."""
    return text.translate(_MARKS)
