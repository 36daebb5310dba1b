"""Users and their keys. A key is shown once; only its digest is stored."""

import hashlib
import secrets
from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID, uuid4

from sqlalchemy import delete, func, select, text, update
from sqlalchemy.orm import Session

from novaberg_app import clock, packs
from novaberg_app.errors import InvalidInput, Unauthorized
from novaberg_app.store.characters import add_nova
from novaberg_app.store.database import Database
from novaberg_app.store.models.people import KeyRow, KeyScope, UserRow

LANGUAGES = packs.LANGUAGES
GUESSED = ("name", "timezone", "language")
LIFETIMES: dict[KeyScope, timedelta] = {"link": timedelta(hours=24), "session": timedelta(days=180)}
_ERASING_LOCK = (0x4E6F7661, 2)

# Every request runs it, so it is built once and needs no session.
_HOLDER = text("""
    SELECT users.id, keys.id, timezone, language, coalesce(used_at < now() - interval '10 minutes', true)
    FROM keys JOIN users ON users.id = keys.user_id
    WHERE digest = :digest AND scope = :scope AND (expires_at IS NULL OR expires_at > now())
""")


@dataclass(frozen=True)
class KeyHolder:
    user_id: UUID
    key_id: UUID
    timezone: str
    language: str


def create_user(db: Session, name: str, timezone: str = "UTC", language: str = "en") -> UserRow:
    """A new user, with Nova as their first character."""
    clock.zone(timezone)
    if language not in LANGUAGES:
        raise InvalidInput(f"The language must be one of {', '.join(LANGUAGES)}.")
    if not name.strip():
        raise InvalidInput("A user needs a name.")
    user = UserRow(id=uuid4(), name=name.strip(), timezone=timezone, language=language)
    db.add(user)
    db.flush()
    add_nova(db, user)
    return user


def erase_user(db: Session, user_id: UUID) -> None:
    """Delete the account with all its data. Its shared notes go to their next member."""
    # Two members who go at once would each hold their own row and wait for the other's, to hand a note over.
    # The price is that one erasure waits for another, also a stranger's.
    db.execute(select(func.pg_advisory_xact_lock(*_ERASING_LOCK)))
    db.execute(delete(UserRow).where(UserRow.id == user_id))


def list_users(db: Session) -> list[UserRow]:
    return list(db.scalars(select(UserRow).order_by(UserRow.created_at)))


def create_key(db: Session, user_id: UUID, name: str, scope: KeyScope = "full") -> tuple[KeyRow, str]:
    secret = f"nova_{secrets.token_urlsafe(32)}"
    expires_at = db.scalar(select(func.now() + LIFETIMES[scope])) if scope in LIFETIMES else None
    key = KeyRow(user_id=user_id, name=name, scope=scope, digest=digest_of(secret), expires_at=expires_at)
    db.add(key)
    db.flush()
    return key, secret


def holder_of(database: Database, secret: str, scope: KeyScope) -> KeyHolder | None:
    with database.engine.connect() as connection:
        found = connection.execute(_HOLDER, {"digest": digest_of(secret), "scope": scope}).first()
        if found and found[-1]:
            connection.execute(update(KeyRow).where(KeyRow.id == found[1]).values(used_at=func.now()))
            connection.commit()
    return KeyHolder(*found[:-1]) if found else None


def sign_in_link(db: Session, user_id: UUID, base_url: str, made_by: UUID | None = None) -> str:
    """The token rides in the fragment, which reaches no log and which link previews do not spend."""
    link, token = create_key(db, user_id, "Sign-in link", "link")
    link.made_by = made_by
    return f"{base_url}/#sign-in={token}"


def redeem_link(db: Session, token: str, device: str) -> tuple[KeyRow, str]:
    usable = (KeyRow.digest == digest_of(token), KeyRow.scope == "link", KeyRow.expires_at > func.now())
    user_id = db.scalar(delete(KeyRow).where(*usable).returning(KeyRow.user_id))
    if user_id is None:
        raise Unauthorized("This sign-in link was already used or has expired. `novaberg user link` prints a new one.")
    return create_key(db, user_id, device, "session")


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
