"""Fields and shapes that many routes share."""

from collections.abc import Iterable
from datetime import date, datetime
from functools import cache
from typing import Any, get_args

from marshmallow import Schema, ValidationError, fields, validate

from novaberg_app import clock
from novaberg_app.api.context import caller
from novaberg_app.domain.text import storable
from novaberg_app.errors import InvalidInput, Reason, as_reason, because
from novaberg_app.store.characters import NOVA

_YEARS = range(1900, 2201)


class Text(fields.String):
    """A person's text, as Postgres can hold it, of at most `longest` characters."""

    def __init__(self, longest: int, *, blank: bool = False, **options: Any) -> None:
        super().__init__(validate=validate.Length(min=0 if blank else 1, max=longest), **options)
        self._blank, self._longest = blank, longest

    def _deserialize(self, value: Any, attr: str | None, data: Any, **options: Any) -> str:
        text = storable(super()._deserialize(value, attr, data, **options))
        if not self._blank and not text.strip():
            raise ValidationError(because("required", "Must not be empty."))
        if len(text) > self._longest:
            # The validator tells the OpenAPI document, but its message would have no cause.
            message = None if self._blank else f"Must have 1 to {self._longest:,} characters."
            raise ValidationError(because("too_long", message, most=self._longest))
        return text


class Moment(fields.DateTime):
    """Given with the user's offset. One that comes without an offset is read in the user's zone."""

    def _serialize(self, value: datetime | str | None, attr: str | None, obj: Any, **options: Any) -> str | None:
        return clock.iso(value, caller().timezone) if isinstance(value, datetime) else value

    def _deserialize(self, value: Any, attr: str | None, data: Any, **options: Any) -> datetime:
        return clock.to_utc(_in_range(super()._deserialize(value, attr, data, **options)), caller().timezone)


class DayOrMoment(fields.Field[date | datetime]):
    """An ISO date, or a date and time, which stays naive if it has no offset."""

    def __init__(self, **options: Any) -> None:
        documented = {"type": "string", "examples": ["2027-01-31", "2027-01-31T14:00:00+01:00"]}
        super().__init__(metadata=documented | options.pop("metadata", {}), **options)

    def _serialize(self, value: date | None, attr: str | None, obj: Any, **options: Any) -> str | None:
        if isinstance(value, datetime):
            return clock.iso(value, caller().timezone)
        return value.isoformat() if value else None

    def _deserialize(self, value: Any, attr: str | None, data: Any, **options: Any) -> date | datetime:
        try:
            moment = _in_range(datetime.fromisoformat(value))
        except (TypeError, ValueError) as error:
            raise ValidationError(
                because("not_a_moment", "Not an ISO date such as 2027-01-31, or date and time.")
            ) from error
        return moment.date() if len(value) <= len("2027-01-31") else moment


def _in_range(moment: datetime) -> datetime:
    if moment.year not in _YEARS:
        raise ValidationError(because("year_out_of_range", first=_YEARS[0], last=_YEARS[-1]))
    return moment


def choice(values: Iterable[str] | Any, **options: Any) -> fields.String:
    """Return one of a list of words, or of a Literal type's values."""
    return fields.String(validate=validate.OneOf(get_args(values) or list(values)), **options)


def flag(**options: Any) -> fields.Boolean:
    """Return a JSON true or false, and nothing that merely looks like one."""
    return fields.Boolean(truthy={True}, falsy={False}, **options)


def character_field(**options: Any) -> Text:
    return Text(64, load_default=NOVA, metadata={"description": "The character's id."}, **options)


def timezone_field(**options: Any) -> fields.String:
    def known(name: str) -> None:
        try:
            clock.zone(name)
        except InvalidInput as error:
            raise ValidationError(str(error)) from error

    return fields.String(validate=known, metadata={"examples": ["Europe/Berlin"]}, **options)


class CauseSchema(Schema):
    """Adds `cause` and `values` to a shape that has an English `error` or `reason`."""

    cause = fields.Method("_cause", metadata={"type": ["string", "null"], "description": "A name in /causes.json."})
    values = fields.Method("_values", metadata={"type": "object", "description": "What fills the cause's blanks."})

    def reason_of(self, shown: Any) -> Reason:
        return as_reason(self.get_attribute(shown, "error" if "error" in self.declared_fields else "reason", "") or "")

    def _cause(self, shown: Any) -> str | None:
        return self.reason_of(shown).cause

    def _values(self, shown: Any) -> dict[str, Any]:
        return self.reason_of(shown).values


class ErrorDetailSchema(CauseSchema):
    code = fields.String(required=True)
    message = fields.String(required=True)
    field = fields.String(allow_none=True, metadata={"description": "The field at fault. `message` starts with it."})


class ErrorSchema(Schema):
    error = fields.Nested(ErrorDetailSchema, required=True)


class PageQuery(Schema):
    limit = fields.Integer(load_default=100, validate=validate.Range(1, 1000))
    cursor = Text(512)


class PairQuery(Schema):
    character = character_field()


class PairPageQuery(PageQuery, PairQuery):
    pass


@cache
def page_schema(item: type[Schema]) -> type[Schema]:
    shape: dict[str, fields.Field[Any]] = {
        "items": fields.List(fields.Nested(item), required=True),
        "next": fields.String(required=True, allow_none=True),
    }
    return Schema.from_dict(shape, name=f"{item.__name__.removesuffix('Schema')}Page")
