"""What is kept of one turn as a memory, and how much it weighs."""

from collections.abc import Sequence
from uuid import UUID

from sqlalchemy.orm import Session

from novaberg_app.domain.reading import Reading
from novaberg_app.domain.sentences import sentences
from novaberg_app.facts.new_facts import is_lasting, is_news
from novaberg_app.facts.verification import Told
from novaberg_app.nlp.life_readers import LifeReaders
from novaberg_app.nlp.verifier import Verifier
from novaberg_app.recall.search import Search
from novaberg_app.recall.terms import is_filler, stems_of
from novaberg_app.recall.traits import Mark

PASSING, PERSONAL, LASTING, DISTRESS = 0.3, 0.5, 0.7, 0.9

_NEGATIVE = ("fear", "sadness", "disappointment", "anger")
_PERHAPS_NEWS = 0.25
_SAME_FROM_COSINE, _SAME_FROM = 0.8, 0.7
_MOST_OF_HER_SENTENCES = 8
_ECHO = 0.3


def gist_of(told: Sequence[Told], reading: Reading | None) -> tuple[list[Told], float]:
    """Return what to keep of the user's message, and its salience."""
    real = [each for each in told if each.standing != "unreal"]
    if in_distress(reading):
        return real, DISTRESS
    if kept := [each for each in real if is_lasting(each) or is_news(each)]:
        return kept, LASTING if any(is_lasting(each) or each.statement.names for each in kept) else PERSONAL
    return [each for each in real if each.statement.standing["trivial"] <= 1 - _PERHAPS_NEWS], PASSING


def in_distress(reading: Reading | None) -> bool:
    return reading is not None and (reading.self_harm or (reading.sector in _NEGATIVE and reading.arousal >= 0.75))


def gist_of_reply(readers: LifeReaders, text: str, known: Sequence[str]) -> list[str]:
    """Return what Nova told of herself of her own accord, and did not take from the `known` texts."""
    stated = [each for each in sentences(text)[:_MOST_OF_HER_SENTENCES] if not each.endswith("?")]
    own = [each for each in stated if readers.what_it_does(each, quickly=True)["mine"] > 0.5]
    repeated = [stems_of(each) for each in known] if own else []
    return [sentence for sentence in own if not _echoes(sentence, repeated)]


def memory_that_says(db: Session, verifier: Verifier, found: Search, gist: str) -> UUID | None:
    """Return the user's memory that says the same: each entails the other."""
    close = found.of_kind(["kzg", "lzg"]) & found.scan.marked(Mark.BY_USER) & (found.scan.cosines >= _SAME_FROM_COSINE)
    for hit in found.best(db, close, 3):
        if all(verifier.supports(*pair).entailed >= _SAME_FROM for pair in ((hit.text, gist), (gist, hit.text))):
            return hit.id
    return None


def _echoes(sentence: str, known: Sequence[set[str]]) -> bool:
    ours = {stem for stem in stems_of(sentence) if not is_filler(stem)}
    # One long word in common is enough: "I could talk about lighthouses all day."
    return any(len(ours & each) >= _ECHO * len(ours) or any(len(stem) >= 7 for stem in ours & each) for each in known)
