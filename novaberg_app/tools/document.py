"""Answers from the user's documents: a question, a summary, or what a letter asks of them."""

import time
from collections.abc import Sequence
from uuid import UUID

from novaberg_app.documents.limits import explanation
from novaberg_app.documents.search import as_hit, documents_of, find_passages, pages_of
from novaberg_app.domain.look_up import LookUp
from novaberg_app.errors import Postponed
from novaberg_app.recall.passages import passages_of
from novaberg_app.store.models.documents import DocumentRow
from novaberg_app.tools.letter import errands_in
from novaberg_app.tools.pictures import with_pictures
from novaberg_app.tools.reading import answering, summing_up
from novaberg_app.tools.research import book_research
from novaberg_app.tools.tool import Tool, words_for
from novaberg_app.work.run import Run
from novaberg_app.work.state import Findings, State

_SECONDS_TO_WAIT = 90
# A summary of more than this is a job.
_PAGES_AT_ONCE = 4
_PAGES_OF_A_LETTER = 2


def read_documents(run: Run, state: State, asked: LookUp) -> Findings:
    words, documents = words_for(state), _once_read(run, state, [*map(UUID, asked.documents)] or None)
    if not documents:
        return Findings(words.say("document.none"))
    ready = [each for each in documents if each.status == "done"]
    unready = "\n".join(_why_not(state, each) for each in documents if each not in ready)
    if not ready:
        return Findings(unready)
    titles = words.listed(words.say("document.title", title=each.title) for each in ready)
    if asked.asks == "question":
        nothing = words.say("document.nothing", title=titles) if asked.documents else words.say("document.nowhere")
        found = answering(run, find_passages(run.db, run.services, ready, asked.query), nothing, unready)
        return with_pictures(run, found, ready) if asked.documents else found
    pages = sum(each.pages for each in ready)
    if asked.asks == "summary" and ready[0].pages > _PAGES_AT_ONCE:
        book_research(run, state, state.turn.id, asked.query, ready[0])
        return Findings(words.say("document.summing_up", title=ready[0].title, pages=ready[0].pages))
    if asked.asks == "summary":
        texts = ((each, page) for each in ready[::-1] for page in pages_of(run.db, each, 1, _PAGES_AT_ONCE))
        passages = [as_hit(each, page.number, text) for each, page in texts for text in passages_of(page.text)]
        summary = summing_up(run, passages, words.say("reading.no_summary"))
        errands = errands_in(run, state, ready[::-1]) if pages <= _PAGES_OF_A_LETTER else None
        # What matters most in a letter is what it wants, and by when.
        return errands if errands and errands.question else with_pictures(run, summary, ready)
    # Somebody who sends a letter without a word wants to know what it asks of them.
    errands = errands_in(run, state, ready[::-1]) if asked.asks == "todo" or pages <= _PAGES_AT_ONCE else None
    said = words.say("letter.nothing" if asked.asks == "todo" else "document.received", title=titles)
    return errands or with_pictures(run, Findings(said, footer=unready), ready)


def _once_read(run: Run, state: State, ids: Sequence[UUID] | None) -> Sequence[DocumentRow]:
    """Wait for the worker, since a question usually comes together with its file."""
    deadline = time.monotonic() + _SECONDS_TO_WAIT
    while True:
        run.db.close()
        documents = documents_of(run.db, state.pair.user_id, ids)
        is_waiting = any(each.status == "running" for each in (documents if ids else documents[:1]))
        if not is_waiting or time.monotonic() > deadline:
            return documents
        if run.is_stopped():
            raise Postponed
        time.sleep(0.15)


def _why_not(state: State, document: DocumentRow) -> str:
    if document.error:
        cause = explanation(document.error, state.language)
        return words_for(state).say("document.failed", title=document.title, cause=cause)
    return words_for(state).say("document.still_reading", title=document.title)


DOCUMENT = Tool(name="document", run=read_documents)
