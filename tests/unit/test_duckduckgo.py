"""Search without any set-up, through `ddgs`, with its engine pointed at a stand-in for DuckDuckGo's HTML page."""

import pytest
from ddgs.engines import ENGINES

from novaberg_app.settings import Settings
from novaberg_app.world.failures import CannotLook
from novaberg_app.world.search import search
from tests.support.world import World


def test_duckduckgo_alone_gets_the_query_and_its_best_result_is_read(monkeypatch):
    settings = Settings(outbound_hosts="127.0.0.1")
    with World() as world:
        for name, engine in ENGINES["text"].items():
            monkeypatch.setattr(engine, "search_url", f"{world.url}/{name}")
        url = world.publish("/ferry", "Ferry", "The ferry leaves the north pier every forty minutes. " * 5)
        result = f'<div class="result__body"><h2>Ferry times</h2><a href="{url}">The ferry leaves</a></div>'
        world.answers["/duckduckgo"] = (200, {"Content-Type": "text/html"}, f"<html>{result}</html>".encode())
        (page,) = search(settings, "ferry times", "en")
        assert (page.url, "forty minutes" in page.text) == (url, True)
        # It answers 202 when it holds a client to be too eager.
        world.answers["/duckduckgo"] = (202, {}, b"")
        with pytest.raises(CannotLook, match="refusing"):
            search(settings, "ferry times", "en")
        assert {path.partition("?")[0] for path, *_ in world.received} == {"/duckduckgo", "/ferry"}
