"""Cuts a text into passages, and finds those that answer a question: by words and meaning, then by the reranker."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from novaberg_app.domain.hit import Hit
from novaberg_app.domain.sentences import sentences_of
from novaberg_app.errors import ModelError
from novaberg_app.nlp.reranker import Reranker
from novaberg_app.recall.chunks import chunks_of
from novaberg_app.recall.embedders import Embedder
from novaberg_app.recall.terms import Sought, sought_in, terms_of

log = logging.getLogger(__name__)

RERANKED = 12
# In the reranker's logits: a passage on another subject hardly ever gets this much.
ANSWERS_FROM = -2.5
_CHARACTERS = 480
# Encoding all of a web page would take seconds.
_ENCODED = 40
_K1, _B = 1.2, 0.5
_WEIGHT_OF_A_RELATIVE = 0.5
# What a cosine of 1 and the best match by words add to the reranker's logit, in putting passages in order.
_MEANING_IN_LOGITS, _WORDS_IN_LOGITS = 5.0, 1.0


def passages_of(text: str) -> list[str]:
    """Return verbatim stretches of whole sentences. Each paragraph of some length starts a new one."""
    passages = [""]
    for sentence in sentences_of(text):
        last = passages[-1]
        ends_a_paragraph = last.rstrip(" ").endswith("\n") and len(last) > _CHARACTERS // 2
        if len(sentence) > 1.5 * _CHARACTERS:
            passages += chunks_of(sentence)
            passages.append("")
        elif ends_a_paragraph or (len(last) + len(sentence) > _CHARACTERS and len(last) > _CHARACTERS // 4):
            passages.append(sentence)
        else:
            passages[-1] += sentence
    return [each.strip() for each in passages if each.strip()]


def word_scores(
    sought: Sequence[Sought], matches: Sequence[Sequence[str]], lengths: Sequence[int], total: int
) -> NDArray[np.float64]:
    """Return BM25 for passages with these matching terms and numbers of terms, out of `total`, with the best at 1."""
    counts = np.zeros((len(sought), len(matches)))
    for place, terms in enumerate(map(Counter, matches)):
        for at, word in enumerate(sought):
            related = any(term in terms for term in word.relatives)
            counts[at, place] = max(terms[stem] for stem in word.stems) or _WEIGHT_OF_A_RELATIVE * related
    holders = np.minimum(counts, 1).sum(axis=1, keepdims=True)
    rarity = np.log(1 + (total - holders + 0.5) / (holders + 0.5))
    relative = np.array(lengths) / max(float(np.mean(lengths or [1])), 1)
    scores: NDArray[np.float64] = (rarity * counts / (counts + _K1 * (1 - _B + _B * relative))).sum(axis=0)
    return scores / max(float(scores.max(initial=0)), 1e-9)


def worth_reranking(words: Sequence[float], cosines: Sequence[float]) -> list[int]:
    """Return the places of the best by words and by meaning, in turns: people ask in the text's words, or their own."""
    by_words, by_meaning = (np.argsort(-np.add(words, cosines)), np.argsort(-np.add(np.divide(words, 8), cosines)))
    return [*dict.fromkeys(np.column_stack([by_words, by_meaning])[:RERANKED].ravel().tolist())][:RERANKED]


def reranked(reranker: Reranker, question: str, hits: Sequence[Hit]) -> list[Hit]:
    """Take hits with their `cosine` and their `score` by words. Return them best first, with the reranker's logit."""
    scored = zip(hits, reranker.scores(question, [hit.text for hit in hits]), strict=True)
    order = sorted(scored, key=lambda e: -(e[1] + _MEANING_IN_LOGITS * e[0].cosine + _WORDS_IN_LOGITS * e[0].score))
    return [replace(hit, score=logit) for hit, logit in order]


def best_among(embedder: Embedder, reranker: Reranker, question: str, hits: Sequence[Hit]) -> list[Hit]:
    """Rank passages that are in no index, such as those of a web page."""
    terms = [terms_of(hit.text) for hit in hits]
    words = word_scores(sought_in(question), terms, [*map(len, terms)], len(hits))
    places = np.argsort(-words, kind="stable")[:_ENCODED].tolist()
    cosines = [0.0] * len(places)
    if len(places) > RERANKED:
        try:
            asked, *others = embedder.embed([question, *(hits[at].text for at in places)])
            cosines = [float(asked.vector @ each.vector) for each in others]
        except ModelError as error:
            log.warning("Passages are ranked without their meaning: %s", error)
    chosen = worth_reranking(words[places].tolist(), cosines)
    return reranked(
        reranker, question, [replace(hits[places[at]], score=words[places[at]], cosine=cosines[at]) for at in chosen]
    )
