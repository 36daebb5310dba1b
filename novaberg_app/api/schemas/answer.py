"""A reading, the two emotion streams, and the answer to a message."""

from marshmallow import Schema, fields

from novaberg_app.agents.context import Asks
from novaberg_app.api.schemas.common import Moment, choice
from novaberg_app.domain import reading
from novaberg_app.domain.hit import HitKind
from novaberg_app.domain.reading import SECTORS, Emotion
from novaberg_app.emotion.damping import DampingCause
from novaberg_app.emotion.direction import Direction
from novaberg_app.emotion.forces import ForceSource
from novaberg_app.emotion.vector import Length, Stance

SectorsSchema = Schema.from_dict({sector: fields.Float(required=True) for sector in SECTORS}, name="Sectors")


class ReadingSchema(Schema):
    emotion = choice(Emotion, required=True)
    arousal = fields.Float(required=True)
    language = fields.String(allow_none=True)
    intent = choice(reading.Intent, allow_none=True)
    mode = choice(reading.Mode, allow_none=True)
    style = choice(reading.Style, allow_none=True)
    dynamic = choice(reading.Dynamic, allow_none=True)
    tone = choice(reading.Tone, allow_none=True)
    address = choice(reading.Address, allow_none=True)
    self_harm = fields.Boolean()
    worry_for_other = fields.Boolean(metadata={"description": "Fear that somebody else may harm themselves."})


class FeelingSchema(Schema):
    emotion = choice(Emotion, required=True)
    weight = fields.Float(required=True)
    arousal = fields.Float(required=True)


class ForceSchema(Schema):
    source = choice(ForceSource, required=True)
    emotion = choice(Emotion, required=True)
    amount = fields.Float(required=True)
    id = fields.String(allow_none=True, metadata={"description": "The memory or goal."})


class StreamSchema(Schema):
    emotion = choice(Emotion, required=True)
    arousal = fields.Float(required=True)
    direction = choice(Direction, required=True)
    history = fields.List(fields.Nested(FeelingSchema), required=True)
    sectors = fields.Nested(SectorsSchema, required=True)


class UserStreamSchema(StreamSchema):
    reading = fields.Nested(ReadingSchema, required=True, allow_none=True)
    pressure = fields.Boolean(required=True)
    crisis = fields.Boolean(required=True)
    careful = fields.Boolean(metadata={"description": "There was a crisis earlier in this conversation."})
    worried = fields.Boolean(metadata={"description": "This message fears that somebody else may harm themselves."})


class DampingSchema(Schema):
    cause = choice(DampingCause, required=True)
    factor = fields.Float(
        required=True, metadata={"description": "On her positive feelings, or after `moved_on` her negative ones."}
    )


class NovaStreamSchema(StreamSchema):
    conflict = fields.Boolean(required=True)
    forces = fields.List(fields.Nested(ForceSchema), required=True)
    baseline = fields.List(
        fields.Nested(FeelingSchema),
        required=True,
        metadata={"description": "What her own words left her with, damped. `history` is this plus the forces."},
    )
    damping = fields.Nested(DampingSchema, allow_none=True)


class VectorSchema(Schema):
    stance = choice(Stance, required=True)
    length = choice(Length, required=True)
    ends_on_question = fields.Boolean(required=True)


class ActionSchema(Schema):
    store = fields.String(required=True)
    action = fields.String(required=True)
    status = choice(("done", "pending", "suppressed", "failed", "undone"), required=True)
    id = fields.String(allow_none=True)
    write_id = fields.String(allow_none=True, metadata={"description": "For POST /writes/{id}/undo."})


class AwaitingSchema(Schema):
    kind = choice(("offer", "question"), required=True)
    expects = choice(Asks, required=True)
    text = fields.String(required=True)
    store = fields.String(required=True)
    action = fields.String(required=True)
    title = fields.String(required=True, allow_none=True)
    options = fields.List(fields.String(), required=True)


class HitSchema(Schema):
    kind = choice(HitKind, required=True)
    id = fields.String(required=True)
    text = fields.String(required=True)
    at = Moment(required=True)
    score = fields.Float(required=True)
    turn_ids = fields.List(fields.String(), required=True)
    outdated = fields.Boolean(required=True)
    external_id = fields.String(required=True, allow_none=True)
    title = fields.String(allow_none=True, metadata={"description": "Of the document, page or tool that it is from."})
    page = fields.Integer(allow_none=True, metadata={"description": "In a document, counted from 1."})
    url = fields.String(allow_none=True)


class TraceSchema(Schema):
    node = fields.String(required=True)
    ms = fields.Float(required=True)
    llm_calls = fields.Integer(required=True)
    waited_ms = fields.Float(metadata={"description": "The part of `ms` in which the model was still reading ahead."})
    tokens_read = fields.Integer(metadata={"description": "Without those that the model server had cached."})
    tokens_written = fields.Integer()


class VerdictsSchema(Schema):
    legal = choice(("accept", "reject"))
    psychological = choice(("accept", "reject"))
    ethical = choice(("accept", "reject"))


class ReplyDetailsSchema(Schema):
    user = fields.Nested(UserStreamSchema, required=True)
    nova = fields.Nested(NovaStreamSchema, required=True)
    nova_afterwards = fields.Nested(NovaStreamSchema, metadata={"description": "On a turn, once her words are read."})
    vector = fields.Nested(VectorSchema, required=True)
    actions = fields.List(fields.Nested(ActionSchema), required=True)
    awaiting = fields.Nested(AwaitingSchema, required=True, allow_none=True)
    stopped = fields.Boolean(metadata={"description": "The reply was ended by POST /chat/stop."})
    recalled = fields.List(fields.Nested(HitSchema), required=True)
    sources = fields.List(
        fields.Nested(HitSchema),
        dump_default=list,
        metadata={"description": "Those of `recalled` that the reply uses."},
    )
    verdicts = fields.Nested(VerdictsSchema, allow_none=True, metadata={"description": "If a model judged the draft."})
    trace = fields.List(fields.Nested(TraceSchema), required=True)


class AnswerSchema(ReplyDetailsSchema):
    class Meta:
        # It arrives later, and a repeated answer has to equal the first.
        exclude = ("nova_afterwards",)

    turn_id = fields.UUID(required=True)
    reply_id = fields.UUID(required=True)
    character = fields.String(required=True)
    reply = fields.String(required=True)
    nova_emotion = choice(Emotion, required=True)
    nova_arousal = fields.Float(required=True)
    nova_emotions_vektor = choice(Direction, required=True)
