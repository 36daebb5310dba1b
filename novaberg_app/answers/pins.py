"""What stands in every prompt: all directives and all pinned facts, in up to half of the model's context."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import Session

from novaberg_app.domain.evidence import Evidence
from novaberg_app.domain.turn import Pair
from novaberg_app.errors import InvalidInput, because
from novaberg_app.facts.known import pins_of
from novaberg_app.llm.tokens import estimate_tokens
from novaberg_app.store.models.actions import DirectiveRow

# Its quotes or its dash, and what "you" takes more than "I".
_TOKENS_AROUND_EACH = 3
_FEWEST_TOKENS_OF_A_PIN = 7


@dataclass(frozen=True)
class Pin:
    evidence: Evidence
    kind: str
    value: str
    is_vital: bool


@dataclass(frozen=True)
class Standing:
    pins: Sequence[Pin] = ()
    directives: Sequence[str] = ()
    fitting: frozenset[UUID] = frozenset()
    """The ids of both."""
    tokens: int = 0
    is_whole: bool = True


def standing_of(db: Session, pair: Pair, context: int) -> Standing:
    """Where not all fit, the vital pins go first, then the directives, and then the other pins."""
    room = context // 2
    pins = [
        (fact.id, Pin(Evidence(fact.text, "fact", str(fact.id), fact.valid_from), fact.kind, fact.value, is_vital))
        for fact, is_vital in pins_of(db, pair, room // _FEWEST_TOKENS_OF_A_PIN + 1)
    ]
    theirs = select(DirectiveRow.id, DirectiveRow.text).where(DirectiveRow.character_id == pair.id)
    directives = db.execute(theirs.order_by(DirectiveRow.created_at, DirectiveRow.id)).all()
    vital, others = ([(id, pin.evidence.text) for id, pin in pins if pin.is_vital == each] for each in (True, False))
    fitting, tokens = set(), 0
    for id, text in (*vital, *directives, *others):
        if tokens + (size := size_of(text)) <= room:
            fitting.add(id)
            tokens += size
    kept = [pin for id, pin in pins if id in fitting], [text for id, text in directives if id in fitting]
    return Standing(*kept, frozenset(fitting), tokens, len(fitting) == len(pins) + len(directives))


def size_of(text: str) -> int:
    return estimate_tokens(text) + _TOKENS_AROUND_EACH


def require_room(db: Session, pair: Pair, context: int) -> None:
    """Call this after adding a pin or a directive by hand, in the same transaction."""
    if not standing_of(db, pair, context).is_whole:
        text = (
            f"Pinned facts and directives may fill half of the model's context, which is {context // 2} tokens, and "
            "this would not fit. Unpin or withdraw something first, or raise NOVABERG_LLM_CONTEXT."
        )
        raise InvalidInput(because("pins_do_not_fit", text, tokens=context // 2))
