"""Cuts a long hit down to the sentences that bear on a question, so that all the evidence fits into a prompt."""

from collections.abc import Sequence
from dataclasses import replace

from novaberg_app.domain.hit import Hit
from novaberg_app.domain.sentences import sentences
from novaberg_app.nlp.encoder import Encoder
from novaberg_app.recall.question import Question
from novaberg_app.recall.terms import stems_of
from novaberg_app.recall.traits import TIME_WORD

_WHOLE_UP_TO, _EXCERPT = 260, 190
_POINTS_FOR_A_WORD, _POINTS_FOR_A_TIME, _POINTS_FOR_ASKING = 0.15, 0.1, -0.2
_POINTS_FOR_MEANING = 6.0


def excerpts_of(hits: Sequence[Hit], question: Question, encoder: Encoder) -> list[Hit]:
    """Best first, judged anew by their best sentence. Her replies stay whole: a list loses its sense if it is cut."""
    long = {
        hit.id: sentences(hit.text)
        for hit in hits
        if len(hit.text) > _WHOLE_UP_TO and (hit.role == "user" or hit.speaker)
    }
    all_sentences = [each for own in long.values() for each in own]
    vectors = encoder.embed([question.meaning, *all_sentences]) if long else None
    closeness = (
        dict(zip(all_sentences, (vectors[1:] @ vectors[0]).tolist(), strict=True)) if vectors is not None else {}
    )
    excerpts = []
    for hit in hits:
        if own := long.get(hit.id):
            gain = max(0.0, max(closeness[each] for each in own) - hit.cosine)
            worth = {each: closeness[each] + _points(each, question) for each in own}
            hit = replace(hit, text=_best_of(worth), score=hit.score + _POINTS_FOR_MEANING * gain)
        excerpts.append(hit)
    return sorted(excerpts, key=lambda hit: -hit.score)


def _points(sentence: str, question: Question) -> float:
    own = stems_of(sentence)
    shared = sum(not own.isdisjoint(word.stems) for word in question.words)
    form = _POINTS_FOR_A_TIME * bool(TIME_WORD.search(sentence)) + _POINTS_FOR_ASKING * sentence.endswith("?")
    return _POINTS_FOR_A_WORD * min(shared, 3) + form


def _best_of(worth: dict[str, float]) -> str:
    """Return the best sentence, and the next best ones as far as they fit, in the order in which they were said."""
    first, *others = sorted(worth, key=lambda sentence: -worth[sentence])
    chosen, room = {first}, _EXCERPT - len(first)
    for sentence in others:
        if len(sentence) < room:
            chosen.add(sentence)
            room -= len(sentence)
    return " ".join(sentence for sentence in worth if sentence in chosen)
