"""What she says of her own abilities: what is set up, and that she cannot look anything up."""

from sqlalchemy import select

from novaberg_app.agents.capabilities import CAPABILITIES
from novaberg_app.agents.date_words import Words
from novaberg_app.agents.plan import Plan
from novaberg_app.domain.text import LINK
from novaberg_app.nlp.readers import own_words
from novaberg_app.store.models.calendars import CalendarRow
from novaberg_app.store.models.channels import ChannelRow
from novaberg_app.work.run import Run
from novaberg_app.work.state import State

_ASKS_FROM = 0.6
# From this length on, a message or a chat client's system prompt brings along what it is about.
_PASTED_FROM = 400


def needs_no_look_up(state: State) -> bool:
    """Return whether the message needs no look-up, even if it sounds like one: a role, a paste, or something told."""
    pasted = len(state.turn.content) - len(own_words(state.turn.content))
    has_material = max(len(LINK.sub("", state.turn.content)), len(state.client_instructions), 4 * pasted) > _PASTED_FROM
    was_told = state.recall.inquiry is not None and bool(state.recall.inquiry.cited)
    return state.recall.in_play or not state.pair.shares_data or has_material or was_told


def plan_of_abilities(run: Run, state: State) -> Plan | None:
    """Return the plan in which code answers, if the message needs a look-up or asks what she can do."""
    if state.turn.route == "lookup":
        return Plan(lines=[cannot_look(state)])
    if state.recall.purpose and state.recall.purpose.shares["abilities"] >= _ASKS_FROM and not needs_no_look_up(state):
        return Plan(lines=_what_she_can_do(run, state))
    return None


def cannot_look(state: State) -> str:
    return _words(state).say("abilities.no_links" if LINK.search(state.turn.content) else "abilities.no_look_up")


def cannot_follow_up(state: State) -> str:
    return _words(state).say("abilities.no_follow_up")


def _what_she_can_do(run: Run, state: State) -> list[str]:
    words, user_id = _words(state), state.pair.user_id
    things = [words.say(key) for name in CAPABILITIES if words.knows(key := f"abilities.{name}")]
    if calendars := run.db.scalars(select(CalendarRow.name).where(CalendarRow.user_id == user_id)).all():
        things.append(words.say("abilities.calendars", names=words.listed(calendars)))
    linked = select(ChannelRow.name).where(ChannelRow.user_id == user_id, ChannelRow.address.is_not(None)).distinct()
    channels = [*run.db.scalars(linked), *(["Webhook"] if run.services.settings.notify_url else [])]
    reach = words.say("abilities.channels", names=words.listed(channels)) if channels else words.say("abilities.here")
    return [
        words.say("abilities.lead"),
        *(f"- {each}" for each in things),
        "\n" + f"{reach} {words.say('abilities.limits')}",
    ]


def _words(state: State) -> Words:
    return Words(state.language, state.pair.timezone, state.at)
