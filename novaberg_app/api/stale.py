"""Refuses an edit that was made on a stale copy. Fields that it leaves alone merge by themselves."""

from collections.abc import Callable

from marshmallow import Schema, fields
from sqlalchemy.orm import Session

from novaberg_app.api.context import caller
from novaberg_app.errors import Conflict
from novaberg_app.store.database import lock_user
from novaberg_app.store.models.base import Json


class Expecting(Schema):
    expected = fields.Dict(
        load_only=True,
        metadata={"description": "Fields as you last saw them. If one has changed since, the answer is 409."},
    )


def refuse_if_stale(db: Session, changes: Json, schema: type[Schema], current: Callable[[], object]) -> None:
    """Take `expected` out of the changes, and compare it with what `current` returns under the user's lock."""
    if expected := changes.pop("expected", None):
        lock_user(db, caller().user_id)
        shown = schema().dump(current())
        if stale := [name for name, value in expected.items() if name in shown and shown[name] != value]:
            raise Conflict(code="stale", field=stale[0])
