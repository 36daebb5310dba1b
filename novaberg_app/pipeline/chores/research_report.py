"""Ends research with a note in which each statement has its source, and a turn that tells the user."""

from collections.abc import Sequence
from uuid import NAMESPACE_URL, uuid4, uuid5

from sqlalchemy.orm import Session

from novaberg_app import clock
from novaberg_app.channels.outbox import queue_notification
from novaberg_app.domain.hit import Hit
from novaberg_app.domain.turn import AFTER_EVERY_TURN, Turn
from novaberg_app.domain.write import Write
from novaberg_app.packs import Texts
from novaberg_app.pipeline.answer import record_of
from novaberg_app.store import turns
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.documents import DocumentRow
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.models.world import ResearchRow
from novaberg_app.work.run import Run
from novaberg_app.work.state import State

_LONGEST_SUBJECT = 80


def report(run: Run, row: ResearchRow, *, broke_off: bool = False) -> None:
    pair, now, words = run.pair_of_job(), clock.now(), Texts(row.language)
    findings = [each for step in row.steps for each in step.get("findings", ())]
    findings = [*{each["text"]: each for each in findings}.values()]
    queries = [step["query"] for step in row.steps if "query" in step]
    document = run.db.get(DocumentRow, row.document_id) if row.document_id else None
    subject = document.title if document else [*queries, row.question][0][:_LONGEST_SUBJECT]
    state = State(pair, Turn(uuid4(), AFTER_EVERY_TURN, "assistant", "", now, pair.timezone, "research"))
    state.draft.sources = state.draft.shown = [_source(row, each) for each in findings]
    text = _message(words, row, subject, findings, broke_off)

    def deliver(db: Session) -> None:
        live = db.get(ResearchRow, row.id)
        if live is None or live.status != "running":
            return
        asked = db.get_one(TurnRow, row.turn_id)
        # What it found now stands in the note and the turn, and is forgotten with those.
        live.steps = [{name: step[name] for name in step.keys() & {"query", "pages"}} for step in row.steps]
        live.status = "stopped" if asked.superseded or asked.hidden else "done" if findings else "failed"
        if live.status == "stopped":
            return
        if findings and not document:
            note = {"title": words.say("research.title", subject=subject), "text": _note(words, row, findings)}
            live.note_id = run.services.dispatcher.submit(db, Write("notes", "create", note), pair.user_id).target_id
        columns = {"origin": "research", "reply_to": row.turn_id, "outside": True, "answer": record_of(run, state, [])}
        queue_notification(db, run.services.settings, turns.add_turn(db, pair, "assistant", text, now, **columns))

    run.on_commit(deliver)


def _source(row: ResearchRow, finding: Json) -> Hit:
    id = row.document_id or uuid5(NAMESPACE_URL, finding["url"])
    cited = {name: finding[name] for name in ("title", "url", "page")}
    return Hit("document" if row.document_id else "web", id, finding["passage"], clock.now(), 0.0, **cited)


def _message(words: Texts, row: ResearchRow, subject: str, findings: Sequence[Json], broke_off: bool) -> str:
    if not findings:
        failures = [step["failure"] for step in row.steps if "failure" in step][:1]
        key = "research.broke_off" if broke_off or row.document_id else "research.nothing"
        return " ".join([words.say(key, subject=subject), *failures, *_searched(words, row)])
    if row.document_id:
        lines = [f"- {each['text']} ({words.say('sources.page', page=each['page'])})" for each in findings]
        return "\n".join([words.say("research.summary", subject=subject), *lines])
    lines = [words.say("research.done", subject=subject), *(f"- {each['text']}" for each in findings)]
    return "\n".join([*lines, "", words.say("research.noted"), *_searched(words, row)])


def _note(words: Texts, row: ResearchRow, findings: Sequence[Json]) -> str:
    lines = [words.say("research.line", **{name: each[name] for name in ("text", "title", "url")}) for each in findings]
    unanswered = [words.say("reading.quote", text=step["query"]) for step in row.steps if not step.get("answered")]
    still_open = [words.say("research.open", queries=", ".join(unanswered))] if unanswered else []
    return "\n\n".join([*lines, *still_open])


def _searched(words: Texts, row: ResearchRow) -> list[str]:
    queries = [words.say("reading.quote", text=step["query"]) for step in row.steps if "query" in step]
    return [words.say("research.searched", queries=", ".join(queries))] if queries else []
