"""From whatever a calendar calls a time zone to its IANA name."""

import io
from contextlib import suppress
from datetime import datetime, timedelta

from dateutil.tz import tzical
from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

from novaberg_app import clock
from novaberg_app.formats.ical_lines import Component

_OBSERVANCE_PROPERTIES = ("DTSTART", "TZOFFSETFROM", "TZOFFSETTO", "RRULE", "RDATE")


class Zones:
    """One file's zones. The icalendar library shares them in the process, and so between users."""

    def __init__(self, home: str) -> None:
        self._home = home
        self._definitions: dict[str, Component] = {}
        self._resolved: dict[str, str | None] = {}

    def define(self, component: Component) -> None:
        self._definitions[component.text("TZID")] = component

    def first_defined(self) -> str | None:
        return next(filter(None, (self.name_for(tzid) for tzid in self._definitions if tzid != "UTC")), None)

    def name_for(self, tzid: str) -> str | None:
        if tzid not in self._resolved:
            self._resolved[tzid] = _by_name(tzid.strip()) or self._by_offsets(tzid.strip())
        return self._resolved[tzid]

    def _by_offsets(self, tzid: str) -> str | None:
        """Return the zone that keeps the same time as the definition all through this year."""
        if tzid not in self._definitions:
            return None
        start = clock.now().replace(month=1, day=1, hour=12, tzinfo=None)
        days = [start + timedelta(days=day) for day in range(0, 365, 6)]
        with suppress(ValueError, IndexError, OverflowError):
            offsets = _offsets(self._definitions[tzid], days)
            for name in (self._home, *WINDOWS_TO_OLSON.values()):
                if name in clock.zone_names() and offsets == [clock.zone(name).utcoffset(day) for day in days]:
                    return name
        return None


def _by_name(tzid: str) -> str | None:
    """Also with a prefix, as in /mozilla.org/20050126_1/Europe/Berlin."""
    name = WINDOWS_TO_OLSON.get(tzid, tzid).casefold()
    fitting = (known for known in clock.zone_names() if name == known.casefold() or "/" in known)
    return max((known for known in fitting if name.endswith(known.casefold())), key=len, default=None)


def _offsets(definition: Component, days: list[datetime]) -> list[timedelta | None]:
    lines = ["BEGIN:VTIMEZONE", "TZID:own"]
    for part in definition.parts[-40:]:
        given = [f"{name}:{each.value}" for name in _OBSERVANCE_PROPERTIES for each in part.properties.get(name, ())]
        if any(line.startswith("RRULE") and ("FREQ=YEARLY" not in line or "BYSECOND" in line) for line in given):
            raise ValueError("Clocks change once a year at most.")
        lines += [f"BEGIN:{part.name}", *given, f"END:{part.name}"]
    zone = tzical(io.StringIO("\n".join([*lines, "END:VTIMEZONE"]))).get()
    return [zone.utcoffset(day) if zone else None for day in days]
