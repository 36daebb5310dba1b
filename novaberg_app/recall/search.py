"""One search over turns, KZG, LZG, facts and notes, for the API and for the prompt."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import partial

import numpy as np
from numpy.typing import NDArray
from sqlalchemy.orm import Session

from novaberg_app import clock, packs
from novaberg_app.domain.hit import Hit, HitKind
from novaberg_app.domain.turn import CONVERSATION_GAP, Pair, Turn
from novaberg_app.recall.hits import Candidate, as_amended, hits_for
from novaberg_app.recall.index import Index, Vectors
from novaberg_app.recall.latest_news import with_latest_news
from novaberg_app.recall.question import Question, read_question
from novaberg_app.recall.ranking import Ranking, rank
from novaberg_app.recall.scan import Scan, scan, speakers_among
from novaberg_app.recall.terms import Sought, content_words, fold, is_filler, stems, stems_of
from novaberg_app.recall.traits import KINDS, Mark

_WORDS = packs.Words("recall")
# A paste has its question at the start or at the end.
_CHARACTERS_AT_EACH_END = 230
_HITS_IN_A_PROMPT = 6
# A hit this many points behind the best is over a hundred times less likely to be what was meant.
_POINTS_BEHIND = 5.0
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

# A chunk fits a message by meaning alone, or by less meaning and a share of its words.
_FITS_BY_MEANING = 0.45
# A question lies further from its answer than two statements do, and facts and memories are too few to match by chance.
_ANSWERS_BY_MEANING = {"turn": 0.4, "distilled": 0.33}
_FITS_WITH_WORDS = ((0.2, 0.3), (0.0, 0.6))
_SHARE_OF_WORDS = 0.4

_POINTS_BACK = re.compile(rf"^\W*{_WORDS.goes_on}\b|\b{_WORDS.points_back}\b|{_WORDS.ends_pointing_back}", re.I)

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Search:
    question: Question
    scan: Scan
    ranking: Ranking

    def of_kind(self, kinds: Collection[HitKind]) -> Mask:
        return np.isin(self.scan.chunks["kind"], [KINDS.index(kind) for kind in kinds])

    def fitting(self, *, asked: bool = False) -> Mask:
        """The ranking only says which chunks are best; this says which are about the question at all."""
        cosines, coverage = self.scan.cosines, self.ranking.coverage
        for_an_answer = np.where(self.of_kind(["turn"]), _ANSWERS_BY_MEANING["turn"], _ANSWERS_BY_MEANING["distilled"])
        fits: Mask = cosines >= (for_an_answer if asked else _FITS_BY_MEANING)
        for least_cosine, least_coverage in _FITS_WITH_WORDS:
            fits |= ~(cosines < least_cosine) & (coverage >= least_coverage)
        return fits

    def best(self, db: Session, among: Mask, limit: int) -> list[Hit]:
        """Looks further down for as long as chunks of one text, or memories that have faded, leave places open."""
        hits: list[Hit] = []
        for candidates in self._shortlists(among, limit):
            hits = hits_for(db, candidates)
            if len(hits) >= limit:
                break
        return hits[:limit]

    def _shortlists(self, among: Mask, limit: int) -> Iterator[list[Candidate]]:
        is_turn = self.of_kind(["turn"])
        groups = [np.flatnonzero(among & is_turn), np.flatnonzero(among & ~is_turn)]
        size = limit + 4
        while True:
            # Memories and facts gain points from their rows, so their best are looked at in any case.
            yield [self._candidate(place) for group in groups for place in self._top(group, size)]
            if size >= max(map(len, groups)):
                return
            size *= 4

    def _top(self, places: NDArray[np.intp], count: int) -> list[int]:
        scores = self.ranking.scores
        if len(places) > count:
            places = places[np.argpartition(-scores[places], count)[:count]]
        return sorted(places.tolist(), key=lambda place: (-scores[place], -place))

    def _candidate(self, place: int) -> Candidate:
        chunks, cosine = self.scan.chunks, float(np.nan_to_num(self.scan.cosines[place]))
        at = _EPOCH + timedelta(seconds=int(chunks["at"][place]))
        return Candidate(int(chunks["id"][place]), float(self.ranking.scores[place]), min(cosine, 1.0), at)


def search(
    db: Session,
    index: Index,
    pair: Pair,
    text: str,
    at: datetime,
    known: Vectors | None = None,
    names: Sequence[Sequence[str]] = (),
    *,
    exactly: bool = False,
) -> Search | None:
    """None if the pair has nothing to search. `known` holds vectors that were already computed, by their text.

    `names` holds all that each person in the text is called. They become the first words of the question.
    Of a very long history only the likeliest chunks are scanned, unless it is searched `exactly`.
    """
    text = text.strip()
    if len(text) > 2 * _CHARACTERS_AT_EACH_END:
        text = f"{text[:_CHARACTERS_AT_EACH_END]} {text[-_CHARACTERS_AT_EACH_END:]}"
    question = read_question(text, pair, at, partial(speakers_among, db, pair))
    people = [Sought(tuple({stem for word in words for stem in stems(fold(word))})) for words in names]
    called = {stem for person in people for stem in person.stems}
    question = replace(question, words=[*people, *(word for word in question.words if called.isdisjoint(word.stems))])
    embedding = (known or {}).get(question.meaning) or index.embed(question.meaning)
    exact = partial(scan, db, pair, question.words, embedding)
    scanned = exact() if exactly else index.outlines.scan(db, pair, question, embedding)
    return Search(question, scanned, rank(scanned, question)) if len(scanned.cosines) else None


def recall(
    db: Session,
    index: Index,
    pair: Pair,
    text: str,
    at: datetime,
    limit: int,
    kinds: Collection[HitKind] = (),
    *,
    fitting: bool = False,
) -> list[Hit]:
    """Return the best hits, however weak they are, unless only `fitting` ones are wanted."""
    found = search(db, index, pair, text, at)
    if found is None:
        return []
    among = found.of_kind(kinds or KINDS)
    if fitting:
        # To the encoder, nonsense means about as much as "ok" or "haha".
        by_meaning = found.fitting(asked=True) & (found.scan.chunks["words"] > 2)
        among &= by_meaning | (found.ranking.coverage >= _SHARE_OF_WORDS) | found.ranking.in_period
    return found.best(db, among, limit)


def topic_of(turn: Turn, history: Sequence[Turn]) -> str:
    """Return the text to search with: the message, after those that it follows up."""
    return " ".join([*(each.content[:_CHARACTERS_AT_EACH_END] for each in _borrowed_by(turn, history)), turn.content])


def fitting_hits(
    db: Session, pair: Pair, found: Search, turn: Turn, history: Sequence[Turn], window_start: int
) -> list[Hit]:
    borrowed, text = _borrowed_by(turn, history), topic_of(turn, history)
    fitting = found.fitting(asked="?" in turn.content)
    if "?" in turn.content and len(found.question.words) <= 2:
        # "What did we talk about yesterday?" has no topic but its day.
        fitting |= found.ranking.in_period & (found.scan.chunks["words"] > 2)
    spoken = found.of_kind(["turn"]) & ~found.scan.marked(Mark.IMPORTED)
    fitting |= answers_to(fitting & found.scan.marked(Mark.ENDS_ASKING), found)
    hits = found.best(db, fitting & ~(spoken & (found.scan.chunks["seq"] >= window_start)), 3 * _HITS_IN_A_PROMPT)
    hits = [hit for hit in _close_to_the_best(hits, [*borrowed, turn]) if list(hit.turn_ids) != [turn.id]]
    hits = with_latest_news(db, pair, text, _without_repeats(hits)[:_HITS_IN_A_PROMPT], turn.at)
    return [_calmed(hit, turn.at) for hit in as_amended(db, hits[:_HITS_IN_A_PROMPT])]


def has_a_topic(text: str) -> bool:
    return any(not is_filler(word) for word in content_words(text))


def _borrowed_by(turn: Turn, history: Sequence[Turn]) -> list[Turn]:
    """A follow-up such as "And how old is she?" borrows its topic from the message before it."""
    if not _is_follow_up(turn.content):
        return []
    recent = [each for each in history[-4:] if each.role == "user" and turn.at - each.at <= CONVERSATION_GAP]
    borrowed: list[Turn] = []
    for earlier in reversed(recent):
        borrowed.insert(0, earlier)
        if not _is_follow_up(earlier.content):
            break
    return borrowed


def _is_follow_up(text: str) -> bool:
    topics = [word for word in content_words(text) if not is_filler(word)]
    points_back = _POINTS_BACK.search(text) is not None
    return len(topics) <= 2 if points_back and "?" in text else not topics and (points_back or "?" in text)


def answers_to(questions: Mask, found: Search) -> Mask:
    """A short answer shares no word with the question that it answers."""
    follows = np.diff(found.scan.chunks["at"], prepend=0) <= CONVERSATION_GAP.total_seconds()
    is_turn = found.of_kind(["turn"])
    answers: Mask = np.append(False, (questions & is_turn)[:-1]) & follows & is_turn
    return answers


def _close_to_the_best(hits: Sequence[Hit], searched_with: Sequence[Turn]) -> list[Hit]:
    """What was kept of the search's own words matches them word for word, so it does not set the bar."""
    own = {turn.id for turn in searched_with}
    best = max((hit.score for hit in hits if own.isdisjoint(hit.turn_ids)), default=-np.inf)
    return [hit for hit in hits if hit.score > best - _POINTS_BEHIND]


def _without_repeats(hits: Sequence[Hit]) -> list[Hit]:
    """A turn, its gist and its fact say one thing. The best of them stands for all, and carries the gist's feeling."""
    kept: list[Hit] = []
    for hit in hits:
        same = next((place for place, other in enumerate(kept) if _repeats(hit, other)), None)
        if same is None:
            kept.append(hit)
            continue
        # Of two that say the same, the fuller one is told.
        fuller = hit if stems_of(hit.text) > stems_of(kept[same].text) else kept[same]
        felt = max(kept[same], hit, key=lambda each: each.strength)
        kept[same] = replace(fuller, emotion=felt.emotion, strength=felt.strength, cosine=felt.cosine)
    return kept


def _repeats(hit: Hit, other: Hit) -> bool:
    ours, theirs = stems_of(hit.text), stems_of(other.text)
    same_source = bool(set(hit.turn_ids) & set(other.turn_ids))
    return (
        (ours <= theirs or theirs <= ours) if same_source and hit.outdated == other.outdated else hit.text == other.text
    )


def _calmed(hit: Hit, at: datetime) -> Hit:
    """What was said in this conversation moves Nova through its history, whether or not a worker has stored it yet."""
    return replace(hit, strength=0.0) if clock.age(hit.at, at) <= CONVERSATION_GAP else hit
