"""The limits on a document, and the causes for which one cannot be read."""

from novaberg_app.errors import InvalidInput, because
from novaberg_app.packs import Texts, causes

MAX_BYTES = 100 * 2**20
MAX_PAGES = 2000
_LIMITS = {"megabytes": MAX_BYTES // 2**20, "pages": MAX_PAGES}


class Unreadable(InvalidInput):
    """With "document_" before it, `cause` is one of the packs' causes."""

    def __init__(self, cause: str) -> None:
        code = "too_large" if cause == "too_large" else f"document_{cause}"
        super().__init__(because(_in_packs(cause), **_LIMITS), code=code)
        self.cause = cause
        self.status = 413 if cause in ("too_large", "too_many_pages") else 422


def explanation(cause: str, language: str = "en") -> str:
    return Texts(language).say(f"cause.{_in_packs(cause)}", **_LIMITS)


def _in_packs(cause: str) -> str:
    return name if (name := f"document_{cause}") in causes("en") else "document_broken"
