"""Finds Nova's later replies that repeat what only one message could have told her."""

import re
from collections.abc import Collection, Sequence
from uuid import UUID

from sqlalchemy import ColumnElement, exists, or_, select
from sqlalchemy.orm import Session

from novaberg_app.memory.scrubbing import replies_that_recalled
from novaberg_app.recall.terms import telling_words
from novaberg_app.store.models.turns import TurnRow

_MOST_WORDS = 40
_LONG_WORD = 8


def echoes_of(db: Session, turn_ids: Collection[UUID]) -> list[TurnRow]:
    """Oldest first, without the turns' own replies."""
    named = db.scalars(select(TurnRow).where(TurnRow.id.in_(turn_ids), TurnRow.role == "user")).all()
    found = {reply.id: reply for turn in named for reply in _repeating(db, turn, turn_ids)}
    return sorted(found.values(), key=lambda reply: reply.seq)


def replies_holding(db: Session, user_id: UUID, phrases: Collection[str], after_seq: int) -> Sequence[TurnRow]:
    later = (TurnRow.user_id == user_id, TurnRow.role == "assistant", TurnRow.seq > after_seq)
    hers = (TurnRow.origin != "reminder", TurnRow.speaker.is_(None))
    return db.scalars(select(TurnRow).where(*later, *hers, _holds(phrases))).all() if phrases else []


def _repeating(db: Session, turn: TurnRow, going: Collection[UUID]) -> list[TurnRow]:
    words = sorted(telling_words(turn.content), key=len, reverse=True)[:_MOST_WORDS]
    replies = [each for each in replies_holding(db, turn.user_id, words, turn.seq) if each.reply_to not in going]
    recalled_it = {reply.id for reply in replies_that_recalled(db, turn.user_id, [turn.id])} if replies else set()
    echoes = []
    for reply in replies:
        shared = [word for word in words if re.search(rf"(?<!\w){re.escape(word)}(?!\w)", reply.content, re.I)]
        own = [word for word in shared if not _was_said_elsewhere(db, word, turn, reply, going)]
        # One everyday word in common may be chance, and what is found here is deleted.
        if own and (len(own) > 1 or reply.id in recalled_it or _stands_out(own[0], turn.content)):
            echoes.append(reply)
    return echoes


def _was_said_elsewhere(db: Session, word: str, turn: TurnRow, reply: TurnRow, going: Collection[UUID]) -> bool:
    """By her before the message, or by the user before the reply."""
    by_the_user = (TurnRow.role == "user") & (TurnRow.seq < reply.seq)
    others = (TurnRow.user_id == turn.user_id, TurnRow.id.not_in(going), ~TurnRow.superseded)
    return bool(db.scalar(select(exists().where(*others, or_(by_the_user, TurnRow.seq < turn.seq), _holds([word])))))


def _stands_out(word: str, text: str) -> bool:
    is_a_name = word[0].isupper() and re.search(rf"\w\.? {re.escape(word)}", text) is not None
    return is_a_name or len(word) >= _LONG_WORD or sum(sign.isdigit() for sign in word) >= 3


def _holds(phrases: Collection[str]) -> ColumnElement[bool]:
    # Postgres takes a backslash before any sign but a letter or digit literally, as Python does.
    return TurnRow.content.regexp_match(rf"(?<!\w)(?:{'|'.join(map(re.escape, phrases))})(?!\w)", "i")
