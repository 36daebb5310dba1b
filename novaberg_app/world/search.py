"""Searches the web through the operator's SearXNG, or else DuckDuckGo, and reads the best results."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime
from functools import partial
from uuid import NAMESPACE_URL, uuid5

from novaberg_app.domain.hit import Hit
from novaberg_app.domain.text import storable
from novaberg_app.llm.transport import new_session
from novaberg_app.recall.passages import passages_of
from novaberg_app.settings import Settings
from novaberg_app.world.failures import CannotLook, reaching
from novaberg_app.world.pages import USER_AGENT, Page, fetch_page, host_of, one_line

RESULTS_READ, _RESULTS = 3, 6
_SECONDS_TO_SEARCH, _SECONDS_TO_READ = 12, 6
_REGIONS = {"de": "de-de", "en": "wt-wt"}


def search_engine(settings: Settings) -> str:
    """Return who gets the query, as the user is told."""
    return f"SearXNG ({host_of(settings.search_url)})" if settings.search_url else "DuckDuckGo"


def search(settings: Settings, query: str, language: str) -> list[Page]:
    """Return the results, best first: the first few as whole pages, and the others by their snippets.

    Raises `CannotLook`.
    """
    with reaching(search_engine(settings)):
        found = _by_searxng(settings, query, language) if settings.search_url else _by_duckduckgo(query, language)
        results = [
            Page(storable(url), one_line(title or "") or host_of(url), storable(snippet or ""))
            for url, title, snippet in found
            if url.startswith(("http://", "https://")) and host_of(url)
        ][:_RESULTS]
    with ThreadPoolExecutor(RESULTS_READ) as pool:
        return [*pool.map(partial(read_result, settings, language), results[:RESULTS_READ]), *results[RESULTS_READ:]]


def hits_in(pages: Sequence[Page], at: datetime) -> list[Hit]:
    return [
        Hit("web", uuid5(NAMESPACE_URL, page.url), text, at, 0.0, title=page.title, url=page.url)
        for page in pages
        for text in dict.fromkeys(passages_of(page.text))
    ]


def read_result(settings: Settings, language: str, result: Page) -> Page:
    """A page that cannot be read keeps its snippet."""
    try:
        page = fetch_page(result.url, settings.outbound_hosts, language, seconds=_SECONDS_TO_READ, with_files=False)
    except CannotLook:
        return result
    return replace(result, text=page.text)


def _by_searxng(settings: Settings, query: str, language: str) -> list[tuple[str, str, str]]:
    url = f"{settings.search_url.rstrip('/').removesuffix('/search')}/search"
    # To SearXNG, "!!" means a redirect to another site, and "!name" or ":code" an engine or a language.
    given = {"q": " ".join(word.lstrip("!:<") for word in query.split()), "format": "json", "language": language}
    with new_session(url) as session:
        response = session.get(url, params=given, headers={"User-Agent": USER_AGENT}, timeout=_SECONDS_TO_SEARCH)
    if response.status_code == 403:
        raise CannotLook("no_json", search_engine(settings))
    response.raise_for_status()
    answer = response.json()
    if not answer["results"] and answer.get("unresponsive_engines"):
        raise CannotLook("no_engines", search_engine(settings))
    return [(each.get("url") or "", each.get("title"), each.get("content")) for each in answer["results"]]


def _by_duckduckgo(query: str, language: str) -> list[tuple[str, str, str]]:
    from ddgs import DDGS
    from ddgs.engines import ENGINES
    from ddgs.exceptions import DDGSException, TimeoutException

    # Given a name that it does not know, ddgs asks every engine that it has. The user has agreed to one.
    if "duckduckgo" not in ENGINES["text"]:
        raise CannotLook("failed", "DuckDuckGo")
    options = {"backend": "duckduckgo", "region": _REGIONS.get(language, "wt-wt"), "max_results": _RESULTS}
    try:
        found = DDGS(timeout=_SECONDS_TO_SEARCH).text(query.replace("!", " "), **options)
    except TimeoutException:
        raise CannotLook("slow", "DuckDuckGo") from None
    except DDGSException:
        # It tells no empty result from a refusal.
        raise CannotLook("no_engines", "DuckDuckGo") from None
    return [(each["href"], each["title"], each["body"]) for each in found]
