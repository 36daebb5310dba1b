"""The one check on a draft: a sentence that states something about the user's life must be entailed by the evidence."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Literal

from novaberg_app import packs
from novaberg_app.answers.notes import NoteWriter
from novaberg_app.domain.evidence import Evidence
from novaberg_app.errors import VerifierUnavailable
from novaberg_app.llm.wording import Wording
from novaberg_app.nlp.addressing import as_you
from novaberg_app.nlp.life_readers import LifeReaders
from novaberg_app.nlp.yes_or_no import leading_answer
from novaberg_app.recall.terms import stems_of, telling_words
from novaberg_app.times import find_times

_WORDS = packs.Words("checking")
Verdict = Literal["no_statement", "answers", "supported", "invented", "person", "unknown"]

# In an answer about their life, a sentence is taken for a statement more readily than in talk.
_STATES_FROM, _STATES_IN_AN_ANSWER_FROM = 0.5, 0.25
_TRIED_ALONE, _TRIED_TOGETHER = 4, 4
_BORNE_OUT_FROM = {"entailed": 0.2, "neither": 0.7, "contradicted": 2.0}
_YOU = re.compile(rf"\b{_WORDS.you}\b", re.I)
_FRAGMENT_WORDS = 2
_BEARS_ON_IT_FROM = 0.12
_SURELY, _JOINTLY_FROM = 0.8, 0.65
_SAME_TIME, _MESSAGES_TOGETHER = timedelta(minutes=10), 3


@dataclass
class Check:
    """One for each reply. `look_up` finds the evidence that bears on a sentence, the closest first."""

    readers: LifeReaders
    notes: NoteWriter
    user_name: str
    look_up: Callable[[str], Sequence[Evidence]]
    question: str
    """The question about their life that the reply must answer, if there is one."""
    introduce: Callable[[str], str]
    """Puts before a text who the people in it are."""
    names_somebody: Callable[[str], bool]
    """In talk, a sentence can be about their life only if it says "you" or names somebody of theirs."""
    answering: Sequence[Evidence] = ()
    """The facts of which each holds a part of the answer."""
    sources: list[Evidence] = field(default_factory=list)
    _verdicts: dict[tuple[str, bool], Verdict] = field(default_factory=dict)

    def verdict_on(self, sentence: str, *, answers: bool = False) -> Verdict:
        """With `answers`, it is the sentence that has to answer the question."""
        key = (sentence.strip(" \n*-•").replace("’", "'"), answers)
        if key not in self._verdicts:
            try:
                self._verdicts[key] = self._judged(*key)
            except VerifierUnavailable:
                self._verdicts[key] = "invented"
        return self._verdicts[key]

    def was_told(self, sentence: str) -> bool:
        """Return whether the conversation or the evidence says so, whatever the sentence is about."""
        with suppress(VerifierUnavailable):
            return self._is_supported(sentence.strip(), as_answer=False)
        return False

    def _judged(self, sentence: str, answers: bool) -> Verdict:
        if not re.search(r"\w", sentence) or sentence.endswith("?"):
            return "no_statement"
        if not (self.question or _YOU.search(sentence) or self.names_somebody(sentence)):
            return "no_statement"
        does = self.readers.what_it_does(sentence)
        if does["unknown"] > _STATES_FROM:
            return "unknown"
        if self.question and (does["mine"] > _STATES_IN_AN_ANSWER_FROM or self._speaks_of_them_by_name(sentence)):
            return "person"
        # "Bergen." or "No." states nothing by itself, and does as an answer.
        said = leading_answer(sentence) if answers else None
        adds = answers and bool(stems_of(" ".join(telling_words(sentence))) - stems_of(self.question))
        states = adds or does["life"] >= (_STATES_IN_AN_ANSWER_FROM if self.question else _STATES_FROM)
        if answers and (states or said) and self._is_supported(sentence, as_answer=True):
            return "answers"
        if not (states or (said and not said.yes)):
            return "no_statement"
        return "supported" if self._is_supported(sentence, as_answer=False) else "invented"

    def _speaks_of_them_by_name(self, sentence: str) -> bool:
        name = re.escape(self.user_name.partition(" ")[0])
        return (
            re.search(
                rf"\b{name}(?: [A-ZÄÖÜ]\w+)?(?:'s\b|s [A-ZÄÖÜ]| (?!{_WORDS.after_a_name_in_a_list})[a-zäöü])", sentence
            )
            is not None
        )

    def _bears_out(self, premise: str, sentence: str) -> bool:
        asked = as_you(self.question, self.notes.language, self.notes.address)
        borne_out = self.readers.bears_out(premise, asked, sentence)
        if (said := leading_answer(sentence)) and not telling_words(said.rest):
            # "Yes, you do" says what the question does.
            decided = self.readers.verifier.supports(premise, asked).verdict
            return decided == ("entailed" if said.yes else "contradicted") and borne_out >= _BORNE_OUT_FROM["entailed"]
        if len(sentence.split()) <= _FRAGMENT_WORDS:
            return borne_out >= _BORNE_OUT_FROM["neither"] and stems_of(sentence) <= stems_of(premise)
        # The reader sees whether it answers, and knows chat. On a whole sentence the verifier has the last word.
        return borne_out >= _BORNE_OUT_FROM[self.readers.verifier.supports(premise, sentence).verdict]

    def _is_supported(self, sentence: str, *, as_answer: bool) -> bool:
        found = self.look_up(sentence)
        ways = self._bearing_out(found, sentence) if as_answer else self._entailing(found, sentence)
        together = next((each for each in ways if not self._is_overtaken(each, found, sentence)), ())
        self.sources += together
        return bool(together)

    def _entailing(self, found: Sequence[Evidence], sentence: str) -> Iterator[Sequence[Evidence]]:
        entails = self.readers.verifier.entails
        return (each for each in _ways_to_support(found) if entails(self._premise(each, sentence), sentence))

    def _bearing_out(self, found: Sequence[Evidence], sentence: str) -> Iterator[Sequence[Evidence]]:
        """People tell one thing in several messages. Read together, these bear out more, and show what goes wrong."""
        asked = as_you(self.question, self.notes.language, self.notes.address)
        for together in self._ways_to_answer(found, sentence):
            passage = _told_at_the_same_time(together[0], found)
            if len(passage) > 1:
                premise = self._premise(passage, sentence)
                support = self.readers.verifier.supports(premise, sentence)
                if support.contradicted >= _SURELY:
                    continue
                if support.entailed >= _SURELY and self.readers.bears_out(premise, asked, sentence) >= _JOINTLY_FROM:
                    yield passage
            if self._bears_out(self._premise(together, sentence), sentence):
                yield together

    def _ways_to_answer(self, found: Sequence[Evidence], sentence: str) -> Iterator[Sequence[Evidence]]:
        """Only what bears on the question is read together: among other facts, one's job passes for another's."""
        for each in found[:_TRIED_ALONE]:
            is_told = each.source in ("fact", "memory", "turn")
            if not is_told or self.readers.answers(self.introduce(each.text), self.question) >= _BEARS_ON_IT_FROM:
                yield [each]
        if len(self.answering) > 1:
            yield self.answering
        facts = (each for each in found if each.source == "fact" and not each.outdated)
        spelled_out = [each for each in facts if stems_of(" ".join(telling_words(each.text))) <= stems_of(sentence)]
        if len(spelled_out) > 1:
            yield spelled_out

    def _is_overtaken(self, together: Sequence[Evidence], found: Sequence[Evidence], sentence: str) -> bool:
        """Return whether it rests on something that has changed, and goes against what holds now."""
        if not any(each.outdated for each in together):
            return False
        since = min(each.date for each in together)
        holding = [each for each in found if not each.outdated and each.date >= since and each.source != "reply"][
            :_TRIED_ALONE
        ]
        is_history = any(each.source == "fact" for each in together)
        return is_history or any(
            self.readers.verifier.supports(self._premise([each], sentence), sentence).verdict == "contradicted"
            for each in holding
        )

    def _premise(self, together: Sequence[Evidence], sentence: str) -> str:
        """The verifier takes "I" and "you" for two people, so the evidence is put in the sentence's person."""
        notes, words = self.notes, Wording(self.notes.language)
        names_a_day = bool(find_times(sentence, notes.now, notes.zone, notes.language))
        parts = []
        for evidence in together:
            text = notes.said_to_them(replace(evidence, text=self.introduce(evidence.text)))
            text = f"{evidence.speaker}: {text}" if evidence.speaker else text
            text += "." * (len(together) > 1 and text[-1:].isalnum())
            parts.append(
                f"{words.day(evidence.date, notes.zone)}: {text}" if names_a_day and len(together) == 1 else text
            )
        return " ".join(dict.fromkeys(parts))


def _told_at_the_same_time(evidence: Evidence, found: Sequence[Evidence]) -> list[Evidence]:
    told = (each for source in ("turn", "memory") for each in found if each.source == source and not each.outdated)
    close = [each for each in told if abs(each.date - evidence.date) <= _SAME_TIME][:_MESSAGES_TOGETHER]
    return [] if evidence.outdated else sorted(close, key=lambda each: each.date)


def _ways_to_support(found: Sequence[Evidence]) -> Iterator[Sequence[Evidence]]:
    yield from ([each] for each in found[:_TRIED_ALONE])
    holding = [each for each in found if not each.outdated and each.source in ("fact", "memory")][:_TRIED_TOGETHER]
    if len(holding) > 1:
        yield holding
