"""Carries out requests about standing orders."""

from collections.abc import Sequence
from dataclasses import replace

from novaberg_app import packs
from novaberg_app.agents.context import AgentContext, Result
from novaberg_app.agents.directives.store import MAX_DIRECTIVE_CHARACTERS, directives_of
from novaberg_app.domain.write import Write
from novaberg_app.language.names import key_words, same_name
from novaberg_app.language.requests import Request
from novaberg_app.nlp.length_limits import limit_in
from novaberg_app.nlp.patterns import DIRECTIVE_NOUN, as_title, drop, has
from novaberg_app.store.models.actions import DirectiveRow

_NEGATIVE = packs.words("directives_agent.negative")
_NO_TOPIC = rf"{_NEGATIVE}|{DIRECTIVE_NOUN}|{packs.words('directives_agent.no_topic')}"
_ONE_AT_A_TIME = (
    packs.words("directives_agent.one_at_a_time"),
    packs.words("directives_agent.language"),
    packs.words("directives_agent.address"),
)


def handle(context: AgentContext, request: Request) -> Result | None:
    """None if the words turn out to be no request."""
    standing = directives_of(context.db, context.pair.id)
    if request.verb == "create":
        return _create(context, request, standing)
    if request.verb == "read":
        lines = [context.words.say("directive.all"), *(f"- {row.text}" for row in standing)]
        return Result(lines=lines if standing else [context.words.say("directive.none")], read="directives")
    found = _meant(context, request, standing)
    if not found:
        return context.tell("directive.none_named" if standing else "directive.none") if request.sure else None
    if len(found) > 1 and not request.everything:
        return context.ask_which(request, [{"label": row.text, "id": str(row.id)} for row in found])
    if request.verb == "delete":
        named = request.target or (len(found) == 1 and (_topic(request.title) or context.focus_on("directives")))
        return Result([_withdrawal(row) for row in found], target="named" if named else "guessed")
    if not request.text:
        return None
    return Result(
        [
            Write(
                "directives",
                "update",
                {"text": as_title(request.text)[:MAX_DIRECTIVE_CHARACTERS]},
                target_id=found[0].id,
            )
        ],
        target="named" if request.target or _topic(request.title) else "guessed",
    )


def _topic(text: str) -> frozenset[str]:
    return key_words(drop(_NO_TOPIC, text))


def _meant(context: AgentContext, request: Request, standing: Sequence[DirectiveRow]) -> list[DirectiveRow]:
    if request.target:
        ids = {row["id"] for row in request.target.get("rows") or [request.target]}
        return [row for row in standing if str(row.id) in ids]
    if topic := _topic(request.title):
        shared = {row.id: len(topic & _topic(row.text)) / len(topic) for row in standing}
        return [row for row in standing if shared[row.id] == max(shared.values()) >= 0.5]
    focus = context.focus_on("directives")
    in_focus = [row for row in standing if focus and row.id == focus.id and not request.everything]
    return in_focus or (list(standing) if request.sure else [])


def _create(context: AgentContext, request: Request, standing: Sequence[DirectiveRow]) -> Result:
    text = request.text
    if len(text) > MAX_DIRECTIVE_CHARACTERS:
        return context.tell("general.too_long", count=MAX_DIRECTIVE_CHARACTERS)
    if request.confirm:
        return context.ask("yes_or_no", request, "directive", text=text)
    forbids = has(_NEGATIVE, text)
    outdated = []
    for row in standing:
        if limit_in(text) and limit_in(row.text) not in (None, limit_in(text)):
            outdated.append(row)
            continue
        same_topic = same_name(text, row.text) or _topic(text) == _topic(row.text) != frozenset()
        if same_topic and forbids == has(_NEGATIVE, row.text):
            return replace(
                context.tell("directive.already", text=row.text), focus={"store": "directives", "id": str(row.id)}
            )
        if same_topic and has(packs.words("directives_agent.ending"), text):
            return Result([_withdrawal(row)])
        rivals = (
            not forbids
            and not has(_NEGATIVE, row.text)
            and any(has(kind, text) and has(kind, row.text) for kind in _ONE_AT_A_TIME)
        )
        outdated += [row] if same_topic or rivals else []
    return Result(
        [*map(_withdrawal, outdated), Write("directives", "create", {"text": text, "character_id": context.pair.id})]
    )


def _withdrawal(row: DirectiveRow) -> Write:
    return Write("directives", "delete", target_id=row.id)
