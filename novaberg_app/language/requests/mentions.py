"""Dated events in plain talk: "I have the dentist on Thursday at 2"."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from novaberg_app import packs
from novaberg_app.domain.sentences import sentence_spans
from novaberg_app.language.requests.request import MessageContext
from novaberg_app.language.requests.titles import event_title
from novaberg_app.language.requests.verbs import OPENER
from novaberg_app.nlp.patterns import as_title, captured, drop, drop_leading, has, rx, starts, tidy, without_times
from novaberg_app.times import TimePhrase, find_times

_WORDS = packs.Words("requests_mentions")
_LONGEST_SENTENCE = 300
_LONGEST_TITLE_WORDS = 7
_CLAUSE_END = (
    rf"(?<!\d)[,;](?! {_WORDS.before_a_number} \d| \d)|, (?=[^\W\d]+ [^\W\d])| [–—-] (?!\d)|"
    rf" {_WORDS.clause_end} "
)
# Each gives the words of the title. Only those that say "I have" or "I must" count for any title with an hour.
_HAVING = packs.alternatives("requests_mentions.having")
_BEING = (
    f"{_WORDS.there_is} (?P<title>.+?)(?: {_WORDS.after_there_is})?",
    f"(?P<title>.+?)(?:{_WORDS.takes_place}|'s)(?: {_WORDS.due})?",
    rf"(?P<title>{_WORDS.my} \S+ {_WORDS.comes_for} .+)",
    rf"(?P<title>(?:(?!{_WORDS.not_in_a_bare_title}\b)\S+(?: |$)){{1,4}})",
)
_GERMAN_VERBS = packs.meanings("requests_going")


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
        doubtful = has(_WORDS.doubtful, sentence)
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
            yield Mention(
                title, phrases[0], framed and settled and not (doubtful or asks or has(_WORDS.unsure, clause))
            )


def _birthday(text: str) -> str:
    found = rx(_WORDS.has_birthday).fullmatch(text)
    return packs.Texts("de").say("names.birthday", name=event_title(captured(found))) if found else ""


def _framed(text: str, frames: tuple[str, ...]) -> str:
    found = next((found for frame in frames if (found := rx(frame).fullmatch(text))), None)
    return event_title(found["title"]) if found else ""


def _title(clause: str, when: TimePhrase) -> tuple[str, bool]:
    clause = drop(_WORDS.filler, drop_leading(OPENER, tidy(rx(r"[^\w\s.,:&/+\x27’-]").sub("", clause))))
    if birthday := _birthday(clause):
        return birthday, True
    verbs = "|".join(_GERMAN_VERBS)
    if going := rx(packs.words("requests_mentions.going", verbs=verbs)).fullmatch(clause):
        verb = captured(going).lower()
        is_firm = isinstance(when.value, datetime) or has(_WORDS.going_far, verb)
        return as_title(f"{going[3]} {_GERMAN_VERBS[verb]}"), is_firm
    having = _framed(clause, _HAVING)
    title = having or _framed(clause, _BEING)
    if not title or len(title.split()) > _LONGEST_TITLE_WORDS or has(_WORDS.no_event, title):
        nameless = has(_WORDS.appointment, clause) and not title
        return (as_title(rx(_WORDS.bare_appointment).findall(clause)[0]), True) if nameless else ("", False)
    known = has(_WORDS.event_words, title) or starts(_WORDS.flying, title)
    firm = known or (bool(having) and isinstance(when.value, datetime))
    return title, firm and not has(_WORDS.someone_elses, title)
