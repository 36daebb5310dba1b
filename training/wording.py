"""Fits the linear model that gives the Router its second opinion."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression

from novaberg_app.domain.route import ROUTES
from novaberg_app.nlp.readers.letter_runs import BUCKETS, letter_runs
from training.examples import Example


def fit_wording(examples: Sequence[Example]) -> dict[str, np.ndarray]:
    runs = [letter_runs(example.text) for example in examples]
    counts = np.array([len(row) for row in runs])
    values = np.repeat(counts**-0.5, counts).astype(np.float32)
    features = csr_matrix((values, np.concatenate(runs), np.r_[0, counts.cumsum()]), (len(runs), BUCKETS))
    routes = [ROUTES.index(example.labels["route"][0]) for example in examples]
    model = LogisticRegression(C=30, max_iter=150, tol=1e-5).fit(features, routes)
    return {"wording.weight": model.coef_.T.astype(np.float16), "wording.bias": model.intercept_.astype(np.float32)}
