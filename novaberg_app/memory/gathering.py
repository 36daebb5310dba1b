"""Gathers all that bears on a question about the user's life: the facts that it asks for, and their own words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import pairwise

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from novaberg_app import packs
from novaberg_app.domain.hit import Hit
from novaberg_app.domain.turn import Turn
from novaberg_app.memory.asking import Asking
from novaberg_app.memory.facts.attributes import OTHER_NAME, USER, words_for
from novaberg_app.memory.facts.evidence import PRONOUN
from novaberg_app.memory.facts.known import Known, by_importance
from novaberg_app.memory.meanings import Meanings
from novaberg_app.memory.people import Person, relation_in
from novaberg_app.memory.statements import NEGATION, is_supposed
from novaberg_app.recall.excerpts import excerpts_of
from novaberg_app.recall.hits import as_amended, hits_of_facts
from novaberg_app.recall.search import Mask, Search, answers_to
from novaberg_app.recall.terms import content_words, fold, stems, stems_of, telling_words, words_of
from novaberg_app.recall.traits import Mark
from novaberg_app.store.models.memory import FactRow
from novaberg_app.store.models.turns import TurnRow

_CANDIDATES, _CANDIDATES_TO_COUNT = 24, 120
_MOST_FACTS, _FACTS_OF_AN_OVERVIEW = 6, 14
_POINTS_BEHIND = {"fact": 4.0, "total": 9.0}
_LOOSELY_ABOUT_IT = 0.28
PLAINLY_ABOUT_IT = 0.5
_BESIDE_A_FACT = 3
_SHARE_OF_THE_CLOSEST = 0.45
_SAME_WORD = 0.72
_FOLLOWS_ON = timedelta(minutes=15)
_LATELY = timedelta(days=10)
_NOT_DONE = re.compile(
    rf"\b(?:{packs.words('gathering.not_done')})\b",
    re.I,
)
_HOW_THEY_ARE = re.compile(
    r"^(?:how(?:'?s| is| are| has)|wie geht)|\b(?:latest|news|neue?s|lately|happened|los)\b", re.I
)


@dataclass(frozen=True)
class Gathering:
    db: Session
    meanings: Meanings
    known: Known
    asking: Asking
    turn: Turn
    people: Sequence[Person[FactRow]]
    """Those whom the question is about."""

    @property
    def names(self) -> list[list[str]]:
        """For each person or relation that is asked about, all that a text may call them."""
        return names_asked(self.known, self.people, self.asking.relations)

    @property
    def topic(self) -> list[str]:
        """The question's telling words, without those for people."""
        called = {fold(word) for words in self.names for word in words}
        words = [word for word in telling_words(self.asking.matter) if not relation_in(fold(word))]
        return [each for each in words if called.isdisjoint({fold(each), fold(each)[:-1]})]

    @property
    def particulars(self) -> list[str]:
        """The topic without the words that only name the attribute asked for, such as "live" or "work"."""
        return [word for word in self.topic if not self.asking.is_a_cue(word)]

    def is_about_a_period(self, found: Search | None) -> bool:
        """Return whether it names some days, and nothing else."""
        if found is None or not found.question.periods or self.names or self.asking.attributes:
            return False
        topic = stems_of(" ".join(self.topic))
        return not any(topic & set(word.stems) for word in found.question.words)

    def facts(self) -> list[FactRow]:
        """Return the stored facts that answer it, or that say who is meant."""
        asking = self.asking
        if asking.kind == "overview":
            return by_importance([each for each in self.known.facts if each.subject == USER])[:_FACTS_OF_AN_OVERVIEW]
        about_all = asking.kind == "who" or not (self.topic or asking.attributes or asking.relations)
        theirs = [fact for person in self.people for fact in person.facts if fact.attribute != OTHER_NAME]
        chosen = [fact for fact in theirs if about_all or fact.subject == USER or self.answers(fact)]
        if not self.names or re.search(r"(?i)\b(?:i|ich)\b", asking.text):
            chosen += [fact for fact in self.known.facts if fact.subject == USER and self.answers(fact)]
        return list(dict.fromkeys(chosen))[:_MOST_FACTS]

    def answers(self, fact: FactRow) -> bool:
        own = stems_of(fact.attribute)
        return fact.attribute in self.asking.attributes or bool(own and own <= stems_of(self.asking.text))

    def hits(self, found: Search | None) -> list[Hit]:
        """Return the evidence, the most telling first."""
        facts, kind = self.facts(), self.asking.kind
        if kind == "overview" or found is None:
            return hits_of_facts(self.db, facts)
        if kind in ("last", "mentions") and self.topic and (occasions := self._occasions(found)):
            return occasions
        if kind == "lately" or self.is_about_a_period(found):
            return self._of_a_period(found)
        said = self._about_them(self._said(found, self._near(found), _CANDIDATES))
        if any(map(self.answers, facts)) and not self.asking.of_the_past:
            said = [hit for hit in said if not hit.outdated][:_BESIDE_A_FACT]
        if self.names and (kind == "who" or _HOW_THEY_ARE.search(self.asking.text)) and len(self.topic) < 2:
            latest = sorted(said, key=lambda hit: hit.at, reverse=True)[:3]
            said = [*latest, *(hit for hit in said if hit not in latest)][:6]
        elif said:
            behind = _POINTS_BEHIND["total" if kind == "total" or self.asking.of_her_words else "fact"]
            said = [hit for hit in said if hit.score > said[0].score - behind]
        stated = {fact.id for fact in facts}
        return [*hits_of_facts(self.db, facts), *(hit for hit in said if hit.id not in stated)]

    def shares_a_word(self, hit: Hit, words: Sequence[str], *, all_of_them: bool = False) -> bool:
        """Also in the other language, or by a word that means the same."""
        if not words:
            return False
        own, own_stems = telling_words(hit.text), stems_of(hit.text)
        alike = self.meanings.sameness(words, own).max(axis=1, initial=0)
        has = [near >= _SAME_WORD or bool(own_stems & {*stems(fold(w))}) for w, near in zip(words, alike, strict=True)]
        return all(has) if all_of_them else any(has)

    def shares_a_phrase(self, hit: Hit) -> bool:
        """Two words such as "last day" tell what it is about, though neither does alone."""
        meaningful, said = set(content_words(self.asking.matter)), set(pairwise(words_of(hit.text)))
        return any(pair in said and meaningful.issuperset(pair) for pair in pairwise(words_of(self.asking.matter)))

    def most_on_topic(self, hits: Sequence[Hit]) -> list[Hit]:
        """Return those with the most of the topic's words. If none has any, those that are plainly about it."""
        shared = [
            sum(self.shares_a_word(hit, [word]) for word in self.topic) + self.shares_a_phrase(hit) for hit in hits
        ]
        if most := max(shared, default=0):
            return [hit for hit, count in zip(hits, shared, strict=True) if count > most / 2]
        return [hit for hit in hits if self.names or not self.topic or hit.cosine >= PLAINLY_ABOUT_IT]

    def _near(self, found: Search) -> Mask:
        near = found.fitting(asked=True)
        if self.asking.is_theirs or self.asking.of_her_words:
            near |= found.ranking.in_period | (found.scan.cosines >= _LOOSELY_ABOUT_IT)
            near |= found.scan.counts[: len(self.names)].any(axis=0)
        return near | answers_to(near & found.scan.marked(Mark.BY_USER), found) if self.asking.of_her_words else near

    def _said(self, found: Search, among: Mask, limit: int) -> list[Hit]:
        """Return statements, each once: a turn stands for the memories and facts that came from it."""
        if not (self.asking.of_her_words or found.question.speaker):
            among = among & (found.scan.marked(Mark.BY_USER) | (found.scan.chunks["speaker"] != 0))
        is_turn = found.of_kind(["turn"])
        hits = [*found.best(self.db, among & is_turn, limit), *found.best(self.db, among & ~is_turn, _MOST_FACTS)]
        hits = [hit for hit in hits if self.turn.id not in hit.turn_ids]
        turns = {hit.id for hit in hits if hit.kind == "turn"}
        hits = as_amended(self.db, [hit for hit in hits if hit.kind == "turn" or turns.isdisjoint(hit.turn_ids)])
        hits = [hit for hit in hits if hit.id not in self.known.overtaken]
        return excerpts_of(hits, found.question, self.meanings)

    def _about_them(self, hits: Sequence[Hit]) -> list[Hit]:
        """Keep what names somebody who is asked about, and what was said right after it."""
        if not self.names:
            return list(hits)
        called = {fold(word) for words in self.names for word in words}
        named = [hit for hit in hits if any(not called.isdisjoint({w, w[:-1]}) for w in words_of(hit.text))]
        if self.asking.kind == "total" and not self.people:
            return list(hits) if named else []
        kept = [hit for hit in hits if hit in named or any(self._goes_on_from(each, hit) for each in named)]
        if not named or self.asking.attributes or any(self.shares_a_word(hit, self.topic) for hit in kept):
            return kept
        # People seldom name whom they live with: "first fight, about the dishwasher".
        unnamed = [hit for hit in hits if not self.known.circle.named_in(hit.text)]
        return [hit for hit in unnamed if self.shares_a_word(hit, self.topic)][:2] or kept

    def _goes_on_from(self, named: Hit, hit: Hit) -> bool:
        follows = timedelta(0) <= hit.at - named.at <= _FOLLOWS_ON and not self.known.circle.named_in(hit.text)
        return follows and (not self.topic or self.shares_a_word(hit, self.topic) or bool(PRONOUN.search(hit.text)))

    def _occasions(self, found: Search) -> list[Hit]:
        """Return each time that they told of it, the latest first."""
        said = self._about_them(self._said(found, found.of_kind(["turn"]), _CANDIDATES_TO_COUNT))
        told = [hit for hit in said if self.shares_a_word(hit, self.topic, all_of_them=True)]
        if self.asking.kind == "last":
            told = [hit for hit in told if self._was_done(hit)]
            # To run out of tape is not to go running.
            bar = max((hit.cosine for hit in told), default=0.0) * _SHARE_OF_THE_CLOSEST
            told = [hit for hit in told if hit.cosine >= bar and not is_supposed(hit.text)]
        return sorted(told, key=lambda hit: hit.at, reverse=True)

    def _was_done(self, hit: Hit) -> bool:
        clauses = [each for each in re.split(r"[.,;!] ", hit.text) if stems_of(each) & stems_of(" ".join(self.topic))]
        return not (_NOT_DONE.search(hit.text) or NEGATION.search(" ".join(clauses) or hit.text))

    def _of_a_period(self, found: Search) -> list[Hit]:
        """Return what they told in those days, what was kept as a memory first."""
        chunks = found.scan.chunks
        within = found.ranking.in_period
        if not found.question.periods:
            since = min(self.turn.at.timestamp(), np.sort(chunks["at"])[-3:].min()) - _LATELY.total_seconds()
            within = chunks["at"] >= since
        said = self._said(found, within & found.of_kind(["turn"]) & (chunks["words"] > 1), _CANDIDATES_TO_COUNT)
        has_gist = (TurnRow.id.in_([hit.id for hit in said]), TurnRow.gist.is_not(None))
        kept = set(self.db.scalars(select(TurnRow.id).where(*has_gist)))
        people = self.known.circle.named_in
        ranked = sorted(said, key=lambda hit: (hit.id not in kept, not people(hit.text), -len(telling_words(hit.text))))
        return ranked[:_MOST_FACTS]


def names_asked(known: Known, people: Sequence[Person[FactRow]], relations: Sequence[str]) -> list[list[str]]:
    """Return the words for each person, and for the relations that nobody is known to have."""
    held = {person.relation for person in people}
    unheld = [word for relation in relations if relation not in held for word in words_for(relation)]
    return [*(known.circle.words_for(person) for person in people), *([unheld] if unheld else [])]
