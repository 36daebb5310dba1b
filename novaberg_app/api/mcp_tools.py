"""What an MCP client can do. A function's docstring is what the calling model reads."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from itertools import islice
from uuid import uuid4

from marshmallow import Schema, fields, validate
from sqlalchemy import select

from novaberg_app import clock
from novaberg_app.agents.notes.store import MAX_ITEMS, spelling_in
from novaberg_app.agents.timeline.occurrences import occurrences_between
from novaberg_app.api.context import caller, end_of, pair_of, services, start_of, submit, transaction
from novaberg_app.api.routes.notes import NoteSchema
from novaberg_app.api.schemas.answer import HitSchema
from novaberg_app.api.schemas.common import DayOrMoment, Text, character_field
from novaberg_app.api.schemas.event import EventSchema, shown_event
from novaberg_app.domain.event import MAX_TITLE_CHARACTERS
from novaberg_app.domain.turn import MAX_MESSAGE_CHARACTERS, Turn
from novaberg_app.domain.write import Write
from novaberg_app.errors import InvalidInput
from novaberg_app.language.names import same_name
from novaberg_app.memory import recall as memory
from novaberg_app.memory.facts.writes import remember_write
from novaberg_app.store.database import lock_user
from novaberg_app.store.models.actions import NoteRow
from novaberg_app.store.models.base import Json
from novaberg_app.store.turns import reserve_seqs

_MOST_LISTED = 200


@dataclass(frozen=True)
class Tool:
    run: Callable[[Json], Json]
    arguments: type[Schema]
    only_reads: bool


class _RecallArguments(Schema):
    query = Text(2000, required=True)
    limit = fields.Integer(load_default=10, strict=True, validate=validate.Range(1, 50))
    character = character_field()


class _RememberArguments(Schema):
    text = Text(2000, required=True, metadata={"description": 'As the user would say it: "I am allergic to nuts".'})


class _NotesArguments(Schema):
    title = Text(MAX_TITLE_CHARACTERS)
    text = Text(MAX_MESSAGE_CHARACTERS, metadata={"description": "Text to add."})
    items = fields.List(Text(2000), validate=validate.Length(max=MAX_ITEMS), metadata={"description": "Items to add."})


class _AgendaArguments(Schema):
    start = DayOrMoment(data_key="from")
    end = DayOrMoment(data_key="to")


def recall(given: Json) -> Json:
    """Search the user's conversations, memories, facts and notes, in German or English."""
    with transaction() as db:
        pair = pair_of(db, given["character"])
        hits = memory.recall(db, services().index, pair, given["query"], clock.now(), given["limit"])
    return {"items": HitSchema(many=True).dump(hits)}


def remember(given: Json) -> Json:
    """Keep a fact about the user."""
    with transaction() as db:
        pair, seq = pair_of(db), reserve_seqs(db, caller().user_id)[0]
        said = Turn(uuid4(), seq, "user", given["text"], clock.now(), pair.timezone)
        write = submit(db, remember_write(given["text"], said), pair.id)
    return {"id": str(write.target_id), "remembered": given["text"]}


def notes(given: Json) -> Json:
    """List the user's notes and lists, or the one with `title`. With `text` or `items`, add to it or create it."""
    with transaction() as db:
        lock_user(db, caller().user_id)
        mine = db.scalars(
            select(NoteRow).where(NoteRow.user_id == caller().user_id).order_by(NoteRow.updated_at.desc())
        )
        found = [note for note in mine if "title" not in given or same_name(note.title, given["title"])]
        if "text" in given or "items" in given:
            found = [db.get_one(NoteRow, submit(db, _addition(given, next(iter(found), None))).target_id)]
        return {"items": NoteSchema(many=True).dump(found[:_MOST_LISTED])}


def _addition(given: Json, note: NoteRow | None) -> Write:
    if "title" not in given:
        raise InvalidInput("title: Name the note to add to.")
    items = list(note.items) if note else []
    for text in given.get("items", ()):
        items = [item for item in items if item["text"] != spelling_in(items, text)] + [{"text": text, "done": False}]
    text = "\n".join(part for part in (note.text if note else "", given.get("text", "")) if part)
    if note:
        return Write("notes", "update", {"text": text, "items": items}, target_id=note.id)
    return Write("notes", "create", {"title": given["title"], "text": text, "items": items})


def agenda(given: Json) -> Json:
    """The user's appointments and reminders between two dates; by default those of today and the next 14 days."""
    start = start_of(given.get("start") or clock.to_local(clock.now(), caller().timezone).date())
    end = end_of(given["end"]) if "end" in given else start + timedelta(days=15)
    with transaction() as db:
        occurrences = islice(occurrences_between(db, caller().user_id, start, end), _MOST_LISTED)
        return {"items": EventSchema(many=True).dump([shown_event(each) for each in occurrences])}


TOOLS = {
    "recall": Tool(recall, _RecallArguments, only_reads=True),
    "remember": Tool(remember, _RememberArguments, only_reads=False),
    "notes": Tool(notes, _NotesArguments, only_reads=False),
    "agenda": Tool(agenda, _AgendaArguments, only_reads=True),
}
