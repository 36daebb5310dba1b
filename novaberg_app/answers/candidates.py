"""Gathers what bears on a question about the user's life. Recall finds candidates, and a reader judges them."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from novaberg_app.domain.hit import Hit
from novaberg_app.domain.sentences import sentences
from novaberg_app.domain.turn import Pair, Turn
from novaberg_app.errors import VerifierUnavailable
from novaberg_app.facts import kinds
from novaberg_app.facts.known import current, overtaken, pins_of, successors_of
from novaberg_app.facts.people import facts_about, names_of
from novaberg_app.facts.slots import is_called
from novaberg_app.facts.wording import sentence_for
from novaberg_app.nlp.life_readers import LifeReaders
from novaberg_app.nlp.life_readers.features import shortened
from novaberg_app.nlp.readers import own_words
from novaberg_app.nlp.readers.language_detection import detect_language
from novaberg_app.packs import Texts
from novaberg_app.recall.excerpts import excerpts_of
from novaberg_app.recall.hits import as_amended, hits_of_facts, lines_of_memories
from novaberg_app.recall.search import Mask, Search, answers_to
from novaberg_app.recall.terms import stems_of, telling_words
from novaberg_app.recall.traits import Mark
from novaberg_app.store.models.facts import FactRow, PersonRow
from novaberg_app.store.models.turns import TurnRow

ANSWERS_FROM = 0.5
# Under this a text is not worth showing to the model, and no answer may rest on it.
PERHAPS_ANSWERS = 0.08
_TURNS, _TURNS_TO_COUNT, _MEMORIES = 10, 60, 3
# "What tablets am I on" has little in common with "I take ramipril", so the reader gets to see many facts.
_FACTS, _FACTS_OF_PEOPLE, _PINS = 14, 6, 8
_PERHAPS = 0.3
_LOOSELY_ABOUT_IT, _PLAINLY_ABOUT_IT, _MOST_OF_ITS_WORDS = 0.2, 0.5, 0.6
# In points of the ranking, for each step of the reader's log odds.
_POINTS_FOR_ANSWERING = 1.0
# What it multiplies the odds by that a text has none, one or more of the question's words.
_ODDS_FOR_WORDS = (1.0, 1.7, 6.0)
_SURELY = 0.8
_LATELY = timedelta(days=10)
_SHORT = 140
_OVERTAKEN_FROM = 0.6


@dataclass(frozen=True)
class Candidate:
    """`answers` is the probability that it holds the answer."""

    hit: Hit
    answers: float
    shares_a_word: bool
    """With the question."""

    @property
    def log_odds(self) -> float:
        share = min(max(self.answers, 0.01), 0.99)
        return math.log(share / (1 - share))

    @property
    def points(self) -> float:
        return self.hit.score + _POINTS_FOR_ANSWERING * self.log_odds


@dataclass(frozen=True)
class Gathering:
    db: Session
    readers: LifeReaders
    pair: Pair
    turn: Turn
    found: Search
    people: Sequence[PersonRow]
    """Those whom the question is about."""
    breadth: int = 1
    """How many times the usual number of turns is looked at, for a model with a large context."""

    @property
    def _topic(self) -> str:
        return " ".join(telling_words(self.turn.content))

    def candidates(self, *, of_her_words: bool = False) -> list[Candidate]:
        """Return facts, memories, notes and turns, the most telling first."""
        found, near = self.found, self._near()
        among = near | answers_to(near & found.scan.marked(Mark.BY_USER), found) if of_her_words else self._theirs(near)
        turns = self._turns(among, _TURNS * self.breadth)
        memories = lines_of_memories(
            self.db, found.best(self.db, self._theirs(near) & found.of_kind(["kzg", "lzg"]), _MEMORIES)
        )
        hits = [*self._facts(), *memories, *found.best(self.db, near & found.of_kind(["note"]), 2), *turns]
        asked = stems_of(self._topic)
        others = (hit for hit in hits if self.turn.id not in hit.turn_ids)
        judged = [Candidate(hit, self._answers(hit), bool(asked & stems_of(hit.text))) for hit in others]
        return sorted(self._without_overtaken(self._with_successors(judged)), key=lambda each: -each.points)

    def is_on_topic(self, candidate: Candidate) -> bool:
        """The reader takes any age for the answer to "how old", so the question's frame is left out here."""
        if candidate.shares_a_word or not self._topic:
            return True
        topic, text = self.readers.encoder.embed([self._topic, candidate.hit.text])
        return bool(topic @ text >= _LOOSELY_ABOUT_IT)

    def occasions(self) -> list[Hit]:
        """Return each time that they told of it, the latest first."""
        found = self.found
        close = (found.scan.cosines >= _LOOSELY_ABOUT_IT) | (found.ranking.coverage > 0)
        close &= found.ranking.in_period if found.question.periods else close
        told = [
            hit for hit in self._turns(self._theirs(close), _TURNS_TO_COUNT)[: 2 * _TURNS] if hit.id != self.turn.id
        ]
        topic = self._topic
        vectors = self.readers.encoder.embed([topic, *(hit.text for hit in told)])
        about_it = (
            hit
            for hit, cosine in zip(told, vectors[1:] @ vectors[0], strict=True)
            if (topic and stems_of(topic) <= stems_of(hit.text))
            or (cosine >= _PLAINLY_ABOUT_IT and self._answers(hit) >= _PERHAPS)
        )
        happened = filter(self._took_place, about_it)
        return sorted(happened, key=lambda hit: hit.at, reverse=True)

    def _took_place(self, hit: Hit) -> bool:
        """Return False for what was skipped or is only planned."""
        words = Texts(detect_language(hit.text) or self.pair.language)
        with suppress(VerifierUnavailable):
            return not any(
                self.readers.verifier.supports(hit.text, each).entailed > _SURELY
                for each in words.value_of("life.not_done")
            )
        return True

    def of_a_period(self, limit: int) -> list[Hit]:
        """Return what they told in the days that the question names, or else lately. What was kept of it goes first."""
        found, chunks = self.found, self.found.scan.chunks
        since = min(self.turn.at.timestamp(), np.sort(chunks["at"])[-3:].min()) - _LATELY.total_seconds()
        within = found.ranking.in_period if found.question.periods else chunks["at"] >= since
        said = self._turns(self._theirs(within & (chunks["words"] > 1)), _TURNS_TO_COUNT)
        gists = dict(
            self.db.execute(select(TurnRow.id, TurnRow.gist).where(TurnRow.id.in_([hit.id for hit in said]))).all()
        )
        chosen = sorted(
            (hit for hit in said if hit.id != self.turn.id), key=lambda hit: (not gists[hit.id], -hit.at.timestamp())
        )
        return sorted(chosen[:limit], key=lambda hit: hit.at)

    def _near(self) -> Mask:
        found = self.found
        near = found.fitting(asked=True) | found.ranking.in_period | (found.scan.cosines >= _LOOSELY_ABOUT_IT)
        near |= found.scan.counts[: len(self.people)].any(axis=0) | (found.ranking.coverage > 0)
        return near

    def _theirs(self, among: Mask) -> Mask:
        scan = self.found.scan
        return (
            among
            if self.found.question.speaker
            else among & (scan.marked(Mark.BY_USER) | (scan.chunks["speaker"] != 0))
        )

    def _facts(self) -> list[Hit]:
        replaced = overtaken(self.db, self.pair)
        hits = as_amended(self.db, self.found.best(self.db, self.found.of_kind(["fact"]), _FACTS))
        hits = [replace(hit, outdated=hit.outdated or hit.id in replaced) for hit in hits]
        about = current(self.pair).where(facts_about([each.id for each in self.people]))
        about = about.order_by(FactRow.kind != kinds.RELATION, FactRow.valid_from.desc()).limit(_FACTS_OF_PEOPLE)
        more = dict.fromkeys([*self.db.scalars(about), *(fact for fact, _ in pins_of(self.db, self.pair, _PINS))])
        least, seen = min((hit.score for hit in hits), default=0.0), {hit.id for hit in hits}
        hits += [replace(hit, score=least) for hit in hits_of_facts(self.db, list(more)) if hit.id not in seen]
        return self._without_those_of_others(hits) if self.people else hits

    def _without_those_of_others(self, facts: Sequence[Hit]) -> list[Hit]:
        """The user's age is no answer to how old their father is, though it reads much like one."""
        theirs = set(self.db.scalars(select(FactRow.id).where(facts_about([each.id for each in self.people]))))
        asked, called = stems_of(self._topic), stems_of(" ".join(n for each in self.people for n in names_of(each)))
        return [hit for hit in facts if hit.id in theirs or stems_of(hit.text) & (called | asked)]

    def _turns(self, among: Mask, limit: int) -> list[Hit]:
        hits = self.found.best(self.db, among & self.found.of_kind(["turn"]), limit)
        told = [hit for hit in as_amended(self.db, hits) if counts_as_evidence(self.readers, hit)]
        return excerpts_of(told, self.found.question, self.readers.encoder)

    def _answers(self, hit: Hit) -> float:
        """Without the verifier, closeness in meaning or in words has to do."""
        try:
            text = with_who_they_are(hit.text, self.people, self.pair.language)
            return holds_the_answer(self.readers, text, self.turn.content)
        except VerifierUnavailable:
            asked = [word for word in self.found.question.words if not stems_of(hit.text).isdisjoint(word.stems)]
            is_about_it = hit.cosine >= _PLAINLY_ABOUT_IT or len(asked) > _MOST_OF_ITS_WORDS * len(
                self.found.question.words
            )
            return ANSWERS_FROM * is_about_it

    def _with_successors(self, judged: Sequence[Candidate]) -> list[Candidate]:
        """A fact that may be the answer is as good a one as the fact that it replaced."""
        ended = {each.hit.id: each.answers for each in judged if each.hit.kind == "fact" and each.hit.outdated}
        inherited = {new: ended[old] for old, new in sorted(successors_of(self.db, ended), key=lambda p: ended[p[0]])}
        return [
            replace(each, answers=max(each.answers, inherited.get(each.hit.id, 0.0)))
            if each.answers >= _PERHAPS
            else each
            for each in judged
        ]

    def _without_overtaken(self, judged: Sequence[Candidate]) -> list[Candidate]:
        """Mark the answers that a later message has changed, though no worker has read that yet."""
        turn_ids = [each.hit.id for each in judged if each.hit.kind == "turn" and each.hit.role == "user"]
        unread = set(
            self.db.scalars(
                select(TurnRow.id).where(TurnRow.id.in_(turn_ids), ~TurnRow.studied, TurnRow.origin == "chat")
            )
        )
        news, marked = [each.hit for each in judged if each.hit.id in unread][:_MEMORIES], []
        for each in judged:
            later = (hit for hit in news if hit.at > each.hit.at and each.answers >= ANSWERS_FROM)
            with suppress(VerifierUnavailable):
                changes = (self.readers.change(each.hit.text, hit.text) for hit in later)
                if any(change.change + change.fix >= _OVERTAKEN_FROM for change in changes):
                    each = replace(each, hit=replace(each.hit, outdated=True))
            marked.append(each)
        return marked


def holds_the_answer(readers: LifeReaders, text: str, question: str) -> float:
    """Return the probability. By themselves, the tuned layers make too little of the question's very words."""
    share, words = readers.verifier.judge(text, shortened(question)).holds, stems_of(text)
    shared = sum(not words.isdisjoint(stems_of(word)) for word in set(telling_words(question)))
    raised = share * _ODDS_FOR_WORDS[min(shared, len(_ODDS_FOR_WORDS) - 1)]
    return raised / (raised + 1 - share)


def counts_as_evidence(readers: LifeReaders, hit: Hit) -> bool:
    """Return whether something may rest on it: not if it was said in a game, is all quoted, or only asks."""
    if hit.kind != "turn" or hit.role != "user" or hit.in_play:
        return not hit.in_play
    if not own_words(hit.text):
        return False
    is_one_sentence = len(hit.text) <= _SHORT and len(sentences(hit.text)) == 1
    return not (is_one_sentence and readers.purpose_of(hit.text, quickly=True).inquires > 0.5)


def with_who_they_are(text: str, people: Sequence[PersonRow], language: str) -> str:
    """Put "Lina is my daughter." before a text that only says "Lina"."""
    named = (each for each in people if each.is_named and each.relation and is_called(each, text))
    language = detect_language(text) or language
    return " ".join(
        [
            *(
                sentence_for(each.of, each.relation or "", each.name, language)
                for each in named
                if not _says_who(each, text)
            ),
            text,
        ]
    )


def _says_who(person: PersonRow, text: str) -> bool:
    return person.relation in map(kinds.relation_named, text.split())
