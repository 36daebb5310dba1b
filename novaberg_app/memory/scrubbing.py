"""Removes the copies that other records hold of something forgotten."""

from collections.abc import Collection, Sequence
from uuid import UUID

from sqlalchemy import ColumnElement, delete, select, text, update
from sqlalchemy.orm import Session

from novaberg_app.domain.sentences import sentences
from novaberg_app.memory.summary import owe_summary
from novaberg_app.recall.index import drop_turns
from novaberg_app.recall.terms import stems_of, telling_words
from novaberg_app.store.models.facts import FactRow, FactSourceRow
from novaberg_app.store.models.people import CharacterRow
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.models.world import ResearchRow

# Follow-ups hand a query on from one to the next.
_TURNS_OF_A_LOOK_UP = 30
_RECALLED_IT = text("""
    jsonb_path_exists(answer, '$.recalled[*] ? (@.id == $ids[*] || @.turn_ids[*] == $ids[*])',
        jsonb_build_object('ids', CAST(:ids AS text[])))
""")


def hide_turns(db: Session, turn_ids: Collection[UUID]) -> None:
    """They stay in the history, and are never recalled or summarised again."""
    db.execute(update(TurnRow).where(TurnRow.id.in_(turn_ids)).values(hidden=True, gist=None))
    drop_turns(db, turn_ids)


def replies_that_recalled(db: Session, user_id: UUID, ids: Collection[UUID]) -> Sequence[TurnRow]:
    """By a hit's own id, or a source turn's."""
    recalled_it = _RECALLED_IT.bindparams(ids=[str(id) for id in ids])
    return db.scalars(select(TurnRow).where(TurnRow.user_id == user_id, recalled_it)).all()


def scrub_answers(db: Session, user_id: UUID, ids: Collection[UUID]) -> list[UUID]:
    """Take hits out of the stored answers, by their own id or a source turn's. Gives the replies that used one."""
    gone = {str(id) for id in ids}
    echoes = []
    for reply in replies_that_recalled(db, user_id, ids):
        assert reply.answer is not None
        hits = reply.answer["recalled"]
        kept = [hit for hit in hits if gone.isdisjoint([hit["id"], *hit["turn_ids"]])]
        sources = [hit for hit in reply.answer.get("sources", ()) if hit in kept]
        reply.answer = reply.answer | {"recalled": kept, "sources": sources}
        if any(stems_of(hit["text"]) & stems_of(reply.content) for hit in hits if hit not in kept):
            echoes.append(reply.id)
    return echoes


def scrub_look_ups(db: Session, turn_ids: Collection[UUID]) -> None:
    """After a yes or a "look that up", a later turn holds a query that is made of these messages."""
    for turn in db.scalars(select(TurnRow).where(TurnRow.id.in_(turn_ids), TurnRow.role == "user")).all():
        later = (TurnRow.character_id == turn.character_id, TurnRow.seq > turn.seq, TurnRow.role == "user")
        following = db.scalars(select(TurnRow).where(*later).order_by(TurnRow.seq).limit(_TURNS_OF_A_LOOK_UP)).all()
        said = [" ".join(each.split()) for each in sentences(turn.content) if telling_words(each)]
        for row in following:
            plan = row.plan or {}
            asked = plan.get("look_up") or plan.get("question", {}).get("request", {}).get("target") or {}
            research = db.scalar(select(ResearchRow).where(ResearchRow.turn_id == row.id))
            query = " ".join(f"{asked.get('query', '')} {research.question if research else ''}".split())
            if any(each in query and each not in row.content for each in said):
                row.plan = None
                db.execute(delete(ResearchRow).where(ResearchRow.turn_id == row.id))


def scrub_quotes(db: Session, *which: ColumnElement[bool]) -> None:
    """The facts stay, and these statements of them no longer show the sentence around the value."""
    for source, fact in db.execute(select(FactSourceRow, FactRow).join(FactRow).where(*which)).all():
        if fact.quote == source.quote:
            fact.quote = fact.value
        source.quote = fact.value


def scrub_summaries(db: Session, turn_ids: Collection[UUID]) -> None:
    """A summary cannot be told which of its words came from where, so it is written anew."""
    covering = (TurnRow.id.in_(turn_ids), TurnRow.seq <= CharacterRow.summary_through, TurnRow.origin != "import")
    for character in db.scalars(select(CharacterRow).join(TurnRow).where(*covering)).unique().all():
        character.summary, character.summary_through = "", 0
        owe_summary(db, character.user_id, character.id)
