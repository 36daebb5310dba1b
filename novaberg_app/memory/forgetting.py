"""Forgetting turns, memories, facts and people, with all that came from them."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from uuid import UUID

from sqlalchemy import delete, func, or_, select
from sqlalchemy.orm import Session

from novaberg_app import clock, packs
from novaberg_app.domain.hit import Hit
from novaberg_app.domain.turn import Pair
from novaberg_app.domain.write import Source, Write
from novaberg_app.errors import CannotUndo, because
from novaberg_app.facts.edits import undo_merge
from novaberg_app.facts.history import keep_ended, withdraw_statements
from novaberg_app.facts.kinds import OTHER_NAME
from novaberg_app.facts.known import turns_that_stated
from novaberg_app.facts.people import facts_about
from novaberg_app.facts.wording import places_of
from novaberg_app.memory.amendments import withdraw_amendments
from novaberg_app.memory.echoes import echoes_of, replies_holding
from novaberg_app.memory.long_term import in_both_layers
from novaberg_app.memory.mentions import turns_about
from novaberg_app.memory.scrubbing import hide_turns, scrub_answers, scrub_look_ups, scrub_quotes, scrub_summaries
from novaberg_app.memory.short_term import sources_of, withdraw_sources
from novaberg_app.nlp.verifier import Verifier
from novaberg_app.recall.index import Index
from novaberg_app.recall.search import search
from novaberg_app.recall.terms import content_words, is_filler, telling_words
from novaberg_app.store.derived import forget_derived
from novaberg_app.store.dispatcher import writes_of
from novaberg_app.store.forgotten import note_turns, noting_what_goes
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.facts import FactRow, FactSourceRow, PersonRow
from novaberg_app.store.models.memory import MemoryRow, MemorySourceRow
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.models.work import PendingWriteRow
from novaberg_app.store.stores import Store
from novaberg_app.store.turns import latest

Undo = Callable[[Session, Sequence[PendingWriteRow]], object]

_MOST_HITS = 50
# Stricter than for the prompt: what is found here is deleted.
_SAME_MEANING = 0.7
_KEYS = ("turns", "memories", "facts", "people")
_MEMORY_STORES = ("kzg", "facts", "amendments")
_UNASKED = ("implicit", "commitment")
_FRAME = re.compile(
    rf"\b(?:{packs.words('forgetting.frame')})",
    re.I,
)


def find_forgettable(db: Session, index: Index, pair: Pair, topic: str, before_seq: int) -> list[Hit]:
    """Return what "forget <topic>" would remove. Without a topic that is the user's last message."""
    topic = _FRAME.sub(" ", topic)
    if all(is_filler(word) for word in content_words(topic)):
        last = db.scalar(latest(pair.id).where(TurnRow.role == "user", TurnRow.seq < before_seq).limit(1))
        return [Hit("turn", last.id, last.content, last.at, 0.0, [last.id], role="user")] if last else []
    found = search(db, index, pair, topic, clock.now(), exactly=True)
    if found is None:
        return []
    about_it = (found.ranking.coverage >= 0.7) | (found.scan.cosines >= _SAME_MEANING)
    among = found.of_kind(["turn", "kzg", "lzg", "fact"]) & (found.scan.chunks["seq"] < before_seq)
    hits = found.best(db, among & about_it, _MOST_HITS) or found.best(db, among & found.fitting(), 1)
    # Forgetting a turn takes its gist and facts along, so those need not be named beside it.
    turns = {hit.id for hit in hits if hit.kind == "turn"}
    return [hit for hit in hits if hit.kind == "turn" or not hit.turn_ids or not turns.issuperset(hit.turn_ids)]


def forget_plan(hits: Sequence[Hit], asked_in: UUID) -> Json:
    """Ids only. The request goes as well, since it names the thing and its reply quotes it."""
    return {
        "turns": list(dict.fromkeys(str(id) for id in (asked_in, *(id for hit in hits for id in hit.turn_ids)))),
        "memories": [str(hit.id) for hit in hits if hit.kind in ("kzg", "lzg")],
        "facts": [str(hit.id) for hit in hits if hit.kind == "fact"],
    }


def forget_write(plan: Json) -> Write:
    """`plan` lists ids under any of "turns", "memories", "facts" and "people"."""
    return Write(ForgettingStore.name, "delete", plan)


class ForgettingStore(Store):
    """`undo_writes` is the Dispatcher's, for what the turns had put into other stores.

    `forgets` names, by store, the sources whose writes go with their turn. Elsewhere all go that nobody asked for.
    """

    name = "forgetting"

    def __init__(
        self, index: Index, verifier: Verifier, undo_writes: Undo, forgets: Mapping[str, Collection[Source]]
    ) -> None:
        self._index, self._verifier = index, verifier
        self._undo_writes = undo_writes
        self._forgets = forgets

    def apply(self, db: Session, write: PendingWriteRow) -> None:
        turns, memories, facts, people = ([UUID(id) for id in write.payload.get(key, [])] for key in _KEYS)
        with noting_what_goes(db, write.user_id):
            for person in db.scalars(
                select(PersonRow).where(PersonRow.id.in_(people), PersonRow.user_id == write.user_id)
            ).all():
                self._forget_person(db, person)
            if memories or facts:
                self._forget_knowledge(db, write.user_id, memories, facts)
            if turns:
                self._forget_turns(db, write.user_id, [id for id in turns if id != write.turn_id])

    def undo(self, db: Session, write: PendingWriteRow) -> None:
        raise CannotUndo(because("forgotten"))

    def _forget_turns(self, db: Session, user_id: UUID, named: Collection[UUID]) -> None:
        turn_ids = _with_replies_and_drafts(db, user_id, named)
        unasked = [w for w in writes_of(db, turn_ids) if w.source in self._forgets.get(w.store, _UNASKED)]
        # What she promised in a reply that merely repeated it is still owed.
        turn_ids += [reply.id for reply in echoes_of(db, self._verifier, turn_ids)]
        self._undo_writes(db, unasked)
        self._remove_traces(db, user_id, turn_ids, turn_ids)
        withdraw_sources(db, self._index, turn_ids)
        leaning = db.scalars(select(FactSourceRow.turn_id).where(FactSourceRow.leans_on.in_(turn_ids))).all()
        _empty_writes(db, [id for id in leaning if id])
        stated = or_(FactSourceRow.turn_id.in_(turn_ids), FactSourceRow.leans_on.in_(turn_ids))
        withdraw_statements(db, self._index, stated)
        note_turns(db, turn_ids)
        db.execute(delete(TurnRow).where(TurnRow.id.in_(turn_ids)))

    def _forget_person(self, db: Session, person: PersonRow) -> None:
        """Their facts go with their history, and so does every memory that names them."""
        facts = db.scalars(select(FactRow).where(facts_about([person.id]))).all()
        turn_ids = [turn.id for turn in db.scalars(turns_about(db, person))]
        keep_ended(db, facts)
        self._forget_knowledge(db, person.user_id, [], [fact.id for fact in facts], turn_ids)
        withdraw_sources(db, self._index, turn_ids)

    def _forget_knowledge(
        self, db: Session, user_id: UUID, memory_ids: list[UUID], fact_ids: list[UUID], also_hidden: Sequence[UUID] = ()
    ) -> None:
        """A memory and a fact that say the same go together. Their turns stay in the history, hidden from recall."""
        named = db.scalars(select(MemoryRow).where(MemoryRow.user_id == user_id, MemoryRow.id.in_(memory_ids))).all()
        facts = set(db.scalars(select(FactRow).where(FactRow.user_id == user_id, FactRow.id.in_(fact_ids))))
        turn_ids = {source.turn_id for source in sources_of(db, [memory.id for memory in named])}
        turn_ids.update(turns_that_stated(db, [fact.id for fact in facts]))
        near_memories = db.scalars(select(MemoryRow).join(MemorySourceRow).where(MemorySourceRow.turn_id.in_(turn_ids)))
        near_facts = db.scalars(select(FactRow).join(FactSourceRow).where(FactSourceRow.turn_id.in_(turn_ids))).all()
        telling = [memory for memory in near_memories if any(_tells(memory, fact) for fact in facts)]
        facts.update(fact for fact in near_facts if any(_tells(memory, fact) for memory in named))
        doomed = {twin.id for memory in (*named, *telling) for twin in in_both_layers(db, memory)}
        turn_ids.update(source.turn_id for source in sources_of(db, doomed))
        turn_ids.update(turns_that_stated(db, [fact.id for fact in facts]))

        leaned_on = select(FactSourceRow.leans_on).where(FactSourceRow.fact_id.in_([fact.id for fact in facts]))
        hidden = _with_replies_and_drafts(db, user_id, {*turn_ids, *also_hidden, *filter(None, db.scalars(leaned_on))})
        values = [fact.value for fact in facts if telling_words(fact.value) and not also_hidden]
        first = db.scalar(select(func.min(TurnRow.seq)).where(TurnRow.id.in_(hidden))) or 0
        hidden += [
            reply.id for reply in (*echoes_of(db, self._verifier, hidden), *replies_holding(db, user_id, values, first))
        ]
        gone = [*doomed, *(fact.id for fact in facts)]
        merged = [(fact.person_id, fact.value) for fact in facts if fact.kind == OTHER_NAME and fact.person_id]
        hide_turns(db, hidden)
        self._remove_traces(db, user_id, hidden, [*hidden, *gone])
        db.execute(delete(MemoryRow).where(MemoryRow.id.in_(doomed)))
        withdraw_statements(db, self._index, FactSourceRow.fact_id.in_([fact.id for fact in facts]))
        for person_id, name in merged:
            undo_merge(db, person_id, name)
        scrub_quotes(db, FactSourceRow.turn_id.in_(hidden))
        # Her own memories of the replies that are now hidden would tell it as well.
        hers = select(TurnRow.id).where(TurnRow.id.in_(hidden), TurnRow.role == "assistant")
        withdraw_sources(db, self._index, db.scalars(hers).all())
        for write in _empty_writes(db, hidden):
            if write.target_id in gone:
                write.status = "undone"

    def _remove_traces(self, db: Session, user_id: UUID, turn_ids: list[UUID], hit_ids: list[UUID]) -> None:
        # A later reply that repeated it is part of the history, but must not bring it back.
        echoes = scrub_answers(db, user_id, hit_ids)
        hide_turns(db, echoes)
        scrub_look_ups(db, turn_ids)
        withdraw_amendments(db, self._index, turn_ids)
        scrub_summaries(db, [*turn_ids, *echoes])
        forget_derived(db, user_id, turn_ids)


def _tells(memory: MemoryRow, fact: FactRow) -> bool:
    return bool(places_of(fact.text, memory.text) or places_of(fact.value, memory.text))


def _empty_writes(db: Session, turn_ids: Sequence[UUID]) -> list[PendingWriteRow]:
    """Take the words out of the records of what these turns wrote to memory."""
    writes = [write for write in writes_of(db, turn_ids) if write.store in _MEMORY_STORES]
    for write in writes:
        write.payload = {}
        if write.status == "pending":
            write.status = "undone"
    return writes


def _with_replies_and_drafts(db: Session, user_id: UUID, turn_ids: Collection[UUID]) -> list[UUID]:
    """Adds each turn's replies, and the versions of it that were edited away, which stand right before it."""
    named = db.scalars(select(TurnRow).where(TurnRow.user_id == user_id, TurnRow.id.in_(turn_ids))).all()
    ids = {turn.id for turn in named}
    for turn in named:
        if turn.role == "user" and turn.origin == "chat":
            before = (TurnRow.character_id == turn.character_id, TurnRow.role == "user", TurnRow.seq < turn.seq)
            said = (*before, TurnRow.origin == "chat")
            last_kept = db.scalar(select(func.max(TurnRow.seq)).where(*said, ~TurnRow.superseded)) or 0
            ids.update(db.scalars(select(TurnRow.id).where(*said, TurnRow.seq > last_kept)))
    return list(db.scalars(select(TurnRow.id).where(or_(TurnRow.id.in_(ids), TurnRow.reply_to.in_(ids)))))
