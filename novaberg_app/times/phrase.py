"""What the search for time phrases returns."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Literal

Open = Literal["am_pm", "hour", "day", "week", "date_order", "weekday", "invalid"]
Span = tuple[int, int]


@dataclass(frozen=True)
class TimePhrase:
    """One point, range or recurrence.

    `value` is the likeliest reading: a date, a datetime in the user's zone, or None for a day that does not exist.
    `until` ends a range; as a date it is the last day that still belongs to it. `open` names what the words leave
    undecided, and `alternatives` holds the other readings:

    - `am_pm`: "at 7"
    - `hour`: "tomorrow evening"; `usual_time` is then a fitting time of day
    - `day`: a time with no day, or a period such as "next week"
    - `week`: "next Friday", said on a Monday
    - `date_order`: "3/4"
    - `weekday`: the weekday and the date contradict each other
    - `invalid`: "February 30"

    Day and hour may stand apart ("Tomorrow I fly at 9"). `text`, `start` and `end` then cover the first piece,
    and `spans` lists all of them.
    """

    text: str
    start: int
    end: int
    value: date | datetime | None
    until: date | datetime | None = None
    rrule: str | None = None
    open: frozenset[Open] = frozenset()
    alternatives: tuple[date | datetime, ...] = ()
    usual_time: time | None = None
    spans: tuple[Span, ...] = ()
    zone: str | None = None
    """The zone that was named for a recurrence, on whose clock `rrule` holds."""
    names_no_week: bool = False
    """Its day is a bare weekday, which is taken as the next one to come."""

    @property
    def day(self) -> date | None:
        return self.value.date() if isinstance(self.value, datetime) else self.value

    @property
    def last_day(self) -> date | None:
        return self.until.date() if isinstance(self.until, datetime) else self.until or self.day


@dataclass(frozen=True)
class Length:
    """An amount of time, such as "half an hour"."""

    start: int
    end: int
    value: timedelta
