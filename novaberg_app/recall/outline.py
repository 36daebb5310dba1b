"""Keeps a search of a very long history fast: an outline in memory picks the chunks that are then scanned exactly.

An outline holds the signs of each vector and the hashed terms, some 400 bytes a chunk, and no text. A chunk that was
deleted since drops out of the scan, and those that were added since are always scanned.
"""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any
from uuid import UUID

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import text
from sqlalchemy.orm import Session

from novaberg_app.domain.turn import Pair
from novaberg_app.recall import traits
from novaberg_app.recall.embedders import Embedding
from novaberg_app.recall.question import Question
from novaberg_app.recall.ranking import rough_scores
from novaberg_app.recall.scan import Scan, Whole, count_of, in_order, scan, scan_of, scopes_of, uses_of

LONG_FROM = 15_000
_OUTLINES_KEPT = 3
_MOST_ADDED_SINCE = 1500
# The newest chunks stay out of an outline, since they may still gain terms from their facts.
_UNSETTLED = 100
_SEEDS, _BY_MEANING, _DISTILLED, _SAMPLE = 300, 150, 100, 200
_NEIGHBOURS = np.arange(-2, 3)

_LOADED = np.dtype([("id", ">i8"), *traits.FIELDS])
# What `array_send` puts before the elements of an array; each element comes after its length.
_ARRAY_HEADER = 20
_READ = text(f"""
    SELECT string_agg(int8send(id) || traits, ''), string_agg(int4send(cardinality(terms)), ''),
        string_agg(substr(array_send(terms), {_ARRAY_HEADER + 1}), ''),
        string_agg(substr(varbit_send(binary_quantize(embedding)), 5), '') FILTER (WHERE :with_signs)
    FROM recall_entries WHERE scope_id = ANY(CAST(:scopes AS uuid[])) AND id > :after AND id <= :through
""")


@dataclass(frozen=True)
class Outline:
    chunks: dict[str, NDArray[Any]]
    """As in a `Scan`."""
    signs: NDArray[np.uint8]
    keys: NDArray[np.int32]
    """Every occurrence of a term, sorted; `places` has the chunk of each."""
    places: NDArray[np.int32]

    def counts(self, uses: dict[int, list[tuple[int, bool]]], words: int) -> NDArray[np.float32]:
        counts = np.zeros((words, len(self.chunks["id"])), np.float32)
        for key, rows in uses.items():
            start, end = (self.keys.searchsorted(np.int32(key), side) for side in ("left", "right"))
            if end > start:
                places, found = np.unique(self.places[start:end], return_counts=True)
                for row, is_stem in rows:
                    counts[row, places] = np.maximum(counts[row, places], count_of(found, is_stem))
        return counts


class Outlines:
    """Those of the few long histories that were searched last. Safe to share between threads."""

    def __init__(self, long_from: int = LONG_FROM) -> None:
        self._long_from = long_from
        self._lock = threading.Lock()
        self._kept: dict[tuple[object, ...], Outline] = {}

    def scan(self, db: Session, pair: Pair, question: Question, embedding: Embedding | None) -> Scan:
        scopes = scopes_of(pair)
        key = (*scopes, embedding and embedding.space)
        with self._lock:
            outline = self._kept.pop(key, None)
        added = _read(db, scopes, int(outline.chunks["id"].max()), 2**62) if outline else None
        if outline and added and embedding and len(added.chunks["id"]) <= _MOST_ADDED_SINCE:
            self._keep(key, outline)
            return _scan_part(db, scopes, question, embedding, outline, added)
        whole = scan(db, pair, question.words, embedding)
        settled = np.argsort(whole.chunks["id"])[: -_UNSETTLED if len(whole.cosines) >= self._long_from else 0]
        if len(settled) and not np.isnan(whole.cosines[settled]).any():
            self._keep(key, _read(db, scopes, 0, int(whole.chunks["id"][settled[-1]]), with_signs=True))
        return whole

    def _keep(self, key: tuple[object, ...], outline: Outline) -> None:
        with self._lock:
            self._kept[key] = outline
            if len(self._kept) > _OUTLINES_KEPT:
                del self._kept[next(iter(self._kept))]


def _read(db: Session, scopes: Sequence[UUID], after: int, through: int, *, with_signs: bool = False) -> Outline:
    bounds = {"scopes": scopes, "after": after, "through": through, "with_signs": with_signs}
    rows, sizes, terms, signs = (each or b"" for each in db.execute(_READ, bounds).one())
    chunks, order = in_order(np.frombuffer(rows, _LOADED))
    keys = np.frombuffer(terms, ">i4")[1::2].astype(np.int32)
    places = np.repeat(np.argsort(order).astype(np.int32), np.frombuffer(sizes, ">i4"))
    by_key = np.argsort(keys)
    packed = np.frombuffer(signs, np.uint8)
    return Outline(
        chunks, _padded(packed.reshape(len(order), -1)[order]) if len(packed) else packed, keys[by_key], places[by_key]
    )


def _padded(signs: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """To whole 64-bit words, which are compared eight times as fast."""
    return np.pad(signs, ((0, 0), (0, -signs.shape[1] % 8)))


def _scan_part(
    db: Session, scopes: list[UUID], question: Question, embedding: Embedding, outline: Outline, added: Outline
) -> Scan:
    uses, size = uses_of(question.words, scopes), len(outline.signs)
    counts = outline.counts(uses, len(question.words))
    differing = outline.signs.view(np.uint64) ^ _padded(np.packbits(embedding.vector > 0)[None]).view(np.uint64)
    likeness = -(np.bitwise_count(differing).astype(np.float32) @ np.ones(differing.shape[1], np.float32))
    rough = rough_scores(outline.chunks, likeness, counts, question)
    distilled = np.flatnonzero(outline.chunks["kind"] != 0)
    sample = np.arange(0, size, max(size // _SAMPLE, 1))
    around = (_best(rough, _SEEDS)[:, None] + _NEIGHBOURS).ravel().clip(0, size - 1)
    places = np.concatenate(
        [around, _best(likeness, _BY_MEANING), distilled[_best(rough[distilled], _DISTILLED)], sample]
    )
    places = np.unique(places)

    ids = np.concatenate([outline.chunks["id"][places], added.chunks["id"]])
    added_counts = added.counts(uses, len(question.words))
    part = scan_of(db, ids, embedding)
    by_id = np.argsort(ids)
    columns = by_id[np.searchsorted(ids[by_id], part.chunks["id"])]
    holders = np.minimum(counts, 1).sum(axis=1) + np.minimum(added_counts, 1).sum(axis=1)
    typical = part.cosines[np.isin(part.chunks["id"], outline.chunks["id"][sample])]
    part_counts = np.hstack([counts[:, places], added_counts])[:, columns].astype(np.float64)
    return replace(part, counts=part_counts, whole=Whole(size + len(added.chunks["id"]), holders, typical))


def _best(scores: NDArray[Any], count: int) -> NDArray[np.intp]:
    return np.argpartition(-scores, count)[:count] if len(scores) > count else np.arange(len(scores))
