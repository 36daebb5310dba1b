"""A user's characters, each of which forms a pair with them."""

import re
import unicodedata
from itertools import count
from uuid import UUID, uuid4

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from novaberg_app.domain.turn import Pair
from novaberg_app.errors import Conflict, NotFound
from novaberg_app.llm.templates import prompt
from novaberg_app.store.database import lock_user
from novaberg_app.store.models.people import CharacterRow, UserRow

NOVA = "nova"
MAX_PERSONA_CHARACTERS = 64_000


def add_nova(db: Session, user: UserRow) -> CharacterRow:
    return add_character(db, user.id, "Nova", prompt(f"persona_{user.language}"), shares_data=True, slug=NOVA)


def add_character(
    db: Session, user_id: UUID, name: str, persona: str, *, shares_data: bool, slug: str | None = None
) -> CharacterRow:
    """Without a `slug`, a free one is made from the name."""
    lock_user(db, user_id)
    taken = set(db.scalars(select(CharacterRow.slug).where(CharacterRow.user_id == user_id)))
    if slug in taken:
        raise Conflict(f"There is already a character with the id {slug!r}.")
    if slug is None:
        stem = slug_for(name)
        slug = next(free for number in count(1) if (free := stem if number == 1 else f"{stem}-{number}") not in taken)
    row = CharacterRow(id=uuid4(), user_id=user_id, slug=slug, name=name, persona=persona, shares_data=shares_data)
    db.add(row)
    db.flush()
    return row


def slug_for(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.casefold()).encode("ascii", "ignore").decode()
    return re.sub(r"[^a-z0-9]+", "-", letters)[:48].strip("-") or "character"


def find_pair(db: Session, user_id: UUID, slug: str = NOVA) -> Pair:
    return _one(db, _pairs().where(CharacterRow.user_id == user_id, CharacterRow.slug == slug), repr(slug[:64]))


def pair_by_id(db: Session, character_id: UUID) -> Pair:
    return _one(db, _pairs().where(CharacterRow.id == character_id), "with that id")


def pairs_of(db: Session, user_id: UUID) -> list[Pair]:
    query = _pairs().where(CharacterRow.user_id == user_id).order_by(CharacterRow.created_at)
    return [_pair(character, user) for character, user in db.execute(query)]


def _pairs() -> Select[CharacterRow, UserRow]:
    return select(CharacterRow, UserRow).join(UserRow)


def _one(db: Session, query: Select[CharacterRow, UserRow], described: str) -> Pair:
    found = db.execute(query).first()
    if found is None:
        raise NotFound(f"There is no character {described}.")
    return _pair(*found)


def _pair(character: CharacterRow, user: UserRow) -> Pair:
    return Pair(
        id=character.id,
        user_id=user.id,
        slug=character.slug,
        name=character.name,
        persona=character.persona,
        shares_data=character.shares_data,
        user_name=user.name,
        timezone=user.timezone,
        language=user.language,
    )
