"""Fits linear readers over the verifier's states, and writes their weights."""

import argparse
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix, hstack
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from novaberg_app.nlp.encoder import Encoder
from novaberg_app.nlp.readers.letter_runs import BUCKETS
from novaberg_app.nlp.verifier import Verifier
from novaberg_app.nlp.verifier_files import fetch_verifier
from novaberg_app.settings import Settings
from training.claims.__main__ import wordings_of

# The wording's weights are rounded to this, so that the file compresses well.
_STEP = 0.01


@dataclass(frozen=True)
class Lesson:
    name: str
    rows: Sequence[np.ndarray]
    labels: Sequence[int]
    texts: Sequence[str] = ()
    """Those whose wording the reader sees too."""
    freedom: float = 5
    balanced: bool = False
    """Each label weighs the same, however many examples it has."""


def train(lessons: Callable[[Encoder, Verifier, Path], Iterable[Lesson]], out: Path, description: str | None) -> None:
    """Run as a command, which takes the folder of the public data."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data_folder", type=Path, help="holds massive")
    parser.add_argument("--out", type=Path, default=out)
    parser.add_argument("--validate", action="store_true", help="also prints each reader's cross-validated accuracy")
    arguments, cache = parser.parse_args(), Settings.from_env().cache
    fetch_verifier(cache)
    weights = {}
    for lesson in lessons(Encoder(cache), Verifier(cache), arguments.data_folder):
        weights |= _fitted(lesson, validate=arguments.validate)
    np.savez_compressed(arguments.out, allow_pickle=False, **weights)
    print(f"Wrote {arguments.out}")


def _fitted(lesson: Lesson, *, validate: bool) -> dict[str, np.ndarray]:
    """The rows are standardised for fitting, and that is folded into the weights."""
    rows = np.array(lesson.rows, np.float32)
    mean, spread = rows.mean(axis=0), (rows.std(axis=0) + 1e-6) * rows.shape[1] ** 0.5 / 1.7
    given, width = (rows - mean) / spread, rows.shape[1]
    if lesson.texts:
        wording = wordings_of(lesson.texts)
        used = np.unique(wording.indices)
        given = hstack([csr_matrix(given), wording[:, used]], format="csr")
    model = LogisticRegression(C=lesson.freedom, max_iter=300, class_weight="balanced" if lesson.balanced else None)
    if validate:
        folds = np.arange(len(rows)) // 20 % 4
        splits = [(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in range(4)]
        print(f"{lesson.name}: {cross_val_score(model, given, lesson.labels, cv=splits).mean():.3f}", flush=True)
    model.fit(given, lesson.labels)
    weights, bias = model.coef_.T, model.intercept_
    if len(bias) == 1:
        weights, bias = np.hstack([0 * weights, weights]), np.r_[0, bias]
    by_row = (weights[:width] / spread[:, None]).astype(np.float16)
    exported = {"meaning": by_row, "bias": (bias - mean @ by_row.astype(np.float32)).astype(np.float32)}
    if lesson.texts:
        exported["wording"] = np.zeros((BUCKETS, len(bias)), np.float16)
        exported["wording"][used] = np.round(weights[width:] / _STEP) * _STEP + 0.0
    return {f"{lesson.name}.{part}": values for part, values in exported.items()}
