"""Dated events in plain talk: "I have the dentist on Thursday at 2"."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from novaberg_app import packs
from novaberg_app.domain.sentences import sentence_spans
from novaberg_app.language.requests.request import MessageContext
from novaberg_app.language.requests.titles import event_title
from novaberg_app.language.requests.verbs import OPENER
from novaberg_app.nlp.patterns import as_title, drop, drop_leading, has, rx, starts, tidy, without_times
from novaberg_app.times import TimePhrase, find_times

_LONGEST_SENTENCE = 300
_LONGEST_TITLE_WORDS = 7
_CLAUSE_END = (
    r"(?<!\d)[,;](?! (?:den|the|at|um) \d| \d)|, (?=[^\W\d]+ [^\W\d])| [–—-] (?!\d)| (?:"
    rf"{packs.words('requests_mentions.clause_end')}) "
)
_UNSURE = packs.words("requests_mentions.unsure")
_FILLER = packs.words("requests_mentions.filler")
_EVENT_WORDS = packs.words("requests_mentions.event_words")
# Each gives the words of the title. Only those that say "I have" or "I must" count for any title with an hour.
_HAVING = (
    r"(?:i|we)(?:'ve| have)?(?: got| have|'ll have| will have|'m having| am having|'re having|"
    r" are having) (?!to\b|been\b)(?P<title>.+)",
    r"(?:i've|we've|got|have) (?P<title>(?:an?|my|the) .+)",
    r"(?:i|we)(?:'m| am|'re| are|'ll be| will be| have to| need to| must)? (?:going|go|off|heading|be) (?:to|"
    r"at) (?P<title>(?:an?|my|the|\w+'s) .+)",
    r"(?:i|we)(?:'m| am|'re| are|'ll be| will be| have to| need to)? (?:seeing|see) (?P<title>(?:an?|my|the|dr) .+)",
    r"(?:i|we)(?:'m| am|'re| are|'ll| will|'ll be)? (?P<title>(?:meet|fly|visit|see)(?:ing)? (?!you\b).+)",
    r"(?:ich habe?|habe? ich|wir haben|haben wir|hab) (?P<title>.+)",
    r"(?:ich (?:muss|gehe?|bin|fahre?)|(?:muss|gehe?|bin|fahre?) ich|wir (?:müssen|gehen|sind)|(?:müssen|gehen|"
    r"sind) wir) "
    r"(?:zu[mr]|beim|ins|zu eine[mr]|auf (?:eine[mr]?|die|der)) (?P<title>.+?)(?: gehen| fahren| eingeladen)?",
)
_BEING = (
    rf"(?:{packs.words('requests_mentions.there_is')}) (?P<title>.+?)(?: statt| an)?",
    rf"(?P<title>.+?)(?:{packs.words('requests_mentions.takes_place')}|'s)(?: due| fällig)?",
    rf"(?P<title>(?:my|our|meine?|unsere?) \S+ (?:{packs.words('requests_mentions.comes_for')}) .+)",
    r"(?P<title>(?:(?!(?:i|ich|you|du|we|wir|is|ist|was|war|me|mich|mir)\b)\S+(?: |$)){1,4})",
)
_GERMAN_VERBS = {"treffe": "treffen", "besuche": "besuchen", "fliege": "fliegen", "fahre": "fahren"}
_NO_EVENT = packs.words("requests_mentions.no_event")
_SOMEONE_ELSES = packs.words("requests_mentions.someone_elses")


@dataclass(frozen=True)
class Mention:
    """`firm` if it is said as a fact of the speaker's own life, and with its day."""

    title: str
    when: TimePhrase
    firm: bool


def find_mentions(text: str, context: MessageContext) -> Iterator[Mention]:
    for start, end in sentence_spans(text):
        sentence = text[start:end].strip()
        if len(sentence) > _LONGEST_SENTENCE or not context.times(sentence):
            continue
        doubtful = has(packs.words("requests_mentions.doubtful"), sentence)
        clauses = rx(_CLAUSE_END).split(sentence)
        for index, clause in enumerate(clauses):
            phrases = find_times(clause, context.at, context.zone, context.language)
            if not phrases or phrases[0].value is None:
                continue
            asks = sentence.endswith("?") and index == len(clauses) - 1
            title, framed = _title(without_times(clause, phrases), phrases[0])
            if not title and index:
                title, framed = _title(tidy(clauses[index - 1]), phrases[0])[0], False
            settled = len(phrases) == 1 and phrases[0].open <= {"am_pm", "hour", "week"}
            yield Mention(title, phrases[0], framed and settled and not (doubtful or asks or has(_UNSURE, clause)))


def stated_title(text: str) -> str:
    """Return the event in "that I have the dentist" or "dass ich zum Zahnarzt muss"."""
    text = drop_leading(packs.words("requests_mentions.that"), text)
    text = rx(r"^ich (.+) (habe?|muss|gehe?|bin|treffe)$").sub(r"ich \2 \1", text)
    return _birthday(text) or _framed(text, _HAVING) or _framed(text, _BEING[:2]) or event_title(text)


def _birthday(text: str) -> str:
    found = rx(r"hat (.+) geburtstag|(.+) (?:hat geburtstag|geburtstag hat)").fullmatch(text)
    return f"Geburtstag {event_title(found[1] or found[2])}" if found else ""


def _framed(text: str, frames: tuple[str, ...]) -> str:
    found = next((found for frame in frames if (found := rx(frame).fullmatch(text))), None)
    return event_title(found["title"]) if found else ""


def _title(clause: str, when: TimePhrase) -> tuple[str, bool]:
    clause = drop(_FILLER, drop_leading(OPENER, tidy(rx(r"[^\w\s.,:&/+\x27’-]").sub("", clause))))
    if birthday := _birthday(clause):
        return birthday, True
    verbs = "|".join(_GERMAN_VERBS)
    if going := rx(rf"(?:(?:ich|wir) ({verbs})n?|({verbs})n? (?:ich|wir))(?: mich| uns)? (.+)").fullmatch(clause):
        title = as_title(f"{going[3]} {_GERMAN_VERBS[(going[1] or going[2]).lower()]}")
        return title, isinstance(when.value, datetime) or (going[1] or going[2]).lower() == "fliege"
    having = _framed(clause, _HAVING)
    title = having or _framed(clause, _BEING)
    if not title or len(title.split()) > _LONGEST_TITLE_WORDS or has(_NO_EVENT, title):
        nameless = has(packs.words("requests_mentions.appointment"), clause) and not title
        return (as_title(rx("appointment|termin").findall(clause)[0]), True) if nameless else ("", False)
    known = has(_EVENT_WORDS, title) or starts("fly|flying", title)
    firm = known or (bool(having) and isinstance(when.value, datetime))
    return title, firm and not has(_SOMEONE_ELSES, title)
