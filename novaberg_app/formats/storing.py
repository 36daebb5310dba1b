"""Putting the records of a file into their stores. Each function returns how many of them were new."""

from collections.abc import Sequence
from uuid import UUID

from sqlalchemy import Text, cast, or_, select
from sqlalchemy.orm import Session

from novaberg_app.domain.turn import Pair
from novaberg_app.domain.write import Write
from novaberg_app.formats.archive_restorer import restore
from novaberg_app.formats.ical_feed import OWN_UID_SUFFIX
from novaberg_app.memory.past_turns import PastTurn, add_past_turns
from novaberg_app.services import Services
from novaberg_app.store.characters import add_character
from novaberg_app.store.models.actions import EventRow
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.memory import MemoryRow
from novaberg_app.store.models.people import CharacterRow
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.snapshots import typed


def store_batch(db: Session, services: Services, pair: Pair, kind: str, records: Sequence[Json]) -> int:
    """The caller holds the user's lock."""
    if kind.startswith("archive."):
        return restore(db, services.index, pair.user_id, kind.removeprefix("archive."), records)
    if kind == "turns":
        turns = [PastTurn(**typed(TurnRow, record)) for record in records]
        return add_past_turns(db, services.index, pair, turns).added
    store = {"events": _event, "characters": _character, "memories": _lore}[kind]
    return sum(store(db, services, pair.user_id, record) for record in records)


def _event(db: Session, services: Services, user_id: UUID, event: Json) -> bool:
    """A newer copy of a calendar updates its events, unless the user has changed them here."""
    uid = event["uid"]
    from_our_feed = cast(EventRow.id, Text) == uid.removesuffix(OWN_UID_SUFFIX)
    same = or_(EventRow.uid == uid, from_our_feed) if uid.endswith(OWN_UID_SUFFIX) else EventRow.uid == uid
    known = db.scalar(select(EventRow).where(EventRow.user_id == user_id, same))
    if known and (known.source != "import" or all(getattr(known, k) == v for k, v in typed(EventRow, event).items())):
        return False
    write = Write("timeline", "update" if known else "create", event, "import", known.id if known else None)
    return services.dispatcher.submit(db, write, user_id).status == "applied"


def _character(db: Session, services: Services, user_id: UUID, card: Json) -> bool:
    id = UUID(card["id"])
    if db.get(CharacterRow, id):
        return False
    add_character(
        db, user_id, card["name"], card["persona"], shares_data=False, id=id, greeting=card.get("greeting", "")
    )
    return True


def _lore(db: Session, services: Services, user_id: UUID, entry: Json) -> bool:
    character_id = UUID(entry["character_id"])
    hers = select(CharacterRow.id).where(CharacterRow.id == character_id, CharacterRow.user_id == user_id)
    known = select(MemoryRow.id).where(MemoryRow.character_id == character_id, MemoryRow.text == entry["text"])
    if not db.scalar(hers) or db.scalar(known):
        return False
    write = Write("memories", "create", {"text": entry["text"], "speaker": "assistant"}, "import")
    services.dispatcher.submit(db, write, user_id, character_id)
    return True
