"""The holidays that people date things by: for each pattern, its day in a given year."""

from collections.abc import Callable
from datetime import date, timedelta

from dateutil.easter import easter
from dateutil.relativedelta import FR, MO, SU, TH, relativedelta


def _on(month: int, day: int) -> Callable[[int], date]:
    return lambda year: date(year, month, day)


def _from_easter(days: int) -> Callable[[int], date]:
    return lambda year: easter(year) + timedelta(days=days)


HOLIDAYS: dict[str, Callable[[int], date]] = {
    r"christmas eve|xmas eve|heiligabend|heilig(?:en)? abend": _on(12, 24),
    r"boxing day|2\. weihnachts(?:feier)?tag": _on(12, 26),
    r"christmas(?: day)?|xmas|weihnachten|1\. weihnachts(?:feier)?tag": _on(12, 25),
    r"new year'?s eve|s[iy]lvester": _on(12, 31),
    r"new year'?s(?: day)?|neujahr(?:stag)?": _on(1, 1),
    r"valentine'?s(?: day)?|valentinstag": _on(2, 14),
    r"halloween": _on(10, 31),
    r"nikolaus(?:tag)?": _on(12, 6),
    r"allerheiligen": _on(11, 1),
    r"tag der arbeit": _on(5, 1),
    r"tag der deutschen einheit": _on(10, 3),
    r"independence day": _on(7, 4),
    r"st\.? patrick'?s day": _on(3, 17),
    r"thanksgiving(?: day)?": lambda year: date(year, 11, 1) + relativedelta(weekday=TH(4)),
    r"mother'?s day|muttertag": lambda year: date(year, 5, 1) + relativedelta(weekday=SU(2)),
    r"father'?s day": lambda year: date(year, 6, 1) + relativedelta(weekday=SU(3)),
    r"memorial day": lambda year: date(year, 5, 31) + relativedelta(weekday=MO(-1)),
    r"labor day": lambda year: date(year, 9, 1) + relativedelta(weekday=MO(1)),
    r"black friday": lambda year: date(year, 11, 2) + relativedelta(weekday=FR(4)),
    r"cyber monday": lambda year: date(year, 11, 5) + relativedelta(weekday=MO(4)),
    r"reformationstag": _on(10, 31),
    r"(?:heilige )?3 koenige|dreikoenigstag": _on(1, 6),
    r"ostersamstag|karsamstag": _from_easter(-1),
    r"rosenmontag": _from_easter(-48),
    r"ash wednesday|aschermittwoch": _from_easter(-46),
    r"gruendonnerstag": _from_easter(-3),
    r"good friday|karfreitag": _from_easter(-2),
    r"easter monday|ostermontag": _from_easter(1),
    r"easter(?: sunday)?|ostern|ostersonntag": _from_easter(0),
    r"(?:christi )?himmelfahrt|vatertag": _from_easter(39),
    r"pfingstmontag": _from_easter(50),
    r"pfingsten|pfingstsonntag": _from_easter(49),
    r"fronleichnam": _from_easter(60),
}
