"""Both emotion streams over time, and reading texts without storing them."""

from marshmallow import Schema, fields, validate

from novaberg_app import clock
from novaberg_app.api.context import api_blueprint, caller, end_of, pair_of, services, start_of, transaction
from novaberg_app.api.schemas.answer import NovaStreamSchema, ReadingSchema, UserStreamSchema
from novaberg_app.api.schemas.common import DayOrMoment, Moment, PairQuery, Text, choice
from novaberg_app.domain.reading import Emotion, Sector
from novaberg_app.domain.route import Route
from novaberg_app.domain.turn import MAX_MESSAGE_CHARACTERS, Role
from novaberg_app.emotion.streams import NovaStream, UserStream
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.turns import latest
from novaberg_app.times import find_times

blueprint = api_blueprint("emotions", "Feelings, and how a text is read")

MAX_POINTS = 2000


class EmotionsQuery(PairQuery):
    start = DayOrMoment(data_key="from")
    end = DayOrMoment(data_key="to")


class PointSchema(Schema):
    turn_id = fields.UUID(required=True)
    at = Moment(required=True)
    speaker = choice(Role, required=True)
    emotion = choice(Emotion, required=True)
    arousal = fields.Float(required=True)


class EmotionsSchema(Schema):
    character = fields.String(required=True)
    at = Moment(required=True, allow_none=True, metadata={"description": "Of the last reply in the range."})
    user = fields.Nested(UserStreamSchema, required=True)
    nova = fields.Nested(NovaStreamSchema, required=True)
    points = fields.List(fields.Nested(PointSchema), required=True)


class AnalyzeSchema(Schema):
    texts = fields.List(Text(MAX_MESSAGE_CHARACTERS, blank=True), required=True, validate=validate.Length(max=256))
    at = Moment(load_default=None)


class TimePhraseSchema(Schema):
    text = fields.String(required=True)
    value = DayOrMoment(required=True, allow_none=True)
    until = DayOrMoment(allow_none=True)
    rrule = fields.String(allow_none=True)
    open = fields.List(fields.String(), metadata={"description": "What the words leave open."})
    alternatives = fields.List(DayOrMoment())


class AnalysisSchema(ReadingSchema):
    sector = choice(Sector, required=True, allow_none=True)
    route = choice(Route, required=True)
    times = fields.List(fields.Nested(TimePhraseSchema), required=True)


class AnalysesSchema(Schema):
    items = fields.List(fields.Nested(AnalysisSchema), required=True)


@blueprint.get("/emotions")
@blueprint.arguments(EmotionsQuery, location="query")
@blueprint.response(200, EmotionsSchema)
def show_emotions(args: Json) -> Json:
    """Both streams as of the last reply, and the readings of the latest 2,000 turns, oldest first"""
    with transaction() as db:
        query = latest(pair_of(db, args["character"]).id)
        if "start" in args:
            query = query.where(TurnRow.at >= start_of(args["start"]))
        if "end" in args:
            query = query.where(TurnRow.at < end_of(args["end"]))
        last = db.scalar(query.where(TurnRow.answer.is_not(None)).limit(1))
        read = query.with_only_columns(TurnRow.id, TurnRow.at, TurnRow.role, TurnRow.reading).limit(MAX_POINTS)
        points = [
            reading | {"turn_id": id, "at": at, "speaker": role}
            for id, at, role, reading in db.execute(read)
            if reading
        ]
    streams = last.answer if last and last.answer else {"user": UserStream().to_json(), "nova": NovaStream().to_json()}
    return streams | {"character": args["character"], "at": last and last.at, "points": points[::-1]}


@blueprint.post("/analyze")
@blueprint.arguments(AnalyzeSchema)
@blueprint.response(200, AnalysesSchema)
def analyze(given: Json) -> Json:
    """Read texts as Perception and the Router would; stores nothing and calls no chat model"""
    at, zone = given["at"] or clock.now(), caller().timezone
    items = [
        reading.to_json()
        | {"sector": reading.sector, "times": find_times(text, at, zone, reading.language)}
        | {"route": services().tool_readers.route_of(text, route)}
        for text, (reading, route) in zip(given["texts"], services().readers.analyze(given["texts"]), strict=True)
    ]
    return {"items": items}
