"""Fits the weights in memory/ranking.py on the first three LoCoMo conversations, and prints them.

python -m benchmarks.recall_weights DATA_FOLDER
"""

import argparse
from pathlib import Path
from uuid import UUID

import numpy as np
from sqlalchemy import select

from benchmarks import locomo
from novaberg_app import clock
from novaberg_app.recall.ranking import WEIGHTS, signals
from novaberg_app.recall.search import search
from novaberg_app.store.characters import find_pair
from novaberg_app.store.models.memory import EntryRow
from novaberg_app.store.models.turns import TurnRow
from tests.support.servers import running_servers
from tests.support.stack import Stack

# The signals of every chunk, and which chunks are evidence.
Example = tuple[np.ndarray, np.ndarray]

_SHRINKAGE = 1.0
# Left free these fall to nothing, which suits long turns; among short lines a match would lose to its neighbour.
# The last is for questions in another language, of which LoCoMo has none.
_FIXED = {"meaning": 0.2, "words": 0.2, "meaning_for_lack_of_words": 0.8}


def examples_of(stack: Stack, conversation: locomo.Conversation) -> list[Example]:
    user, examples = locomo.take_in(stack, conversation.turns), []
    with stack.services.database.transaction() as db:
        pair = find_pair(db, UUID(user.id))
        turn_of = dict(db.execute(select(EntryRow.id, TurnRow.external_id).join(TurnRow)).all())
        for question in conversation.questions:
            found = search(db, stack.services.index, pair, question.text, clock.now())
            by_name = signals(found.scan, found.question)
            is_evidence = np.array([turn_of[id] in question.evidence for id in found.scan.chunks["id"]])
            examples.append((np.column_stack([by_name[name] for name in WEIGHTS]), is_evidence))
    return examples


def fit(examples: list[Example]) -> np.ndarray:
    """Makes the evidence likely under a softmax over all chunks, by damped Newton steps."""
    weights = np.array([_FIXED.get(name, 0.0) for name in WEIGHTS])
    free = np.array([name not in _FIXED for name in WEIGHTS])
    for _ in range(15):
        slope, curvature = _SHRINKAGE * weights, _SHRINKAGE * np.eye(len(weights))
        for values, is_evidence in examples:
            scores = values @ weights
            shares = np.exp(scores - scores.max())
            shares /= shares.sum()
            expected = shares @ values
            slope += expected - values[is_evidence].mean(axis=0)
            curvature += (values.T * shares) @ values - np.outer(expected, expected)
        step = np.zeros(len(weights))
        step[free] = np.linalg.solve(curvature[free][:, free], slope[free])
        weights -= step * min(1.0, 0.9 * np.sqrt(len(examples) / (step @ curvature @ step + 1e-12)))
    return weights


def recall_at_10(examples: list[Example], weights: np.ndarray) -> list[float]:
    return [evidence[np.argsort(-values @ weights)[:10]].sum() / evidence.sum() for values, evidence in examples]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    with running_servers() as servers, Stack(servers) as stack:
        parts = [examples_of(stack, each) for each in locomo.load(parser.parse_args().data)[: locomo.FITTED_ON]]
    recalls = []
    for part in parts:
        recalls += recall_at_10(part, fit([each for other in parts if other is not part for each in other]))
    print(f"Recall@10 with each conversation left out in turn: {np.mean(recalls):.3f}")
    for name, weight in zip(WEIGHTS, fit([each for part in parts for each in part]), strict=True):
        print(f'    "{name}": {weight:.2f},')


if __name__ == "__main__":
    main()
