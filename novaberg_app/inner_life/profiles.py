"""Five short texts on each side of a pair. They stand in every prompt, so code words them and nothing is invented."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from statistics import median
from typing import TypeVar
from uuid import UUID

from sqlalchemy import Date, any_, cast, func, select
from sqlalchemy.orm import Session

from novaberg_app import clock
from novaberg_app.domain.inner_life import Aspect
from novaberg_app.domain.turn import Pair, Role, Turn
from novaberg_app.facts.known import portrait_of
from novaberg_app.inner_life.recurring import commonest_words
from novaberg_app.llm.tokens import clip
from novaberg_app.llm.wording import Wording
from novaberg_app.store.models.facts import FactRow
from novaberg_app.store.models.inner_life import ProfileRow
from novaberg_app.store.models.memory import MemoryRow
from novaberg_app.store.models.turns import TurnRow

T = TypeVar("T")

_TURNS_STUDIED = 200
_LATELY = timedelta(days=7)
_TOKENS_FOR_A_THING = 30
_FAMILIAR_AFTER_DAYS = 5
_FACTS_OF_A_PROFILE = 8


def profile_texts(db: Session, character_id: UUID) -> list[str]:
    """For the prompt, in a fixed order. One that repeats a fact that no longer holds is left out."""
    holding = select(func.count()).where(FactRow.id == any_(ProfileRow.fact_ids), FactRow.valid_to.is_(None))
    true = holding.scalar_subquery() == func.cardinality(ProfileRow.fact_ids)
    query = select(ProfileRow.text).where(ProfileRow.character_id == character_id, true)
    return list(db.scalars(query.order_by(ProfileRow.subject.desc(), ProfileRow.aspect)))


def own_turns(db: Session, pair: Pair, subject: Role) -> list[Turn]:
    """Newest first, without what code worded for her."""
    theirs = (TurnRow.character_id == pair.id, TurnRow.role == subject, TurnRow.origin != "reminder")
    query = (
        select(TurnRow)
        .where(*theirs, ~TurnRow.superseded, ~TurnRow.hidden, ~TurnRow.outside)
        .order_by(TurnRow.seq.desc())
    )
    return [row.to_turn() for row in db.scalars(query.limit(_TURNS_STUDIED))]


def build_profiles(db: Session, pair: Pair, now: datetime) -> list[ProfileRow]:
    last_seq = db.scalar(select(func.max(TurnRow.seq)).where(TurnRow.character_id == pair.id)) or 0
    rows = []
    subject: Role
    for subject in ("user", "assistant"):
        turns = own_turns(db, pair, subject)
        facts = portrait_of(db, pair, _FACTS_OF_A_PROFILE) if subject == "user" else []
        if turns or subject == "user":
            rows += [
                ProfileRow(
                    user_id=pair.user_id,
                    character_id=pair.id,
                    subject=subject,
                    aspect=aspect,
                    text=text,
                    built_at=now,
                    through_seq=last_seq,
                    fact_ids=[fact.id for fact in facts] if aspect == "core" else [],
                )
                for aspect, text in _texts(db, pair, subject, turns, facts, now).items()
            ]
    return rows


def _texts(
    db: Session, pair: Pair, subject: Role, turns: Sequence[Turn], facts: Sequence[FactRow], now: datetime
) -> dict[Aspect, str]:
    names = (pair.user_name, pair.name) if subject == "user" else (pair.name, pair.user_name)
    words = Wording(pair.language, subject=names[0], other=names[1])
    memories = select(MemoryRow.text).where(MemoryRow.character_id == pair.id, MemoryRow.speaker == subject)
    lasting = memories.where(MemoryRow.layer == "lzg").order_by(MemoryRow.weight.desc(), MemoryRow.at.desc())
    fresh = memories.where(
        MemoryRow.layer == "kzg", MemoryRow.expires_at > now, MemoryRow.reinforced_at > now - _LATELY
    )
    recent = [turn for turn in turns if clock.age(turn.at, now) < _LATELY]
    known = [
        fact.value if fact.value == fact.text or fact.kind == "other" else f"{fact.attribute}: {fact.value}"
        for fact in facts
    ]
    core = known or _quoted(db.scalars(lasting.limit(2))) or _themes(turns, names)
    concerns = _quoted(db.scalars(fresh.order_by(MemoryRow.at.desc()).limit(2))) or _themes(recent, names)
    return {
        "core": words.say("profile.core", things=_listed(core, words)),
        "current_concerns": words.say("profile.current_concerns", things=_listed(concerns, words)),
        "way_of_talking": _way_of_talking(turns, words),
        "emotional_baseline": _emotional_baseline(turns, words),
        "relationship": _relationship(turns, _days_of_talk(db, pair), words),
    }


def _quoted(texts: Iterable[str]) -> list[str]:
    return [f"“{clip(' '.join(text.split()), _TOKENS_FOR_A_THING)}”" for text in texts]


def _themes(turns: Sequence[Turn], names: Sequence[str]) -> list[str]:
    return [word for word in commonest_words([turn.content for turn in turns], 6, at_least=3) if word not in names][:4]


def _listed(things: Sequence[str], words: Wording) -> str:
    shortened = [clip(" ".join(thing.split()), _TOKENS_FOR_A_THING + 10) for thing in things]
    return "; ".join(shortened) or words.say("profile.nothing_yet")


def _usual(values: Iterable[T | None], among: int, share: float) -> list[T]:
    counted = Counter(value for value in values if value not in (None, "neutral"))
    return [value for value, count in counted.most_common(2) if value is not None and count >= max(2, share * among)]


def _way_of_talking(turns: Sequence[Turn], words: Wording) -> str:
    typical = median([len(turn.content.split()) for turn in turns] or [0])
    length = "brief" if typical < 12 else "medium" if typical < 50 else "lengthy"
    habits: list[str] = [*_usual((turn.reading.style for turn in turns if turn.reading), len(turns), 0.3)]
    if sum("?" in turn.content for turn in turns) > max(1, len(turns) / 2):
        habits.append("asks")
    described = "".join(words.say(f"profile.{habit}") for habit in habits)
    return words.say("profile.way_of_talking", length=words.say(f"profile.{length}"), habits=described)


def _emotional_baseline(turns: Sequence[Turn], words: Wording) -> str:
    felt = [turn.reading.emotion for turn in turns if turn.reading]
    feelings = words.say("notes.and").join(words.say(f"feeling.{usual}") for usual in _usual(felt, len(felt), 0.15))
    return words.say("profile.emotional_baseline", feelings=feelings or words.say("profile.even"))


def _relationship(turns: Sequence[Turn], days: int, words: Wording) -> str:
    usual = _usual((turn.reading.dynamic for turn in turns if turn.reading), len(turns), 0.15)
    bond = usual[0] if usual else "familiar" if days >= _FAMILIAR_AFTER_DAYS else "new"
    span = words.say("profile.days", count=days) if days > 1 else words.say("profile.one_day")
    return words.say("profile.relationship", bond=words.say(f"profile.{bond}"), days=span)


def _days_of_talk(db: Session, pair: Pair) -> int:
    day = cast(func.timezone(pair.timezone, TurnRow.at), Date)
    return (
        db.scalar(select(func.count(day.distinct())).where(TurnRow.character_id == pair.id, TurnRow.role == "user"))
        or 0
    )
