"""Tells apart, in Nova's own words, an offer to act, a promise to act and a claim of having acted."""

import re
from dataclasses import dataclass
from typing import Literal

from novaberg_app import packs
from novaberg_app.domain.sentences import sentence_spans
from novaberg_app.times.spelling import fold

Kind = Literal["offer", "promise", "claim"]
Topic = Literal["reminder", "calendar", "notes", "unnamed"]

_QUOTED = re.compile(r"```.*?```|[\"„“][^\"„“”\n]{25,}[\"“”]", re.DOTALL)
_TOPICS: dict[Topic, re.Pattern[str]] = {
    "reminder": re.compile(packs.words("acts.topics_reminder")),
    "calendar": re.compile(rf"\b(?:{packs.words('acts.topics_calendar')})\b|\btrage?\b.*\bein\b"),
    "notes": re.compile(rf"\b(?:{packs.words('acts.topics_notes')})\b"),
}
_DO = (
    r"add|put|set|create|make|schedule|book|save|note|write|jot|enter|mark|log|record|remind|pencil|block|pop|"
    r"move|reschedule|delete|remove|cancel|update|change|ping|nudge|notify|alert|wake|send|give|check|start"
)
_DONE = (
    r"added|put|set|created|made|scheduled|booked|saved|noted|written|wrote|jotted|entered|marked|logged|recorded|"
    r"pencill?ed|blocked|moved|rescheduled|deleted|removed|cancell?ed|updated|changed|cleared|crossed|ticked|stored|"
    r"erased|renamed|taken|placed|included"
)
_GERMAN_DONE = packs.words("acts.german_done", "de")
_GERMAN_DO = packs.words("acts.german_do", "de")
_ADVERBS = (
    r"(?:(?:just|now|also|already|successfully|definitely|certainly|gladly|happily|then|quickly|"
    r"gone ahead and|go ahead and|went ahead and|make sure to|make sure i|be sure to|remember to) )*"
)
_STORE = r"(?:calendar|schedule|agenda|diary|timeline|reminders|notes|(?:[\w-]+ ){0,2}list)"
_GERMAN_STORE = rf"(?:{packs.words('acts.german_store', 'de')})"
_OFFER = re.compile(packs.words("acts.offer", do=_DO, german_do=_GERMAN_DO))
_CONDITION = re.compile(packs.words("acts.condition"))
_PROMISE = re.compile(packs.words("acts.promise", adverbs=_ADVERBS, do=_DO, german_do=_GERMAN_DO))
_CLAIM = re.compile(
    packs.words(
        "acts.claim", adverbs=_ADVERBS, done=_DONE, store=_STORE, german_done=_GERMAN_DONE, german_store=_GERMAN_STORE
    )
)
# With no store named, only these verbs are about one: "I've added it", but not "I've made it clear".
_PLAINLY_STORED = re.compile(packs.words("acts.plainly_stored"))
_DENIED = re.compile(rf"\b(?:{packs.words('acts.denied')})\b|n't\b")
_HARMLESS_DENIAL = re.compile(packs.words("acts.harmless_denial"))
_NOT_HER_DEED = re.compile(
    rf"{packs.words('acts.their_deed')}|\b(?:{packs.words('acts.regret_or_condition')})\b|\b(?:"
    rf"{packs.words('acts.presenting')})\b"
)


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
        _claims(clause) for clause in re.split(r"; | - |, (?:but|aber|and|und) ", sentence)
    ):
        return "claim"
    if _DENIED.search(_HARMLESS_DENIAL.sub("", sentence)):
        return None
    if re.match(r"\W*(?:when|what|which|how(?! about)|wann|was|woran|wie|welche\w*)\b.*\?", sentence):
        return None
    if _OFFER.search(sentence) and "remind you that" not in sentence:
        return "offer"
    if _PROMISE.search(sentence) and "let me remind you" not in sentence:
        return "offer" if _CONDITION.search(sentence) or sentence.endswith("?") else "promise"
    return None


def _claims(clause: str) -> bool:
    claim = _CLAIM.search(clause)
    if claim is None:
        return False
    said = clause[: claim.end()]
    in_first_person = re.match(r"i\b|ich hab|habe? ich", claim[0]) is not None
    if not in_first_person and (clause.endswith("?") or _NOT_HER_DEED.search(said)):
        return False
    if re.search(r"\b(?:have|had|should|shall|can|if) $", clause[: claim.start()]) or re.fullmatch(
        r"\W*(?:set|put)", said
    ):
        return False
    if re.fullmatch(r"\W*(?:\w+\W+)?noted", said) and not re.match(
        r" (?:it|that|down|in|on|for)\b", clause[claim.end() :]
    ):
        return _claims(clause[claim.end() :].lstrip(",.!: "))
    return not _DENIED.search(_HARMLESS_DENIAL.sub("", said))
