"""Events that nobody ordered: those the user mentions in passing, and those Nova offers or promises."""

from collections.abc import Sequence
from dataclasses import replace

from novaberg_app.agents.context import AgentContext, Question
from novaberg_app.agents.timeline.lookup import at_time
from novaberg_app.agents.timeline.new_events import book
from novaberg_app.domain.write import Write
from novaberg_app.language.requests import MessageContext, Request
from novaberg_app.language.requests.mentions import find_mentions
from novaberg_app.language.requests.own_words import own_sentences
from novaberg_app.language.requests.titles import kind_of
from novaberg_app.language.understanding.promises import request_of
from novaberg_app.nlp.acts import Act, find_acts
from novaberg_app.nlp.tagger import Tagger
from novaberg_app.timeline.alarms import alarm_of, asked_alarm_of

_MOST_IN_A_TURN = 5


def implicit_events(context: AgentContext, text: str) -> list[Write]:
    """Every dated event that the user states as a plan of their own."""
    return [
        write for request in implicit_requests(context, text) for write in book(context, request, "implicit").writes
    ]


def implicit_requests(context: AgentContext, text: str) -> list[Request]:
    if not context.pair.shares_data or not context.message.times(text[:2000]):
        return []
    mentions = find_mentions("\n".join(own_sentences(text)), context.message)
    told = [
        Request("create", "timeline", each.title, kind=kind_of(each.title), when=each.when)
        for each in mentions
        if each.firm
    ]
    return told[:_MOST_IN_A_TURN]


def offer_in(
    reply: str, said_before: Sequence[str], message_context: MessageContext, tagger: Tagger
) -> Question | None:
    for act in reversed(find_acts(reply)):
        if act.kind == "offer" and (
            request := request_of(act, [reply[: act.start], *said_before], message_context, said_before, tagger)
        ):
            return Question("yes_or_no", replace(request, sure=True), act.text, is_offer=True)
    return None


def commitment_of(context: AgentContext, act: Act, said_before: Sequence[str], tagger: Tagger) -> Write | None:
    """Return the write that keeps a promise, or None if it cannot be kept."""
    request = request_of(act, said_before, context.message, said_before, tagger) if context.pair.shares_data else None
    if request is None or request.store != "timeline" or request.when is None:
        return None
    when = request.when
    names_a_time = request.lead_seconds is not None or bool(context.message.times(act.text))
    if request.verb == "alarm" or (request.kind == "reminder" and not context.message.times(act.text)):
        request = replace(request, kind=kind_of(request.title), lead_seconds=request.lead_seconds or 0)
    if request.kind == "reminder" or request.lead_seconds is not None:
        for there in at_time(context, when) if "day" not in when.open else ():
            # The default alarm keeps a promise that names no time, and gives way to one that does.
            alarm = asked_alarm_of(there) if names_a_time else alarm_of(there)
            if alarm is None and there.starts_at == when.value and there.event.source != "implicit":
                lead = {"remind_seconds_before": request.lead_seconds or 0}
                return Write("timeline", "update", lead, "commitment", there.event.id)
    title = request.title or context.words.say("reminder.untitled")
    return next(iter(book(context, replace(request, title=title), "commitment").writes), None)


def dismissal_of(context: AgentContext, offer: Request) -> list[Write]:
    """A no to an offer also removes the implicit event behind it, or keeps it from being written later."""
    proposed = (
        book(context, replace(offer, confirm=False)).writes
        if offer.store == "timeline" and offer.verb == "create"
        else []
    )
    return [replace(write, action="dismiss") for write in proposed]
