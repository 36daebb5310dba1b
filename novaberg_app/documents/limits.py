"""The limits on a document, and the causes for which one cannot be read."""

from novaberg_app.errors import InvalidInput
from novaberg_app.packs import Texts

MAX_BYTES = 100 * 2**20
MAX_PAGES = 2000


class Unreadable(InvalidInput):
    """`cause` names a text in the packs' section "unreadable"."""

    def __init__(self, cause: str) -> None:
        super().__init__(explanation(cause))
        self.cause = cause
        self.code = "too_large" if cause == "too_large" else f"document_{cause}"
        self.status = 413 if cause in ("too_large", "too_many_pages") else 422


def explanation(cause: str, language: str = "en") -> str:
    words = Texts(language)
    key = f"unreadable.{cause}" if words.knows(f"unreadable.{cause}") else "unreadable.broken"
    return words.say(key, megabytes=MAX_BYTES // 2**20, pages=MAX_PAGES)
