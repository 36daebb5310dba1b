"""Books research: at the user's wish, or because Nova has promised to look into something."""

from uuid import UUID, uuid4

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from novaberg_app.domain.look_up import LookUp
from novaberg_app.domain.turn import Pair
from novaberg_app.store.jobs import add_job
from novaberg_app.store.models.documents import DocumentRow
from novaberg_app.store.models.people import UserRow
from novaberg_app.store.models.world import ResearchRow
from novaberg_app.tools.tool import Tool, words_for
from novaberg_app.work.run import Run
from novaberg_app.work.state import Findings, State
from novaberg_app.world.search import search_engine

MOST_AT_ONCE = 5
_LONGEST_QUESTION = 600
_PROMISES_FROM = 0.5


def book_research(run: Run, state: State, turn_id: UUID, question: str, document: DocumentRow | None = None) -> None:
    """Book it once for this message. With a `document`, it is that one's summary and sends nothing anywhere."""
    pair = state.pair
    row = ResearchRow(id=uuid4(), user_id=pair.user_id, character_id=pair.id, turn_id=turn_id, language=state.language)
    row.question, row.document_id = question[-_LONGEST_QUESTION:], document.id if document else None

    def book(db: Session) -> None:
        is_gone = document is not None and db.get(DocumentRow, document.id) is None
        if not (is_gone or db.scalar(select(ResearchRow.id).where(ResearchRow.turn_id == turn_id))):
            db.add(row)
            add_job(db, "research", pair.user_id, pair.id, state={"research_id": row.id})

    run.on_commit(book)


def may_use_the_web(db: Session, pair: Pair) -> bool:
    return pair.shares_data and bool(db.scalar(select(UserRow.web).where(UserRow.id == pair.user_id)))


def promises_research(run: Run, state: State, sentence: str) -> bool:
    """Return whether her sentence promises to look into something, and research can keep that promise."""
    if state.cue or state.recall.in_play or state.user.crisis or state.user.worried:
        return False
    if sentence.rstrip().endswith("?") or not may_use_the_web(run.db, state.pair):
        return False
    return run.services.tool_readers.needs_of(sentence)["promise"] > _PROMISES_FROM and _has_room(run, state)


def _has_room(run: Run, state: State) -> bool:
    running = (ResearchRow.user_id == state.pair.user_id, ResearchRow.status == "running")
    return (run.db.scalar(select(func.count()).where(*running)) or 0) < MOST_AT_ONCE


def _start(run: Run, state: State, asked: LookUp) -> Findings:
    if not _has_room(run, state):
        return Findings(words_for(state).say("research.too_many", count=MOST_AT_ONCE))
    book_research(run, state, state.turn.id, asked.query)
    return Findings(words_for(state).say("research.started"))


def _sends_queries(run: Run, state: State, asked: LookUp) -> str:
    return words_for(state).say("consent.research", engine=search_engine(run.services.settings))


RESEARCH = Tool(name="research", run=_start, sends=_sends_queries, writes=True)
