"""Opens the user's links, and searches the web."""

import io
from dataclasses import replace

from novaberg_app.documents.library import add_document
from novaberg_app.documents.limits import Unreadable, explanation
from novaberg_app.domain.look_up import LookUp
from novaberg_app.domain.text import LINK
from novaberg_app.recall.passages import best_among
from novaberg_app.tools.document import read_documents
from novaberg_app.tools.reading import answering, summing_up
from novaberg_app.tools.tool import Tool, words_for
from novaberg_app.work.run import Run
from novaberg_app.work.state import Findings, State
from novaberg_app.world.pages import fetch_page, host_of
from novaberg_app.world.search import RESULTS_READ, hits_in, search, search_engine


def _open_links(run: Run, state: State, asked: LookUp) -> Findings:
    services, words = run.services, words_for(state)
    run.db.close()
    pages = [fetch_page(url, services.settings.outbound_hosts, state.language) for url in asked.urls]
    question = " ".join(LINK.sub("", asked.query).split())
    if files := [page for page in pages if page.file]:
        try:
            stored = [
                add_document(services.database, state.pair.user_id, io.BytesIO(each.file), each.title, each.url)
                for each in files
            ]
        except Unreadable as error:
            cause = explanation(error.cause, state.language)
            return Findings(words.say("document.failed", title=files[0].title, cause=cause))
        return read_documents(run, state, replace(asked, query=question, documents=[str(each.id) for each in stored]))
    passages = hits_in(pages, state.at)
    if asked.asks == "summary":
        return summing_up(run, passages, words.say("reading.no_summary"))
    ranked = best_among(services.index.embedder, services.reranker, question, passages)
    return answering(run, ranked, words.say("web.not_on_the_page"))


def _search(run: Run, state: State, asked: LookUp) -> Findings:
    services, words = run.services, words_for(state)
    run.db.close()
    pages = search(services.settings, asked.query, state.language)
    ranked = best_among(services.index.embedder, services.reranker, asked.query, hits_in(pages, state.at))
    found = answering(run, ranked, words.say("web.nothing_found"), words.say("web.searched", query=asked.query))
    unopened = {hit.id: hit for hit in hits_in(pages[RESULTS_READ:], state.at)}
    return replace(found, unread=[hit for hit in found.unread if hit.id not in unopened], unopened=[*unopened.values()])


def _sends_to_the_hosts(run: Run, state: State, asked: LookUp) -> str:
    words = words_for(state)
    hosts = dict.fromkeys(host_of(url if "://" in url else f"//{url}") for url in asked.urls)
    return words.say("consent.link", hosts=words.listed(hosts))


def sends_the_query(run: Run, state: State, asked: LookUp) -> str:
    return words_for(state).say("consent.search", query=asked.query, engine=search_engine(run.services.settings))


LINK_TOOL = Tool(name="link", run=_open_links, sends=_sends_to_the_hosts)
SEARCH = Tool(name="search", run=_search, sends=sends_the_query)
