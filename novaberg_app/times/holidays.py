"""The holidays that people date things by: for each pattern, its day in a given year."""

from collections.abc import Callable
from datetime import date, timedelta

from dateutil.easter import easter
from dateutil.relativedelta import FR, MO, SU, TH, relativedelta

from novaberg_app import packs


def _on(month: int, day: int) -> Callable[[int], date]:
    return lambda year: date(year, month, day)


def _from_easter(days: int) -> Callable[[int], date]:
    return lambda year: easter(year) + timedelta(days=days)


_DAYS: dict[str, Callable[[int], date]] = {
    "christmas_eve": _on(12, 24),
    "boxing_day": _on(12, 26),
    "christmas": _on(12, 25),
    "new_years_eve": _on(12, 31),
    "new_year": _on(1, 1),
    "valentines_day": _on(2, 14),
    "halloween": _on(10, 31),
    "st_nicholas": _on(12, 6),
    "all_saints": _on(11, 1),
    "may_day": _on(5, 1),
    "german_unity": _on(10, 3),
    "independence_day": _on(7, 4),
    "st_patricks_day": _on(3, 17),
    "thanksgiving": lambda year: date(year, 11, 1) + relativedelta(weekday=TH(4)),
    "mothers_day": lambda year: date(year, 5, 1) + relativedelta(weekday=SU(2)),
    "fathers_day": lambda year: date(year, 6, 1) + relativedelta(weekday=SU(3)),
    "memorial_day": lambda year: date(year, 5, 31) + relativedelta(weekday=MO(-1)),
    "labor_day": lambda year: date(year, 9, 1) + relativedelta(weekday=MO(1)),
    "black_friday": lambda year: date(year, 11, 2) + relativedelta(weekday=FR(4)),
    "cyber_monday": lambda year: date(year, 11, 5) + relativedelta(weekday=MO(4)),
    "reformation_day": _on(10, 31),
    "epiphany": _on(1, 6),
    "holy_saturday": _from_easter(-1),
    "rose_monday": _from_easter(-48),
    "ash_wednesday": _from_easter(-46),
    "maundy_thursday": _from_easter(-3),
    "good_friday": _from_easter(-2),
    "easter_monday": _from_easter(1),
    "easter": _from_easter(0),
    "ascension": _from_easter(39),
    "whit_monday": _from_easter(50),
    "pentecost": _from_easter(49),
    "corpus_christi": _from_easter(60),
}
HOLIDAYS = {packs.words(f"times_holidays.{name}"): day for name, day in _DAYS.items()}
