"""Fetches a forecast from Open-Meteo, and words it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from novaberg_app.agents.date_words import Words
from novaberg_app.llm.transport import new_session
from novaberg_app.recall.terms import fold
from novaberg_app.settings import Settings
from novaberg_app.world.failures import CannotLook, reaching
from novaberg_app.world.pages import host_of, one_line

CREDIT_URL = "https://open-meteo.com/"
DAYS_AHEAD = 16

_FORECASTS, _PLACES = "https://api.open-meteo.com", "https://geocoding-api.open-meteo.com"
_SECONDS = 10
_DAILY = (
    "weather_code", "temperature_2m_min", "temperature_2m_max", "precipitation_sum", "precipitation_probability_max",
    "wind_speed_10m_max",
)  # fmt: skip
_HOURLY = ("weather_code", "temperature_2m", "precipitation_probability")
# The first of the WMO's codes that each word stands for.
_SKIES = {
    0: "clear", 1: "mostly_clear", 2: "partly_cloudy", 3: "overcast", 45: "fog", 51: "drizzle", 56: "freezing_rain",
    61: "rain", 66: "freezing_rain", 71: "snow", 80: "showers", 85: "snow", 95: "thunderstorms",
}  # fmt: skip

Values = dict[str, Any]


@dataclass(frozen=True)
class Forecast:
    """Its days and hours are those of the place."""

    place: str
    days: dict[date, Values]
    hours: dict[datetime, Values]


def weather_service(settings: Settings) -> str:
    return f"Open-Meteo ({host_of(settings.weather_url)})" if settings.weather_url else "Open-Meteo"


def fetch_forecast(settings: Settings, town: str, language: str, zone: str) -> Forecast:
    """Raises `CannotLook`."""
    with reaching(weather_service(settings)):
        place = _find_place(settings, town, language, zone)
        given = {name: place[name] for name in ("latitude", "longitude")}
        given |= {"daily": ",".join(_DAILY), "hourly": ",".join(_HOURLY), "timezone": "auto"}
        answer = _get(settings.weather_url or _FORECASTS, "forecast", given | {"forecast_days": DAYS_AHEAD})
        region = place.get("admin1") if place.get("timezone") == zone else place.get("country")
        return Forecast(
            one_line(", ".join(dict.fromkeys(filter(None, (place["name"], region))))),
            {date.fromisoformat(time): values for time, values in _rows(answer["daily"])},
            {datetime.fromisoformat(time): values for time, values in _rows(answer.get("hourly", {"time": []}))},
        )


def lines_of(forecast: Forecast, days: Sequence[date], hour: datetime | None, words: Words) -> list[str]:
    """Return a line for each day that the forecast reaches, and one for the hour. What it lacks is left out."""
    lines = []
    for day in days:
        if parts := _parts(forecast.days.get(day, {}), words):
            lines.append(words.say("weather.line", when=words.moment(day), parts=", ".join(parts)))
    if hour and (parts := _parts(forecast.hours.get(hour, {}), words)):
        when = words.say("time.at", time=f"{hour:%H:%M}")
        lines.append(words.say("weather.line", when=when, parts=", ".join(parts)))
    return [line[0].upper() + line[1:] for line in lines]


def _parts(values: Values, words: Words) -> list[str]:
    known = {name: round(value) for name, value in values.items() if isinstance(value, int | float)}
    parts = []
    if (code := known.get("weather_code")) is not None:
        parts.append(words.say(f"sky.{_SKIES[max((first for first in _SKIES if first <= code), default=0)]}"))
    if {"temperature_2m_min", "temperature_2m_max"} <= known.keys():
        parts.append(words.say("weather.range", low=known["temperature_2m_min"], high=known["temperature_2m_max"]))
    said = ("temperature_2m", "precipitation_probability", "precipitation_probability_max", "wind_speed_10m_max")
    parts += [words.say(f"weather.{name.removesuffix('_max')}", value=known[name]) for name in said if name in known]
    if known.get("precipitation_sum"):
        parts.append(words.say("weather.precipitation", value=known["precipitation_sum"]))
    return parts


def _find_place(settings: Settings, town: str, language: str, zone: str) -> Values:
    """Of several with that name, take the one in the region that was named, or else in the user's time zone."""
    name, _, region = (part.strip() for part in town.partition(","))
    base = settings.places_url or settings.weather_url or _PLACES
    found: list[Values] = _get(base, "search", {"name": name, "count": 10, "language": language}).get("results") or []
    if not found:
        raise CannotLook("no_place", town)
    named = [each for each in found if region and fold(region) in fold(f"{each.get('admin1')} {each.get('country')}")]
    # A hamlet at home does not outrank the city that everybody means.
    size = (found[0].get("population") or 0) / 50
    near = [each for each in found if each.get("timezone") == zone and (each.get("population") or 0) >= size]
    return (named or near or found)[0]


def _get(base: str, route: str, given: Values) -> Values:
    url = f"{base.rstrip('/').removesuffix('/v1')}/v1/{route}"
    with new_session(url) as session:
        response = session.get(url, params=given, timeout=_SECONDS)
    response.raise_for_status()
    answer: Values = response.json()
    return answer


def _rows(columns: Values) -> list[tuple[str, Values]]:
    return [(time, {name: values[at] for name, values in columns.items()}) for at, time in enumerate(columns["time"])]
