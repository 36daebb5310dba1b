"""The model's view of what was said: with mistakes put right and, outside the dialogue, with names for pronouns."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import Session

from novaberg_app.store.models.memory import AmendmentRow


def amendments_of(db: Session, turn_ids: Collection[UUID]) -> dict[UUID, list[AmendmentRow]]:
    """By turn, in the order in which they were made. A turn without any has an empty list."""
    found: dict[UUID, list[AmendmentRow]] = defaultdict(list)
    if turn_ids:
        query = select(AmendmentRow).where(AmendmentRow.turn_id.in_(turn_ids)).order_by(AmendmentRow.created_at)
        for row in db.scalars(query):
            found[row.turn_id].append(row)
    return found


def amended(text: str, amendments: Iterable[AmendmentRow]) -> str:
    """Only the first pronoun is named: after it the reader knows who is meant."""
    for each in amendments:
        if each.kind == "mistake" or not as_words(each.new).search(text):
            text = as_words(each.old).sub(each.new.replace("\\", r"\\"), text, count=int(each.kind == "pronoun"))
    return text


def as_words(phrase: str) -> re.Pattern[str]:
    words = r"\s+".join(map(re.escape, phrase.split()))
    return re.compile(rf"(?<!\w){words}(?!\w)", re.I)
