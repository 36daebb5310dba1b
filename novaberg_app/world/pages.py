"""Fetches a link through the outbound guard, and keeps the page's main text."""

import io
import re
from dataclasses import dataclass
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from requests import Response

from novaberg_app import __version__
from novaberg_app.documents.limits import MAX_BYTES
from novaberg_app.domain.text import storable
from novaberg_app.formats.decoding import as_text
from novaberg_app.formats.records import BrokenFile
from novaberg_app.outbound import guarded_session
from novaberg_app.world.failures import CannotLook, reaching

MAX_PAGE_BYTES = 5 * 2**20
USER_AGENT = f"Mozilla/5.0 (compatible; Novaberg/{__version__})"
_CHARACTERS_KEPT = 200_000
_LONGEST_TITLE = 200
# How publishers tell search engines of a paywall (schema.org). Under this length, the page shows only a teaser.
_PAYWALL, _TEASER = re.compile(rb'(?i)"isAccessibleForFree"\s*:\s*"?false'), 1200
_FILES = ("application/pdf", "application/vnd.openxmlformats-officedocument.word", "image/", "application/octet-stream")


@dataclass(frozen=True)
class Page:
    url: str
    title: str
    text: str = ""
    file: bytes = b""
    """In place of `text`, if the link leads to a document."""


def host_of(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def fetch_page(url: str, allowed: str, language: str, *, seconds: float = 20, with_files: bool = True) -> Page:
    """`allowed` is NOVABERG_OUTBOUND_HOSTS. Raises `CannotLook`."""
    url = url if "://" in url else f"https://{url}"
    headers = {"User-Agent": USER_AGENT, "Accept-Language": f"{language}, *;q=0.5"}
    with (
        reaching(host := host_of(url)),
        guarded_session(allowed, seconds) as session,
        session.get(url, headers=headers, timeout=seconds, stream=True) as response,
    ):
        response.raise_for_status()
        kind = response.headers.get("Content-Type", "text/html").lower()
        is_file = kind.startswith(_FILES)
        if not ((is_file and with_files) or kind.startswith("text/") or "xhtml" in kind):
            raise CannotLook("no_text", host)
        body = _body_of(response, MAX_BYTES if is_file else MAX_PAGE_BYTES)
    name = unquote(PurePosixPath(urlsplit(response.url).path).name) or host
    if is_file or (with_files and body.startswith(b"%PDF-")):
        return Page(url, name, file=body)
    title, text = _main_text(body) if "html" in kind else (name, _plain_text(body, host))
    if len(text) < _TEASER and _PAYWALL.search(body):
        raise CannotLook("paywall", host)
    if not text.strip():
        raise CannotLook("no_text", host)
    return Page(url, one_line(title) or host, storable(text[:_CHARACTERS_KEPT]))


def one_line(title: str) -> str:
    return " ".join(storable(title).split())[:_LONGEST_TITLE]


def _body_of(response: Response, most_bytes: int) -> bytes:
    body = bytearray()
    for block in response.iter_content(2**16):
        body += block
        if len(body) > most_bytes:
            raise CannotLook("too_large", host_of(response.url))
    return bytes(body)


def _main_text(html: bytes) -> tuple[str, str]:
    # It takes 40 MB, which a service at rest should not hold.
    import trafilatura

    if (tree := trafilatura.load_html(html)) is None:
        return "", ""
    title = tree.findtext(".//title") or ""
    return title, trafilatura.extract(tree, include_comments=False, favor_recall=True) or ""


def _plain_text(body: bytes, host: str) -> str:
    try:
        with as_text(io.BytesIO(body)) as text:
            return text.read()
    except BrokenFile:
        raise CannotLook("no_text", host) from None
