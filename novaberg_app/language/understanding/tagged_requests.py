"""The one reader of requests: runs the tagger over the user's own words, and gives intents and requests."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from novaberg_app import packs
from novaberg_app.language.requests import MessageContext, Request
from novaberg_app.language.requests.completion import completed
from novaberg_app.language.requests.own_words import QUOTED, is_reported_at, own_sentences
from novaberg_app.language.requests.timing import combined
from novaberg_app.language.requests.verbs import OPENER, commands_in
from novaberg_app.language.understanding.decision import LIKELY
from novaberg_app.language.understanding.intent_requests import requests_of
from novaberg_app.language.understanding.intents import (
    AddItems,
    AddNote,
    AddTodos,
    GiveDetails,
    Intent,
)
from novaberg_app.language.understanding.kinds import KINDS, Kind, kind_of
from novaberg_app.language.understanding.spans import intent_of, with_its_subject, with_one_title_each
from novaberg_app.nlp.patterns import (
    SOFTENER,
    drop,
    is_only,
    split_items,
    tidy,
)
from novaberg_app.nlp.tagger import Stretch, Tagger

_WORDS = packs.Words("proposals")
_COURTESY = f"{_WORDS.courtesy}|{_WORDS.short_greeting}(?=!)"
_NO_TALK = f"{OPENER}|{SOFTENER}|{_COURTESY}|{_WORDS.hesitation}"
_DICTATION = re.compile(r"([^:\n]{3,80})(?::(?![\d/])|\n)\s*(?=\S)")
_LONGEST_TALK = 500
_START_OF_A_DICTATION = 60


@dataclass(frozen=True)
class Tagged:
    """One request as the tagger has it. `start` and `end` count characters."""

    intent: Intent
    requests: Sequence[Request]
    chances: Mapping[str, float]
    start: int
    end: int
    is_command: bool
    """Its clause is worded as a command of that kind."""
    is_reported: bool
    """It follows "she wrote:" or "translate this:", and may be somebody else's."""

    @property
    def kind(self) -> Kind:
        return kind_of(self.requests[0]) if self.requests else "rename"

    @property
    def chance(self) -> float:
        """Doubt between a reminder and an appointment is no doubt that something is to go into the calendar."""
        return sum(self.chances[label] for label in {*KINDS[self.kind].labels, self.intent.label})

    @property
    def details(self) -> GiveDetails | None:
        values = {name: getattr(self.intent, name) for name in GiveDetails.slots() if hasattr(self.intent, name)}
        return GiveDetails(self.intent.said, **values) if any(values.values()) else None


def tagged_in(text: str, before: str, tagger: Tagger, context: MessageContext) -> tuple[list[Tagged], str]:
    """Return the likeliest requests, and what else the message says."""
    text = unicodedata.normalize("NFC", text).replace("\r\n", "\n").strip()
    if dictated := _dictated(text, before, tagger, context):
        return [dictated], ""
    found = _in_own_words(text, before, tagger, context)
    likely = [each for each in found if each.chance >= LIKELY or each.is_command] or found
    return likely, _talk_beside(text, likely)


def _dictated(text: str, before: str, tagger: Tagger, context: MessageContext) -> Tagged | None:
    """After "note this:" all the rest is the note, however long it is and whatever it says. So are a list's lines."""
    head = _DICTATION.match(text)
    if head is None:
        return None
    rest = text[head.end() :]
    opening = re.split(r"\n|(?<=[.!?]) ", rest[:_START_OF_A_DICTATION].lstrip("-*• "))[0]

    def read(words: str) -> Tagged | None:
        first = next(iter(_in_own_words(words, before, tagger, context)), None)
        return first if first and first.chance >= LIKELY and first.start < len(head[1]) <= first.end + 1 else None

    first = read(f"{head[1]}: {opening}")
    # A note may well open with "delete" or "move".
    if (first is None or KINDS[first.kind].effect != "create") and (alone := read(head[1])) and alone.is_command:
        first = alone
    match first and first.intent:
        case AddNote() as note if first and not (note.text and note.text.partition(":")[0].strip() in head[1]):
            note = replace(note, title=note.title if note.title in head[1] else "", text=rest)
            return replace(first, intent=note, requests=requests_of(note, context))
        case AddItems() | AddTodos() if first and ("\n" in rest or len(rest) > _LONGEST_TALK):
            return replace(first, requests=[replace(each, items=split_items(rest)) for each in first.requests])
    return None


def _in_own_words(text: str, before: str, tagger: Tagger, context: MessageContext) -> list[Tagged]:
    """Nothing that is quoted, reported or deep in a pasted text is a request."""
    own = own_sentences(text)
    text = text[: text.rfind(own[-1], 0, 2500) + len(own[-1])] if own else ""
    quoted = [found.span() for found in QUOTED.finditer(text)]
    stretches = with_one_title_each(tagger.tag(text, before))
    commands = list(commands_in(text)) if stretches else []
    # In "she has a scarf, remove that", the words without a span belong to the request that has one.
    spelled_out = {each.intent for each in stretches if each.spans}
    found: list[Tagged] = []
    for stretch in (each for each in stretches if each.spans or each.intent not in spelled_out):
        is_a_greeting = is_only(_COURTESY, text[stretch.start : stretch.end + 1])
        if is_a_greeting or any(start <= stretch.start + 1 and stretch.end <= end + 1 for start, end in quoted):
            continue
        since = found[-1].end if found else 0
        talk = tidy(text[since : stretch.start])
        near = (each for each in commands if since - 1 <= each.start < stretch.end and stretch.start < each.end)
        command = next((each for each in near if stretch.intent in each.labels), None)
        intent = intent_of(stretch, text, context)
        intent = with_its_subject(intent, command.rest, context) if command else intent
        requests = [
            _after_talk(_with_what_still_holds(each, stretch, text, context), talk, context)
            for each in requests_of(intent, context)
        ]
        is_reported = not command and is_reported_at(text, stretch.start)
        found.append(Tagged(intent, requests, stretch.chances, stretch.start, stretch.end, bool(command), is_reported))
    return found


def _after_talk(request: Request, talk: str, context: MessageContext) -> Request:
    """Fill in what "put that in my calendar" leaves to the words before it."""
    if is_only(_NO_TALK, talk):
        return request
    request = replace(request, context=talk)
    is_an_event = (request.verb, request.store) == ("create", "timeline")
    return completed(request, talk, context) if is_an_event and not (request.title and request.when) else request


def _with_what_still_holds(request: Request, stretch: Stretch, text: str, context: MessageContext) -> Request:
    """ "Tomorrow at 3, no, 4" takes back the hour alone, and "tomorrow at 3, no, Friday" the day."""
    dropped = " ".join(text[span.start : span.end] for span in stretch.spans if span.name == "dropped")
    new, old = request.when, next(iter(context.times(dropped)), None) if dropped else None
    if not (new and old) or old.rrule or new.rrule:
        return request
    if "day" in new.open and "day" not in old.open:
        return replace(request, when=combined(old, new))
    lacks_the_hour = isinstance(old.value, datetime) and not isinstance(new.value, datetime) and not new.usual_time
    return replace(request, when=combined(new, old)) if lacks_the_hour else request


def _talk_beside(text: str, tagged: Sequence[Tagged]) -> str:
    """Return what else the message says. Courtesies, or one word alone, need no reply."""
    for each in reversed(tagged):
        text = f"{text[: each.start]} {text[each.end :]}"
    words = drop(_NO_TALK, text[:_LONGEST_TALK]).split()
    return text[:_LONGEST_TALK].strip() if sum(any(map(str.isalpha, word)) for word in words) > 1 else ""
