"""The one check on a draft: a sentence that states something about the user's life must be entailed by the evidence."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Literal

from novaberg_app import packs
from novaberg_app.answers.candidates import PERHAPS_ANSWERS, holds_the_answer
from novaberg_app.answers.notes import NoteWriter
from novaberg_app.domain.evidence import Evidence
from novaberg_app.errors import VerifierUnavailable
from novaberg_app.llm.wording import Wording
from novaberg_app.nlp.addressing import as_you
from novaberg_app.nlp.life_readers import LifeReaders
from novaberg_app.nlp.life_readers.features import shortened
from novaberg_app.nlp.yes_or_no import leading_answer
from novaberg_app.recall.terms import stems_of, telling_words
from novaberg_app.times import find_times

_WORDS = packs.Words("checking")
Verdict = Literal["no_statement", "answers", "supported", "invented", "person", "unknown"]

# In an answer about their life, a sentence is taken for a statement more readily than in talk.
_STATES_FROM, _STATES_IN_AN_ANSWER_FROM = 0.5, 0.25
_TRIED_ALONE, _TRIED_TOGETHER = 3, 3
# How sure the tuned layers must be, by the published model's verdict.
_TRUE_FROM = {"entailed": 0.65, "neither": 0.95, "contradicted": 2.0}
_ANSWERS_FROM, _DENIED_BELOW, _FRAGMENT_FROM = 0.35, 0.5, 0.85
_FRAGMENT_WORDS, _LONGEST_CHAT = 3, 400
_SAME_TIME, _MESSAGES_AROUND = timedelta(minutes=10), 2
_THEIR_OWN = ("fact", "memory", "turn")
_YOU = re.compile(rf"\b{_WORDS.you}\b", re.I)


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
            ways = _ways_to_support(self.look_up(sentence), ())
            return any(self.readers.verifier.entails(self._premise(each, sentence), sentence) for each in ways)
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
        claims = states or (said and not said.yes)
        if not (claims or said):
            return "no_statement"
        return self._support_for(sentence, as_answer=answers) or ("invented" if claims else "no_statement")

    def _speaks_of_them_by_name(self, sentence: str) -> bool:
        name = re.escape(self.user_name.partition(" ")[0])
        return (
            re.search(
                rf"\b{name}(?: [A-ZÄÖÜ]\w+)?(?:'s\b|s [A-ZÄÖÜ]| (?!{_WORDS.after_a_name_in_a_list})[a-zäöü])", sentence
            )
            is not None
        )

    def _support_for(self, sentence: str, *, as_answer: bool) -> Verdict | None:
        """Return how the evidence bears the sentence out, if it does, and note that evidence as a source."""
        asked = as_you(shortened(self.question), self.notes.language, self.notes.address) if as_answer else ""
        found = self.look_up(sentence)
        for together in _ways_to_support(found, self.answering if as_answer else ()):
            premise = self._premise(together, sentence)
            judgement = self.readers.verifier.judge(premise, asked, sentence)
            if self._is_true(together, premise, sentence, judgement.true) and not (
                self._is_overtaken(together, found, sentence) or self._is_denied(together, found, asked, sentence)
            ):
                self.sources += together
                answers = as_answer and judgement.answers >= _ANSWERS_FROM and self._may_hold_the_answer(together)
                return "answers" if answers else "supported"
        return None

    def _may_hold_the_answer(self, together: Sequence[Evidence]) -> bool:
        """A true sentence about the brother reads much like an answer about the father. Its evidence does not."""
        told = " ".join(self.introduce(each.text) for each in together)
        return holds_the_answer(self.readers, told, self.question) >= PERHAPS_ANSWERS

    def _is_true(self, together: Sequence[Evidence], premise: str, sentence: str, tuned: float) -> bool:
        """The tuned layers know only the user's own short messages. The published model cannot judge a fragment."""
        verifier = self.readers.verifier
        if any(len(each.text) > _LONGEST_CHAT or each.source == "note" or each.speaker for each in together):
            return verifier.entails(premise, sentence)
        if len(sentence.split()) <= _FRAGMENT_WORDS and tuned >= _FRAGMENT_FROM:
            return True
        return tuned >= _TRUE_FROM["entailed"] and tuned >= _TRUE_FROM[verifier.supports(premise, sentence).verdict]

    def _is_denied(self, together: Sequence[Evidence], found: Sequence[Evidence], asked: str, sentence: str) -> bool:
        """Return whether it fails beside what was told at the same time. One part of that may mislead."""
        turns = (each for each in found if each.source == "turn" and not each.outdated and each not in together)
        around = [each for each in turns if abs(each.date - together[0].date) <= _SAME_TIME][:_MESSAGES_AROUND]
        if not around or together[0].source not in _THEIR_OWN:
            return False
        premise = self._premise(sorted([*together, *around], key=lambda each: each.date), sentence)
        return self.readers.verifier.judge(premise, asked, sentence).true < _DENIED_BELOW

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


def _ways_to_support(found: Sequence[Evidence], answering: Sequence[Evidence]) -> Iterator[Sequence[Evidence]]:
    """People tell one thing in several messages, and a reply may join two facts. Among them, another's "I" is lost."""
    yield from ([each] for each in found[:_TRIED_ALONE])
    own = [each for each in found if each.source in _THEIR_OWN and not (each.outdated or each.speaker)]
    for together in (own[:_TRIED_TOGETHER], answering):
        if len(together) > 1:
            yield sorted(together, key=lambda each: each.date)
