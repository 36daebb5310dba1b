"""Does one step of research, or of a long document's summary: plan, gather passages, word them, or report.

Each step is stored in the row, so a restart goes on from there. No query is ever made of what a page says.
"""

import json
from contextlib import suppress
from math import ceil
from uuid import UUID

from marshmallow import EXCLUDE, Schema, fields
from sqlalchemy import update

from novaberg_app import clock
from novaberg_app.answers.notes import quoted
from novaberg_app.documents.search import as_hit, pages_of
from novaberg_app.domain.hit import Hit
from novaberg_app.domain.sentences import sentences
from novaberg_app.drafts.checks.passages import rests_on
from novaberg_app.errors import ModelError, ModelNonsense, Postponed, VerifierUnavailable
from novaberg_app.llm.model import Message, whole_text
from novaberg_app.llm.structured import ask_structured
from novaberg_app.llm.templates import prompt
from novaberg_app.packs import Texts
from novaberg_app.pipeline.chores.research_report import report
from novaberg_app.recall.passages import ANSWERS_FROM, best_among, passages_of
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.documents import DocumentRow
from novaberg_app.store.models.world import ResearchRow
from novaberg_app.tools.reading import closest_sentence, most_typical, without_orders
from novaberg_app.tools.research import may_use_the_web
from novaberg_app.work.run import Run
from novaberg_app.world.failures import CannotLook
from novaberg_app.world.search import hits_in, search

ROUNDS = 2
_QUERIES_A_ROUND, _LONGEST_QUERY, _PASSAGES_A_STEP = 3, 200, 2
_PARTS_OF_A_SUMMARY = 8
_PASSES = ("busy", "slow", "offline", "no_engines")


class _Queries(Schema):
    class Meta:
        unknown = EXCLUDE

    queries = fields.List(fields.String(), required=True)


def research(run: Run) -> None:
    assert run.job is not None
    row = run.db.get(ResearchRow, UUID(run.job.state["research_id"]))
    if row is None or row.status != "running":
        return
    if not (row.document_id or may_use_the_web(run.db, run.pair_of_job())):
        _store(run, row, status="stopped")
        return
    try:
        _take_a_step(run, row)
    except Exception as error:
        # Research that was promised must not end in silence.
        if not run.is_last_try or isinstance(error, Postponed):
            raise
        report(run, row, broke_off=True)


def _take_a_step(run: Run, row: ResearchRow) -> None:
    at = next((at for at, step in enumerate(row.steps) if "findings" not in step), None)
    unanswered = [step["query"] for step in row.steps if "query" in step and not step.get("answered")]
    if at is not None:
        step = row.steps[at]
        step = _worded(run, row, step) if "passages" in step else _gathered(run, row, step)
        _store(run, row, steps=[*row.steps[:at], step, *row.steps[at + 1 :]])
    elif row.round == 0 or (unanswered and row.round < ROUNDS):
        planned = _parts(run, row) if row.document_id else _queries(run, row, unanswered)
        _store(run, row, steps=[*row.steps, *planned], round=row.round + 1)
    else:
        report(run, row)
        return
    run.again = True


def _parts(run: Run, row: ResearchRow) -> list[Json]:
    pages = run.db.get_one(DocumentRow, row.document_id).pages
    size = ceil(pages / _PARTS_OF_A_SUMMARY)
    return [{"pages": [first, min(first + size - 1, pages)]} for first in range(1, pages + 1, size)]


def _queries(run: Run, row: ResearchRow, unanswered: list[str]) -> list[Json]:
    again = prompt("queries_again", queries=json.dumps(unanswered, ensure_ascii=False))
    call = run.call([Message("system", again if unanswered else prompt("queries")), Message("user", row.question)], 100)
    try:
        proposed = ask_structured(run.services.model, call, _Queries(), run.outcome())["queries"]
    except ModelNonsense:
        proposed = []
    tried = {step["query"].casefold() for step in row.steps}
    tidy = (" ".join(each.split())[:_LONGEST_QUERY] for each in [*filter(str.strip, proposed)] or [row.question])
    return [{"query": each} for each in dict.fromkeys(tidy) if each.casefold() not in tried][:_QUERIES_A_ROUND]


def _gathered(run: Run, row: ResearchRow, step: Json) -> Json:
    try:
        hits = _typical(run, row, *step["pages"]) if "pages" in step else _found(run, row, step["query"])
    except CannotLook as error:
        if error.cause in _PASSES and not run.is_last_try:
            raise
        return step | {"findings": [], "failure": error.explanation(row.language)}
    seen = {each["passage"] for earlier in row.steps for each in earlier.get("findings", ())}
    kept = [hit for hit in without_orders(run, hits) if hit.text not in seen][:_PASSAGES_A_STEP]
    return step | {
        "answered": bool(hits),
        "passages": [{"text": h.text, "title": h.title, "url": h.url, "page": h.page} for h in kept],
    }


def _typical(run: Run, row: ResearchRow, first: int, last: int) -> list[Hit]:
    document = run.db.get_one(DocumentRow, row.document_id)
    pages = pages_of(run.db, document, first, last)
    passages = [as_hit(document, page.number, text) for page in pages for text in passages_of(page.text)]
    # Only the document's own first passage is an introduction.
    return most_typical(run, passages, _PASSAGES_A_STEP)[-1 if first > 1 else 0 :]


def _found(run: Run, row: ResearchRow, query: str) -> list[Hit]:
    services = run.services
    run.db.close()
    passages = hits_in(search(services.settings, query, row.language), clock.now())
    ranked = best_among(services.index.embedder, services.reranker, query, passages)
    return [hit for hit in ranked if hit.score >= ANSWERS_FROM]


def _worded(run: Run, row: ResearchRow, step: Json) -> Json:
    """Word one passage, so that a call which gives way to a person loses little."""
    worded, waiting = list(step.get("worded", ())), step["passages"][1:]
    for passage in step["passages"][:1]:
        statement = _statement(run, row, step.get("query", ""), passage["text"])
        worded.append(passage | {"passage": passage["text"], "text": statement})
    rest = {name: value for name, value in step.items() if name not in ("passages", "worded")}
    return rest | ({"passages": waiting, "worded": worded} if waiting else {"findings": worded})


def _statement(run: Run, row: ResearchRow, query: str, passage: str) -> str:
    """Return the model's sentence if the passage bears it out, and else the passage's own."""
    words = Texts(row.language)
    task = words.say("research.note_on", query=quoted(query)) if query else words.say("research.sum_up")
    call = run.call([Message("user", f"{quoted(passage)}\n{task}")], 120)
    with suppress(VerifierUnavailable, *([ModelError] if run.is_last_try else [ModelNonsense])):
        for sentence in sentences(whole_text(run.services.model, call, run.outcome()))[:1]:
            is_whole = sentence.endswith((".", "!", '"', "“", "”")) and len(sentence.split()) > 4
            if is_whole and rests_on(run.services.verifier, passage, sentence):
                return sentence
    own = closest_sentence(run, query, passage) if query else max(sentences(passage)[:3], key=len)
    return words.say("reading.quote", text=own)


def _store(run: Run, row: ResearchRow, **columns: object) -> None:
    running = (ResearchRow.id == row.id, ResearchRow.status == "running")
    run.on_commit(lambda db: db.execute(update(ResearchRow).where(*running).values(**columns)))
