"""Tells the weather. Code words every figure."""

from datetime import date, datetime, timedelta
from uuid import NAMESPACE_URL, uuid5

from novaberg_app import clock
from novaberg_app.agents.context import Question
from novaberg_app.domain.hit import Hit
from novaberg_app.domain.look_up import LookUp
from novaberg_app.facts.known import current
from novaberg_app.language.requests import Request
from novaberg_app.store.models.facts import USER, FactRow
from novaberg_app.times import find_times
from novaberg_app.tools.tool import Tool, words_for
from novaberg_app.work.run import Run
from novaberg_app.work.state import Findings, State
from novaberg_app.world.weather import CREDIT_URL, DAYS_AHEAD, fetch_forecast, lines_of, weather_service

_MOST_DAYS = 7
# From this hour on, a question that names no day is about tomorrow as well.
_EVENING = 17


def _tell(run: Run, state: State, asked: LookUp) -> Findings:
    words, town = words_for(state), asked.place or _home(run, state)
    if not town:
        request = Request("read", asked.tool, target=vars(asked))
        return Findings(words.say("weather.where"), question=Question("text", request, words.say("weather.where")))
    run.db.close()
    forecast = fetch_forecast(run.services.settings, town, state.language, state.pair.timezone)
    if not (lines := lines_of(forecast, *_when(state, asked.query), words)):
        return Findings(words.say("weather.out_of_reach", days=DAYS_AHEAD))
    text = "\n".join([words.say("weather.lead", place=forecast.place), *(f"- {line}" for line in lines)])
    source = Hit("web", uuid5(NAMESPACE_URL, CREDIT_URL), text, state.at, 0.0, title="Open-Meteo", url=CREDIT_URL)
    return Findings(text, sources=[source], footer=words.say("weather.credit"))


def _home(run: Run, state: State) -> str:
    lives = current(state.pair).where(FactRow.subject == USER, FactRow.kind == "residence")
    fact = run.db.scalar(lives.order_by(FactRow.valid_from.desc()).limit(1))
    if fact is None:
        return ""
    # Only the town may leave, and the fact may hold a street or a whole sentence.
    parts = [part.strip() for part in fact.value.split(",") if not any(map(str.isdigit, part))]
    if parts and len(parts[0].split()) <= 3:
        return ", ".join(parts[-2:]) if len(parts) == fact.value.count(",") + 1 else parts[0]
    return ""


def _when(state: State, query: str) -> tuple[list[date], datetime | None]:
    now, days, hour = clock.to_local(state.at, state.pair.timezone), [], None
    # In a follow-up, the last line is the newest message.
    found = (find_times(line, state.at, state.pair.timezone, state.language, "future") for line in query.split("\n"))
    for phrase in next(filter(None, reversed([*found])), []):
        if phrase.day and phrase.last_day:
            days += [phrase.day + timedelta(each) for each in range(min((phrase.last_day - phrase.day).days + 1, 31))]
            at = phrase.value.time() if isinstance(phrase.value, datetime) else phrase.usual_time
            hour = datetime.combine(phrase.day, at).replace(minute=0, second=0, microsecond=0) if at else hour
    if not days:
        days = [now.date(), *[now.date() + timedelta(1)] * (now.hour >= _EVENING)]
    days = sorted({day for day in days if day >= now.date()})[:_MOST_DAYS]
    return days, hour if len(days) == 1 else None


def _sends_the_town(run: Run, state: State, asked: LookUp) -> str:
    town, service = asked.place or _home(run, state), weather_service(run.services.settings)
    return words_for(state).say("consent.weather" if town else "consent.weather_anywhere", town=town, service=service)


WEATHER = Tool(name="weather", run=_tell, sends=_sends_the_town)
