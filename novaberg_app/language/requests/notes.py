"""The title and text of a note, and the items that talk says are needed."""

import re

from novaberg_app import packs
from novaberg_app.language.requests.request import Request
from novaberg_app.nlp.patterns import (
    PRONOUN,
    SOFTENER,
    as_title,
    captured,
    drop_trailing,
    is_only,
    rx,
    split_items,
    unquoted,
)

_WORDS = packs.Words("notes")
_TITLE_WORDS = 8


def plain_note(text: str) -> Request:
    """Return a new note that is named after its first words."""
    text = "" if is_only(f"{PRONOUN}|{SOFTENER}|{_WORDS.no_text}", text) else unquoted(text.strip())
    first = re.split(r"[:\n]|[.!?] ", text, maxsplit=1)[0].split()
    return Request("create", "notes", as_title(" ".join(first[:_TITLE_WORDS])[:100]), text=text)


def needed_in(talk: str) -> tuple[str, ...]:
    """Return the things in "we're out of coffee", for a "put it on the list" that follows."""
    found = rx(_WORDS.needed).search(talk[-300:])
    return split_items(drop_trailing(_WORDS.again, captured(found))) if found else ()
