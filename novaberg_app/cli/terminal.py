"""Other people's text on a terminal."""

import re

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Without the control characters that a terminal would take as commands."""
    return _CONTROL.sub("", text)
