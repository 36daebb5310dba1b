"""What she says of her own abilities: what is set up, and what she cannot do."""

from sqlalchemy import select

from novaberg_app.agents.capabilities import CAPABILITIES
from novaberg_app.agents.plan import Plan
from novaberg_app.domain.text import LINK
from novaberg_app.store.models.calendars import CalendarRow
from novaberg_app.store.models.channels import ChannelRow
from novaberg_app.store.models.world import ToolServerRow
from novaberg_app.tools.choice import brings_its_own
from novaberg_app.tools.research import may_use_the_web
from novaberg_app.tools.tool import words_for
from novaberg_app.work.run import Run
from novaberg_app.work.state import State

_ASKS_FROM = 0.6


def plan_of_abilities(run: Run, state: State) -> Plan | None:
    """Return the plan in which code answers, if the message asks what she can do."""
    purpose, inquiry = state.recall.purpose, state.recall.inquiry
    asks = purpose and purpose.shares["abilities"] >= _ASKS_FROM and not (inquiry and inquiry.cited)
    return Plan(lines=_what_she_can_do(run, state)) if asks and not brings_its_own(state) else None


def did_not_look(run: Run, state: State) -> str:
    if may_use_the_web(run.db, state.pair):
        return words_for(state).say("abilities.did_not_look")
    return words_for(state).say("consent.no_links" if LINK.search(state.turn.content) else "consent.no_look_up")


def cannot_follow_up(state: State) -> str:
    return words_for(state).say("abilities.no_follow_up")


def _what_she_can_do(run: Run, state: State) -> list[str]:
    words, user_id = words_for(state), state.pair.user_id
    things = [words.say(key) for name in CAPABILITIES if words.knows(key := f"abilities.{name}")]
    if calendars := run.db.scalars(select(CalendarRow.name).where(CalendarRow.user_id == user_id)).all():
        things.append(words.say("abilities.calendars", names=words.listed(calendars)))
    things.append(words.say("abilities.web" if may_use_the_web(run.db, state.pair) else "abilities.web_if_allowed"))
    if servers := run.db.scalars(select(ToolServerRow.name).where(ToolServerRow.user_id == user_id)).all():
        things.append(words.say("abilities.tools", names=words.listed(servers)))
    linked = select(ChannelRow.name).where(ChannelRow.user_id == user_id, ChannelRow.address.is_not(None)).distinct()
    channels = [*run.db.scalars(linked), *(["Webhook"] if run.services.settings.notify_url else [])]
    reach = words.say("abilities.channels", names=words.listed(channels)) if channels else words.say("abilities.here")
    return [
        words.say("abilities.lead"),
        *(f"- {each}" for each in things),
        "\n" + f"{reach} {words.say('abilities.limits')}",
    ]
