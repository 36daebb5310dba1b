"""Keeps the search index in step with turns, memories, facts and notes. Callers hold the user's lock."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

import numpy as np
from sqlalchemy import ColumnElement, delete, exists, func, or_, select, text
from sqlalchemy.orm import Session

from novaberg_app.domain.hit import HitKind
from novaberg_app.domain.others_words import inert
from novaberg_app.domain.turn import Role, Turn
from novaberg_app.errors import ModelError
from novaberg_app.packs import Texts
from novaberg_app.recall import traits
from novaberg_app.recall.chunks import chunks_of, key_words_of
from novaberg_app.recall.embedders import Embedder, Embedding
from novaberg_app.recall.outline import Outlines
from novaberg_app.recall.terms import stems, terms_of, words_of
from novaberg_app.store.jobs import add_job
from novaberg_app.store.models.facts import FactRow
from novaberg_app.store.models.memory import EntryRow, MemoryRow
from novaberg_app.store.models.notes import NoteRow
from novaberg_app.store.models.people import UserRow
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.note_members import readers_of

# A longer text is found by its words at once, and gets its vectors from a worker.
CHUNKS_EMBEDDED_AT_ONCE = 3

_LONG_ANSWER = 800
_SOURCE_COLUMN = {"turn": "turn_id", "kzg": "memory_id", "lzg": "memory_id", "fact": "fact_id", "note": "note_id"}
_COLUMNS = {
    "scope_id": "uuid", "user_id": "uuid", "kind": "text", "text": "text", "speaker": "int", "traits": "bytea",
    "embedder": "text", "embedding": "halfvec", "turn_id": "uuid", "memory_id": "uuid", "fact_id": "uuid",
    "note_id": "uuid",
}  # fmt: skip
# One statement for any number of rows. Lists of terms differ in length, so they travel as text.
_INSERT = text(
    f"INSERT INTO recall_entries ({', '.join(_COLUMNS)}, terms) SELECT {', '.join(_COLUMNS)}, terms::int[] FROM unnest("
    + "".join(f"CAST(:{name} AS {kind}[]), " for name, kind in _COLUMNS.items())
    + f"CAST(:terms AS text[])) AS given({', '.join(_COLUMNS)}, terms)"
)
_SET_VECTORS = text("""
    UPDATE recall_entries SET embedder = given.space, embedding = given.vector
    FROM unnest(CAST(:ids AS bigint[]), CAST(:spaces AS text[]), CAST(:vectors AS halfvec[]))
        AS given(id, space, vector)
    WHERE recall_entries.id = given.id
""")
_ADD_KEYS = text("""
    UPDATE recall_entries
    SET terms = terms || ARRAY(SELECT key FROM unnest(CAST(:keys AS int[])) AS key WHERE key <> ALL(terms))
    WHERE id = (SELECT min(id) FROM recall_entries WHERE turn_id = :id)
""")
_AWAITS_INDEXING = text("""
    SELECT NOT (hidden OR superseded OR EXISTS (SELECT FROM recall_entries WHERE turn_id = :id))
    FROM turns WHERE id = :id
""")

Vectors = Mapping[str, Embedding]


@dataclass(frozen=True)
class Document:
    kind: HitKind
    id: UUID
    user_id: UUID
    scope_id: UUID
    text: str
    at: datetime
    role: Role = "user"
    seq: int = 0
    speaker: str | None = None
    imported: bool = False
    label: str = ""
    """Stands before each chunk wherever that is shown, and is not searched."""

    def shown(self, chunk: str) -> str:
        return f"{self.label} {inert(chunk)}" if self.label else chunk

    @classmethod
    def of_turn(cls, turn: Turn, user_id: UUID, character_id: UUID) -> "Document":
        said = (turn.content, turn.at, turn.role, turn.seq, turn.speaker, turn.origin == "import")
        return cls("turn", turn.id, user_id, character_id, *said)

    @classmethod
    def of_memory(cls, row: MemoryRow) -> "Document":
        return cls(row.layer, row.id, row.user_id, row.character_id, row.text, row.at, row.speaker)

    @classmethod
    def of_note(cls, row: NoteRow, reader: UserRow) -> "Document":
        """Return the note for one member's recall. The label keeps another's "I" from passing for the reader's."""
        parts = (
            "" if row.text.startswith(row.title) else row.title,
            row.text,
            ", ".join(item["text"] for item in row.items),
        )
        label = Texts(reader.language).say("sharing.label") if row.was_shared else ""
        return cls("note", row.id, reader.id, reader.id, "\n".join(filter(None, parts)), row.updated_at, label=label)

    @classmethod
    def of_fact(cls, row: FactRow) -> "Document":
        return cls("fact", row.id, row.user_id, row.character_id or row.user_id, row.text, row.valid_from)


class Index:
    def __init__(self, embedder: Embedder) -> None:
        self.embedder = embedder
        self.outlines = Outlines()

    def embed(self, words: str) -> Embedding | None:
        """None while an embedding server is away: everything here also works by words alone."""
        try:
            return self.embedder.embed([words])[0]
        except ModelError:
            return None

    def vectors_for(self, whole: str) -> Vectors:
        """By chunk, for `put`. Call it before taking the lock where that is possible."""
        return self._vectors_of(chunks_of(whole))

    def _vectors_of(self, wanted: Sequence[str]) -> Vectors:
        chunks = wanted[:CHUNKS_EMBEDDED_AT_ONCE]
        try:
            return dict(zip(chunks, self.embedder.embed(chunks), strict=True)) if chunks else {}
        except ModelError:
            return {}

    def put(self, db: Session, document: Document, vectors: Vectors | None = None) -> None:
        """Add a document, or replace it."""
        db.execute(delete(EntryRow).where(getattr(EntryRow, _SOURCE_COLUMN[document.kind]) == document.id))
        self.add(db, [document], self.vectors_for(document.text) if vectors is None else vectors)

    def replace(self, db: Session, facts: Sequence[Document]) -> None:
        """Put many facts in at once. A worker gives them their vectors."""
        db.execute(delete(EntryRow).where(EntryRow.fact_id.in_([each.id for each in facts])))
        self.add(db, facts)

    def add(self, db: Session, documents: Iterable[Document], vectors: Vectors | None = None) -> None:
        """Add new documents. What has no vector among `vectors` gets one from a worker."""
        rows = [row for document in documents for row in _rows(document, vectors or {})]
        if rows:
            db.execute(_INSERT, {name: [row.get(name) for row in rows] for name in (*_COLUMNS, "terms")})
        for user_id in {row["user_id"] for row in rows if not row["embedder"]}:
            owe_vectors(db, user_id)

    def put_turn(self, db: Session, document: Document, vectors: Vectors) -> None:
        """Unless it is there already, or was hidden or replaced while its vectors were computed."""
        if db.scalar(_AWAITS_INDEXING, {"id": document.id}):
            self.add(db, [document], vectors)

    def add_keys(self, db: Session, turn_id: UUID, scope_id: UUID, words: str) -> None:
        """Let a turn be found by words that it does not hold, such as the name of its "he"."""
        keys = sorted({traits.hashed(stem, scope_id) for word in words_of(words) for stem in stems(word)})
        db.execute(_ADD_KEYS, {"id": turn_id, "keys": keys})

    def put_note(self, db: Session, note: NoteRow) -> None:
        """Add or replace a note in the recall of each member. The caller holds the note's lock."""
        documents = [Document.of_note(note, reader) for reader in readers_of(db, note)]
        chunks = chunks_of(documents[0].text) if documents else []
        wanted = [(each.user_id, each.shown(chunk), chunk) for each in documents for chunk in chunks]
        stored = db.scalars(select(EntryRow).where(EntryRow.note_id == note.id)).all()
        # The other members wait meanwhile. A tick changes no words, and a new item only the last chunk.
        if Counter((entry.user_id, entry.text) for entry in stored) == Counter(each[:2] for each in wanted):
            return
        known = {entry.text: entry for entry in stored if entry.embedder}
        vectors = {
            chunk: Embedding(known[shown].embedder, np.array(known[shown].embedding, np.float32))
            for _, shown, chunk in wanted
            if shown in known
        }
        vectors |= self._vectors_of([chunk for chunk in chunks if chunk not in vectors])
        self.drop_note(db, note.id)
        self.add(db, documents, vectors)

    def drop_note(self, db: Session, note_id: UUID, user_id: UUID | None = None) -> None:
        """Take a note out of everybody's recall, or out of one user's."""
        whose = [EntryRow.user_id == user_id] if user_id else []
        db.execute(delete(EntryRow).where(EntryRow.note_id == note_id, *whose))


def drop_turns(db: Session, turn_ids: Iterable[UUID]) -> None:
    db.execute(delete(EntryRow).where(EntryRow.turn_id.in_(list(turn_ids))))


def owe_vectors(db: Session, user_id: UUID) -> None:
    add_job(db, "embed", user_id, key=f"embed:{user_id}")


def outside(space: str) -> ColumnElement[bool]:
    """As two ranges, which the index can answer without reading the rows that are in order."""
    return or_(EntryRow.embedder < space, EntryRow.embedder > space)


def lacking_vectors(db: Session, user_id: UUID, space: str, limit: int) -> dict[int, str]:
    """Return what to embed by entry id, newest first.

    Most of an imported history is an assistant's long answers, and most of an import's time is the encoder's.
    Their key words give nearly the same vector from a third of the tokens. Search by words still sees them whole.
    """
    is_long_answer = exists().where(
        TurnRow.id == EntryRow.turn_id,
        TurnRow.origin == "import",
        TurnRow.role == "assistant",
        func.length(TurnRow.content) > _LONG_ANSWER,
    )
    query = select(EntryRow.id, EntryRow.text, is_long_answer).where(EntryRow.user_id == user_id, outside(space))
    rows = db.execute(query.order_by(EntryRow.id.desc()).limit(limit))
    return {id: key_words_of(text) if is_long else text for id, text, is_long in rows}


def set_vectors(db: Session, ids: Sequence[int], embeddings: Sequence[Embedding]) -> None:
    spaces, vectors = [each.space for each in embeddings], [each.literal() for each in embeddings]
    db.execute(_SET_VECTORS, {"ids": list(ids), "spaces": spaces, "vectors": vectors})


def _rows(document: Document, vectors: Vectors) -> Iterable[dict[str, Any]]:
    scope_id, speaker = document.scope_id, traits.speaker_key(document.speaker, document.scope_id)
    for number, chunk in enumerate(chunks_of(document.text)):
        embedding = vectors.get(chunk)
        marks = traits.marks_of(chunk, document.role, document.imported)
        yield {
            _SOURCE_COLUMN[document.kind]: document.id,
            "scope_id": scope_id,
            "user_id": document.user_id,
            "kind": document.kind,
            "text": document.shown(chunk),
            "speaker": speaker,
            "traits": traits.pack(chunk, document.kind, document.at, document.seq, number, speaker, marks),
            "terms": "{" + ",".join(str(traits.hashed(term, scope_id)) for term in terms_of(chunk)) + "}",
            "embedder": embedding.space if embedding else "",
            "embedding": embedding.literal() if embedding else None,
        }
