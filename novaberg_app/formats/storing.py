"""Putting the records of a file into their stores. Each function returns how many of them were new."""

from collections import Counter
from collections.abc import Sequence
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import Session

from novaberg_app.domain.turn import Pair
from novaberg_app.domain.write import Write
from novaberg_app.formats.archive_restorer import restore
from novaberg_app.formats.event_import import EventImport
from novaberg_app.formats.ical_reader import CANCELLATIONS
from novaberg_app.recall.past_turns import PastTurn, add_past_turns
from novaberg_app.services import Services
from novaberg_app.store.characters import add_character
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.memory import MemoryRow
from novaberg_app.store.models.people import CharacterRow
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.snapshots import typed

# The turns of a group chat, once more for a further member.
SHARED_TURNS = "shared_turns"


def store_batch(
    db: Session, services: Services, pair: Pair, kind: str, records: Sequence[Json], changes: Counter[str] | None = None
) -> int:
    """Store records, and count in `changes` what they did to known events. The caller holds the user's lock."""
    if kind.startswith("archive."):
        return restore(db, services.index, pair.user_id, kind.removeprefix("archive."), records)
    if kind in ("turns", SHARED_TURNS):
        turns = [PastTurn(**typed(TurnRow, record)) for record in records]
        return add_past_turns(db, services.index, pair, turns).added
    if kind in ("events", CANCELLATIONS):
        events = EventImport(db, services.dispatcher, pair.user_id, Counter() if changes is None else changes)
        return sum(events.store(record) for record in records)
    store = {"characters": _character, "memories": _lore}[kind]
    return sum(store(db, services, pair, record) for record in records)


def _character(db: Session, services: Services, pair: Pair, card: Json) -> bool:
    """A character that has moved here in an archive has another id, and is known by its texts."""
    id, personas = UUID(card["id"]), (card["persona"], card.get("bare", card["persona"]))
    twin = (CharacterRow.user_id == pair.user_id, CharacterRow.name == card["name"], CharacterRow.persona.in_(personas))
    if db.get(CharacterRow, id) or db.scalar(select(CharacterRow.id).where(*twin)):
        return False
    greeting = card.get("greeting", "")
    add_character(db, pair.user_id, card["name"], card["persona"], shares_data=False, id=id, greeting=greeting)
    return True


def _lore(db: Session, services: Services, pair: Pair, entry: Json) -> bool:
    user_id, character_id = pair.user_id, UUID(entry["character_id"]) if entry["character_id"] else pair.id
    hers = select(CharacterRow.id).where(CharacterRow.id == character_id, CharacterRow.user_id == user_id)
    known = select(MemoryRow.id).where(MemoryRow.character_id == character_id, MemoryRow.text == entry["text"])
    if not db.scalar(hers) or db.scalar(known):
        return False
    write = Write("memories", "create", {"text": entry["text"], "speaker": "assistant"}, "import")
    services.dispatcher.submit(db, write, user_id, character_id)
    return True
