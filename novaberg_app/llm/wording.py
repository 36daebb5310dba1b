"""Words days and spans of time for prompts."""

from datetime import datetime, timedelta

from novaberg_app import clock
from novaberg_app.packs import Texts


class Wording(Texts):
    def day(self, moment: datetime, zone: str) -> str:
        local = clock.to_local(moment, zone)
        weekday = self.value_of("calendar.weekdays")[local.weekday()]
        month = self.value_of("calendar.months_of_year")[local.month - 1]
        return self.say("calendar.day", weekday=weekday, day=local.day, month=month, year=local.year)

    def span(self, length: timedelta) -> str:
        units = (("years", 365), ("months", 30), ("weeks", 7), ("days", 1), ("hours", 1 / 24))
        days = length / timedelta(days=1)
        unit, size = next(((unit, size) for unit, size in units if days >= 2 * size), units[-1])
        return self.say(f"calendar.{unit}", count=round(days / size))
