"""Finds Nova's later replies that retell a message."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from uuid import UUID

from sqlalchemy import ColumnElement, exists, or_, select
from sqlalchemy.orm import Session

from novaberg_app.domain.sentences import sentences
from novaberg_app.errors import VerifierUnavailable
from novaberg_app.facts.wording import places_of
from novaberg_app.nlp.addressing import as_you
from novaberg_app.nlp.verifier import Verifier
from novaberg_app.recall.terms import telling_words
from novaberg_app.store.models.facts import FactRow, FactSourceRow
from novaberg_app.store.models.turns import TurnRow

_MOST_WORDS = 40
# A name or a number of this many tokens is none that she would hit on by herself.
_TOKENS_OF_A_RARE_WORD = 3
# What is found here is deleted.
_SURELY = 0.8


def echoes_of(db: Session, verifier: Verifier, turn_ids: Collection[UUID]) -> list[TurnRow]:
    """Oldest first, without the turns' own replies. Without the verifier, none is found."""
    named = db.scalars(select(TurnRow).where(TurnRow.id.in_(turn_ids), TurnRow.role == "user")).all()
    found: dict[UUID, TurnRow] = {}
    with suppress(VerifierUnavailable):
        found = {reply.id: reply for turn in named for reply in _retelling(db, verifier, turn, turn_ids)}
    return sorted(found.values(), key=lambda reply: reply.seq)


def replies_holding(db: Session, user_id: UUID, phrases: Collection[str], after_seq: int) -> Sequence[TurnRow]:
    later = (TurnRow.user_id == user_id, TurnRow.role == "assistant", TurnRow.seq > after_seq)
    hers = (TurnRow.origin != "reminder", TurnRow.speaker.is_(None))
    return db.scalars(select(TurnRow).where(*later, *hers, _holds(phrases))).all() if phrases else []


def retells(verifier: Verifier, said: str, sentence: str, least: float = _SURELY) -> bool:
    """Return whether her sentence says what the user said, or a part of it."""
    theirs = as_you(said, "en")
    return any(verifier.supports(*pair).entailed >= least for pair in ((theirs, sentence), (sentence, theirs)))


def _retelling(db: Session, verifier: Verifier, turn: TurnRow, going: Collection[UUID]) -> list[TurnRow]:
    words = sorted(telling_words(turn.content), key=len, reverse=True)[:_MOST_WORDS]
    replies = [each for each in replies_holding(db, turn.user_id, words, turn.seq) if each.reply_to not in going]
    values = " ".join(
        db.scalars(
            select(FactRow.value)
            .join(FactSourceRow)
            .where(FactSourceRow.turn_id == turn.id, FactRow.value != FactRow.text)
        )
    )
    told = [turn.content, *(turn.gist or "").splitlines()]
    echoes = []
    for reply in replies:
        own = [w for w in words if places_of(w, reply.content) and not _was_said_elsewhere(db, w, turn, reply, going)]
        rare = (
            w
            for w in own
            if places_of(w, values) and not w.islower() and verifier.count_tokens(w) >= _TOKENS_OF_A_RARE_WORD
        )
        holding = [each for each in sentences(reply.content) if any(places_of(word, each) for word in own)]
        is_quoted = any(places_of(each, reply.content) for each in told if len(each.split()) > 2)
        if is_quoted or any(rare) or any(retells(verifier, said, each) for each in holding for said in told):
            echoes.append(reply)
    return echoes


def _was_said_elsewhere(db: Session, word: str, turn: TurnRow, reply: TurnRow, going: Collection[UUID]) -> bool:
    """By her before the message, or by the user before the reply."""
    by_the_user = (TurnRow.role == "user") & (TurnRow.seq < reply.seq)
    others = (TurnRow.user_id == turn.user_id, TurnRow.id.not_in(going), ~TurnRow.superseded)
    return bool(db.scalar(select(exists().where(*others, or_(by_the_user, TurnRow.seq < turn.seq), _holds([word])))))


def _holds(phrases: Collection[str]) -> ColumnElement[bool]:
    # Postgres takes a backslash before any sign but a letter or digit literally, as Python does.
    return TurnRow.content.regexp_match(rf"(?<!\w)(?:{'|'.join(map(re.escape, phrases))})(?!\w)", "i")
