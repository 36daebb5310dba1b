"""Giving Nova a past, and taking it away."""

from uuid import UUID

from marshmallow import Schema, fields, validate

from novaberg_app import clock
from novaberg_app.api.context import api_blueprint, caller, owned, pair_of, services, submit, transaction
from novaberg_app.api.schemas.common import (
    CauseSchema,
    Moment,
    PairQuery,
    Text,
    character_field,
    choice,
    flag,
    page_schema,
)
from novaberg_app.api.schemas.turn import TurnSchema, shown_turns
from novaberg_app.domain.turn import MAX_MESSAGE_CHARACTERS, Role
from novaberg_app.memory.echoes import echoes_of
from novaberg_app.memory.forgetting import forget_write
from novaberg_app.pipeline.chores.study import start_study, stop_study, study_progress
from novaberg_app.pipeline.jobs import publish_jobs_of_user
from novaberg_app.recall.past_turns import Intake, PastTurn, add_past_turns
from novaberg_app.store.accounts import erase_user
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.turns import TurnRow

blueprint = api_blueprint("past", "History in bulk, and forgetting")

_MOST_TURNS = 1000


class PastTurnSchema(Schema):
    role = choice(Role, required=True)
    content = Text(MAX_MESSAGE_CHARACTERS, required=True)
    at = Moment(metadata={"description": "Now by default."})
    speaker = Text(100, allow_none=True, metadata={"description": "A name that questions can ask about."})
    external_id = Text(256, allow_none=True, metadata={"description": "A turn whose id is known is skipped."})


class PastSchema(Schema):
    turns = fields.List(fields.Nested(PastTurnSchema), required=True, validate=validate.Length(max=_MOST_TURNS))
    extract = flag(load_default=False, metadata={"description": "Also draw memories and facts, with the chat model."})
    character = character_field()


class IntakeSchema(Schema):
    ids = fields.List(fields.UUID(), required=True, metadata={"description": "One for each turn, in order."})
    added = fields.Integer(required=True, metadata={"description": "How many of them were new."})


class StudySchema(CauseSchema):
    running = fields.Boolean(required=True)
    read = fields.Integer(required=True)
    total = fields.Integer(required=True)
    error = fields.String(required=True, allow_none=True)


@blueprint.post("/turns")
@blueprint.arguments(PastSchema)
@blueprint.response(202, IntakeSchema)
def add_turns(given: Json) -> Intake:
    """Add history to remember: found by its words at once, and by meaning when `pending_jobs` is 0"""
    now = clock.now()
    turns = [PastTurn(**{"at": now} | turn) for turn in given["turns"]]
    with transaction() as db:
        intake = add_past_turns(db, services().index, pair_of(db, given["character"]), turns, extract=given["extract"])
    publish_jobs_of_user(services(), caller().user_id, "embed")
    return intake


@blueprint.get("/study")
@blueprint.arguments(PairQuery, location="query")
@blueprint.response(200, StudySchema)
def show_study(args: Json) -> Json:
    """How many of your messages she has read for facts and people"""
    with transaction() as db:
        return study_progress(db, pair_of(db, args["character"]))


@blueprint.post("/study")
@blueprint.arguments(PairQuery, location="query")
@blueprint.response(202, StudySchema)
def begin_study(args: Json) -> Json:
    """Have her read the other ones in the background, newest first; it takes up to one model call each"""
    with transaction() as db:
        pair = pair_of(db, args["character"])
        start_study(db, pair)
        return study_progress(db, pair)


@blueprint.delete("/study")
@blueprint.arguments(PairQuery, location="query")
@blueprint.response(204)
def end_study(args: Json) -> None:
    """Stop reading; what she has learned stays, and a later start goes on from there"""
    with transaction() as db:
        stop_study(db, pair_of(db, args["character"]))


@blueprint.get("/turns/<uuid:id>/echoes")
@blueprint.response(200, page_schema(TurnSchema))
def list_echoes(id: UUID) -> Json:
    """Her later replies that retell this turn, and are forgotten with it"""
    with transaction() as db:
        owned(db, TurnRow, id, "turn")
        return {"items": shown_turns(db, echoes_of(db, services().verifier, [id])), "next": None}


@blueprint.delete("/turns/<uuid:id>")
@blueprint.response(204)
def forget_turn(id: UUID) -> None:
    """Forget a turn, its reply, its echoes and all that came from them; notes and events that you ordered stay"""
    with transaction() as db:
        owned(db, TurnRow, id, "turn")
        submit(db, forget_write({"turns": [id]}))


@blueprint.delete("/me")
@blueprint.response(204)
def erase_me() -> None:
    """Erase the account with all its data and keys"""
    with transaction() as db:
        erase_user(db, caller().user_id)
