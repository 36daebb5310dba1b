"""The sentences that code puts into prompts and replies, by language."""

from datetime import datetime, timedelta

from novaberg_app import clock
from novaberg_app.llm.templates import phrases


class Wording:
    def __init__(self, language: str, **names: str) -> None:
        self._phrases = phrases(f"phrases_{language}")
        self._names = names

    def say(self, key: str, **values: object) -> str:
        section, name = key.split(".", 1)
        template: str = self._phrases[section][name]
        return template.format(**self._names, **values)

    def knows(self, key: str) -> bool:
        section, name = key.split(".", 1)
        return name in self._phrases[section]

    def day(self, moment: datetime, zone: str) -> str:
        local, calendar = clock.to_local(moment, zone), self._phrases["calendar"]
        weekday, month = calendar["weekdays"][local.weekday()], calendar["months_of_year"][local.month - 1]
        return self.say("calendar.day", weekday=weekday, day=local.day, month=month, year=local.year)

    def span(self, length: timedelta) -> str:
        units = (("years", 365), ("months", 30), ("weeks", 7), ("days", 1), ("hours", 1 / 24))
        days = length / timedelta(days=1)
        unit, size = next(((unit, size) for unit, size in units if days >= 2 * size), units[-1])
        return self.say(f"calendar.{unit}", count=round(days / size))
