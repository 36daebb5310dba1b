"""Speaking first: the reply path from the Enricher on, run by a worker."""

from collections.abc import Sequence
from uuid import uuid4

from sqlalchemy import select
from sqlalchemy.orm import Session

from novaberg_app import clock
from novaberg_app.answers.notes import quoted
from novaberg_app.channels.outbox import queue_notification
from novaberg_app.domain.turn import AFTER_EVERY_TURN, Turn
from novaberg_app.errors import ModelError
from novaberg_app.inner_life.cues import LONGEST_SILENCE, SHORTEST_SILENCE, Cue, cue_for
from novaberg_app.llm.tokens import clip
from novaberg_app.llm.wording import Wording
from novaberg_app.pipeline.answer import record_of
from novaberg_app.pipeline.runner import NodeStep, run_path
from novaberg_app.services import Services
from novaberg_app.store import jobs, turns
from novaberg_app.store.characters import pair_by_id
from novaberg_app.store.models.people import CharacterRow
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.work.run import Run
from novaberg_app.work.state import Conversation, State

_TOPIC_TOKENS = 80


def look_for_impulses(services: Services) -> None:
    """Add an impulse job for each pair that has a reason for one."""
    now = clock.now()
    last_heard = (
        select(TurnRow.at)
        .where(turns.spoken_in(CharacterRow.id), TurnRow.role == "user")
        .order_by(TurnRow.seq.desc())
        .limit(1)
    )
    quiet = last_heard.scalar_subquery().between(now - LONGEST_SILENCE, now - SHORTEST_SILENCE)
    # A client may date its messages in the past. Somebody who has just sent one is not away.
    busy = select(TurnRow.id).where(
        TurnRow.user_id == CharacterRow.user_id, TurnRow.origin == "chat", TurnRow.received_at > now - SHORTEST_SILENCE
    )
    away = select(CharacterRow.id).where(quiet, ~busy.exists(), ~jobs.import_under_way(CharacterRow.user_id))
    with services.database.transaction() as db:
        for character_id in db.scalars(away).all():
            pair = pair_by_id(db, character_id)
            if cue_for(db, pair, now):
                jobs.add_job(db, "impulse", pair.user_id, pair.id, key=f"impulse:{pair.id}")


def send_impulse(run: Run, path: Sequence[NodeStep]) -> None:
    pair, now = run.pair_of_job(), clock.now()
    cue = cue_for(run.db, pair, now)
    if cue is None:
        return
    topic = clip(cue.topic, _TOPIC_TOKENS)
    state = State(pair, Turn(uuid4(), AFTER_EVERY_TURN, "assistant", topic, now, pair.timezone, "impulse"))
    state.take(Conversation(turns.turns_before(run.db, pair.id, AFTER_EVERY_TURN, 8)))
    words = Wording(state.language, user=pair.user_name)
    state.cue = words.say(f"cue.{cue.reason}", topic=quoted(topic))
    try:
        run_path(run, state, path)
    except ModelError:
        state.draft.replace("")
    if (state.draft.worded_by_code and not state.user.crisis) or not state.draft.text:
        state.draft.replace(words.say(f"impulse.{cue.reason}", topic=topic))
    run.on_commit(lambda db: _deliver(db, run, state, cue))


def _deliver(db: Session, run: Run, state: State, cue: Cue) -> None:
    pair = state.pair
    # The model took its time, and the user may have spoken or switched impulses off meanwhile.
    if cue_for(db, pair, clock.now()) != cue:
        return
    record = record_of(run, state, run.timings[:-1]) | {"cue": {"reason": cue.reason, "key": cue.key}}
    source = db.scalar(select(TurnRow.id).where(TurnRow.id == cue.turn_id))
    turn = turns.add_turn(
        db, pair, "assistant", state.draft.reply, state.at, origin="impulse", reply_to=source, answer=record
    )
    jobs.add_job(db, "nova", pair.user_id, pair.id, turn.id)
    queue_notification(db, run.services.settings, turn)
