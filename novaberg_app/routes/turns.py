"""The history, and taking back what a turn wrote."""

from uuid import UUID

from marshmallow import fields
from sqlalchemy import select, tuple_

from novaberg_app.api.context import api_blueprint, caller, owned, pair_of, services, start_of, transaction
from novaberg_app.api.paging import page
from novaberg_app.api.schemas.common import DayOrMoment, PairPageQuery, choice, page_schema
from novaberg_app.api.schemas.turn import TurnSchema, WriteSchema, shown_turns
from novaberg_app.errors import CannotUndo, Conflict
from novaberg_app.store.database import lock_user
from novaberg_app.store.dispatcher import writes_of
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.models.work import PendingWriteRow

blueprint = api_blueprint("turns", "The history")


class TurnsQuery(PairPageQuery):
    order = choice(
        ("stored", "newest", "oldest"),
        load_default="stored",
        metadata={"description": "`stored` lists the last stored first. The others go by the time of each turn."},
    )
    start = fields.UUID(metadata={"description": "With `newest` or `oldest`: the turn to begin with."})
    since = DayOrMoment(metadata={"description": "Leaves out what is older."})


@blueprint.get("/turns")
@blueprint.arguments(TurnsQuery, location="query")
@blueprint.response(200, page_schema(TurnSchema))
def list_turns(args: Json) -> Json:
    """Turns, newest first, without superseded ones"""
    with transaction() as db:
        query = select(TurnRow).where(TurnRow.character_id == pair_of(db, args["character"]).id, ~TurnRow.superseded)
        order = (TurnRow.seq,) if args["order"] == "stored" else (TurnRow.at, TurnRow.seq)
        newest_first = args["order"] != "oldest"
        if "since" in args:
            query = query.where(TurnRow.at >= start_of(args["since"]))
        if "start" in args:
            first = owned(db, TurnRow, args["start"], "turn")
            place, bound = tuple_(*order), tuple(getattr(first, column.key) for column in order)
            query = query.where(place <= bound if newest_first else place >= bound)
        rows, cursor = page(db, query, args, *order, newest_first=newest_first)
        return {"items": shown_turns(db, rows), "next": cursor}


@blueprint.get("/turns/<uuid:id>")
@blueprint.response(200, TurnSchema)
def show_turn(id: UUID) -> Json:
    """One turn, with every write that came from it"""
    with transaction() as db:
        return shown_turns(db, [owned(db, TurnRow, id, "turn")])[0]


@blueprint.post("/writes/<uuid:id>/undo")
@blueprint.response(200, WriteSchema)
def undo_write(id: UUID) -> PendingWriteRow:
    """Take back one write of a turn

    Later changes stay. Where that is not possible, nothing changes, and the answer is 409 with the reason.
    """
    with transaction() as db:
        lock_user(db, caller().user_id)
        write = owned(db, PendingWriteRow, id, "write")
        if write.turn_id is None or write.status not in ("applied", "undone"):
            raise Conflict("Only an applied write that came from a turn can be undone.")
        group = write.payload.get("series_id")
        together = [each for each in writes_of(db, [write.turn_id]) if group and each.payload.get("series_id") == group]
        if kept := services().dispatcher.undo(db, together or [write]):
            raise CannotUndo(kept[0].reason)
        return write
