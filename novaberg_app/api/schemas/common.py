"""Fields and shapes that many routes share."""

from collections.abc import Iterable
from datetime import date, datetime
from functools import cache
from typing import Any, get_args

from marshmallow import Schema, ValidationError, fields, validate

from novaberg_app import clock
from novaberg_app.api.context import caller
from novaberg_app.domain.text import storable
from novaberg_app.errors import InvalidInput
from novaberg_app.store.characters import NOVA

_YEARS = range(1900, 2201)


class Text(fields.String):
    """A person's text, as Postgres can hold it, of at most `longest` characters."""

    def __init__(self, longest: int, *, blank: bool = False, **options: Any) -> None:
        error = f"Must have {'at most' if blank else '1 to'} {longest:,} characters."
        super().__init__(validate=validate.Length(min=0 if blank else 1, max=longest, error=error), **options)
        self._blank = blank

    def _deserialize(self, value: Any, attr: str | None, data: Any, **options: Any) -> str:
        text = storable(super()._deserialize(value, attr, data, **options))
        if not self._blank and not text.strip():
            raise ValidationError("Must not be empty.")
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
            raise ValidationError("Not an ISO date such as 2027-01-31, or date and time.") from error
        return moment.date() if len(value) <= len("2027-01-31") else moment


def _in_range(moment: datetime) -> datetime:
    if moment.year not in _YEARS:
        raise ValidationError(f"The year must be from {_YEARS[0]} to {_YEARS[-1]}.")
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


class ErrorDetailSchema(Schema):
    code = fields.String(required=True)
    message = fields.String(required=True)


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
