"""A user's characters, each of which forms a pair with them."""

import re
import unicodedata
from itertools import count
from uuid import UUID, uuid4

from sqlalchemy import bindparam, select, update
from sqlalchemy.orm import Session

from novaberg_app.domain.turn import Pair
from novaberg_app.errors import Conflict, NotFound
from novaberg_app.llm.templates import phrases, prompt
from novaberg_app.store.database import lock_user
from novaberg_app.store.models.inner_life import GoalRow
from novaberg_app.store.models.people import CharacterRow, UserRow
from novaberg_app.store.models.turns import TurnRow

NOVA = "nova"
MAX_PERSONA_CHARACTERS = 64_000

_NOVA_MASK = int.from_bytes(b"nova") << 96
# In the order of Pair's fields. Nearly every request and task needs a pair, so these are built once.
_PAIRS = select(
    *(CharacterRow.id, CharacterRow.user_id, CharacterRow.slug, CharacterRow.name, CharacterRow.persona),
    *(CharacterRow.shares_data, UserRow.name, UserRow.timezone, UserRow.language),
).join(UserRow)
_PAIR_BY_SLUG = _PAIRS.where(CharacterRow.user_id == bindparam("user_id"), CharacterRow.slug == bindparam("slug"))
_PAIR_BY_ID = _PAIRS.where(CharacterRow.id == bindparam("id"))


def add_nova(db: Session, user: UserRow) -> CharacterRow:
    """Her id follows from the user's, so that an archive's Nova becomes the Nova of the account that imports it."""
    persona, id = prompt(f"persona_{user.language}"), UUID(int=user.id.int ^ _NOVA_MASK)
    nova = add_character(db, user.id, "Nova", persona, shares_data=True, slug=NOVA, id=id)
    for goal in phrases("first_goals")["goal"]:
        wanted = {
            "text": goal.get(user.language, goal["en"]),
            "emotion": goal["emotion"],
            "motivation": goal["motivation"],
        }
        db.add(GoalRow(user_id=user.id, character_id=nova.id, horizon="long", origin="persona", **wanted))
    return nova


def translate_nova(db: Session, user: UserRow, old_language: str) -> None:
    """Give Nova her persona and first goals in the user's new language, as far as they are unedited."""
    unedited = (CharacterRow.user_id == user.id, CharacterRow.persona == prompt(f"persona_{old_language}"))
    db.execute(update(CharacterRow).where(*unedited).values(persona=prompt(f"persona_{user.language}")))
    for goal in phrases("first_goals")["goal"]:
        old, new = (goal.get(language, goal["en"]) for language in (old_language, user.language))
        db.execute(update(GoalRow).where(GoalRow.user_id == user.id, GoalRow.text == old).values(text=new))


def add_character(
    db: Session,
    user_id: UUID,
    name: str,
    persona: str,
    *,
    shares_data: bool,
    slug: str | None = None,
    id: UUID | None = None,
    greeting: str = "",
) -> CharacterRow:
    """Without a `slug`, a free one is made from the name."""
    lock_user(db, user_id)
    free = free_slug(db, user_id, slug or slug_for(name))
    if slug and free != slug:
        raise Conflict(f"There is already a character with the id {slug!r}.")
    row = CharacterRow(
        id=id or uuid4(), user_id=user_id, slug=free, name=name, persona=persona, shares_data=shares_data
    )
    row.greeting = greeting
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
    found = db.connection().execute(_PAIR_BY_SLUG, {"user_id": user_id, "slug": slug}).first()
    if found is None:
        raise NotFound(f"There is no character {slug[:64]!r}.")
    return Pair(*found)


def pair_by_id(db: Session, character_id: UUID) -> Pair:
    found = db.connection().execute(_PAIR_BY_ID, {"id": character_id}).first()
    if found is None:
        raise NotFound("There is no character with that id.")
    return Pair(*found)


def pairs_of(db: Session, user_id: UUID) -> list[Pair]:
    query = _PAIRS.where(CharacterRow.user_id == user_id).order_by(CharacterRow.created_at)
    return [Pair(*found) for found in db.execute(query)]


def last_spoken_with(db: Session) -> Pair | None:
    """Return the pair of the latest chat turn on this server."""
    last = select(TurnRow.character_id).where(TurnRow.origin == "chat").order_by(TurnRow.received_at.desc())
    character_id = db.scalar(last.limit(1))
    return pair_by_id(db, character_id) if character_id else None
