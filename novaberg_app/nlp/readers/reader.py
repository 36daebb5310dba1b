"""Reads a message once and takes both its reading and its route from that."""

import threading
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from novaberg_app.domain.reading import Intent, Reading
from novaberg_app.domain.route import Route
from novaberg_app.domain.sentences import sentences
from novaberg_app.domain.turn import Turn
from novaberg_app.nlp.encoder import Encoder
from novaberg_app.nlp.readers import feeling, manner
from novaberg_app.nlp.readers.follow_ups import in_context
from novaberg_app.nlp.readers.harm import (
    signs_of_self_harm,
    with_accidents_made_harmless,
    with_medicine_made_harmless,
)
from novaberg_app.nlp.readers.labels import HEADS
from novaberg_app.nlp.readers.language_detection import detect_language, form_of_address
from novaberg_app.nlp.readers.network import WEIGHTS, Network, Scores
from novaberg_app.nlp.readers.passages import own_words
from novaberg_app.nlp.readers.routing import route_of
from novaberg_app.nlp.readers.spelling import plain, respell
from novaberg_app.settings import DEFAULT_ENCODER

_TOKENS_PER_PART = 80
_TEXTS_AT_ONCE = 256
_RECENT_TEXTS = 16
_SIGNS = {"yes": 0.6, "other": 0.8}
_LOGIT_OF_A_NEAR_MEANING = -0.5
_CRISIS_AROUSAL = 0.8
_NOTHING_SAID = Reading("neutral", 0.2)


class Readers:
    """Cheap to create: the network is loaded on first use. Safe to share between threads."""

    def __init__(self, encoder: Encoder, weights: Path = WEIGHTS) -> None:
        # The weights fit the default encoder only, whichever one the memory uses.
        self._encoder = encoder if encoder.name == DEFAULT_ENCODER else Encoder(encoder.cache)
        self._weights = weights
        self._lock = threading.Lock()
        self._network: Network | None = None
        # Keyed by hash, so that no message lingers here after it was forgotten.
        self._recent: dict[int, tuple[Reading, Route]] = {}

    def warm_up(self) -> None:
        self.analyze(["Hallo"])

    def read(self, text: str) -> Reading:
        return self._analyze_one(text)[0]

    def route(self, text: str, earlier: Sequence[Turn] = ()) -> Route:
        """`earlier` holds the turns of both speakers before this one, oldest first."""
        return in_context(text, self._analyze_one(text)[1], earlier)

    def analyze(self, texts: Sequence[str]) -> list[tuple[Reading, Route]]:
        """Return each text's reading and its route, taken by itself."""
        results = []
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            batch = texts[start : start + _TEXTS_AT_ONCE]
            spoken = [own_words(text) for text in batch]
            parts = [self._parts(words) for words in spoken]
            scores = iter(self._load().score([part for some in parts for part in some]))
            for text, words, some in zip(batch, spoken, parts, strict=True):
                scored = [next(scores) for _ in some]
                routes = [route_of(part, score) for (part, _), score in zip(some, scored, strict=True)]
                route, _ = max(routes, key=lambda found: found[1], default=("chat", 0.0))
                signs = {self._sign_in(part, score) for (part, _), score in zip(some, scored, strict=True)}
                results.append((_reading(text, words, scored, route, signs), route))
        return results

    def _sign_in(self, part: str, score: Scores) -> str | None:
        """Return "yes" for a sign of self-harm, and "other" for worry about somebody else."""
        chances = dict(zip(HEADS["self_harm"], score["self_harm"], strict=False))
        sign = next((label for label, least in _SIGNS.items() if chances.get(label, 0.0) > least), None)
        return sign if sign and self._comes_near_harm(part) else None

    def _comes_near_harm(self, part: str) -> bool:
        """The network now and then sees a sign in cheerful talk. So a linear model on the meaning has a veto."""
        with np.load(self._weights) as stored:
            linear = stored.get("self_harm_by_meaning")
        if linear is None:
            return True
        logits = self._encoder.embed([part, *part.split("\n")]) @ linear[:-1] + linear[-1]
        return bool(logits.max() > _LOGIT_OF_A_NEAR_MEANING)

    def _analyze_one(self, text: str) -> tuple[Reading, Route]:
        if (result := self._recent.get(hash(text))) is None:
            result = self.analyze([text])[0]
            with self._lock:
                self._recent[hash(text)] = result
                if len(self._recent) > _RECENT_TEXTS:
                    del self._recent[next(iter(self._recent))]
        return result

    def _parts(self, words: str) -> list[tuple[str, list[int]]]:
        """Runs of whole sentences that the network can take in, each with its token ids."""
        start, end = self._encoder.token_ids("")
        parts: list[tuple[str, list[int]]] = []
        for sentence in sentences(words):
            harmless = with_accidents_made_harmless(with_medicine_made_harmless(respell(sentence)))
            ids = self._encoder.token_ids(harmless)[1:-1]
            if parts and len(parts[-1][1]) + len(ids) <= _TOKENS_PER_PART:
                parts[-1] = (f"{parts[-1][0]}\n{sentence}", parts[-1][1] + ids)
            else:
                for at in range(0, len(ids), _TOKENS_PER_PART):
                    first, last = (token * len(sentence) // len(ids) for token in (at, at + _TOKENS_PER_PART))
                    parts.append((sentence[first:last], ids[at : at + _TOKENS_PER_PART]))
        return [(text, [start, *ids, end]) for text, ids in parts]

    def _load(self) -> Network:
        with self._lock:
            if self._network is None:
                self._network = Network(self._encoder, self._weights)
            return self._network


def _reading(text: str, words: str, parts: list[Scores], route: Route, signs: set[str | None]) -> Reading:
    if not parts:
        return _NOTHING_SAID
    emotion, content = feeling.strongest(words, parts)
    arousal = feeling.arousal_of(words, content)
    self_harm = "yes" in signs or signs_of_self_harm(words)
    worry_for_other = not self_harm and "other" in signs
    if self_harm:
        emotion, arousal = "despair", max(arousal, _CRISIS_AROUSAL)
    language = detect_language(words)
    intent: Intent | None = manner.label_if_sure("intent", parts) if route == "chat" else "task"
    mode = manner.mode_for(emotion, manner.label_if_sure("mode", parts))
    return Reading(
        emotion=emotion,
        arousal=arousal,
        language=language,
        intent=intent,
        mode=mode,
        style=manner.style_of(plain(text), emotion, arousal),
        dynamic=manner.dynamic_for(words, emotion, manner.label_if_sure("dynamic", parts)),
        tone=manner.tone_for(emotion, intent, mode),
        address=form_of_address(words) if language == "de" else None,
        self_harm=self_harm,
        worry_for_other=worry_for_other,
    )
