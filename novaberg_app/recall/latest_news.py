"""Gives recalled memories about a person the feeling of that person's latest news."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from novaberg_app import packs
from novaberg_app.domain.hit import Hit
from novaberg_app.domain.turn import Pair
from novaberg_app.recall.hits import Candidate, hits_for
from novaberg_app.recall.terms import content_words, fold, words_of
from novaberg_app.store.models.memory import EntryRow
from novaberg_app.store.models.turns import TurnRow

_CAPITALISED = re.compile(r"\b[A-ZÄÖÜ][^\W\d_]{2,}")
_RELATIVE = re.compile(rf"\b(?:{packs.words('latest_news.relative')})\b", re.IGNORECASE)
_INTRODUCED = re.compile(rf"\b(?i:{packs.words('latest_news.introduced')}),? ([A-ZÄÖÜ]\w{{2,}})")
# Asking about somebody is no news of them.
_NO_NEWS = ("neutral", "curiosity", "puzzlement")
_PEOPLE_AT_ONCE = 3


def with_latest_news(db: Session, pair: Pair, message: str, hits: Sequence[Hit], at: datetime) -> list[Hit]:
    """The hits, where a person's latest news comes before their older memories, and only it carries a feeling."""
    result = list(hits)
    people = dict.fromkeys(name for hit in hits if hit.emotion and (name := _person_in(hit.text, message, pair)))
    for name in list(people)[:_PEOPLE_AT_ONCE]:
        about = [hit for hit in result if hit.emotion and fold(name) in words_of(hit.text)]
        latest = _latest_about(db, pair, name, about, at) if about else None
        older = [hit for hit in about if latest and hit.at < latest.at and _tell_apart(hit, latest)]
        if not latest or not older:
            continue
        place = result.index(older[0])
        result = [replace(hit, emotion=None) if hit in older else hit for hit in result]
        told = next((index for index, hit in enumerate(result) if not _tell_apart(hit, latest)), None)
        if told is None:
            result.insert(place, latest)
        else:
            result[told] = replace(result[told], emotion=latest.emotion, strength=latest.strength, cosine=latest.cosine)
    return result


def _tell_apart(hit: Hit, other: Hit) -> bool:
    return hit.id != other.id and set(hit.turn_ids).isdisjoint(other.turn_ids)


def _person_in(memory: str, message: str, pair: Pair) -> str | None:
    """German capitalises every noun, so there it may be a thing, whose latest news counts just as well."""
    asked = set(content_words(message)) - set(words_of(f"{pair.user_name} {pair.name}"))
    shared = [word for word in (*_CAPITALISED.findall(memory), *_RELATIVE.findall(memory)) if fold(word) in asked]
    return next(iter([*_INTRODUCED.findall(memory), *shared]), None)


def _latest_about(db: Session, pair: Pair, name: str, about: Sequence[Hit], at: datetime) -> Hit | None:
    """From the turns, since a memory may keep "I cried all night" and drop the sentence that says about whom."""
    emotion = TurnRow.reading["emotion"].as_string()
    newest = db.execute(
        select(EntryRow.id, TurnRow.at, emotion.label("emotion"))
        .join(TurnRow, TurnRow.id == EntryRow.turn_id)
        .where(TurnRow.character_id == pair.id, TurnRow.role == "user", ~TurnRow.hidden, ~TurnRow.superseded)
        .where(TurnRow.at > min(hit.at for hit in about), TurnRow.at < at, emotion.not_in(_NO_NEWS))
        .where(EntryRow.text.regexp_match(rf"\m{name}s?\M", "i"), ~EntryRow.text.endswith("?"))
        .order_by(TurnRow.at.desc())
        .limit(1)
    ).first()
    if newest is None:
        return None
    closest = max(about, key=lambda hit: hit.cosine)
    hits = hits_for(db, [Candidate(newest.id, closest.score, closest.cosine, newest.at)])
    return next((replace(hit, emotion=newest.emotion, strength=closest.strength) for hit in hits), None)
