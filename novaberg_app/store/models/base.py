"""What all tables share."""

import json
from datetime import datetime
from typing import Annotated, Any, ClassVar
from uuid import UUID, uuid4

from sqlalchemy import DateTime, Dialect, ForeignKey, MetaData, Text, TypeDecorator
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

from novaberg_app import clock
from novaberg_app.errors import Reason, as_reason

# Everything hangs on its user by a cascading key, so that erasing a user is one DELETE.
UserId = Annotated[UUID, mapped_column(ForeignKey("users.id", ondelete="CASCADE"), index=True)]
CharacterId = Annotated[UUID, mapped_column(ForeignKey("characters.id", ondelete="CASCADE"), index=True)]
TurnId = Annotated[UUID, mapped_column(ForeignKey("turns.id", ondelete="CASCADE"), index=True)]
Stamp = Annotated[datetime, mapped_column(default=clock.now)]
Json = dict[str, Any]


class ReasonText(TypeDecorator[str]):
    """Keeps a `Reason` as JSON, and a text without a cause as it is."""

    impl, cache_ok, python_type = Text, True, str

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        if value is None or not (isinstance(value, Reason) or value.startswith("{")):
            return value
        return json.dumps({"text": value, **vars(as_reason(value))})

    def process_result_value(self, value: str | None, dialect: Dialect) -> str | None:
        return Reason(**json.loads(value)) if value and value.startswith('{"text": ') else value


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "ck": "ck_%(table_name)s_%(constraint_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        str: Text,
        datetime: DateTime(timezone=True),
        Json: JSONB(none_as_null=True),
    }


class Row(Base):
    """A table whose rows have a UUID."""

    __abstract__ = True

    id: Mapped[UUID] = mapped_column(primary_key=True, default=uuid4, sort_order=-1)
