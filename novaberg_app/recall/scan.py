"""Asks Postgres how each chunk of one history stands to a question.

The scan is exact: an approximate vector index filters by owner only afterwards, and loses hits. It stays cheap
because the answer is one packed string instead of a row for each chunk.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import text
from sqlalchemy.orm import Session

from novaberg_app.domain.turn import Pair
from novaberg_app.recall import traits
from novaberg_app.recall.embedders import Embedding
from novaberg_app.recall.terms import Sought

# What finding only a part of a compound is worth.
_RELATIVE_COUNT = 0.4

_PACKED = np.dtype([("id", ">i8"), *traits.FIELDS, ("distance", ">f4")])
_POSTING = np.dtype([("id", ">i8"), ("count", ">i4")])
_DISTANCES = """
    SELECT string_agg(int8send(id) || traits || float4send(
        CASE WHEN embedder = :space THEN (embedding <#> CAST(:vector AS halfvec))::real ELSE 'NaN' END), '')
    FROM recall_entries
"""
_SCAN = text(f"{_DISTANCES} WHERE scope_id = ANY(CAST(:scopes AS uuid[]))")
_SCAN_OF = text(f"{_DISTANCES} WHERE id = ANY(CAST(:ids AS bigint[]))")
_POSTINGS = text("""
    SELECT term, (
        SELECT string_agg(int8send(id) || int4send(cardinality(array_positions(terms, term))), '')
        FROM recall_entries WHERE terms @> ARRAY[term])
    FROM unnest(CAST(:terms AS int[])) AS term
""")
_SPEAKERS = text("""
    SELECT key FROM unnest(CAST(:keys AS int[])) AS key
    WHERE (SELECT min(speaker) FROM recall_entries WHERE scope_id = :scope AND speaker >= key) = key
""")


@dataclass(frozen=True)
class Whole:
    """What the ranking has to know of all the chunks of a history, also where only a part was scanned."""

    size: int
    holders: NDArray[Any]
    """How many chunks have each word of the question."""
    cosines: NDArray[np.float64]
    """All of them, or an even sample."""


@dataclass(frozen=True)
class Scan:
    """One column for each chunk: first the turns in the order they were said, then everything else."""

    chunks: dict[str, NDArray[Any]]
    """`id` and the fields of `traits.FIELDS`."""
    cosines: NDArray[np.float64]
    """NaN for a chunk that has no vector in the question's space."""
    counts: NDArray[np.float64]
    """How often each word of the question (a row) occurs in each chunk."""
    whole: Whole | None = None
    """None if all chunks were scanned."""

    def overall(self) -> Whole:
        return self.whole or Whole(len(self.cosines), np.minimum(self.counts, 1).sum(axis=1), self.cosines)

    def marked(self, mark: traits.Mark) -> NDArray[np.bool_]:
        found: NDArray[np.bool_] = (self.chunks["marks"] & int(mark)) > 0
        return found


def scopes_of(pair: Pair) -> list[UUID]:
    return [pair.id, pair.user_id] if pair.shares_data else [pair.id]


def speakers_among(db: Session, pair: Pair, names: set[str]) -> dict[str, int]:
    keys = {traits.speaker_key(name, pair.id): name for name in names}
    return {keys[key]: key for key in db.scalars(_SPEAKERS, {"keys": list(keys), "scope": pair.id})} if keys else {}


def scan(db: Session, pair: Pair, words: Sequence[Sought], embedding: Embedding | None) -> Scan:
    scopes = scopes_of(pair)
    sought = {"space": embedding.space, "vector": embedding.literal()} if embedding else {"space": None, "vector": None}
    chunks, _ = in_order(np.frombuffer(db.scalar(_SCAN, sought | {"scopes": scopes}) or b"", _PACKED))
    cosines = -chunks.pop("distance").astype(np.float64)
    return Scan(chunks, cosines, _counts(db, scopes, words, chunks["id"]))


def scan_of(db: Session, ids: NDArray[np.int64], embedding: Embedding) -> Scan:
    """Scan these chunks, as far as they still exist, without counting words."""
    sought = {"space": embedding.space, "vector": embedding.literal(), "ids": f"{{{','.join(map(str, ids.tolist()))}}}"}
    chunks, _ = in_order(np.frombuffer(db.scalar(_SCAN_OF, sought) or b"", _PACKED))
    cosines = -chunks.pop("distance").astype(np.float64)
    return Scan(chunks, cosines, np.zeros((0, len(cosines))))


def in_order(packed: NDArray[Any]) -> tuple[dict[str, NDArray[Any]], NDArray[np.intp]]:
    """Return the columns of packed rows in the order of a `Scan`, and the row that each place came from."""
    columns = {name: packed[name].astype(packed[name].dtype.newbyteorder("=")) for name in packed.dtype.names or ()}
    order = np.lexsort(((columns["seq"].astype(np.int64) << 16) + columns["chunk"], columns["at"], columns["kind"]))
    return {name: column[order] for name, column in columns.items()}, order


def uses_of(words: Sequence[Sought], scopes: Sequence[UUID]) -> dict[int, list[tuple[int, bool]]]:
    """Return for each hashed term the words that it finds, by their row, and whether it is their own stem."""
    uses: dict[int, list[tuple[int, bool]]] = {}
    for row, word in enumerate(words):
        for term in (*word.stems, *word.relatives):
            for scope in scopes:
                uses.setdefault(traits.hashed(term, scope), []).append((row, term in word.stems))
    return uses


def count_of(occurrences: NDArray[Any], is_stem: bool) -> NDArray[Any] | float:
    return occurrences if is_stem else _RELATIVE_COUNT


def _counts(db: Session, scopes: list[UUID], words: Sequence[Sought], ids: NDArray[np.int64]) -> NDArray[np.float64]:
    counts = np.zeros((len(words), len(ids)))
    if not counts.size:
        return counts
    uses = uses_of(words, scopes)
    by_id = np.argsort(ids, kind="stable")
    sorted_ids = ids[by_id]
    for key, packed in db.execute(_POSTINGS, {"terms": list(uses)}):
        if packed is None:
            continue
        postings = np.frombuffer(packed, _POSTING)
        places = by_id[np.minimum(np.searchsorted(sorted_ids, postings["id"].astype(np.int64)), len(ids) - 1)]
        # Hashes of different scopes can be equal; such a posting is not in this scan.
        ours = ids[places] == postings["id"]
        for row, is_stem in uses[key]:
            found = count_of(postings["count"][ours], is_stem)
            counts[row, places[ours]] = np.maximum(counts[row, places[ours]], found)
    return counts
