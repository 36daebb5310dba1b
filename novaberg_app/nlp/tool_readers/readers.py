"""Linear models over the encoder and the verifier's states, like those of `life_readers`."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path

import numpy as np

from novaberg_app.domain.route import Route, changes_a_store
from novaberg_app.domain.text import LINK
from novaberg_app.errors import VerifierUnavailable
from novaberg_app.nlp.claims.features import MEANING_WEIGHT, wording_of
from novaberg_app.nlp.life_readers import LifeReaders, Purpose
from novaberg_app.nlp.life_readers.features import Features, scaled, shortened
from novaberg_app.nlp.linear import LinearModels
from novaberg_app.nlp.tuned import softmax

WEIGHTS = Path(__file__).with_name("weights.npz")

# The order of each tuple is that of its weights, and its first label is the usual one.
LABELS = {
    # "more" goes on from the look-up before it, "promise" is her promise of one, and "forget" drops a document.
    "needs": ("none", "search", "weather", "sum", "research", "document", "more", "promise", "forget"),
    # A request names its subject, or points back to the message before it.
    "subject": ("named", "before"),
    # What a message wants of the document or link that comes with it.
    "asks": ("other", "question", "summary", "todo"),
    # A sentence from outside demands something of its reader, tells of money, or gives an assistant an order.
    "sentences": ("other", "pay", "act", "attend", "money", "order"),
}
# Where the encoder alone is this sure of the usual label, the verifier is not woken.
_PLAINLY = 0.93
# A plain "google it" is sure by itself. Short of that, the reader of purposes gives a second opinion.
_SURELY, _TOGETHER_FROM = 0.8, 0.42
_WORD = re.compile(r"\w+(?:[-'’.]\w+)*")

Shares = dict[str, float]


def needs_the_web(needs: Shares, purpose: Purpose) -> bool:
    share = needs["search"] + needs["weather"]
    is_asked_for = share >= _SURELY or (share + purpose.shares["lookup"]) / 2 >= _TOGETHER_FROM
    # The reader of needs takes any remark on the weather for a question about it.
    return is_asked_for and purpose.shares["talk"] < _SURELY


class ToolReaders:
    """Cheap to create, and safe to share between threads. Each method gives the probability of each label."""

    def __init__(self, life: LifeReaders, weights: Path = WEIGHTS) -> None:
        self._life, self._models = life, LinearModels(weights)
        self._features = Features(life.encoder, life.verifier)

    def needs_of(self, message: str) -> Shares:
        return self._read("needs", [message])[0]

    def route_of(self, message: str, route: Route) -> Route:
        """Return the Router's route, or "lookup". To the Router, what is on television is in the calendar."""
        if not message.strip() or changes_a_store(route) or (needs := self.needs_of(message))["none"] > _PLAINLY:
            return route
        return "lookup" if needs_the_web(needs, self._life.purpose_of(message)) else route

    def asks_of(self, message: str) -> Shares:
        return self._read("asks", [LINK.sub("", message)])[0]

    def points_back(self, message: str) -> bool:
        return self._read("subject", [message])[0]["before"] > 0.5

    def what_they_do(self, sentences: Sequence[str], *, only: str | None = None) -> list[Shares]:
        """With `only`, the verifier is woken just where that label is conceivable."""
        return self._read("sentences", sentences, only)

    def place_in(self, message: str) -> str:
        """Return the place whose weather is asked for, or nothing."""
        text = shortened(message)
        try:
            reading = self._life.verifier.read("", text)
        except VerifierUnavailable:
            return ""
        logits = self._models.logits("place", scaled(reading.sentence))
        odds = logits[:, 1] - logits[:, 0]

        def odds_of(word: re.Match[str]) -> float:
            inside = [at for at, (a, b) in enumerate(reading.offsets) if a < word.end() and b > word.start()]
            return float(odds[inside].mean()) if inside else -1.0

        runs = [list(run) for is_one, run in groupby(_WORD.finditer(text), lambda word: odds_of(word) > 0) if is_one]
        best = max(runs, key=lambda run: sum(map(odds_of, run)), default=None)
        return text[best[0].start() : best[-1].end()] if best else ""

    def _read(self, name: str, given: Sequence[str], only: str | None = None) -> list[Shares]:
        texts, found = [*map(shortened, given)], []
        for text, vector in zip(texts, self._life.encoder.embed(texts), strict=True):
            meaning = np.asarray(MEANING_WEIGHT * vector, np.float32)
            shares = self._shares(name, "quick", meaning, text)
            if (shares[only] if only else 1 - shares[LABELS[name][0]]) > 1 - _PLAINLY:
                with suppress(VerifierUnavailable):
                    shares = self._shares(name, "deep", self._features.of_text(text, meaning), text)
            found.append(shares)
        return found

    def _shares(self, name: str, depth: str, row: np.ndarray, text: str) -> Shares:
        logits = self._models.logits(f"{name}.{depth}", row[None], [wording_of(text)])
        return dict(zip(LABELS[name], softmax(logits)[0].tolist(), strict=True))
