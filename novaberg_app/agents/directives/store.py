"""Directives as the Dispatcher writes to them."""

from collections.abc import Sequence
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import Session

from novaberg_app.errors import InvalidInput
from novaberg_app.store.models.actions import DirectiveRow
from novaberg_app.store.stores import RowStore

# They all go into every prompt.
MAX_DIRECTIVES = 50
MAX_DIRECTIVE_CHARACTERS = 500


class DirectiveStore(RowStore[DirectiveRow]):
    name = "directives"
    table = DirectiveRow
    editable = ("text",)

    def saved(self, db: Session, row: DirectiveRow) -> None:
        if len(directives_of(db, row.character_id)) > MAX_DIRECTIVES:
            raise InvalidInput(f"A character follows at most {MAX_DIRECTIVES} directives. Withdraw one first.")


def directives_of(db: Session, character_id: UUID) -> Sequence[DirectiveRow]:
    query = select(DirectiveRow).where(DirectiveRow.character_id == character_id)
    return db.scalars(query.order_by(DirectiveRow.created_at, DirectiveRow.id)).all()
