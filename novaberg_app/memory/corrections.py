"""Works out what a correction changes in the model's view of earlier turns: its own fact, and no other word."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import Session

from novaberg_app import clock
from novaberg_app.domain.sentences import sentences
from novaberg_app.domain.write import Write
from novaberg_app.errors import VerifierUnavailable
from novaberg_app.facts.wording import changed_words, places_of, replaced
from novaberg_app.facts.writes import STORE
from novaberg_app.memory.amendments import amendment_write
from novaberg_app.memory.echoes import replies_holding, retells
from novaberg_app.memory.short_term import sources_of
from novaberg_app.nlp.verifier import Verifier
from novaberg_app.recall.terms import content_words, fold, stems_of
from novaberg_app.store.models.facts import FactRow, FactSourceRow
from novaberg_app.store.models.memory import MemoryRow
from novaberg_app.store.models.people import UserRow
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.turns import as_corrected
from novaberg_app.times.days_beside import without_days

_MOST_SWAPS, _MOST_REPLIES = 12, 30
_SURELY, _PERHAPS = 0.8, 0.3
_LEFT_OUT = "…"


@dataclass(frozen=True)
class Correction:
    """A stored sentence and the one that puts it right, with the `values` in which they differ if those are known."""

    old: str
    new: str
    values: tuple[str, str] | None = None
    was_true: bool = False
    """Things have changed, so the old words stay and the new ones are put beside them."""


def amendments_for(
    db: Session, verifier: Verifier, correction: Correction, turn_ids: Collection[UUID], until_seq: int | None = None
) -> list[Write]:
    """Return the amendments for the turns that told it, and for her replies that repeated it."""
    rows = db.scalars(select(TurnRow).where(TurnRow.id.in_(turn_ids), ~TurnRow.hidden)).all()
    swap = None if correction.was_true or not rows else _swap(verifier, correction)
    writes = [
        amendment_write(turn.id, *change)
        for turn in as_corrected(db, rows)
        for change in _in_a_message(verifier, correction, swap, turn.content)
    ]
    if swap:
        replies = replies_holding(db, rows[0].user_id, [swap[0]], min(row.seq for row in rows))
        replies = [each for each in replies if until_seq is None or each.seq < until_seq][-_MOST_REPLIES:]
        for reply in as_corrected(db, replies):
            repeating = (each for each in sentences(reply.content) if _repeats(verifier, correction, swap[0], each))
            writes += [amendment_write(reply.id, sentence, _LEFT_OUT) for sentence in repeating]
    return writes


def after_editing_memory(db: Session, verifier: Verifier, memory: MemoryRow, text: str) -> list[Write]:
    """Return the writes that bring the facts and turns which a memory came from in line with its new text."""
    before, after = (sentences(without_days(each)) for each in (memory.text, text))
    turn_ids = {source.turn_id for source in sources_of(db, [memory.id])}
    told = select(FactRow).join(FactSourceRow).where(FactSourceRow.turn_id.in_(turn_ids), FactRow.valid_to.is_(None))
    facts, writes = db.scalars(told).unique().all(), []
    gone, added = [each for each in before if each not in after], [each for each in after if each not in before]
    for old in gone:
        new = max(added, key=lambda each: len(stems_of(each) & stems_of(old)), default=None)
        for fact in (each for each in facts if each.text == old or places_of(each.value, old)):
            if not places_of(fact.value, text) or fact.text == old:
                writes.append(_following(db, fact, old, new))
        writes += amendments_for(db, verifier, Correction(old, new), turn_ids) if new else []
    return writes


def _following(db: Session, fact: FactRow, old: str, new: str | None) -> Write:
    swapped = (replaced(fact.text, *change) for change in changed_words(old, new or ""))
    if text := new if fact.text == old else next(filter(None, swapped), None):
        return Write(STORE, "update", {"text": text}, target_id=fact.id)
    # No new value shows, so it becomes history instead of being deleted on a guess.
    said = {
        "quote": new or "",
        "at": max(clock.now(), fact.valid_from),
        "seq": db.get_one(UserRow, fact.user_id).last_seq + 1,
    }
    return Write(STORE, "end", said, target_id=fact.id)


def _swap(verifier: Verifier, correction: Correction) -> tuple[str, str] | None:
    """Return the wrong words, and the right ones with which the old sentence says what the new one does."""
    old, new = correction.old, correction.new
    if len(changes := changed_words(old, new)) == 1:
        return changes[0]
    if correction.values and correction.values[0] != old and correction.values[1] != new:
        return correction.values
    tried = (
        (each, replaced(old, *each)) for each in list(product(_only_in(old, new), _only_in(new, old)))[:_MOST_SWAPS]
    )
    with suppress(VerifierUnavailable):
        entailed, best = max(
            ((verifier.supports(text, new).entailed, each) for each, text in tried if text), default=(0, None)
        )
        return best if entailed >= _SURELY else None
    return None


def _only_in(text: str, other: str) -> list[str]:
    own = set(content_words(text)) - set(content_words(other))
    return [word for word in (each.strip(".,!?;:") for each in text.split()) if fold(word) in own]


def _in_a_message(
    verifier: Verifier, correction: Correction, swap: tuple[str, str] | None, message: str
) -> Iterator[tuple[str, str]]:
    """Yield the change to the message, and then that to the sentence as its memory has it."""
    old, new = correction.old, correction.new
    passage = _passage(verifier, message, swap, new) if swap else None
    if passage:
        yield passage
    elif not places_of(old, message):
        closest = max(sentences(message), key=lambda each: len(stems_of(each) & stems_of(old)))
        yield closest, f"{closest} (→ {new})"
    if not (passage and places_of(passage[0], old)):
        yield old, f"{old} (→ {new})" if correction.was_true else (swap and replaced(old, *swap)) or new


def _passage(verifier: Verifier, message: str, swap: tuple[str, str], new: str) -> tuple[str, str] | None:
    """Return the fewest words that mark the wrong value's place, without and with the right one."""
    places = places_of(swap[0], message)
    if len(places) > 1:
        try:
            tried = [message[: each.start()] + swap[1] + message[each.end() :] for each in places[:_MOST_SWAPS]]
            entailed = [verifier.supports(each, new).entailed for each in tried]
        except VerifierUnavailable:
            return None
        places = [places[entailed.index(max(entailed))]] if max(entailed) >= _PERHAPS else []
    for place in places:
        head, tail = message[: place.start()].split(" "), message[place.end() :].split(" ")
        for words in range(max(len(head), len(tail)) + 1):
            lead, trail = (" ".join(head[-words:]), " ".join(tail[:words])) if words else ("", "")
            if len(places_of(lead + place[0] + trail, message)) == 1:
                return (lead + place[0] + trail).strip(), (lead + swap[1] + trail).strip()
    return None


def _repeats(verifier: Verifier, correction: Correction, value: str, sentence: str) -> bool:
    """A sentence of hers is only left out of the model's view, so a wrong word is reason enough. A number is not."""
    if not places_of(value, sentence):
        return False
    with suppress(VerifierUnavailable):
        return not value.replace(",", "").replace(".", "").isdigit() or retells(verifier, correction.old, sentence)
    return True
