"""The tagger's reading of a message: the user's own requests, as intents and requests."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from novaberg_app import packs
from novaberg_app.language.requests import MessageContext, Request
from novaberg_app.language.requests.events import combined
from novaberg_app.language.requests.message import COURTESY, QUOTED, own_sentences
from novaberg_app.language.requests.verbs import OPENER
from novaberg_app.language.understanding.intent_requests import requests_of
from novaberg_app.language.understanding.intents import GiveDetails, Intent
from novaberg_app.language.understanding.kinds import KINDS, Kind, kind_of
from novaberg_app.language.understanding.spans import intent_of
from novaberg_app.nlp.patterns import SOFTENER, drop, is_only
from novaberg_app.nlp.tagger import Tagger

_WORDS = packs.Words("proposals")
_LONGEST_TALK = 500


@dataclass(frozen=True)
class Tagged:
    """One request as the tagger has it. `start` and `end` count characters."""

    intent: Intent
    requests: Sequence[Request]
    chances: Mapping[str, float]
    start: int
    end: int
    clarity: float
    takes_back: bool

    @property
    def kind(self) -> Kind:
        return kind_of(self.requests[0]) if self.requests else "rename"

    @property
    def chance(self) -> float:
        return self.chance_of(self.kind)

    @property
    def details(self) -> GiveDetails | None:
        values = {name: getattr(self.intent, name) for name in GiveDetails.slots() if hasattr(self.intent, name)}
        return GiveDetails(self.intent.said, **values) if any(values.values()) else None

    def chance_of(self, kind: Kind) -> float:
        """Doubt between a reminder and an appointment is no doubt that something is to go into the calendar."""
        labels = {*KINDS[kind].labels, *([self.intent.label] if kind == self.kind else [])}
        return sum(self.chances[label] for label in labels)


def tagged_in(text: str, before: str, tagger: Tagger, context: MessageContext) -> list[Tagged]:
    """Nothing that is quoted, reported or deep in a pasted text is a request."""
    own = own_sentences(text)
    text = text[: text.rfind(own[-1], 0, 2500) + len(own[-1])] if own else ""
    quoted = [found.span() for found in QUOTED.finditer(text)]
    found = []
    stretches = tagger.tag(text, before)
    # In "she has a scarf, remove that", the words without a span belong to the request that has one.
    spelled_out = {each.intent for each in stretches if each.spans}
    for stretch in (each for each in stretches if each.spans or each.intent not in spelled_out):
        is_a_greeting = is_only(COURTESY, text[stretch.start : stretch.end + 1])
        if not (is_a_greeting or any(start <= stretch.start + 1 and stretch.end <= end + 1 for start, end in quoted)):
            intent = intent_of(stretch, text, context)
            dropped = " ".join(text[span.start : span.end] for span in stretch.spans if span.name == "dropped")
            requests = [_with_what_still_holds(each, dropped, context) for each in requests_of(intent, context)]
            found.append(
                Tagged(intent, requests, stretch.chances, stretch.start, stretch.end, stretch.clarity, bool(dropped))
            )
    return found


def _with_what_still_holds(request: Request, dropped: str, context: MessageContext) -> Request:
    """ "Tomorrow at 3, no, 4" takes back the hour alone, and "tomorrow at 3, no, Friday" the day."""
    new, old = request.when, next(iter(context.times(dropped)), None) if dropped else None
    if not (new and old) or old.rrule or new.rrule:
        return request
    if "day" in new.open and "day" not in old.open:
        return replace(request, when=combined(old, new))
    lacks_the_hour = isinstance(old.value, datetime) and not isinstance(new.value, datetime) and not new.usual_time
    return replace(request, when=combined(new, old)) if lacks_the_hour else request


def talk_beside(text: str, tagged: Sequence[Tagged]) -> str:
    """Return what else the message says. Courtesies, or one word alone, need no reply."""
    for each in reversed(tagged):
        text = f"{text[: each.start]} {text[each.end :]}"
    words = drop(f"{OPENER}|{SOFTENER}|{COURTESY}|{_WORDS.hesitation}", text[:_LONGEST_TALK]).split()
    return text[:_LONGEST_TALK].strip() if sum(any(map(str.isalpha, word)) for word in words) > 1 else ""
