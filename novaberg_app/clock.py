"""The current time, and every conversion between UTC and a user's zone."""

from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from novaberg_app.errors import InvalidInput


def _system_time() -> datetime:
    return datetime.now(UTC)


_source: Callable[[], datetime] = _system_time


def now() -> datetime:
    """Return the time that memories, reminders and impulses live by. Leases use the database's clock instead."""
    return _source()


def use_source(source: Callable[[], datetime]) -> None:
    """Replace the clock for this process, for a simulation of passing time."""
    global _source
    _source = source


@cache
def zone_names() -> frozenset[str]:
    return frozenset(available_timezones())


def zone(name: str) -> ZoneInfo:
    if name not in zone_names():
        raise InvalidInput(f"Unknown time zone {name[:64]!r}. Use an IANA name such as Europe/Berlin.")
    return ZoneInfo(name)


def to_local(moment: datetime, zone_name: str) -> datetime:
    return moment.astimezone(zone(zone_name))


def to_utc(moment: datetime, zone_name: str) -> datetime:
    """A time without an offset is read on the wall clock of the zone."""
    aware = moment if moment.tzinfo else moment.replace(tzinfo=zone(zone_name))
    return aware.astimezone(UTC)


def start_of_day(day: date, zone_name: str) -> datetime:
    return to_utc(datetime.combine(day, time.min), zone_name)


def iso(moment: datetime, zone_name: str) -> str:
    return to_local(moment, zone_name).isoformat()


def age(then: datetime, at: datetime) -> timedelta:
    """Never negative, since `sent_at` lets a client put a turn into the future."""
    return max(at.astimezone(UTC) - then.astimezone(UTC), timedelta(0))


def days_since(then: datetime, at: datetime) -> float:
    return age(then, at) / timedelta(days=1)
