"""What a rule reads from a few words, before the clock is consulted, and the table of rules."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, time, timedelta
from functools import cached_property
from typing import Any, Literal, TypeVar

from dateutil.relativedelta import relativedelta

from novaberg_app.times.context import Context

Period = Literal["week", "weekend", "month", "year"]
DayPart = Literal["morning", "forenoon", "noon", "afternoon", "evening", "night"]


@dataclass(frozen=True)
class Clock:
    """`fixed` means that the hour is on the 24-hour clock; it may be 24 for the midnight that ends a day."""

    hour: int
    minute: int = 0
    fixed: bool = False
    minutes_off: int = 0  # "halb 8" is 8 o'clock, 30 minutes off
    formal: bool = False  # "9 Uhr" is rarely 21:00
    second: int = 0


@dataclass(frozen=True)
class Parts:
    year: int | None = None
    month: int | None = None
    day: int | None = None
    last_day: int | None = None
    swappable: bool | None = None
    holiday: Callable[[int], date] | None = None
    days_from_today: int | None = None
    weekday: int | None = None
    which: Literal["this", "coming", "next", "last"] | None = None
    nth: int | None = None
    period: tuple[Period, int] | None = None
    week_number: int | None = None
    months: int | None = None
    edge: Literal["start", "middle", "end"] | None = None
    shift: relativedelta | None = None
    stretch: relativedelta | None = None
    exact: timedelta | None = None
    clock: Clock | None = None
    end_clock: Clock | None = None
    zone: str | None = None
    day_part: DayPart | None = None
    length: timedelta | None = None
    frequency: str | None = None
    interval: int | None = None
    by_day: str | None = None
    count: int | None = None
    past: bool | None = None
    # Counts only beside another match: "sat", "morning", "for two hours".
    weak: bool = False

    @cached_property
    def given(self) -> dict[str, Any]:
        names = self.__dataclass_fields__
        return {name: getattr(self, name) for name in names if name != "weak" and getattr(self, name) is not None}

    @property
    def names_a_day(self) -> bool:
        return not _DAY_FIELDS.isdisjoint(self.given)

    @property
    def names_no_week(self) -> bool:
        return self.which is None and self.given.keys() & _DAY_FIELDS - {"frequency"} == {"weekday"}

    def joined(self, other: "Parts") -> "Parts | None":
        """Both together, or None if they are two phrases."""
        if any(
            name not in _MAY_REPEAT or self.given[name] != other.given[name] for name in self.given & other.given.keys()
        ):
            return None
        if (self.exact is not None and (other.names_a_day or other.clock)) or (
            other.exact is not None and (self.names_a_day or self.clock)
        ):
            return None
        return replace(self, **other.given, weak=self.weak and other.weak)


_MAY_REPEAT = {"past", "frequency", "day_part"}
_DAY_FIELDS = frozenset(
    {"year", "month", "day", "holiday", "days_from_today", "weekday", "period", "week_number", "shift", "stretch"}
    | {"frequency"}
)
USUAL_TIMES: dict[DayPart, time] = {
    "morning": time(8),
    "forenoon": time(10),
    "noon": time(12),
    "afternoon": time(15),
    "evening": time(19),
    "night": time(21),
}

_T = TypeVar("_T")
Match = re.Match[str]
Reader = Callable[[Match, Context], Parts | None]


@dataclass
class Rule:
    source: str
    read: Reader

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(rf"(?<![\w$€£#/])(?<!\d[.,:])(?:{self.source})(?![\w%€$°]|[.,:/]\d)")


@dataclass
class Rules:
    all: list[Rule] = field(default_factory=list)

    def __call__(self, *sources: str) -> Callable[[Reader], Reader]:
        def register(read: Reader) -> Reader:
            self.all += [Rule(source, read) for source in sources]
            return read

        return register


def fits(pattern: str, words: str | None) -> bool:
    """Return whether the words, such as those of an optional group, are there and match the pattern in full."""
    return words is not None and re.fullmatch(pattern, words) is not None


def meaning(table: Mapping[str, _T], words: str) -> _T:
    """Return the value of the first pattern that the words fit. They were found by one of these patterns."""
    return next(value for pattern, value in table.items() if fits(pattern, words))


def before(match: Match, pattern: str) -> bool:
    """Return whether the words just before the match end in the pattern."""
    return re.search(rf"\b(?:{pattern}) $", match.string[max(0, match.start() - 40) : match.start()]) is not None


def after(match: Match, pattern: str) -> bool:
    return re.match(rf" ?(?:{pattern})(?!\w)", match.string[match.end() : match.end() + 40]) is not None
