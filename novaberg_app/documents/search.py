"""Finds the passages of a user's documents that answer a question."""

from collections.abc import Sequence
from dataclasses import replace
from uuid import UUID

from sqlalchemy import select, text
from sqlalchemy.orm import Session

from novaberg_app.domain.hit import Hit
from novaberg_app.recall.passages import reranked, word_scores, worth_reranking
from novaberg_app.recall.terms import sought_in
from novaberg_app.services import Services
from novaberg_app.store.models.documents import DocumentPageRow, DocumentRow, PassageRow

_LONGEST_QUESTION = 600
_MATCHES = text("""
    SELECT passages.id, cardinality(terms),
        CASE WHEN terms && :terms THEN ARRAY(SELECT term FROM unnest(terms) AS term WHERE term = ANY(:terms)) END,
        CASE WHEN embedder = :space THEN -(embedding <#> CAST(:vector AS halfvec)) END
    FROM passages JOIN documents ON documents.id = document_id
    WHERE document_id = ANY(:ids)
""")


def documents_of(db: Session, user_id: UUID, ids: Sequence[UUID] | None = None) -> Sequence[DocumentRow]:
    """Return all of them, or those with these ids, newest first."""
    theirs = select(DocumentRow).where(DocumentRow.user_id == user_id).order_by(DocumentRow.created_at.desc())
    return db.scalars(theirs if ids is None else theirs.where(DocumentRow.id.in_(ids))).all()


def pages_of(db: Session, document: DocumentRow, first: int, last: int) -> Sequence[DocumentPageRow]:
    wanted = (DocumentPageRow.document_id == document.id, DocumentPageRow.number.between(first, last))
    return db.scalars(select(DocumentPageRow).where(*wanted).order_by(DocumentPageRow.number)).all()


def as_hit(document: DocumentRow, page: int, passage: str) -> Hit:
    return Hit(
        "document", document.id, passage, document.created_at, 0.0, title=document.title, page=page, url=document.url
    )


def find_passages(db: Session, services: Services, documents: Sequence[DocumentRow], question: str) -> list[Hit]:
    """Return the best first. A hit's `score` is the reranker's logit."""
    by_id, question = {each.id: each for each in documents}, question[-_LONGEST_QUESTION:]
    if not by_id:
        return []
    sought, meaning = sought_in(question), services.index.embed(question)
    given = {
        "ids": list(by_id),
        "terms": [term for word in sought for term in (*word.stems, *word.relatives)] or [""],
        "space": meaning and meaning.space,
        "vector": meaning and meaning.literal(),
    }
    rows = db.execute(_MATCHES, given).all()
    matching = [row for row in rows if row[2]]
    scores = word_scores(sought, [row[2] for row in matching], [row[1] for row in matching], len(rows))
    words = {row[0]: float(score) for row, score in zip(matching, scores, strict=True)}
    by_words, cosines = [words.get(row[0], 0.0) for row in rows], [row[3] or 0.0 for row in rows]
    best = {rows[at][0]: at for at in worth_reranking(by_words, cosines)}
    columns = select(PassageRow.id, PassageRow.document_id, PassageRow.page, PassageRow.text)
    hits = [
        replace(as_hit(by_id[document_id], page, passage), score=by_words[best[id]], cosine=cosines[best[id]])
        for id, document_id, page, passage in db.execute(columns.where(PassageRow.id.in_(best)))
    ]
    return reranked(services.reranker, question, hits) if hits else []
