"""What there is to do is in two stores: the calendar and the to-do list. A question about it gets both."""

from dataclasses import replace

from novaberg_app import packs
from novaberg_app.agents.context import AgentContext, Result
from novaberg_app.agents.notes.agent import notes_of
from novaberg_app.agents.notes.reading import open_items
from novaberg_app.agents.notes.wording import spoken_items, title_of
from novaberg_app.agents.timeline import agent as timeline
from novaberg_app.language.names import same_name
from novaberg_app.language.requests import Request
from novaberg_app.nlp.patterns import has

_DOING = packs.words("todos.doing")


def with_todos(context: AgentContext, request: Request, result: Result | None) -> Result | None:
    """Add the open to-dos to today's agenda, and a day's agenda to the to-dos that were asked for that day."""
    if request.verb != "read" or not context.pair.shares_data:
        return result
    if (
        request.store == "notes"
        and same_name(request.title, "to-do list")
        and (days := context.message.times(context.said))
    ):
        request = Request("read", "timeline", when=days[0])
        result = timeline.resolve(context, request)
    if not result or request.store != "timeline" or request.title or request.kind:
        return result
    is_today = request.when is not None and request.when.day == request.when.last_day == context.now.date()
    lists = [note for note in notes_of(context) if same_name(note.title, "to-do list") and open_items(note)]
    if not (is_today or has(_DOING, context.said)):
        return result
    lines = list(result.lines)
    for note in lists:
        lines += [f"{title_of(context, note)}:", *(f"- {item}" for item in spoken_items(context, note))]
    return replace(result, lines=lines)
