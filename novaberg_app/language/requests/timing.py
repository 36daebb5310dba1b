"""Puts the time of a request together from the phrases that give parts of it."""

from dataclasses import replace
from datetime import datetime, timedelta

from dateutil.rrule import rrulestr

from novaberg_app import clock, packs
from novaberg_app.language.requests.request import MessageContext
from novaberg_app.nlp.patterns import rx
from novaberg_app.times import TimePhrase

_WORDS = packs.Words("timing")


def combined(old: TimePhrase, new: TimePhrase) -> TimePhrase:
    """Return the new time, with the day or the hour that it leaves out taken from the old one."""
    if old.value is None or new.value is None or old.day is None or new.day is None:
        return new
    timed, dated = (new, old) if isinstance(new.value, datetime) else (old, new)
    if not isinstance(timed.value, datetime) or (timed is new and "day" not in new.open) or new.usual_time:
        return replace(new, rrule=new.rrule or old.rrule)
    assert dated.day is not None
    readings = [each for each in (timed.value, *timed.alternatives) if isinstance(each, datetime)]
    if "am_pm" in timed.open and "day" in timed.open:
        # It was read as the next such hour to come. On another day, go by the part of the day, or by waking hours.
        near = dated.usual_time.hour if dated.usual_time else 12.5
        readings.sort(key=lambda each: abs(each.hour - near))
    start = datetime.combine(dated.day, readings[0].time())
    until = start + (timed.until - timed.value) if isinstance(timed.until, datetime) else None
    unsure = dated.open - {"hour", "am_pm"}
    others = tuple(datetime.combine(other, start.time()) for other in dated.alternatives if "am_pm" not in dated.open)
    return replace(
        dated, value=start, until=until, rrule=new.rrule or old.rrule, open=unsure, alternatives=others, usual_time=None
    )


def in_turn(phrases: list[TimePhrase], context: MessageContext) -> list[TimePhrase]:
    """Return one time for each hour or day in "every day at 8 and at 9". A day and an hour that stand apart are one."""
    times: list[TimePhrase] = []
    # In "at 8 and at 9 every day", the days come last.
    if len(phrases) > 1 and all(isinstance(each.value, datetime) for each in phrases):
        *hours, last = phrases
        if all("day" in each.open and not each.rrule for each in hours) and (last.rrule or "day" not in last.open):
            return [*(_first_to_come(combined(last, each), context) for each in hours), last]
    for phrase in phrases:
        if not times:
            times.append(phrase)
        elif isinstance(times[-1].value, datetime) != isinstance(phrase.value, datetime) and not phrase.usual_time:
            times[-1] = combined(times[-1], phrase)
        else:
            times.append(_first_to_come(combined(times[-1], phrase), context))
    return times


def _first_to_come(phrase: TimePhrase, context: MessageContext) -> TimePhrase:
    """A series starts with its next hour, which may come before that of the series it took its days from."""
    if not isinstance(phrase.value, datetime) or not rx(r"FREQ=(?:DAILY|WEEKLY)(?:;BYDAY=[A-Z,]+)?").fullmatch(
        phrase.rrule or ""
    ):
        return phrase
    now, start = clock.to_local(context.at, context.zone).replace(tzinfo=None), phrase.value.replace(tzinfo=None)
    if phrase.rrule is None or start - now > timedelta(days=1 if "DAILY" in phrase.rrule else 7, hours=23):
        return phrase
    first = rrulestr(phrase.rrule, dtstart=start - timedelta(days=7)).after(now)
    moved_by = (first or start) - start
    return replace(phrase, value=phrase.value + moved_by, until=phrase.until and phrase.until + moved_by)


def by_day_part(words: str, context: MessageContext) -> list[TimePhrase]:
    """ "In the morning" names no day by itself, but as the time of a reminder it is the next one."""
    part = rx(_WORDS.day_part).search(words)
    if part is None:
        return []
    now = clock.to_local(context.at + timedelta(minutes=1), context.zone).time()
    for phrase in context.times(f"today {part[0]}")[:1]:
        hour = phrase.value.time() if isinstance(phrase.value, datetime) else phrase.usual_time
        if hour and hour > now:
            return [phrase]
    return context.times(f"tomorrow {part[0]}")[:1]
