"""The MCP tool for the timeline."""

from datetime import timedelta
from itertools import islice

from marshmallow import Schema

from novaberg_app import clock
from novaberg_app.api.context import caller, end_of, start_of, transaction
from novaberg_app.api.schemas.common import DayOrMoment
from novaberg_app.api.schemas.event import EventSchema, shown_events
from novaberg_app.clients.mcp_tools import MOST_LISTED, Tool
from novaberg_app.store.models.base import Json
from novaberg_app.timeline.occurrences import occurrences_between


class _AgendaArguments(Schema):
    start = DayOrMoment(data_key="from")
    end = DayOrMoment(data_key="to")


def agenda(given: Json) -> Json:
    """The user's appointments and reminders between two dates; by default those of today and the next 14 days."""
    start = start_of(given.get("start") or clock.to_local(clock.now(), caller().timezone).date())
    end = end_of(given["end"]) if "end" in given else start + timedelta(days=15)
    with transaction() as db:
        occurrences = islice(occurrences_between(db, caller().user_id, start, end), MOST_LISTED)
        return {"items": EventSchema(many=True).dump(shown_events(db, occurrences))}


AGENDA = Tool(agenda, _AgendaArguments, only_reads=True)
