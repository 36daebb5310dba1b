"""Cuts a hit down to the statements that bear on a question, so that all the evidence fits into a prompt."""

import re
from collections.abc import Sequence
from dataclasses import replace

from novaberg_app.domain.hit import Hit
from novaberg_app.language.readers import sentences
from novaberg_app.memory.meanings import Meanings
from novaberg_app.memory.statements import assertions_in
from novaberg_app.recall.question import Question
from novaberg_app.recall.terms import stems_of
from novaberg_app.recall.traits import TIME_WORD

_WHOLE_UP_TO, _EXCERPT = 260, 190
# "I'm visiting Ida in Denver, and I was wondering if you know a hotel?"
_TURNS_TO_ASKING = re.compile(
    r"(?<=\w{3}),? (?:and |so |but |und )?(?:i was wondering|(?:can|could|do|kannst|hast) (?:you|du))\b", re.I
)
_POINTS_FOR_A_WORD, _POINTS_FOR_A_TIME = 0.15, 0.1
_POINTS_FOR_MEANING = 6.0


def excerpts_of(hits: Sequence[Hit], question: Question, meanings: Meanings) -> list[Hit]:
    """Best first, judged anew by their best sentence. A message that only asks is no evidence, and is left out."""
    told = [(hit, _statements(hit)) for hit in hits]
    long = [each for hit, own in told if len(hit.text) > _WHOLE_UP_TO for each in own]
    closeness = dict(zip(long, meanings.closeness(question.meaning, long), strict=True))
    excerpts = []
    for hit, own in told:
        if own and len(hit.text) <= _WHOLE_UP_TO:
            excerpts.append(replace(hit, text=hit.text if hit.kind != "turn" or "?" not in hit.text else " ".join(own)))
        elif own:
            gain = max(0.0, max(closeness[each] for each in own) - hit.cosine)
            worth = {each: closeness[each] + _points(each, question) for each in own}
            excerpts.append(replace(hit, text=_best_of(worth), score=hit.score + _POINTS_FOR_MEANING * gain))
    return sorted(excerpts, key=lambda hit: -hit.score)


def _statements(hit: Hit) -> list[str]:
    if hit.kind != "turn" or hit.role != "user":
        # A list loses its sense if it is cut.
        return [hit.text] if hit.role == "assistant" and not hit.speaker else sentences(hit.text)
    told = (assertions_in(each) or assertions_in(_TURNS_TO_ASKING.split(each)[0]) for each in sentences(hit.text))
    return [statement for each in told for statement in each]


def _points(sentence: str, question: Question) -> float:
    own = stems_of(sentence)
    shared = sum(not own.isdisjoint(word.stems) for word in question.words)
    return _POINTS_FOR_A_WORD * min(shared, 3) + _POINTS_FOR_A_TIME * bool(TIME_WORD.search(sentence))


def _best_of(worth: dict[str, float]) -> str:
    """Return the best sentence, and the next best ones as far as they fit, in the order in which they were said."""
    first, *others = sorted(worth, key=lambda sentence: -worth[sentence])
    chosen, room = {first}, _EXCERPT - len(first)
    for sentence in others:
        if len(sentence) < room:
            chosen.add(sentence)
            room -= len(sentence)
    return " ".join(sentence for sentence in worth if sentence in chosen)
