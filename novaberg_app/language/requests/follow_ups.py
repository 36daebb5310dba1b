"""Completes requests that lean on what was just written, or that name the hour of an alarm."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta

from novaberg_app import packs
from novaberg_app.language.names import key_words, likeness
from novaberg_app.language.requests.request import MessageContext, Request
from novaberg_app.language.requests.timing import combined
from novaberg_app.nlp.patterns import has, without_times
from novaberg_app.times import TimePhrase
from novaberg_app.times.parts import USUAL_TIMES

_DAY_SECONDS = 86_400
_EVENING, _MORNING, _DAY_BEFORE = (packs.words(f"leads.{name}") for name in ("evening", "morning", "day_before"))
_NAMING, _SAME_DAY = packs.words("leads.naming"), packs.words("leads.same_day")
_WITH_A_DIGIT = re.compile(r"\w*\d(?:[\w.,:/-]*\w)?")


def with_hour_of_alarm(request: Request, said: str, context: MessageContext) -> Request:
    """Have "the evening before" ring in the evening, and not 24 hours ahead."""
    if request.lead_seconds is None:
        return request
    days = request.lead_seconds // _DAY_SECONDS or float(has(_DAY_BEFORE, said))
    hour: time | None = None
    if request.verb == "alarm" and days:
        hours = (each.value for each in context.times(said) if "day" in each.open)
        hour = next((each.time() for each in hours if isinstance(each, datetime)), None)
    if hour and request.when and "day" in request.when.open and not request.title:
        request = replace(request, when=None)
    if has(_EVENING, said):
        hour = hour.replace(hour=hour.hour % 12 + 12) if hour else USUAL_TIMES["evening"]
    elif has(_MORNING, said):
        hour = hour or USUAL_TIMES["morning"]
    return replace(request, lead_seconds=days * _DAY_SECONDS, lead_at=f"{hour:%H:%M}") if hour else request


def about_the_last_item(request: Request, said: str, items: Sequence[str]) -> Request:
    """After "add milk", "I meant oat milk" rewords that item, and not the list's name."""
    if request.verb != "rename" or request.title or request.items or not items or has(_NAMING, said):
        return request
    fits = {item: (likeness(item, request.text), len(key_words(item) & key_words(said))) for item in reversed(items)}
    closest = max(fits, key=fits.__getitem__)
    is_a_guess = [*fits.values()].count(fits[closest]) > 1
    return replace(request, title=closest, items=(closest,), confirm=is_a_guess)


def corrected(text: str, request: Request, said: str) -> str | None:
    """Return a note's text with the word that is named, or its only figure, put right. None if that is unclear."""
    if has(_NAMING, said):
        return None
    # A figure takes the place of a figure, whatever else the message names: "the code is 181".
    if len(new := _WITH_A_DIGIT.findall(request.text)) == 1:
        wrong, right = _WITH_A_DIGIT.findall(request.title) or _WITH_A_DIGIT.findall(text), new[0]
    else:
        wrong, right = re.findall(re.escape(request.title), text, re.IGNORECASE) if request.title else [], request.text
    return text.replace(wrong[0], right) if len(wrong) == text.count(next(iter(wrong), "")) == 1 else None


def as_a_time(name: str, said: str, context: MessageContext) -> TimePhrase | None:
    """Return the time that an event's new name really is: after "the card says 11.50", nothing is called that."""
    words = f"at {name}"
    phrases = [] if has(_NAMING, said) else context.times(words)
    return phrases[0] if phrases and without_times(words, phrases) in ("", "at") else None


def counted_from(day: date, when: TimePhrase, said: str) -> TimePhrase | None:
    """Return the hour on the day that "the same day" or "the day before" means, after an event on `day`."""
    if "day" not in when.open or not isinstance(when.value, datetime) or when.rrule:
        return None
    is_before = has(_DAY_BEFORE, said)
    if not (is_before or has(f"{_SAME_DAY}|{_MORNING}", said)):
        return None
    dated = replace(when, value=day - timedelta(days=is_before), until=None, open=frozenset(), alternatives=())
    return combined(dated, when)


def in_the_other_half(start: datetime, said: str) -> datetime | None:
    """Return the same hour in the other half of the day, if the message names that: "pm, not am"."""
    is_morning = start.hour < 12
    other = packs.words("leads.evening_half" if is_morning else "leads.morning_half")
    return start.replace(hour=(start.hour + 12) % 24) if has(other, said) else None
