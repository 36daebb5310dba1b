"""Words the day from the stores: its events, the open to-dos, and the birthdays ahead."""

from datetime import date, datetime, timedelta
from itertools import islice

from sqlalchemy.orm import Session

from novaberg_app import clock
from novaberg_app.agents.context import AgentContext
from novaberg_app.agents.date_words import Words
from novaberg_app.agents.notes.agent import notes_of
from novaberg_app.agents.notes.wording import spoken_items
from novaberg_app.domain.turn import Pair
from novaberg_app.language.names import same_name
from novaberg_app.timeline.occurrences import DAY, Occurrence, occurrences_on

_BIRTHDAYS_AHEAD = timedelta(days=7)
_MOST_LISTED = 15
_MOST_LOOKED_AT = 2000
_NOON, _EVENING = 12, 18


def briefing_for(db: Session, pair: Pair, words: Words, now: datetime) -> str:
    """In the evening, the day that is told is the next one."""
    local = clock.to_local(now, pair.timezone)
    time_of_day = "morning" if local.hour < _NOON else "day" if local.hour < _EVENING else "evening"
    day = local.date() + DAY * (time_of_day == "evening")
    ahead = list(islice(occurrences_on(db, pair.user_id, day, day + _BIRTHDAYS_AHEAD, pair.timezone), _MOST_LOOKED_AT))
    ahead = [each for each in ahead if each.event.kind != "briefing" and not each.event.done]
    events = [_line(each, day, words) for each in ahead if each.day(pair.timezone) <= day]
    birthdays = [words.entry(each) for each in ahead if each.event.kind == "birthday" and each.day(pair.timezone) > day]
    context = AgentContext(db, pair, now, pair.language)
    lists = [note for note in notes_of(context) if same_name(note.title, "to-do list")]
    todos = [item for note in lists for item in spoken_items(context, note)]
    parts = [
        words.say(f"briefing.{time_of_day}", name=pair.user_name, day=words.dated(day)),
        _section("events", events, words) or words.say("briefing.free"),
        _section("todos", todos, words),
        _section("birthdays", birthdays, words),
    ]
    return "\n\n".join(filter(None, parts))


def _line(occurrence: Occurrence, day: date, words: Words) -> str:
    is_timed = not occurrence.all_day and occurrence.day(words.zone) == day
    hour = f"{clock.to_local(occurrence.starts_at, words.zone):%H:%M} " if is_timed else ""
    place = f" ({occurrence.location})" if occurrence.location else ""
    return " ".join(f"{hour}{occurrence.title}{place}".split())


def _section(key: str, lines: list[str], words: Words) -> str:
    listed = [f"- {line}" for line in lines[:_MOST_LISTED]] + [words.say("event.more")] * (len(lines) > _MOST_LISTED)
    return "\n".join([words.say(f"briefing.{key}"), *listed]) if lines else ""
