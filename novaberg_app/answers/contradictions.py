"""Finds the stored sentence that a message goes against, without saying that anything has changed."""

from contextlib import suppress

from sqlalchemy.orm import Session

from novaberg_app.domain.hit import Hit
from novaberg_app.domain.turn import Turn
from novaberg_app.errors import VerifierUnavailable
from novaberg_app.nlp.life_readers import LifeReaders
from novaberg_app.nlp.readers import own_words
from novaberg_app.recall.hits import lines_of_memories
from novaberg_app.recall.search import Search
from novaberg_app.recall.traits import Mark
from novaberg_app.times.days_beside import without_days

# "I have never smoked" and "my first cigarette of the day" are too far apart to be recalled for each other.
_RELATED_FROM = 0.05
_FACTS, _MEMORIES = 3, 1
# A needless question is worse than a missed one, and news goes out of date by itself.
_CLASHES_FROM = {"fact": 0.35, "memory": 0.65}
_LONGEST = 600


def contradicted_by(db: Session, readers: LifeReaders, found: Search, turn: Turn) -> Hit | None:
    message = own_words(turn.content)
    if not message or len(message) > _LONGEST:
        return None
    related = (found.fitting() | (found.scan.cosines >= _RELATED_FROM)) & found.scan.marked(Mark.BY_USER)
    facts = [hit for hit in found.best(db, related & found.of_kind(["fact"]), _FACTS + 2) if not hit.outdated][:_FACTS]
    memories = lines_of_memories(
        db, found.best(db, related & found.fitting() & found.of_kind(["kzg", "lzg"]), _MEMORIES)
    )
    earlier = [
        hit for hit in (*facts, *memories[:2]) if not hit.outdated and hit.at <= turn.at and turn.id not in hit.turn_ids
    ]
    with suppress(VerifierUnavailable):
        changes = [(readers.change(without_days(hit.text), message), hit) for hit in earlier]
        clashing = [
            (change.clash, hit)
            for change, hit in changes
            if change.clash >= _CLASHES_FROM["fact" if hit.kind == "fact" else "memory"]
        ]
        # Somebody may have two jobs, and speak of one.
        if clashing and not any(change.same > 0.5 for change, _ in changes):
            return max(clashing, key=lambda each: each[0])[1]
    return None
