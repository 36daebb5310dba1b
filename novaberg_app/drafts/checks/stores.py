"""Holds single sentences of Nova's against the stores and the calendar."""

from datetime import datetime, timedelta
from itertools import islice

from novaberg_app import clock, packs
from novaberg_app.agents.context import AgentContext
from novaberg_app.agents.date_words import Words
from novaberg_app.agents.notes.agent import notes_of
from novaberg_app.domain.evidence import Evidence
from novaberg_app.language.names import is_named_in
from novaberg_app.nlp.acts import Act
from novaberg_app.nlp.patterns import has, rx
from novaberg_app.timeline.alarms import alarm_of
from novaberg_app.timeline.occurrences import Occurrence, occurrences_between
from novaberg_app.times import TimePhrase, find_times
from novaberg_app.times.day_rules import WEEKDAY
from novaberg_app.times.spelling import GERMAN_WEEKDAYS

_WORDS = packs.Words("fact_check")
_AHEAD = timedelta(days=366)
_MOST_OCCURRENCES = 1000
_NAMED_DAY = (
    rf"\b({_WORDS.named_day}){_WORDS.is_the_day},? (?=(?:{_WORDS.the} )?(?:{WEEKDAY}|\d\d?(?:\.|"
    rf"{packs.words('times_day_rules.ordinal_ending')})|[a-z]+ \d))"
)


def is_backed(context: AgentContext, claim: Act, message: str) -> bool:
    """Return whether a claim, made in an exchange that wrote nothing, is about something that is already stored."""
    if not context.pair.shares_data or has(_WORDS.changing, claim.text):
        return False
    phrases = context.message.times(claim.text) or context.message.times(message)
    asks_about_it = (
        context.focus and context.focus.age <= 2 and message.rstrip().endswith("?") and len(message.split()) < 8
    )
    in_focus = context.focus.id if context.focus and asks_about_it and has(_WORDS.asks_if_done, message) else None
    if claim.topic != "notes":
        for each in _upcoming(context):
            named = each.event.id == in_focus or is_named_in(each.title, f"{claim.text} {message}")
            # An implicit event counts for nothing, since whether it is there yet depends on the workers.
            reminds = claim.topic != "reminder" or alarm_of(each)
            if (
                named
                and reminds
                and each.event.source != "implicit"
                and all(_agrees(context, p, each) for p in phrases)
            ):
                return True
    if claim.topic in ("notes", "unnamed"):
        for note in notes_of(context):
            contents = [item["text"] for item in note.items] or ([note.title] if note.text else [])
            if note.id == in_focus or any(is_named_in(content, claim.text) for content in contents):
                return True
    return False


def events_named_in(context: AgentContext, sentence: str) -> list[Evidence]:
    named = (
        (each for each in _upcoming(context) if is_named_in(each.title, sentence)) if context.pair.shares_data else ()
    )
    return [
        Evidence(
            context.words.say("life.event", entry=context.words.entry(each)), "event", str(each.event.id), context.at
        )
        for each in islice(named, 2)
    ]


def with_right_dates(context: AgentContext, sentence: str, message: str) -> str:
    for phrase in reversed(find_times(sentence, context.at, context.zone, context.language)):
        head, tail = sentence[: phrase.start], sentence[phrase.end :]
        if stored := _misstated_event(context, sentence, phrase, message):
            sentence = rx(rf"\b{_WORDS.before_a_time} $").sub("", head) + context.words.when(stored) + tail
        elif right := _by_the_calendar(context, sentence, phrase):
            sentence = head + right + tail
    return sentence


def _by_the_calendar(context: AgentContext, sentence: str, phrase: TimePhrase) -> str | None:
    if phrase.day is None or phrase.rrule:
        return None
    weekday = rx(rf"\b(?:{WEEKDAY})\b").search(phrase.text)
    words = (
        Words("de" if weekday[0].lower() in GERMAN_WEEKDAYS else "en", context.zone, context.at)
        if weekday
        else context.words
    )
    named = next((each for each in rx(_NAMED_DAY).finditer(sentence) if each.end() == phrase.start), None)
    if named and (day := context.message.times(named[1])[0].day):
        if weekday and weekday[0] == phrase.text:
            return words.weekday(day)
        return None if day == phrase.day and "weekday" not in phrase.open else words.dated(day)
    if weekday and "weekday" in phrase.open:
        return phrase.text.replace(weekday[0], words.weekday(phrase.day))
    return None


def _misstated_event(context: AgentContext, sentence: str, phrase: TimePhrase, message: str) -> Occurrence | None:
    """Return the event that a sentence such as "Your exam is on Friday" puts at another time than the calendar does."""
    states = has(_WORDS.stating, sentence) and has(_WORDS.your, sentence) and "?" not in sentence
    if not states or len(phrase.spans) > 1 or not context.pair.shares_data or len(context.message.times(sentence)) > 1:
        return None
    named = [each for each in _upcoming(context) if is_named_in(each.title, sentence)]
    told = any(each.day == phrase.day for each in context.message.times(message))
    if not named or told or phrase.last_day is None or phrase.last_day < context.now.date():
        return None
    return None if any(_agrees(context, phrase, each) for each in named) else named[0]


def _upcoming(context: AgentContext) -> list[Occurrence]:
    since = clock.start_of_day(context.now.date(), context.zone)
    return list(islice(occurrences_between(context.db, context.pair.user_id, since, since + _AHEAD), _MOST_OCCURRENCES))


def _agrees(context: AgentContext, phrase: TimePhrase, occurrence: Occurrence) -> bool:
    if phrase.day is None or phrase.last_day is None or "weekday" in phrase.open:
        return False
    readings = (phrase.value, *phrase.alternatives)
    hours = {each.time() for each in readings if isinstance(each, datetime)}
    moments = [clock.to_local(each, context.zone) for each in (occurrence.starts_at, alarm_of(occurrence)) if each]
    if hours and not occurrence.all_day and hours.isdisjoint(moment.time() for moment in moments):
        return False
    days = {occurrence.day(context.zone), *(moment.date() for moment in moments)}
    near = any(
        phrase.day <= day <= phrase.last_day or ("week" in phrase.open and abs((day - phrase.day).days) == 7)
        for day in days
    )
    return near or (bool(hours) and "day" in phrase.open)
