"""Picks the few passages that go into a prompt. Reading them is what a person waits for."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from novaberg_app.answers.budget import Budget
from novaberg_app.domain.hit import Hit
from novaberg_app.domain.sentences import sentences, sentences_of
from novaberg_app.llm.tokens import estimate_tokens
from novaberg_app.store.models.work import NodeTotalRow
from novaberg_app.work.run import Run
from novaberg_app.work.state import Findings

# In the reranker's logits. Under the first, a text has nothing on the question.
BEARS_ON_IT_FROM, _FAR_BEHIND = -6.0, 5.0
_FEWEST, _MORE_FOR_A_SUMMARY = 2, 2
# For each so many tokens that the model writes a second, it reads one passage more.
_TOKENS_A_SECOND = 8
_COMPARED = 48
_IS_AN_ORDER_FROM = 0.6
_FRAMING_TOKENS = 12


def answering(run: Run, ranked: Sequence[Hit], nothing: str, footer: str = "") -> Findings:
    """Return the best of these passages. Where none bears on the question, code says `nothing`."""
    best = max((hit.score for hit in ranked), default=0.0)
    close = [hit for hit in ranked if hit.score >= max(BEARS_ON_IT_FROM, best - _FAR_BEHIND)]
    chosen = _fitting(run, close[: _affordable(run)])
    unread = [hit for hit in ranked if hit not in chosen]
    return Findings(nothing, without_orders(run, chosen), footer=footer, unread=unread)


def summing_up(run: Run, passages: Sequence[Hit], nothing: str) -> Findings:
    chosen = most_typical(run, passages, _affordable(run) + _MORE_FOR_A_SUMMARY)
    return Findings(nothing, within_budget(run, chosen), is_summary=True)


def most_typical(run: Run, passages: Sequence[Hit], count: int) -> list[Hit]:
    """Return the first passage, and of each further stretch the one that is most like the whole text."""
    if len(passages) <= count:
        return list(passages)
    drawn = [passages[at] for at in np.unique(np.linspace(1, len(passages) - 1, _COMPARED).astype(int))]
    vectors = run.services.encoder.embed([hit.text for hit in drawn])
    likeness = vectors @ vectors.mean(axis=0)
    stretches = np.array_split(np.arange(len(drawn)), min(count - 1, len(drawn)))
    return [passages[0], *(drawn[each[likeness[each].argmax()]] for each in stretches)]


def without_orders(run: Run, passages: Sequence[Hit]) -> list[Hit]:
    """Leave out the sentences that speak to an assistant. Nothing carries them out, but a model may play along."""
    kept = []
    for hit in passages:
        parts = sentences_of(hit.text)
        read = zip(parts, run.services.tool_readers.what_they_do(parts, only="order"), strict=True)
        if text := "".join(part for part, shares in read if shares["order"] < _IS_AN_ORDER_FROM).strip():
            kept.append(replace(hit, text=text))
    return kept


def closest_sentence(run: Run, question: str, passage: str) -> str:
    parts = sentences(passage)
    return parts[int(np.argmax(run.services.reranker.scores(question, parts)))]


def _affordable(run: Run) -> int:
    so_far = run.db.get(NodeTotalRow, ("reply", "responder"))
    speed = so_far.tokens_written / so_far.seconds if so_far and so_far.seconds else 0
    return _FEWEST + int(speed // _TOKENS_A_SECOND)


def within_budget(run: Run, passages: Sequence[Hit]) -> list[Hit]:
    return without_orders(run, _fitting(run, passages))


def _fitting(run: Run, passages: Sequence[Hit]) -> list[Hit]:
    room = Budget(run.services.settings.llm_context).passages
    kept: list[Hit] = []
    for hit in passages:
        room -= estimate_tokens(hit.text) + _FRAMING_TOKENS
        if room >= 0 or not kept:
            kept.append(hit)
    return kept
