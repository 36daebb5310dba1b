"""What turns text into vectors for recall: a local encoder, or a server with OpenAI's /embeddings."""

import json
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from novaberg_app.errors import ModelError, ModelNonsense, ModelUnavailable, because
from novaberg_app.llm.transport import Patience, Rejected, address_of, request_lines
from novaberg_app.nlp.encoder import Encoder
from novaberg_app.settings import Settings

Vector = NDArray[np.float32]

# From this many texts on, the encoder works on two cores.
_BULK = 64
_MOST_DIMENSIONS = 16_000
_TEXTS_PER_REQUEST = 32
_SECONDS_PER_REQUEST, _SECONDS_PER_TEXT = 8.0, 2.0
# After a failure, chat goes on by words alone for a while, instead of waiting for the server on every message.
_SECONDS_OF_REST = 2.0


@dataclass(frozen=True)
class Embedding:
    """A vector of unit length. Two can be compared only if they have the same `space`."""

    space: str
    vector: Vector

    def literal(self) -> str:
        """As pgvector reads it, with the five digits that half precision needs."""
        return "[" + ("%.5g," * len(self.vector) % tuple(self.vector.tolist()))[:-1] + "]"


class Embedder(Protocol):
    def space(self) -> str:
        """Return the model's name and size. Raises a `ModelError` if a server has to be asked and is away."""

    def embed(self, texts: Sequence[str]) -> list[Embedding]:
        """Raise a `ModelError` if a server is away."""


def choose_embedder(settings: Settings, encoder: Encoder) -> Embedder:
    """`encoder` is the readers' own, which is shared if the settings name no other."""
    if settings.embedder_url:
        return RemoteEmbedder(settings.embedder_url, settings.embedder, settings.embedder_key)
    return LocalEmbedder(encoder if settings.embedder == encoder.name else Encoder(settings.cache, settings.embedder))


class LocalEmbedder:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder

    def space(self) -> str:
        return f"{self._encoder.name}:{self._encoder.dimensions}"

    def embed(self, texts: Sequence[str]) -> list[Embedding]:
        space = self.space()
        if len(texts) < _BULK:
            return [Embedding(space, vector) for vector in self._encoder.embed(texts)]
        vectors = np.empty((len(texts), self._encoder.dimensions), np.float32)
        with ThreadPoolExecutor(2) as pool:
            vectors[::2], vectors[1::2] = pool.map(self._encoder.embed, (texts[::2], texts[1::2]))
        return [Embedding(space, vector) for vector in vectors]


class RemoteEmbedder:
    def __init__(self, url: str, model: str, key: str) -> None:
        self._url = url.rstrip("/").removesuffix("/embeddings") + "/embeddings"
        self._model = model
        self._headers = {"Authorization": f"Bearer {key}"} if key else {}
        self._server = f"The embedding server at {address_of(url)}"
        self._space: str | None = None
        self._resting_until = 0.0

    def space(self) -> str:
        return self._space or self.embed(["size"])[0].space

    def embed(self, texts: Sequence[str]) -> list[Embedding]:
        if time.monotonic() < self._resting_until:
            raise ModelUnavailable(f"{self._server} failed a moment ago.")
        embeddings: list[Embedding] = []
        for start in range(0, len(texts), _TEXTS_PER_REQUEST):
            asked_at = time.monotonic()
            try:
                vectors = self._ask(texts[start : start + _TEXTS_PER_REQUEST])
            except ModelError:
                waited = time.monotonic() - asked_at
                self._resting_until = time.monotonic() + max(_SECONDS_OF_REST, 5 * waited)
                raise
            self._space = f"{self._model}:{vectors.shape[1]}"
            embeddings += [Embedding(self._space, vector) for vector in vectors]
        return embeddings

    def _ask(self, texts: Sequence[str]) -> Vector:
        body = {"model": self._model, "input": [text if text.strip() else "." for text in texts]}
        patience = Patience(_SECONDS_PER_REQUEST + _SECONDS_PER_TEXT * len(texts))
        try:
            answer = json.loads("\n".join(request_lines(self._url, self._headers, body, patience)))
            rows = sorted(answer["data"], key=lambda row: row.get("index", 0))
            vectors = np.array([row["embedding"] for row in rows], np.float32)
        except Rejected as refusal:
            advice = "Check NOVABERG_EMBEDDER and NOVABERG_EMBEDDER_KEY."
            text = f"{self._server} answered with status {refusal.status}. {advice}"
            raise ModelUnavailable(because("server_status", text, status=refusal.status)) from None
        except ModelUnavailable:
            raise ModelUnavailable(f"{self._server} does not answer. Check NOVABERG_EMBEDDER_URL.") from None
        except (ValueError, KeyError, TypeError, AttributeError):
            raise ModelNonsense(f"{self._server} did not answer with embeddings.") from None
        if vectors.ndim != 2 or len(vectors) != len(texts) or not 0 < vectors.shape[1] <= _MOST_DIMENSIONS:
            raise ModelNonsense(f"{self._server} did not give one vector for each text.")
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        if not (np.isfinite(lengths).all() and lengths.all()):
            raise ModelNonsense(f"{self._server} gave a vector that is zero or not a number.")
        unit: Vector = vectors / lengths
        return unit
