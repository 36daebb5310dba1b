"""Tells apart, in Nova's own words, an offer to act, a promise to act and a claim of having acted."""

import re
from dataclasses import dataclass
from typing import Literal

from novaberg_app import packs
from novaberg_app.domain.sentences import sentence_spans
from novaberg_app.times.spelling import fold

_WORDS = packs.Words("acts")
Kind = Literal["offer", "promise", "claim"]
Topic = Literal["reminder", "calendar", "notes", "unnamed"]

_QUOTED = re.compile(r"```.*?```|[\"„“][^\"„“”\n]{25,}[\"“”]", re.DOTALL)
_TOPICS: dict[Topic, re.Pattern[str]] = {
    "reminder": re.compile(_WORDS.topics_reminder),
    "calendar": re.compile(rf"\b{_WORDS.topics_calendar}\b|{_WORDS.entering_apart}"),
    "notes": re.compile(rf"\b{_WORDS.topics_notes}\b"),
}
_ADVERBS = f"(?:{_WORDS.adverb} )*"
_OFFER = re.compile(_WORDS.offer)
_CONDITION = re.compile(_WORDS.condition)
_PROMISE = re.compile(packs.words("acts.promise", adverbs=_ADVERBS))
_CLAIM = re.compile(packs.words("acts.claim", adverbs=_ADVERBS))
# With no store named, only these verbs are about one: "I've added it", but not "I've made it clear".
_PLAINLY_STORED = re.compile(_WORDS.plainly_stored)
_DENIED = re.compile(rf"\b{_WORDS.denied}\b|{_WORDS.contracted_not}")
_HARMLESS_DENIAL = re.compile(_WORDS.harmless_denial)
_NOT_HER_DEED = re.compile(rf"{_WORDS.their_deed}|\b{_WORDS.regret_or_condition}\b|\b{_WORDS.presenting}\b")


@dataclass(frozen=True)
class Act:
    """One sentence of Nova's, with its place in her text."""

    kind: Kind
    topic: Topic
    text: str
    start: int
    end: int


def without_quotations(text: str) -> str:
    """Return the text with code and long quotations blanked out. Every other character keeps its place."""
    return _QUOTED.sub(lambda quoted: " " * len(quoted[0]), text)


def find_acts(text: str) -> list[Act]:
    """Only acts on the calendar, reminders and notes count: "I'll be here for you" is none."""
    own_words = without_quotations(text)
    acts = []
    for start, end in sentence_spans(own_words):
        sentence = _plain(own_words[start:end])
        topic = topic_of(sentence)
        if (topic != "unnamed" or _PLAINLY_STORED.search(sentence)) and (kind := _kind(sentence)):
            acts.append(Act(kind, topic, text[start:end].strip(), start, end))
    return acts


def topic_of(sentence: str) -> Topic:
    plain = _plain(sentence)
    return next((topic for topic, pattern in _TOPICS.items() if pattern.search(plain)), "unnamed")


def _plain(sentence: str) -> str:
    return " ".join(fold(sentence[:600]).replace("*", "").split())


def _kind(sentence: str) -> Kind | None:
    if _CLAIM.search(sentence) and any(
        _claims(clause) for clause in re.split(f"; | - |, {_WORDS.between_clauses} ", sentence)
    ):
        return "claim"
    if _DENIED.search(_HARMLESS_DENIAL.sub("", sentence)):
        return None
    if re.match(rf"\W*{_WORDS.question_word}\b.*\?", sentence):
        return None
    if _OFFER.search(sentence) and not re.search(_WORDS.telling_again, sentence):
        return "offer"
    if _PROMISE.search(sentence) and not re.search(_WORDS.about_to_tell_again, sentence):
        return "offer" if _CONDITION.search(sentence) or sentence.endswith("?") else "promise"
    return None


def _claims(clause: str) -> bool:
    claim = _CLAIM.search(clause)
    if claim is None:
        return False
    said = clause[: claim.end()]
    in_first_person = re.match(_WORDS.first_person, claim[0]) is not None
    if not in_first_person and (clause.endswith("?") or _NOT_HER_DEED.search(said)):
        return False
    if re.search(rf"\b{_WORDS.before_no_claim} $", clause[: claim.start()]) or re.fullmatch(
        rf"\W*{_WORDS.bare_order}", said
    ):
        return False
    if re.fullmatch(_WORDS.bare_noted, said) and not re.match(rf" {_WORDS.after_noted}\b", clause[claim.end() :]):
        return _claims(clause[claim.end() :].lstrip(",.!: "))
    return not _DENIED.search(_HARMLESS_DENIAL.sub("", said))
