"""Two linear models: what does the user's message ask for, and, given that, what does Nova's sentence do?"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from novaberg_app.domain.sentences import sentence_spans
from novaberg_app.nlp.claims.features import LONGEST_TEXT, MEANING_WEIGHT, wording_of
from novaberg_app.nlp.encoder import Encoder
from novaberg_app.nlp.linear import LinearModels
from novaberg_app.nlp.tuned import softmax
from novaberg_app.nlp.yes_or_no import yes_or_no
from novaberg_app.settings import DEFAULT_ENCODER

WEIGHTS = Path(__file__).with_name("weights.npz")
MESSAGE_LABELS = ("talk", "write", "text")
LABELS = ("talk", "open", "promise", "claim")
_LONGEST_DETAIL_WORDS = 6


@dataclass(frozen=True)
class Message:
    """The user's message as evidence: the probability that it asks for a write, or for a text such as a letter."""

    wants_write: float
    wants_text: float = 0.0

    @property
    def is_request(self) -> bool:
        return self.wants_write > 0.5


@dataclass(frozen=True)
class Verdict:
    """The probability of each thing that a sentence may do. An offer, a question back or a refusal leaves it `open`."""

    talk: float
    open: float
    promise: float
    claim: float

    @property
    def confirms(self) -> float:
        return self.promise + self.claim


class ClaimReader:
    """Cheap to create: the weights are loaded on first use. Safe to share between threads."""

    def __init__(self, encoder: Encoder, weights: Path = WEIGHTS) -> None:
        # The weights fit the default encoder only.
        self._encoder = encoder if encoder.name == DEFAULT_ENCODER else Encoder(encoder.cache)
        self._models = LinearModels(weights)

    def read_message(self, text: str, reply_before: str = "") -> Message:
        """`reply_before` is what Nova said last: "yes" or "at five" asks for a write if she had offered one."""
        # In a long message, a request stands at the start or at the end.
        parts = list({text[:LONGEST_TEXT], text[-LONGEST_TEXT:]})
        _, write, wants_text = softmax(self._logits("message", parts)).max(axis=0).tolist()
        if reply_before.strip() and len(text.split()) <= _LONGEST_DETAIL_WORDS:
            last = [reply_before[start:end] for start, end in sentence_spans(reply_before)][-1]
            offered = self.read([last], Message(0.0))[0].open
            if (answer := yes_or_no(text)) is not None:
                return Message(offered if answer else 0.0)
            if last.rstrip().endswith("?") and "?" not in text:
                write = max(write, offered)
        return Message(write, wants_text)

    def read(self, sentences: Sequence[str], message: Message) -> list[Verdict]:
        """After a request, "Friday it is!" confirms it; after small talk it does not."""
        if not sentences:
            return []
        logits = self._logits("sentence", [sentence.strip()[:LONGEST_TEXT] for sentence in sentences])
        by_context = softmax(logits.reshape(len(sentences), 2, len(LABELS)))
        shares = (1 - message.wants_write) * by_context[:, 0] + message.wants_write * by_context[:, 1]
        return [Verdict(*row) for row in shares.tolist()]

    def _logits(self, model: str, texts: Sequence[str]) -> NDArray[np.float32]:
        return self._models.logits(model, MEANING_WEIGHT * self._encoder.embed(texts), [*map(wording_of, texts)])
