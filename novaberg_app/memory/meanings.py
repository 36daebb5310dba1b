"""What the local encoder makes of single words and statements: their likeness, their kind and their weight."""

import threading
import tomllib
from collections.abc import Iterable, Sequence
from functools import cached_property
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

from novaberg_app.language.encoder import Encoder

Vectors = NDArray[np.float32]

_WORDS_KEPT = 4000
_NEAREST_EXAMPLES = 3
_MADE_UP = ("blorfan", "zimtrak", "quenlo", "harvick", "olumbet", "dretzel", "pashum", "kirrot", "vondel", "stumbrig")
_LIKE_NONSENSE = 0.8
_WEIGHTY_FROM, _WEIGHTY_BY = 0.33, 0.08


class Meanings:
    """Safe to share between threads."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._lock = threading.Lock()
        self._known: dict[str, Vectors] = {}

    def likeness(self, words: Sequence[str], others: Sequence[str]) -> Vectors:
        """Return the cosine of each word (a row) with each of the others. A translation has about 0.8."""
        return self._vectors(words) @ self._vectors(others).T

    def sameness(self, words: Sequence[str], others: Sequence[str]) -> Vectors:
        """Return their likeness, but none for a word that the encoder does not know: all such words are alike to it."""
        words, others = ([word.lower() for word in each] for each in (words, others))
        rows, columns = (np.array([not self._is_unknown(word) for word in each], bool) for each in (words, others))
        return np.where(np.outer(rows, columns), self.likeness(words, others), np.float32(0))

    def closeness(self, question: str, statements: Sequence[str]) -> list[float]:
        """Return the cosine of each statement with the question."""
        if not statements:
            return []
        vectors = self._encoder.embed([question, *statements])
        return [float(each) for each in vectors[1:] @ vectors[0]]

    def kinds(self, word: str) -> dict[str, float]:
        """Return how close the word is to each kind in words/kinds.toml, the closest first."""
        vector = self._vectors([word])[0]
        scores = {kind: _closeness(examples, vector) for kind, examples in self._kinds.items()}
        return dict(sorted(scores.items(), key=lambda item: -item[1]))

    def listed_kind(self, word: str) -> str | None:
        """Return the kind of which the word is itself an example."""
        return self._listed.get(word.lower())

    def is_uncommon(self, word: str) -> bool:
        """Return whether the encoder has to spell it in pieces, as it does most names and terms of art."""
        return self._encoder.count_tokens(word) > self._encoder.count_tokens("a")

    def is_weighty(self, statement: str) -> bool:
        """Return whether it is more like news that changes a life than like everyday talk."""
        vector = self._encoder.embed([statement])[0]
        weighty, everyday = (_closeness(self._statements[name], vector) for name in ("weighty", "everyday"))
        return weighty >= max(_WEIGHTY_FROM, everyday + _WEIGHTY_BY)

    def _is_unknown(self, word: str) -> bool:
        return bool(self._vectors([word])[0] @ self._nonsense >= _LIKE_NONSENSE)

    @cached_property
    def _nonsense(self) -> Vectors:
        mean: Vectors = self._encoder.embed(_MADE_UP).mean(axis=0)
        return mean / np.linalg.norm(mean)

    @cached_property
    def _kinds(self) -> dict[str, Vectors]:
        return {kind: self._encoder.embed(words.split(", ")) for kind, words in _examples("kinds").items()}

    @cached_property
    def _listed(self) -> dict[str, str]:
        return {word: kind for kind, words in _examples("kinds").items() for word in words.lower().split(", ")}

    @cached_property
    def _statements(self) -> dict[str, Vectors]:
        return {name: self._encoder.embed(lines) for name, lines in _examples("weighty").items()}

    def _vectors(self, words: Iterable[str]) -> Vectors:
        words = list(words)
        with self._lock:
            if len(self._known) > _WORDS_KEPT:
                self._known.clear()
            new = list({word for word in words if word not in self._known})
            self._known.update(zip(new, self._encoder.embed(new), strict=True))
            found = [self._known[word] for word in words]
        return np.array(found, np.float32).reshape(len(words), self._encoder.dimensions)


def _closeness(examples: Vectors, vector: Vectors) -> float:
    return float(np.sort(examples @ vector)[-_NEAREST_EXAMPLES:].mean())


def _examples(name: str) -> dict[str, Any]:
    return tomllib.loads(files("novaberg_app.recall").joinpath(f"words/{name}.toml").read_text(encoding="utf-8"))
