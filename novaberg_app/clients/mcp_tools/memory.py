"""MCP tools for memories and facts."""

from uuid import uuid4

from marshmallow import Schema, fields, validate

from novaberg_app import clock
from novaberg_app.api.context import caller, pair_of, services, submit, transaction
from novaberg_app.api.schemas.answer import HitSchema
from novaberg_app.api.schemas.common import Text, character_field
from novaberg_app.clients.mcp_tools import Tool
from novaberg_app.domain.turn import Turn
from novaberg_app.facts.writes import remember_write
from novaberg_app.recall import search
from novaberg_app.store.models.base import Json
from novaberg_app.store.turns import reserve_seqs


class _RecallArguments(Schema):
    query = Text(2000, required=True)
    limit = fields.Integer(load_default=10, strict=True, validate=validate.Range(1, 50))
    character = character_field()


class _RememberArguments(Schema):
    text = Text(2000, required=True, metadata={"description": 'As the user would say it: "I am allergic to nuts".'})


def recall(given: Json) -> Json:
    """Search the user's conversations, memories, facts and notes, in German or English."""
    with transaction() as db:
        pair = pair_of(db, given["character"])
        hits = search.recall(db, services().index, pair, given["query"], clock.now(), given["limit"])
    return {"items": HitSchema(many=True).dump(hits)}


def remember(given: Json) -> Json:
    """Keep a fact about the user."""
    with transaction() as db:
        pair, seq = pair_of(db), reserve_seqs(db, caller().user_id)[0]
        said = Turn(uuid4(), seq, "user", given["text"], clock.now(), pair.timezone)
        write = submit(db, remember_write(given["text"], said), pair.id)
    return {"id": str(write.target_id), "remembered": given["text"]}


RECALL = Tool(recall, _RecallArguments, only_reads=True)
REMEMBER = Tool(remember, _RememberArguments, only_reads=False)
