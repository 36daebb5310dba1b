"""Watching and stopping research. It is asked for in the chat."""

from uuid import UUID

from marshmallow import Schema, fields
from sqlalchemy import delete, select

from novaberg_app.api.context import api_blueprint, caller, owned, transaction
from novaberg_app.api.paging import page
from novaberg_app.api.schemas.common import Moment, PageQuery, choice, page_schema
from novaberg_app.store.database import lock_user
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.work import JobRow
from novaberg_app.store.models.world import ResearchRow, ResearchStatus

blueprint = api_blueprint("research", "Research, and summaries of long documents, which run in the background")


class ResearchSchema(Schema):
    id = fields.UUID(required=True)
    question = fields.String(required=True)
    status = choice(ResearchStatus, required=True)
    queries = fields.Function(
        lambda row: [step["query"] for step in row.steps if "query" in step],
        metadata={"type": "array", "items": {"type": "string"}},
    )
    progress = fields.Method("progress_of", metadata={"type": "number"})
    document_id = fields.UUID(required=True, allow_none=True, metadata={"description": "If it is a summary."})
    note_id = fields.UUID(required=True, allow_none=True)
    created_at = Moment(required=True)

    def progress_of(self, row: ResearchRow) -> float:
        return 1 if row.status == "done" else sum("findings" in step for step in row.steps) / (len(row.steps) + 1)


@blueprint.get("/research")
@blueprint.arguments(PageQuery, location="query")
@blueprint.response(200, page_schema(ResearchSchema))
def list_research(args: Json) -> Json:
    """Research, newest first"""
    with transaction() as db:
        theirs = select(ResearchRow).where(ResearchRow.user_id == caller().user_id)
        rows, cursor = page(db, theirs, args, ResearchRow.created_at, ResearchRow.id)
        return {"items": rows, "next": cursor}


@blueprint.get("/research/<uuid:id>")
@blueprint.response(200, ResearchSchema)
def show_research(id: UUID) -> ResearchRow:
    """How far it has come"""
    with transaction() as db:
        return owned(db, ResearchRow, id, "research")


@blueprint.delete("/research/<uuid:id>")
@blueprint.response(204)
def stop_research(id: UUID) -> None:
    """Stop it, and take it off the list. A note that it has written stays"""
    with transaction() as db:
        lock_user(db, caller().user_id)
        db.delete(owned(db, ResearchRow, id, "research"))
        db.execute(delete(JobRow).where(JobRow.kind == "research", JobRow.state["research_id"].astext == str(id)))
