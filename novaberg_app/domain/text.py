"""Text as Postgres can hold it."""

import re
from typing import Any

_LONE_SURROGATE = re.compile("[\ud800-\udfff]")

LINK = re.compile(
    r"(?:\b(?:https?://|www\.)|(?<![\w@./-])(?:[a-z\d-]{2,63}\.){1,4}[a-z]{2,6}/)[^\s<>]*[^\s<>.,;:!?)\"']",
    re.IGNORECASE,
)


def storable(text: str) -> str:
    """Drop NUL and replace lone surrogates; Postgres refuses both. Everything else stays verbatim."""
    return _LONE_SURROGATE.sub("\ufffd", text.replace("\x00", ""))


def storable_json(value: Any) -> Any:
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, list):
        return [storable_json(item) for item in value]
    if isinstance(value, dict):
        return {storable(key): storable_json(item) for key, item in value.items()}
    return value
