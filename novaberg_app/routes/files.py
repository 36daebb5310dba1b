"""Files in and out."""

import io
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from tempfile import TemporaryFile
from typing import IO, Any
from uuid import UUID

from flask import Response, request
from marshmallow import Schema, fields
from sqlalchemy import select
from sqlalchemy.orm import Session
from werkzeug.exceptions import RequestEntityTooLarge
from werkzeug.formparser import FormDataParser

from novaberg_app import clock
from novaberg_app.api.access import open_to
from novaberg_app.api.context import api_blueprint, caller, owned, pair_of, services, transaction
from novaberg_app.api.schemas.common import CauseSchema, Text, choice
from novaberg_app.domain.text import storable
from novaberg_app.errors import InvalidInput, Reason, TooLarge, as_reason
from novaberg_app.formats.archive_writer import write_archive
from novaberg_app.formats.ical_feed import feed_of
from novaberg_app.formats.importing import import_file
from novaberg_app.formats.records import Skipped
from novaberg_app.formats.unpacking import MAX_FILE_BYTES, MAX_ZIP_BYTES, TOO_LARGE
from novaberg_app.pipeline.chores.study import start_study
from novaberg_app.store.characters import NOVA, pair_by_id
from novaberg_app.store.models.actions import EventRow
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.imports import FileFormat, ImportRow
from novaberg_app.store.models.people import CharacterRow
from novaberg_app.store.models.work import JobRow
from novaberg_app.store.snapshots import snapshot

blueprint = api_blueprint("files", "Importing, exporting, and the calendar feed")

_MULTIPART_FRAME_BYTES = 2**16
_FILE = {"type": "string", "contentMediaType": "application/octet-stream", "format": "binary"}
_FORM = {"type": "object", "required": ["file"], "properties": {"file": _FILE, "character": {"type": "string"}}}
_UPLOAD = {"multipart/form-data": {"schema": _FORM}, "application/octet-stream": {"schema": _FILE}}


class ImportQuery(Schema):
    character = Text(64, metadata={"description": "Who gets a chat: by default its namesake, or else Nova."})
    otherwise = Text(
        64, load_default=NOVA, metadata={"description": "Who gets a chat that has no namesake, or a lorebook."}
    )
    learn = fields.Boolean(
        load_default=False, metadata={"description": "Read the history for facts and people, newest first."}
    )


class FeedQuery(Schema):
    key = Text(200, metadata={"description": "A key with the scope `calendar`."})


class SkippedSchema(CauseSchema):
    what = fields.String(required=True)
    reason = fields.String(required=True)
    count = fields.Integer(required=True)

    def reason_of(self, shown: Json) -> Reason:
        return as_reason(Skipped.from_json(shown).reason)


class ImportSchema(CauseSchema):
    id = fields.UUID(required=True)
    format = choice(FileFormat, required=True)
    character = fields.String(required=True)
    status = choice(("running", "done", "failed"), required=True)
    progress = fields.Float(required=True)
    found = fields.Dict(fields.String(), fields.Integer(), required=True, metadata={"description": "In the file."})
    counts = fields.Dict(fields.String(), fields.Integer(), required=True, metadata={"description": "Stored so far."})
    skipped = fields.List(fields.Nested(SkippedSchema), required=True)
    changes = fields.Dict(
        fields.String(),
        fields.Integer(),
        required=True,
        metadata={"description": "Known events that were `updated`, `cancelled`, or `kept` as you have them."},
    )
    error = fields.String(required=True, allow_none=True)


@blueprint.post("/import")
@blueprint.doc(requestBody={"required": True, "content": _UPLOAD})
@blueprint.arguments(ImportQuery, location="query")
@blueprint.response(202, ImportSchema)
def start_import(args: Json) -> Json:
    """Import a calendar, a character card, a lorebook, a chat export or an archive; the content tells which"""
    with _upload() as (file, form):
        named = storable(form.get("character", "")) or args.get("character")
        with transaction() as db:
            pair = pair_of(db, named or args["otherwise"])
        import_id = import_file(services(), pair, file, character_was_named=bool(named))
    with transaction() as db:
        report = db.get_one(ImportRow, import_id)
        if args["learn"] or form.get("learn") in fields.Boolean.truthy:
            start_study(db, pair_by_id(db, report.character_id))
        return _shown(db, report)


@blueprint.get("/imports/<uuid:id>")
@blueprint.response(200, ImportSchema)
def show_import(id: UUID) -> Json:
    """An import's progress and report, for a week"""
    with transaction() as db:
        return _shown(db, owned(db, ImportRow, id, "import"))


@blueprint.get("/export")
@blueprint.response(200, {"type": "object"})
def export() -> Response:
    """All of your data as one JSON archive"""
    name = f"novaberg-{clock.to_local(clock.now(), caller().timezone):%Y-%m-%d}.json"
    pieces = write_archive(services().database, caller().user_id)
    return Response(
        pieces, mimetype="application/json", headers={"Content-Disposition": f"attachment; filename={name}"}
    )


@blueprint.get("/calendar.ics")
@blueprint.arguments(FeedQuery, location="query")
@blueprint.response(200, {"type": "string"}, content_type="text/calendar")
@open_to("calendar")
def calendar_feed(_: Json) -> Response:
    """Your events with their alarms, for calendar apps to subscribe to"""
    with transaction() as db:
        events = db.scalars(
            select(EventRow).where(EventRow.user_id == caller().user_id).order_by(EventRow.starts_at)
        ).all()
    return Response(feed_of(events), mimetype="text/calendar")


class _Spool(io.BufferedRandom):
    """A temporary file that refuses a large upload as soon as its start shows that it is no zip."""

    def write(self, data: Any) -> int:
        if self.tell() == 0:
            self._limit = MAX_ZIP_BYTES if data[:2] == b"PK" else MAX_FILE_BYTES
        announced = (request.content_length or 0) - _MULTIPART_FRAME_BYTES
        if data and max(self.tell() + len(data), announced) > self._limit:
            raise TooLarge(TOO_LARGE)
        return super().write(data)


@contextmanager
def _upload() -> Iterator[tuple[IO[bytes], Json]]:
    """Yield the file, and the other fields of its form."""
    request.max_content_length = MAX_ZIP_BYTES
    with ExitStack() as closing:

        def spool(*_: object, **__: object) -> IO[bytes]:
            raw = closing.enter_context(TemporaryFile(buffering=0))
            return closing.enter_context(_Spool(raw))

        form: Json = {}
        try:
            if request.mimetype == "application/octet-stream":
                shutil.copyfileobj(request.stream, file := spool())
            else:
                parser = FormDataParser(spool, max_form_memory_size=2**19, max_form_parts=20)
                _, given, files = parser.parse(
                    request.stream, request.mimetype, request.content_length, request.mimetype_params
                )
                if "file" not in files:
                    raise InvalidInput("Send the file as the multipart field `file`, or as application/octet-stream.")
                file, form = files["file"].stream, given.to_dict()
        except RequestEntityTooLarge as error:
            raise TooLarge(TOO_LARGE) from error
        file.seek(0)
        yield file, form


def _shown(db: Session, report: ImportRow) -> Json:
    its_job = (JobRow.user_id == report.user_id, JobRow.state["import_id"].astext == str(report.id))
    error = db.scalar(select(JobRow.error).where(*its_job, JobRow.status == "failed")) if report.remaining else None
    return snapshot(report) | {
        "character": db.get_one(CharacterRow, report.character_id).slug,
        "status": "failed" if error else "running" if report.remaining else "done",
        "progress": max(1 - report.remaining / max(sum(report.found.values()), 1), 0),
        "error": error,
    }
