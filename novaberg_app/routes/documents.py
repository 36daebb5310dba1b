"""The files that a user gives her to read."""

from urllib.parse import quote
from uuid import UUID

from flask import Response, request
from marshmallow import Schema, fields
from sqlalchemy import select
from werkzeug.exceptions import RequestEntityTooLarge

from novaberg_app.api.context import api_blueprint, caller, owned, services, transaction
from novaberg_app.api.paging import page
from novaberg_app.api.schemas.common import CauseSchema, Moment, PageQuery, Text, choice, page_schema
from novaberg_app.documents.library import MAX_TITLE_CHARACTERS, add_document, content_of, forget_document
from novaberg_app.documents.limits import MAX_BYTES, Unreadable, explanation
from novaberg_app.documents.search import pages_of
from novaberg_app.errors import InvalidInput, NotFound, Reason
from novaberg_app.pipeline.jobs import publish_jobs_of_user
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.documents import DocumentFormat, DocumentRow

# Its body is no JSON, which the guards go by the blueprint to know.
uploads = api_blueprint("uploads", "Adding a document")
blueprint = api_blueprint("documents", "PDF, Word and text files, photos and scans, for her to read")

_MULTIPART_FRAME_BYTES = 2**16
_FILE = {"type": "string", "contentMediaType": "application/octet-stream", "format": "binary"}
_FORM = {"multipart/form-data": {"schema": {"type": "object", "required": ["file"], "properties": {"file": _FILE}}}}


class DocumentSchema(CauseSchema):
    id = fields.UUID(dump_only=True)
    title = Text(MAX_TITLE_CHARACTERS)
    file_name = fields.String(dump_only=True)
    format = choice(DocumentFormat, dump_only=True)
    size = fields.Integer(dump_only=True)
    url = fields.String(dump_only=True, allow_none=True, metadata={"description": "If it came from a link."})
    pages = fields.Integer(dump_only=True)
    status = choice(("running", "done", "failed"), dump_only=True)
    progress = fields.Function(
        lambda row: (row.pages_read + row.pages_indexed) / (2 * max(row.pages, 1)), metadata={"type": "number"}
    )
    error = fields.Function(lambda row: row.error and explanation(row.error), metadata={"type": ["string", "null"]})
    error_code = fields.Function(
        lambda row: row.error and Unreadable(row.error).code, metadata={"type": ["string", "null"]}
    )
    created_at = Moment(dump_only=True)

    def reason_of(self, shown: DocumentRow) -> Reason:
        return Unreadable(shown.error).reason if shown.error else Reason("")


class DocumentTextSchema(Schema):
    number = fields.Integer(required=True)
    text = fields.String(required=True)


@uploads.post("/documents")
@uploads.doc(requestBody={"required": True, "content": _FORM})
@uploads.response(201, DocumentSchema)
def create_document() -> DocumentRow:
    """Add a document, which a worker then reads; the same file again gives the one that is there"""
    request.max_content_length = MAX_BYTES + _MULTIPART_FRAME_BYTES
    try:
        file = request.files.get("file")
    except RequestEntityTooLarge:
        raise Unreadable("too_large") from None
    if file is None:
        raise InvalidInput("Send the file as the multipart field `file`.")
    document = add_document(services().database, caller().user_id, file.stream, file.filename or "")
    publish_jobs_of_user(services(), caller().user_id, "document")
    return document


@blueprint.get("/documents")
@blueprint.arguments(PageQuery, location="query")
@blueprint.response(200, page_schema(DocumentSchema))
def list_documents(args: Json) -> Json:
    """Documents, newest first"""
    with transaction() as db:
        theirs = select(DocumentRow).where(DocumentRow.user_id == caller().user_id)
        rows, cursor = page(db, theirs, args, DocumentRow.created_at, DocumentRow.id)
        return {"items": rows, "next": cursor}


@blueprint.get("/documents/<uuid:id>")
@blueprint.response(200, DocumentSchema)
def show_document(id: UUID) -> DocumentRow:
    """One document, and how far it has been read"""
    with transaction() as db:
        return owned(db, DocumentRow, id, "document")


@blueprint.get("/documents/<uuid:id>/pages/<int(max=99999):number>")
@blueprint.response(200, DocumentTextSchema)
def show_page(id: UUID, number: int) -> object:
    """The text of one page, counted from 1"""
    with transaction() as db:
        for found in pages_of(db, owned(db, DocumentRow, id, "document"), number, number):
            return found
    raise NotFound("The document has no such page, or it has not been read yet.")


@blueprint.get("/documents/<uuid:id>/file")
@blueprint.response(200, _FILE, content_type="application/octet-stream")
def download_document(id: UUID) -> Response:
    """The file as it was given"""
    with transaction() as db:
        name = quote(owned(db, DocumentRow, id, "document").file_name, safe="")
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{name}"}
    return Response(content_of(services().database, id), mimetype="application/octet-stream", headers=headers)


@blueprint.patch("/documents/<uuid:id>")
@blueprint.arguments(DocumentSchema)
@blueprint.response(200, DocumentSchema)
def rename_document(changes: Json, id: UUID) -> DocumentRow:
    """Give a document another title"""
    with transaction() as db:
        document = owned(db, DocumentRow, id, "document")
        document.title = changes.get("title", document.title)
        return document


@blueprint.delete("/documents/<uuid:id>")
@blueprint.response(204)
def delete_document(id: UUID) -> None:
    """Forget a document. Her replies from it stay in the history, and no model sees them again"""
    with transaction() as db:
        forget_document(db, owned(db, DocumentRow, id, "document"))
