"""Whether a character may speak first now, and about what."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import Session

from novaberg_app import clock
from novaberg_app.agents.pending import open_question
from novaberg_app.domain.inner_life import ImpulseReason
from novaberg_app.domain.turn import Pair
from novaberg_app.emotion.canon import valence
from novaberg_app.inner_life.goals import active_goals
from novaberg_app.recall.terms import stems_of
from novaberg_app.store import turns
from novaberg_app.store.characters import NOVA
from novaberg_app.store.models.people import UserRow
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.timeline.occurrences import Occurrence, occurrences_between

MAX_BETWEEN_USER_TURNS = 2
# After this long she leaves the next word to the user.
LONGEST_SILENCE = timedelta(days=14)
SHORTEST_SILENCE = timedelta(hours=1)

_BETWEEN_IMPULSES = timedelta(hours=6)
_CHECK_IN = (timedelta(hours=4), timedelta(days=2))
_FOLLOW_UP = (timedelta(hours=1), timedelta(hours=36))
_GOAL_AFTER = timedelta(days=2)
_GOAL_AGAIN_AFTER = timedelta(days=14)
_LENGTH_IF_UNSAID = timedelta(hours=1)
_LAST_EXCHANGES_OF_AN_EVENING = 3


@dataclass(frozen=True)
class Cue:
    """`key` names the occasion, so that she takes it up only once. `turn_id` is the turn that it came from."""

    reason: ImpulseReason
    key: str
    topic: str
    turn_id: UUID | None = None


def cue_for(db: Session, pair: Pair, now: datetime) -> Cue | None:
    last_heard = turns.last_user_turn(db, pair.id)
    if last_heard is None or not _wants_impulses(db.get_one(UserRow, pair.user_id), now):
        return None
    silence = clock.age(last_heard.at, now)
    earlier = db.scalars(turns.latest(pair.id).where(TurnRow.origin == "impulse").limit(30)).all()
    if (
        not SHORTEST_SILENCE <= silence <= LONGEST_SILENCE
        or sum(impulse.seq > last_heard.seq for impulse in earlier) >= MAX_BETWEEN_USER_TURNS
        or (earlier and clock.age(earlier[0].at, now) < _BETWEEN_IMPULSES)
        or open_question(db, pair.id) is not None
    ):
        return None
    cues = [*_check_ins(db, last_heard, silence)]
    if not _is_negative(last_heard):
        cues += [*_follow_ups(db, pair, now), *_goals(db, pair, now, silence, earlier, last_heard)]
    taken = {_key_of(impulse) for impulse in earlier if clock.age(impulse.at, now) < _GOAL_AGAIN_AFTER}
    return next((cue for cue in cues if cue.key not in taken), None)


def _wants_impulses(user: UserRow, now: datetime) -> bool:
    return user.impulses and not user.is_quiet_at(now)


def _is_negative(turn: TurnRow) -> bool:
    reading = turn.to_turn().reading
    return reading is not None and (reading.self_harm or valence(reading.emotion) == "negative")


def _key_of(impulse: TurnRow) -> str:
    return str((impulse.answer or {}).get("cue", {}).get("key"))


def _check_ins(db: Session, last_heard: TurnRow, silence: timedelta) -> Iterator[Cue]:
    """A bad evening often ends with a plain "good night", so the turns before the last count too."""
    if not _CHECK_IN[0] <= silence <= _CHECK_IN[1]:
        return
    evening = turns.latest(last_heard.character_id).where(
        TurnRow.role == "user", TurnRow.at > last_heard.at - _CHECK_IN[0]
    )
    for turn in db.scalars(evening.limit(_LAST_EXCHANGES_OF_AN_EVENING)).all():
        reading, reply = turn.to_turn().reading, turns.reply_to(db, turn.id)
        if reading and valence(reading.emotion) == "positive" and reading.sector != "trust":
            return
        pressure = reply is not None and reply.answer is not None and reply.answer["user"]["pressure"]
        if reading and _is_negative(turn) and not turn.hidden and (pressure or reading.arousal >= 0.6):
            yield Cue("check_in", f"check_in:{turn.id}", turn.content, turn.id)
            return


def _follow_ups(db: Session, pair: Pair, now: datetime) -> Iterator[Cue]:
    """On single appointments that were mentioned or entered here: a subscribed calendar is full of routine."""
    if not pair.shares_data:
        return
    for occurrence in occurrences_between(db, pair.user_id, now - _FOLLOW_UP[1], now):
        event = occurrence.event
        hers = event.character_id == pair.id or (event.character_id is None and pair.slug == NOVA)
        worth_asking = event.kind in ("appointment", "deadline") and event.source != "import" and not event.rrule
        over = occurrence.over_at if event.all_day or event.ends_at else occurrence.starts_at + _LENGTH_IF_UNSAID
        if hers and worth_asking and now - over >= _FOLLOW_UP[0] and not _came_up_since(db, pair, occurrence):
            yield Cue("follow_up", f"follow_up:{event.id}:{occurrence.starts_at:%Y%m%d}", occurrence.title)


def _came_up_since(db: Session, pair: Pair, occurrence: Occurrence) -> bool:
    since = turns.latest(pair.id).where(TurnRow.role == "user").limit(50).subquery()
    said = db.scalars(select(since.c.content).where(since.c.at >= occurrence.starts_at))
    named = stems_of(occurrence.title)
    return any(named & stems_of(text[:2000]) for text in said)


def _goals(
    db: Session, pair: Pair, now: datetime, silence: timedelta, earlier: Sequence[TurnRow], last_heard: TurnRow
) -> Iterator[Cue]:
    """One thought per silence is plenty."""
    had_one = any(_key_of(impulse).startswith("goal:") for impulse in earlier if impulse.seq > last_heard.seq)
    if silence >= _GOAL_AFTER and not had_one:
        for goal in sorted(active_goals(db, pair.id, now), key=lambda goal: goal.origin == "persona"):
            yield Cue("goal", f"goal:{goal.id}", goal.text, next(iter(goal.turn_ids), None))
