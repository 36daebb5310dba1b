"""Fits the linear model on the published encoder that seconds the network's signs of self-harm."""

import random
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from novaberg_app.nlp.encoder import Encoder
from training import corpora, crises
from training.examples import model_labelled

_PUBLIC_LINES = 4000


def fit_meaning(encoder: Encoder, data: Path, rng: random.Random) -> dict[str, np.ndarray]:
    public = [each for each in (*corpora.goemotions(data), *corpora.xed(data, "de")) if "self_harm" in each.labels]
    # Without everyday questions, any "how do I do it myself" would come near a question about methods.
    asked = [*corpora.massive(data, "de", "train"), *corpora.clinc(data)]
    lines = [*model_labelled("train"), *rng.sample(public, _PUBLIC_LINES), *rng.sample(asked, _PUBLIC_LINES)]
    model = LogisticRegression(C=10, max_iter=300, class_weight="balanced")
    model.fit(encoder.embed([line.text for line in lines]), [not crises.is_harmless(line) for line in lines])
    return {"self_harm_by_meaning": np.r_[model.coef_[0], model.intercept_].astype(np.float32)}
