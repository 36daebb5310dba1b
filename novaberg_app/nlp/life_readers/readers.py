"""Linear models over the verifier's states. Those that judge one text alone can make do with the encoder."""

import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path

from novaberg_app.errors import VerifierUnavailable
from novaberg_app.nlp.claims.features import wording_of
from novaberg_app.nlp.encoder import Encoder
from novaberg_app.nlp.life_readers import labels
from novaberg_app.nlp.life_readers.features import Features, scaled, shortened
from novaberg_app.nlp.life_readers.labels import Change, Purpose, Statement
from novaberg_app.nlp.linear import LinearModels
from novaberg_app.nlp.tuned import softmax
from novaberg_app.nlp.verifier import STANDINGS, Floats, PairReading, Verifier
from novaberg_app.settings import DEFAULT_ENCODER

WEIGHTS = Path(__file__).with_name("weights.npz")
# Where the encoder alone is this sure of plain talk, the verifier is not woken.
_PLAINLY = 0.85
_PLAINLY_HOLDS = 0.1
_ODDS_OF_ITS_KIND, _ODDS_OF_PASSING, _ODDS_OF_LASTING_NEWS = 3.0, 0.25, 0.3
_WORD = re.compile(r"\w+(?:(?:[-.,:/]|['’](?!s\b))\w+)*")


class LifeReaders:
    """Cheap to create, and safe to share between threads. What compares two texts raises `VerifierUnavailable`."""

    def __init__(self, encoder: Encoder, verifier: Verifier, weights: Path = WEIGHTS) -> None:
        self.verifier = verifier
        # The weights fit the default encoder only.
        self.encoder = encoder if encoder.name == DEFAULT_ENCODER else Encoder(encoder.cache)
        self._features, self._models = Features(self.encoder, verifier), LinearModels(weights)

    def purpose_of(self, message: str, *, quickly: bool = False) -> Purpose:
        text = shortened(message)
        row, depth = self._features.meaning(text), "quick"
        shares, tells = self._shares("purpose.quick", row, text), self._shares("tells.quick", row, text)
        if not quickly and min(shares[labels.PURPOSES.index("talk")], tells[0]) < _PLAINLY:
            with suppress(VerifierUnavailable):
                row, depth = self._features.of_text(text, row), "deep"
            shares, tells = self._shares(f"purpose.{depth}", row, text), self._shares(f"tells.{depth}", row, text)
        return Purpose(dict(zip(labels.PURPOSES, shares, strict=True)), tells[1])

    def what_it_does(self, sentence: str, *, quickly: bool = False) -> dict[str, float]:
        """Return the probability of each of `labels.SENTENCES`, for a sentence of Nova's."""
        text = shortened(sentence)
        row = self._features.meaning(text)
        shares = self._shares("sentence.quick", row, text)
        if not quickly and shares[labels.SENTENCES.index("other")] < _PLAINLY:
            with suppress(VerifierUnavailable):
                shares = self._shares("sentence.deep", self._features.of_text(text, row), text)
        return dict(zip(labels.SENTENCES, shares, strict=True))

    def statement(self, message: str, sentence: str, topic: str = "") -> Statement:
        """The chat model's `topic` for the sentence is a second opinion on its kind, and on whether it lasts."""
        reading = self.verifier.read(message, sentence)
        row = self._features.of_statement(reading, sentence)
        proposed = labels.TOPICS.get(topic, ())
        kinds = dict(zip(labels.KINDS, self._shares("kind", row, sentence), strict=True))
        kinds = _weighted(kinds, dict.fromkeys(proposed, _ODDS_OF_ITS_KIND))
        # A kind may pin a fact, so none is better than a guess.
        kind = next((name for name, share in kinds.items() if share > 0.5), "other")
        judgement, linear = self.verifier.judge(message, reply=sentence), self._shares("standing", row)
        standing = {name: (own + judgement.standing[name]) / 2 for name, own in zip(STANDINGS, linear, strict=True)}
        if kind in proposed:
            standing = _weighted(standing, dict.fromkeys(("news", "trivial"), _ODDS_OF_PASSING))
        elif topic == "news":
            standing = _weighted(standing, {"lasting": _ODDS_OF_LASTING_NEWS})
        # The linear reader and the topic both make a habit of one occasion, so they may only lower this.
        if kind != "other" and (too_much := standing["lasting"] - judgement.standing["lasting"]) > 0:
            standing |= {"lasting": judgement.standing["lasting"], "news": standing["news"] + too_much}
        is_about_another = self._shares("about", row, sentence)[1] > 0.5
        found = self._tagged(reading, sentence)
        names, roles, values = ([text for tag, text in found if tag == name] for name in labels.TAGS[1:])
        value = max(values, key=len, default="")
        if kind == "relation" and roles and not names and value.istitle():
            names, value = [value], ""
        return Statement(sentence, judgement.true, standing, kind, is_about_another, names, roles, value)

    def change(self, old: str, message: str, new: str | None = None) -> Change:
        """Judge a message against an earlier sentence: more surely with `new`, the sentence that restates it."""
        pairs = [(message, old), *([(new, old), (old, new)] if new else [])]
        name = "change.restated" if new else "change.raw"
        linear = Change(*self._shares(name, self._features.of_pairs(*pairs), shortened(message)))
        if linear.ends < _PLAINLY_HOLDS:
            return linear
        # The two err on different messages. Their geometric mean is high only if they agree.
        tuned = self.verifier.judge(message, reply=old)
        return linear.rescaled(math.sqrt(linear.ends * tuned.ends), math.sqrt(linear.clash * tuned.clashes))

    def _shares(self, model: str, row: Floats, *worded: str) -> list[float]:
        logits = self._models.logits(model, row[None], [*map(wording_of, worded)])
        return [float(share) for share in softmax(logits)[0]]

    def _tagged(self, reading: PairReading, sentence: str) -> Sequence[tuple[str, str]]:
        """Return each stretch of words with its tag. The tokens of a word vote on it."""
        logits, words = self._models.logits("tags", scaled(reading.sentence)), []
        for word in _WORD.finditer(sentence):
            inside = [
                at for at, (start, end) in enumerate(reading.offsets) if start < word.end() and end > word.start()
            ]
            words.append((labels.TAGS[int(logits[inside].sum(axis=0).argmax())] if inside else "none", word))
        found = []
        for tag, run in groupby(words, key=lambda each: each[0]):
            spans = [word.span() for _, word in run]
            text = sentence[spans[0][0] : spans[-1][1]]
            found += [(tag, part.strip()) for part in (text.split(",") if tag == "name" else [text])]
        return found


def _weighted(shares: Mapping[str, float], odds: Mapping[str, float]) -> dict[str, float]:
    weights = {name: share * odds.get(name, 1.0) for name, share in shares.items()}
    return {name: weight / sum(weights.values()) for name, weight in weights.items()}
