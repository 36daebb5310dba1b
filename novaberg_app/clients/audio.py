"""Speech to text, in OpenAI's shape."""

import io

from flask import Response, jsonify, request
from flask_smorest import Blueprint
from marshmallow import Schema, fields
from werkzeug.exceptions import RequestEntityTooLarge
from werkzeug.formparser import FormDataParser

from novaberg_app.api.context import services
from novaberg_app.errors import InvalidInput, TooLarge, because
from novaberg_app.nlp.speech.audio import MAX_AUDIO_BYTES

blueprint = Blueprint("audio", "audio", url_prefix="/v1", description="Speech to text; errors have OpenAI's shape")

_FORMATS = ("json", "text", "verbose_json")
_FIELDS = {
    "file": {"type": "string", "format": "binary"},
    "language": {"type": "string", "description": "By default German or English, whichever is heard."},
    "response_format": {"type": "string", "enum": list(_FORMATS)},
    "model": {"type": "string", "description": "Ignored."},
}
_FORM = {"multipart/form-data": {"schema": {"type": "object", "required": ["file"], "properties": _FIELDS}}}
_MULTIPART_FRAME_BYTES = 2**16


class TranscriptSchema(Schema):
    text = fields.String(required=True, metadata={"description": "Empty if nobody speaks."})


@blueprint.post("/audio/transcriptions")
@blueprint.doc(requestBody={"required": True, "content": _FORM})
@blueprint.response(200, TranscriptSchema)
def transcribe() -> Response:
    """Transcribe a recording of up to 10 minutes and 25 MB; it is not kept"""
    size = MAX_AUDIO_BYTES // 2**20
    too_large = TooLarge(because("larger_than", f"A recording may have at most {size} MB.", megabytes=size))
    request.max_content_length = MAX_AUDIO_BYTES + _MULTIPART_FRAME_BYTES
    # Flask's own parser would write a large upload to disk.
    parser = FormDataParser(stream_factory=lambda *_, **__: io.BytesIO(), max_form_parts=50)
    try:
        _, form, files = parser.parse(request.stream, request.mimetype, request.content_length, request.mimetype_params)
    except RequestEntityTooLarge:
        raise too_large from None
    if "file" not in files:
        raise InvalidInput("Send the recording as multipart/form-data, in the field `file`.", field="file")
    if (shape := form.get("response_format", "json")) not in _FORMATS:
        raise InvalidInput(f"Must be one of: {', '.join(_FORMATS)}.", field="response_format")
    recording = io.BytesIO(files["file"].read())
    if len(recording.getbuffer()) > MAX_AUDIO_BYTES:
        raise too_large
    heard = services().transcriber.transcribe(recording, form.get("language", "").lower().partition("-")[0] or None)
    if shape == "text":
        return Response(heard.text, mimetype="text/plain")
    more = {"language": heard.language, "duration": heard.seconds} if shape == "verbose_json" else {}
    return jsonify({"text": heard.text} | more)
