"""Background work that is still owed, or that failed."""

from uuid import UUID

from marshmallow import fields
from sqlalchemy import select

from novaberg_app.api.context import api_blueprint, caller, owned, transaction
from novaberg_app.api.paging import page
from novaberg_app.api.schemas.common import CauseSchema, Moment, PageQuery, choice, page_schema
from novaberg_app.errors import Conflict
from novaberg_app.pipeline.paths import JOBS
from novaberg_app.store import jobs
from novaberg_app.store.database import lock_user
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.work import JobRow, JobStatus

blueprint = api_blueprint("jobs", "Background work")


class JobsQuery(PageQuery):
    status = choice(JobStatus)


class JobSchema(CauseSchema):
    id = fields.UUID(required=True)
    kind = fields.String(required=True)
    turn_id = fields.UUID(required=True, allow_none=True)
    status = choice(JobStatus, required=True)
    node = fields.Function(lambda job: JOBS[job.kind][job.step].name, metadata={"type": "string"})
    error = fields.String(required=True, allow_none=True)
    created_at = Moment(required=True)


@blueprint.get("/jobs")
@blueprint.arguments(JobsQuery, location="query")
@blueprint.response(200, page_schema(JobSchema))
def list_jobs(args: Json) -> Json:
    """Unfinished and failed jobs; one that is done is gone"""
    query = select(JobRow).where(JobRow.user_id == caller().user_id)
    if "status" in args:
        query = query.where(JobRow.status == args["status"])
    with transaction() as db:
        rows, cursor = page(db, query, args, JobRow.created_at, JobRow.id)
    return {"items": rows, "next": cursor}


@blueprint.post("/jobs/<uuid:id>/retry")
@blueprint.response(202, JobSchema)
def retry_job(id: UUID) -> JobRow:
    """Run a failed job again"""
    with transaction() as db:
        lock_user(db, caller().user_id)
        job = owned(db, JobRow, id, "job")
        if job.status != "failed":
            raise Conflict("This job has not failed; it is still under way.")
        jobs.retry(db, job)
        return job
