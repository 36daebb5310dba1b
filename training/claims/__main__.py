"""Trains the reader of false confirmations and writes its weights: python -m training.claims DATA_FOLDER"""

import argparse
import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix, hstack
from sklearn.linear_model import LogisticRegression

from novaberg_app.nlp.claims.features import LONGEST_TEXT, MEANING_WEIGHT, wording_of
from novaberg_app.nlp.claims.reader import LABELS, MESSAGE_LABELS, WEIGHTS
from novaberg_app.nlp.encoder import Encoder
from novaberg_app.nlp.readers.letter_runs import BUCKETS
from novaberg_app.settings import Settings
from training.claims.lines import Line, drawn_lines, messages, written_lines
from training.claims.public import CORPORA, public_messages, public_talk


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_folder", type=Path, help="holds goemotions, xed and massive")
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    arguments = parser.parse_args()
    if missing := [name for name in CORPORA if not (arguments.data_folder / name).is_dir()]:
        parser.error(f"{arguments.data_folder} lacks {', '.join(missing)}")
    weights = train(Encoder(Settings.from_env().cache), list(written_lines()), arguments.data_folder)
    np.savez_compressed(arguments.out, allow_pickle=False, **weights)
    print(f"Wrote {arguments.out}")


def train(encoder: Encoder, written: Sequence[Line], data: Path) -> dict[str, np.ndarray]:
    rng = random.Random(1)
    texts, kinds = zip(*messages(rng), *public_messages(data, rng), strict=True)
    # The reader only meets requests that the Planner has missed, so it must lean towards seeing one.
    leaning = [3 if kind == "write" else 1 for kind in kinds]
    of_message = _fitted(_features(encoder, texts), [MESSAGE_LABELS.index(kind) for kind in kinds], leaning)

    lines = [*written, *drawn_lines(rng), *public_talk(data, rng)]
    sentences = _features(encoder, [line.sentence for line in lines])
    with_message = [at for at, line in enumerate(lines) if line.message]
    asked = of_message.predict(_features(encoder, [lines[at].message for at in with_message]))
    after_request = dict(zip(with_message, asked == MESSAGE_LABELS.index("write"), strict=True))
    of_sentence = []
    for context in (False, True):
        taught = [_taught(line, after_request.get(at), context) for at, line in enumerate(lines)]
        labels, weights = zip(*taught, strict=True)
        of_sentence.append(_fitted(sentences, labels, weights))
    return _exported("message", [of_message]) | _exported("sentence", of_sentence)


def _fitted(features: csr_matrix, labels: Sequence[int], weights: Sequence[float] | None = None) -> LogisticRegression:
    return LogisticRegression(C=10, max_iter=300).fit(features, labels, sample_weight=weights)


def _taught(line: Line, after_request: bool | None, context: bool) -> tuple[int, float]:
    """The line's label and weight for the model of sentences after a request (`context`), or after talk."""
    if line.label == "assent":
        return LABELS.index("claim" if context else "talk"), line.weight
    label = LABELS.index(line.label)
    if context:
        # After a request, most of what looks like a confirmation is one, so other talk counts for little.
        return label, line.weight * (0.15 if line.label == "talk" and not after_request else 1)
    # "Gone." after a request says little about "Gone." after small talk.
    return label, line.weight * (1 if not after_request or line.label == "open" else 0.2)


def _features(encoder: Encoder, texts: Sequence[str]) -> csr_matrix:
    texts = [text[:LONGEST_TEXT] for text in texts]
    return hstack([wordings_of(texts), csr_matrix(MEANING_WEIGHT * encoder.embed(texts))], format="csr")


def wordings_of(texts: Sequence[str]) -> csr_matrix:
    buckets, values = zip(*map(wording_of, texts), strict=True)
    starts = np.r_[0, np.cumsum([len(row) for row in buckets])]
    return csr_matrix((np.concatenate(values), np.concatenate(buckets), starts), (len(texts), BUCKETS))


def _exported(name: str, models: Sequence[LogisticRegression]) -> dict[str, np.ndarray]:
    weights = np.concatenate([model.coef_ for model in models]).T.astype(np.float16)
    bias = np.concatenate([model.intercept_ for model in models]).astype(np.float16)
    return {f"{name}.wording": weights[:BUCKETS], f"{name}.meaning": weights[BUCKETS:], f"{name}.bias": bias}


if __name__ == "__main__":
    main()
