"""A character's goals, and the profiles of both sides."""

from typing import get_args
from uuid import UUID

from marshmallow import Schema, fields, validate
from sqlalchemy import select
from sqlalchemy.orm import Session

from novaberg_app import clock
from novaberg_app.api.context import api_blueprint, owned, pair_of, submit, transaction
from novaberg_app.api.paging import page, page_of
from novaberg_app.api.schemas.common import Moment, PairPageQuery, Text, character_field, choice, page_schema
from novaberg_app.api.stale import Expecting, refuse_if_stale
from novaberg_app.domain.inner_life import Aspect, GoalOrigin, Horizon
from novaberg_app.domain.reading import Emotion
from novaberg_app.domain.turn import Role
from novaberg_app.domain.write import Write
from novaberg_app.emotion.drive import INACTIVE_BELOW
from novaberg_app.inner_life.goals import MAX_GOAL_CHARACTERS, motivation_of
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.inner_life import GoalRow, ProfileRow
from novaberg_app.store.models.people import CharacterRow
from novaberg_app.store.snapshots import snapshot

blueprint = api_blueprint("inner life", "Goals and profiles")

_SHARE = validate.Range(0, 1)


class GoalChangeSchema(Expecting):
    text = Text(MAX_GOAL_CHARACTERS)
    emotion = choice(Emotion)
    motivation = fields.Float(validate=_SHARE)
    horizon = choice(Horizon)


class GoalSchema(Schema):
    id = fields.UUID(dump_only=True)
    character = character_field()
    text = Text(MAX_GOAL_CHARACTERS, required=True)
    emotion = choice(Emotion, load_default="curiosity")
    motivation = fields.Float(validate=_SHARE, load_default=0.7, metadata={"description": "As it stands now."})
    horizon = choice(Horizon, load_default="mid")
    active = fields.Boolean(dump_only=True)
    origin = choice(GoalOrigin, dump_only=True)
    turn_ids = fields.List(fields.UUID(), dump_only=True)


class ProfileSchema(Schema):
    character = fields.String(required=True)
    subject = choice(Role, required=True)
    aspect = choice(Aspect, required=True)
    text = fields.String(required=True)
    built_at = Moment(required=True)


def _shown(db: Session, goal: GoalRow) -> Json:
    motivation = motivation_of(goal, clock.now())
    character = db.get_one(CharacterRow, goal.character_id).slug
    return snapshot(goal) | {
        "character": character,
        "motivation": round(motivation, 3),
        "active": motivation >= INACTIVE_BELOW,
    }


@blueprint.get("/goals")
@blueprint.arguments(PairPageQuery, location="query")
@blueprint.response(200, page_schema(GoalSchema))
def list_goals(args: Json) -> Json:
    """A character's goals, newest first"""
    with transaction() as db:
        query = select(GoalRow).where(GoalRow.character_id == pair_of(db, args["character"]).id)
        rows, cursor = page(db, query, args, GoalRow.created_at, GoalRow.id)
        return {"items": [_shown(db, row) for row in rows], "next": cursor}


@blueprint.post("/goals")
@blueprint.arguments(GoalSchema)
@blueprint.response(201, GoalSchema)
def create_goal(given: Json) -> Json:
    """Give a character a goal"""
    with transaction() as db:
        pair = pair_of(db, given.pop("character"))
        write = submit(db, Write("goals", "create", given | {"character_id": pair.id}), pair.id)
        return _shown(db, db.get_one(GoalRow, write.target_id))


@blueprint.get("/goals/<uuid:id>")
@blueprint.response(200, GoalSchema)
def show_goal(id: UUID) -> Json:
    """One goal"""
    with transaction() as db:
        return _shown(db, owned(db, GoalRow, id, "goal"))


@blueprint.patch("/goals/<uuid:id>")
@blueprint.arguments(GoalChangeSchema)
@blueprint.response(200, GoalSchema)
def change_goal(changes: Json, id: UUID) -> Json:
    """Change a goal; it fades from now on"""
    with transaction() as db:
        refuse_if_stale(db, changes, GoalSchema, lambda: _shown(db, owned(db, GoalRow, id, "goal")))
        goal, now = owned(db, GoalRow, id, "goal"), clock.now()
        submit(
            db,
            Write(
                "goals", "update", {"motivation": motivation_of(goal, now), "motivated_at": now} | changes, target_id=id
            ),
        )
        return _shown(db, goal)


@blueprint.delete("/goals/<uuid:id>")
@blueprint.response(204)
def delete_goal(id: UUID) -> None:
    """Delete a goal"""
    with transaction() as db:
        submit(db, Write("goals", "delete", target_id=owned(db, GoalRow, id, "goal").id))


@blueprint.get("/profiles")
@blueprint.arguments(PairPageQuery, location="query")
@blueprint.response(200, page_schema(ProfileSchema))
def list_profiles(args: Json) -> Json:
    """Five short texts each for the user and the character, rebuilt at most daily"""
    with transaction() as db:
        rows = db.scalars(select(ProfileRow).where(ProfileRow.character_id == pair_of(db, args["character"]).id))
        ordered = sorted(rows, key=lambda row: (row.subject != "user", get_args(Aspect).index(row.aspect)))
    shown, cursor = page_of(
        [snapshot(row) | {"character": args["character"], "built_at": row.built_at} for row in ordered], args
    )
    return {"items": shown, "next": cursor}
