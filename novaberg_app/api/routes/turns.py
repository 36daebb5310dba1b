"""The history, and taking back what a turn wrote."""

from uuid import UUID

from sqlalchemy import select

from novaberg_app.api.context import api_blueprint, caller, owned, pair_of, services, transaction
from novaberg_app.api.paging import page
from novaberg_app.api.schemas.common import PairPageQuery, page_schema
from novaberg_app.api.schemas.turn import TurnSchema, WriteSchema, shown_turns
from novaberg_app.errors import CannotUndo, Conflict
from novaberg_app.store.database import lock_user
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.models.work import PendingWriteRow

blueprint = api_blueprint("turns", "The history")


@blueprint.get("/turns")
@blueprint.arguments(PairPageQuery, location="query")
@blueprint.response(200, page_schema(TurnSchema))
def list_turns(args: Json) -> Json:
    """Turns, newest first, without superseded ones"""
    with transaction() as db:
        query = select(TurnRow).where(TurnRow.character_id == pair_of(db, args["character"]).id, ~TurnRow.superseded)
        rows, cursor = page(db, query, args, TurnRow.seq)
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
        if services().dispatcher.undo(db, [write]):
            raise CannotUndo(write.reason)
        return write
