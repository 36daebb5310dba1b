"""A user's characters, each of which forms a pair with them."""

import re
import unicodedata
from itertools import count
from uuid import UUID, uuid4

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from novaberg_app.domain.turn import Pair
from novaberg_app.errors import Conflict, NotFound
from novaberg_app.llm.templates import phrases, prompt
from novaberg_app.store.database import lock_user
from novaberg_app.store.models.inner_life import GoalRow
from novaberg_app.store.models.people import CharacterRow, UserRow

NOVA = "nova"
MAX_PERSONA_CHARACTERS = 64_000

_NOVA_MASK = int.from_bytes(b"nova") << 96


def add_nova(db: Session, user: UserRow) -> CharacterRow:
    """Her id follows from the user's, so that an archive's Nova becomes the Nova of the account that imports it."""
    persona, id = prompt(f"persona_{user.language}"), UUID(int=user.id.int ^ _NOVA_MASK)
    nova = add_character(db, user.id, "Nova", persona, shares_data=True, slug=NOVA, id=id)
    for goal in phrases("first_goals")["goal"]:
        wanted = {"text": goal[user.language], "emotion": goal["emotion"], "motivation": goal["motivation"]}
        db.add(GoalRow(user_id=user.id, character_id=nova.id, horizon="long", origin="persona", **wanted))
    return nova


def add_character(
    db: Session,
    user_id: UUID,
    name: str,
    persona: str,
    *,
    shares_data: bool,
    slug: str | None = None,
    id: UUID | None = None,
) -> CharacterRow:
    """Without a `slug`, a free one is made from the name."""
    lock_user(db, user_id)
    free = free_slug(db, user_id, slug or slug_for(name))
    if slug and free != slug:
        raise Conflict(f"There is already a character with the id {slug!r}.")
    row = CharacterRow(
        id=id or uuid4(), user_id=user_id, slug=free, name=name, persona=persona, shares_data=shares_data
    )
    db.add(row)
    db.flush()
    return row


def free_slug(db: Session, user_id: UUID, wanted: str) -> str:
    taken = set(db.scalars(select(CharacterRow.slug).where(CharacterRow.user_id == user_id)))
    return next(slug for number in count(1) if (slug := wanted if number == 1 else f"{wanted}-{number}") not in taken)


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
