"""Reads commands about the timeline."""

from dataclasses import replace
from datetime import datetime, timedelta
from itertools import pairwise

from dateutil.rrule import rrulestr

from novaberg_app import clock, packs
from novaberg_app.language.requests.mentions import stated_title
from novaberg_app.language.requests.request import MessageContext, Request
from novaberg_app.language.requests.titles import IN_CALENDAR, event_title, kind_of, reminder_title
from novaberg_app.language.requests.verbs import Command
from novaberg_app.nlp.patterns import (
    ARTICLE,
    EVENT_NOUN,
    PRONOUN,
    REMINDER_NOUN,
    SOFTENER,
    drop,
    drop_leading,
    has,
    is_only,
    rx,
    starts,
    tidy,
    without_times,
)
from novaberg_app.times import TimePhrase, find_lengths

_WORDS = packs.Words("events")
_DETERMINERS = f"(?:(?:{ARTICLE}|{SOFTENER}|{_WORDS.determiners}) ){{0,6}}"
_USUAL_LEAD = "30 minutes "
_TITLE_BEGINS = rf"(?<![\w-]){_WORDS.title_begins}(?![\w-])|[:,](?!\d)"


def names_an_event(body: str) -> bool:
    return has(IN_CALENDAR, body) or starts(rf"{_DETERMINERS}(?:{EVENT_NOUN}|{REMINDER_NOUN})", body)


def creation(command: Command, context: MessageContext) -> list[Request]:
    """For "add", "schedule" and "make". The vaguer the verb, the more the rest has to look like an event."""
    phrases = context.times(command.body)
    rest = without_times(command.body, phrases)
    if noun := rx(rf"{_DETERMINERS}(?:\d+[ -]\w+ )?({REMINDER_NOUN})(?![\w-])").match(rest):
        return _from_noun(command.body, noun[1], context)
    if trailing := rx(rf"\b{_WORDS.as_a} (?:{REMINDER_NOUN})|{_WORDS.to_my_reminders}").search(command.body):
        return reminder(f"to {command.body.replace(trailing[0], '')}", context)
    timed = any(isinstance(phrase.value, datetime) for phrase in phrases)
    gathering = starts(f"{_DETERMINERS}{_WORDS.gathering}", rest)
    wishing = starts(_WORDS.wishing, command.verb)
    if wishing:
        plain = has(IN_CALENDAR, rest) or starts(f"{_DETERMINERS}{_WORDS.calendar_entry}", rest)
    elif command.action == "make":
        plain = names_an_event(rest) or (gathering and bool(phrases or not starts(_WORDS.write, command.verb)))
        plain = plain or (
            timed and rx(_WORDS.setting).fullmatch(command.verb) is not None and not starts(_WORDS.definite, rest)
        )
        plain = plain or (timed and starts(_WORDS.arranging, command.verb))
    else:
        physical = starts(_WORDS.placing, command.verb)
        travel = has(_WORDS.travel, rest) and starts(_WORDS.book, command.verb)
        plain = (
            names_an_event(rest)
            or gathering
            or (bool(phrases) and not travel and (timed or not physical or has(_WORDS.entering_particle, rest)))
        )
        plain = plain or (command.action == "schedule" and (bool(phrases) or not starts(_WORDS.blocking, command.verb)))
    return events(command.body, context) if plain else []


def events(body: str, context: MessageContext) -> list[Request]:
    """Return one request for each event in "gym tomorrow at 7 and piano on Friday at 5"."""
    body, lead = _take_lead(body)
    found: list[Request] = []
    for piece in _pieces(body, context):
        phrases = context.times(piece)
        rest = tidy(drop(IN_CALENDAR, without_times(piece, phrases)))
        stated = has(_WORDS.stating, rest) and not is_only(f"{PRONOUN}|{SOFTENER}|{_WORDS.in_it}", rest)
        title = stated_title(rest) if stated else event_title(rest)
        when = phrases[0] if phrases else None
        if len(phrases) > 1 and when:
            when = (
                combined(when, phrases[1])
                if ("day" in when.open) != ("day" in phrases[1].open)
                else replace(
                    when, open=when.open | {"date_order"}, alternatives=tuple(p.value for p in phrases[1:] if p.value)
                )
            )
        if found and when and found[-1].when and "day" in when.open:
            when = combined(found[-1].when, when)
        title = title or (found[-1].title if found else "")
        kind = "deadline" if has(_WORDS.due, piece) else kind_of(title)
        found.append(Request("create", "timeline", title, kind=kind, when=when, lead_seconds=lead))
    return found


def _pieces(body: str, context: MessageContext) -> list[str]:
    cuts = [0]
    for first, second in pairwise(context.times(body)):
        joints = list(rx(rf",? {_WORDS.between_events} |[,;\n] ?").finditer(body, first.spans[-1][1], second.start))
        if joints and "day" not in first.open:
            cuts += joints[0].span()
    return [body[start:end] for start, end in zip(cuts[::2], [*cuts[1::2], len(body)], strict=True)]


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


def _take_lead(body: str) -> tuple[str, float | None]:
    """Takes "with a reminder 30 minutes before" out."""
    body = rx(rf"\b{_WORDS.a_day_ahead}(?= {_WORDS.before}\b)").sub("1 day", body)
    if not find_lengths(body):
        body = rx(rf"(?:^|{_WORDS.after_remind_me})(?:{_WORDS.shortly} )?(?={_WORDS.some_time_before}\b)").sub(
            _USUAL_LEAD, body, 1
        )
    for length in find_lengths(body):
        after = rx(rf" {_WORDS.after_a_lead}\b")
        if word := after.match(body, length.end):
            head = rx(f",? {_WORDS.along_with} (?:(?:{ARTICLE}) )?(?:{REMINDER_NOUN}) $").sub(" ", body[: length.start])
            return tidy(f"{head} {body[word.end() :]}"), length.value.total_seconds()
    return body, None


def _from_noun(body: str, noun: str, context: MessageContext) -> list[Request]:
    """ "Set an alarm for 7", "a 10 minute timer", "eine Erinnerung für morgen: Müll"."""
    rest = drop(rf"{_DETERMINERS}{noun}", body)
    if has(_WORDS.timer_noun, noun) or not context.times(rest):
        lengths = find_lengths(rest)
        if lengths and not context.times(rest) and _take_lead(rest)[1] is None:
            head = rx(f"{_WORDS.before_a_length} $").sub("", rest[: lengths[0].start])
            rest = f"{head} in {rest[lengths[0].start :]}"
        elif not lengths:
            rest = rx(rf"\b{_WORDS.before_an_hour}(?= (?:\d\d?|[a-z]+)\b(?! {_WORDS.after_an_hour}))").sub(
                lambda word: "at" if context.times(f"at {rest[word.end() :].split()[0]}") else word[0], rest
            )
    default = noun.capitalize() if has(_WORDS.timer, noun) else ""
    return reminder(drop_leading(_WORDS.set_to, rest), context, default)


def reminder(body: str, context: MessageContext, default_title: str = "") -> list[Request]:
    if starts(f"(?:{_WORDS.again},? )?{_WORDS.question_word}", drop_leading(_WORDS.before_a_question, body)):
        return []
    body, lead = _take_lead(body)
    if lead is not None:
        phrases = context.times(body)
        name = reminder_title(without_times(body, phrases))
        return [Request("alarm", "timeline", name, when=phrases[0] if phrases else None, lead_seconds=lead)]
    phrases, spent = _reminder_times(body, context, waking=bool(rx(_WORDS.waking).fullmatch(default_title)))
    rest = drop_leading(_WORDS.conjunction, without_times(body, spent))
    title = reminder_title("" if is_only(_WORDS.left_over, rest) else rest) or default_title
    request = Request("create", "timeline", title, kind="reminder")
    return [replace(request, when=when) for when in phrases] or [request]


def _reminder_times(body: str, context: MessageContext, waking: bool) -> tuple[list[TimePhrase], list[TimePhrase]]:
    """When to remind, and the phrases that said so. In "at 9 to book a table for Friday", Friday is not one."""
    phrases = context.times(f"{body}{' (alarm)' if waking else ''}")
    if not phrases:
        return by_day_part(body, context)
    boundaries = (found.start() for found in rx(_TITLE_BEGINS).finditer(body))
    boundary = next((at for at in boundaries if not any(a <= at < b for p in phrases for a, b in p.spans)), len(body))
    head = (
        context.times(body[:boundary])
        if boundary < len(body) and not waking
        else [p for p in phrases if p.start < boundary]
    )
    if not head:
        timed = [phrase for phrase in phrases if isinstance(phrase.value, datetime)]
        if len(timed) > 1 and is_only(_WORDS.conjunction, body[timed[-2].spans[-1][1] : timed[-1].start]):
            return in_turn(timed[-2:], context), timed[-2:]
        return [(timed or phrases)[-1]], (timed or phrases)[-1:]
    straddles = phrases[0].spans[-1][0] > boundary and not rx(rf"\b{_WORDS.time_of_the_task} $").search(
        body[: phrases[0].spans[-1][0]]
    )
    if straddles:
        return [phrases[0]], phrases[:1]
    return in_turn(head, context), head


def by_day_part(body: str, context: MessageContext) -> tuple[list[TimePhrase], list[TimePhrase]]:
    """ "In the morning" names no day by itself, but as the time of a reminder it is the next one."""
    part = rx(_WORDS.day_part).search(body)
    for day in ("today", "tomorrow") if part else ():
        assert part is not None
        for phrase in context.times(f"{day} {part[0]}"):
            now = context.times("in 1 minute")[0].value
            hour = phrase.value.time() if isinstance(phrase.value, datetime) else phrase.usual_time
            if day == "tomorrow" or (isinstance(now, datetime) and hour and hour > now.time()):
                return [phrase], [replace(phrase, spans=(part.span(),))]
    return [], []
