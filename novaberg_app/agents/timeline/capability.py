"""Declares the timeline: appointments, deadlines, birthdays and reminders."""

from novaberg_app import clock
from novaberg_app.agents.capability import Capability
from novaberg_app.agents.timeline import agent
from novaberg_app.agents.timeline.confirmations import confirm_event
from novaberg_app.agents.timeline.offers import offer_event
from novaberg_app.language.requests.routines import briefing_request
from novaberg_app.language.understanding import intents
from novaberg_app.store.models.actions import EventRow
from novaberg_app.store.models.base import Row
from novaberg_app.store.models.calendars import EventOriginRow
from novaberg_app.store.sections import Section
from novaberg_app.timeline import alarms, outbox
from novaberg_app.timeline.store import TimelineStore


def _restored(row: Row) -> None:
    if isinstance(row, EventRow):
        alarms.schedule(row, clock.now())


TIMELINE = Capability(
    name="timeline",
    stores=lambda _: [TimelineStore()],
    intents=(
        intents.Remind,
        intents.SetTimer,
        intents.SetAlarm,
        intents.AddEvent,
        intents.MentionEvent,
        intents.ReadAgenda,
        intents.FindEvent,
        intents.MoveEvent,
        intents.CancelEvent,
        intents.RemindAhead,
        intents.Snooze,
    ),
    read=lambda context, text: briefing_request(text, context.message),
    handle=agent.resolve,
    offer=offer_event,
    confirmations={TimelineStore.name: confirm_event},
    sections={
        "events": Section(
            EventRow,
            ("created_at",),
            ("next_alarm_at", "calendar_id", "sequence", "changed_at"),
            only=(EventRow.calendar_id.is_(None) | outbox.HAS_ENTRY,),
        ),
        "event_origins": Section(EventOriginRow, ("family",)),
    },
    restored=_restored,
    tools=("novaberg_app.clients.mcp_tools.timeline:AGENDA",),
    routes=(
        "novaberg_app.routes.events:blueprint",
        "novaberg_app.routes.calendars:blueprint",
    ),
)
