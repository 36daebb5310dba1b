"""Looking back on a pair, at most daily and in a pause: its profiles are rebuilt, and goals form and fade."""

from datetime import timedelta
from functools import partial

from marshmallow import Schema, fields
from sqlalchemy import delete, func, or_, select
from sqlalchemy.orm import Session

from novaberg_app import clock
from novaberg_app.answers.notes import quoted
from novaberg_app.domain.route import reaches_a_store
from novaberg_app.domain.turn import Pair
from novaberg_app.domain.write import Write
from novaberg_app.errors import ModelError
from novaberg_app.inner_life.goals import goals_of
from novaberg_app.inner_life.new_goals import goal_writes
from novaberg_app.inner_life.profiles import build_profiles, own_turns
from novaberg_app.inner_life.recurring import Topic, commonest_words, recurring_topics
from novaberg_app.llm.model import Message
from novaberg_app.llm.structured import ask_structured
from novaberg_app.llm.templates import prompt
from novaberg_app.llm.tokens import clip
from novaberg_app.recall.terms import stems_of
from novaberg_app.services import Services
from novaberg_app.store import jobs
from novaberg_app.store.models.inner_life import ProfileRow
from novaberg_app.store.models.memory import MemoryRow
from novaberg_app.store.models.people import CharacterRow
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.models.work import JobRow
from novaberg_app.work.run import Run

# New profiles change the start of the prompt, and so must not come in the middle of a conversation.
_PAUSE = timedelta(minutes=30)
_AFTER_BACKDATED_CHAT = timedelta(minutes=1)
_TOPICS_LOOK_BACK = timedelta(days=14)
_LONGEST_NAME_WORDS = 6


class _TopicName(Schema):
    topic = fields.String(required=True)


def look_for_reflections(services: Services) -> None:
    now, pair = clock.now(), CharacterRow.id
    profiles = select(ProfileRow).where(ProfileRow.character_id == pair).correlate(CharacterRow)
    built_at = profiles.with_only_columns(func.max(ProfileRow.built_at)).scalar_subquery()
    known_seq = profiles.with_only_columns(func.coalesce(func.max(ProfileRow.through_seq), 0)).scalar_subquery()
    unseen = select(TurnRow.id).where(TurnRow.character_id == pair, TurnRow.seq > known_seq, TurnRow.role == "user")
    talking = unseen.where(
        TurnRow.origin == "chat",
        or_(TurnRow.at.between(now - _PAUSE, now + _PAUSE), TurnRow.received_at > now - _AFTER_BACKDATED_CHAT),
    )
    remembered = select(MemoryRow.id).where(MemoryRow.character_id == pair, MemoryRow.created_at > built_at)
    owed = select(JobRow.id).where(
        JobRow.character_id == pair, or_(JobRow.status != "failed", JobRow.kind == "reflection")
    )
    due = select(CharacterRow.user_id, pair).where(
        or_(built_at.is_(None), built_at < now - timedelta(days=1)),
        or_(unseen.exists(), remembered.exists()),
        ~talking.exists(),
        ~owed.exists(),
        ~jobs.import_under_way(CharacterRow.user_id),
    )
    with services.database.transaction() as db:
        for user_id, character_id in db.execute(due).all():
            jobs.add_job(db, "reflection", user_id, character_id, key=f"reflection:{character_id}")


def reflection(run: Run) -> None:
    pair, now, encoder = run.pair_of_job(), clock.now(), run.services.encoder
    said = [turn for turn in own_turns(run.db, pair, "user") if not reaches_a_store(turn.route)]
    topics = recurring_topics(encoder, [turn for turn in said if clock.age(turn.at, now) < _TOPICS_LOOK_BACK])
    writes = goal_writes(encoder, pair, goals_of(run.db, pair.id), topics, partial(_name_of, run), now)
    run.on_commit(lambda db: _store(db, run.services, pair, writes))


def _store(db: Session, services: Services, pair: Pair, writes: list[Write]) -> None:
    """Under the user's lock, so that nothing that was forgotten meanwhile comes back."""
    db.execute(delete(ProfileRow).where(ProfileRow.character_id == pair.id))
    db.add_all(build_profiles(db, pair, clock.now()))
    goal_ids = {None, *(goal.id for goal in goals_of(db, pair.id))}
    for write in writes:
        sources = write.payload.get("turn_ids", [])
        still_there = db.scalar(select(func.count()).where(TurnRow.id.in_(sources), ~TurnRow.hidden)) == len(sources)
        if still_there and write.target_id in goal_ids:
            services.dispatcher.submit(db, write, pair.user_id, pair.id)


def _name_of(run: Run, topic: Topic) -> str | None:
    """Return the model's name for it if that keeps to the user's words, or else their commonest words."""
    texts = [clip(turn.content, 60) for turn in topic.turns[:5]]
    call = run.call([Message("system", prompt("goal")), Message("user", "\n".join(map(quoted, texts)))], 40)
    try:
        name = " ".join(ask_structured(run.services.model, call, _TopicName(), run.outcome())["topic"].split()).strip(
            "."
        )
    except ModelError:
        name = ""
    if 0 < len(name.split()) <= _LONGEST_NAME_WORDS and stems_of(name) & stems_of(" ".join(texts)):
        return name[:100]
    return ", ".join(commonest_words([turn.content for turn in topic.turns], 2)) or None
