"""Calls a tool of one of the user's MCP servers. The model proposes the call, and the user allows it."""

import json
from dataclasses import replace
from functools import lru_cache
from uuid import UUID

from marshmallow import EXCLUDE, Schema, fields, validate
from sqlalchemy import select, update

from novaberg_app import clock
from novaberg_app.answers.notes import quoted
from novaberg_app.domain.hit import Hit
from novaberg_app.domain.look_up import LookUp
from novaberg_app.domain.text import storable_json
from novaberg_app.errors import ModelError
from novaberg_app.llm.model import Message, whole_text
from novaberg_app.llm.structured import ask_structured
from novaberg_app.llm.templates import prompt
from novaberg_app.llm.tokens import clip
from novaberg_app.nlp.encoder import Encoder
from novaberg_app.recall.embedders import Vector
from novaberg_app.recall.passages import best_among, passages_of
from novaberg_app.recall.terms import stems_of
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.models.world import ToolServerRow
from novaberg_app.tools.reading import summing_up, without_orders
from novaberg_app.tools.tool import Tool, words_for
from novaberg_app.work.run import Run
from novaberg_app.work.state import Findings, State
from novaberg_app.world.failures import CannotLook

# How near a message has to be to a tool's description, before the model is asked.
_NEAR_FROM, _POINTS_FOR_A_WORD = 0.42, 0.12
_OFFERED = 4
_SHOWN_WHOLE_UP_TO, _CHARACTERS_KEPT = 400, 20_000


def call_for(run: Run, state: State) -> LookUp | None:
    """Return the call that the message asks for, if any. The model sees the message and the tools, and nothing else."""
    servers = run.db.scalars(select(ToolServerRow).where(ToolServerRow.user_id == state.pair.user_id)).all()
    message = clip(state.turn.content, 300)
    near = _nearest(run, message, [(server, tool) for server in servers for tool in server.tools])
    if not near:
        return None
    try:
        if not (chosen := _chosen(run, message, near)):
            return None
        server, tool = chosen
        arguments = _arguments(run, state, message, tool)
    except ModelError:
        return None
    call = {"server": str(server.id), "server_name": server.name, "name": tool["name"], "arguments": arguments}
    return None if arguments is None else LookUp(OTHERS.name, message, call=call)


def question_before(run: Run, state: State, call: Json) -> str | None:
    """Return what she asks before this call, or None if its tool may run unasked."""
    if call["name"] in run.db.get_one(ToolServerRow, UUID(call["server"])).allowed:
        return None
    given = json.dumps(call["arguments"], ensure_ascii=False)
    return words_for(state).say("others.ask", tool=call["name"], server=call["server_name"], arguments=given)


def _nearest(run: Run, message: str, tools: list[tuple[ToolServerRow, Json]]) -> list[tuple[ToolServerRow, Json]]:
    if not tools:
        return []
    names = [f"{server.name} {tool['name'].replace('_', ' ')}" for server, tool in tools]
    texts = [f"{name}: {tool['description']}" for name, (_, tool) in zip(names, tools, strict=True)]
    asked, said = run.services.encoder.embed([message])[0], stems_of(message)
    nearness = [
        float(_vector_of(run.services.encoder, text) @ asked) + _POINTS_FOR_A_WORD * len(said & stems_of(name))
        for text, name in zip(texts, names, strict=True)
    ]
    best = sorted(range(len(tools)), key=lambda at: -nearness[at])[:_OFFERED]
    return [tools[at] for at in best if nearness[at] >= _NEAR_FROM]


@lru_cache(maxsize=1024)
def _vector_of(encoder: Encoder, description: str) -> Vector:
    vector: Vector = encoder.embed([description])[0]
    return vector


def _chosen(run: Run, message: str, near: list[tuple[ToolServerRow, Json]]) -> tuple[ToolServerRow, Json] | None:
    by_name = {tool["name"]: (server, tool) for server, tool in reversed(near)}
    choice = fields.String(required=True, validate=validate.OneOf(["none", *by_name]))
    listed = "\n".join(f"{name}: {quoted(clip(tool['description'], 80))}" for name, (_, tool) in by_name.items())
    call = run.call([Message("system", prompt("tool_choice", tools=listed)), Message("user", message)], 40)
    answer = ask_structured(
        run.services.model, call, Schema.from_dict({"tool": choice})(unknown=EXCLUDE), run.outcome()
    )
    return by_name.get(answer["tool"])


def _arguments(run: Run, state: State, message: str, tool: Json) -> Json | None:
    from jsonschema import Draft202012Validator
    from referencing import Registry

    schema = tool["parameters"]
    if not schema.get("properties"):
        return {}
    told = prompt(
        "tool_arguments",
        now=f"{clock.to_local(state.at, state.pair.timezone):%A, %Y-%m-%d %H:%M}",
        tool=f"{tool['name']}: {quoted(tool['description'])}",
        schema=clip(json.dumps(schema["properties"], ensure_ascii=False), 600),
    )
    call = run.call([Message("system", told), Message("user", message)], 200, schema=schema)
    text = whole_text(run.services.model, call, run.outcome())
    try:
        arguments: Json = storable_json(json.loads(text[text.find("{") : text.rfind("}") + 1]))
        # With an empty registry, no reference in the server's schema is fetched.
        Draft202012Validator(schema, registry=Registry()).validate(arguments)
    except Exception:  # noqa: BLE001 - A foreign schema can be wrong in many ways, each with an error of its own.
        return None
    return arguments


def _call(run: Run, state: State, asked: LookUp) -> Findings:
    assert asked.call is not None
    words, call = words_for(state), asked.call
    if "result" not in call:
        call = _run_once(run, state, asked, call)
    names = {"tool": call["name"], "server": call["server_name"]}
    if call["result"] is None:
        return Findings(words.say("others.unsure", **names))
    title = f"{call['server_name']}: {call['name']}"
    hits = [Hit("tool", UUID(call["server"]), text, state.at, 0.0, title=title) for text in passages_of(call["result"])]
    if len(call["result"]) <= _SHOWN_WHOLE_UP_TO or call["failed"]:
        hits = without_orders(run, hits[:2])
        quote = words.say("reading.quote", text=" ".join(hit.text for hit in hits))
        key = "others.failed" if call["failed"] else "others.answered" if hits else "others.done"
        return Findings(words.say(key, quote=quote, **names), sources=hits)
    ranked = best_among(run.services.index.embedder, run.services.reranker, asked.query, hits)
    return summing_up(run, ranked[:3], words.say("others.done", **names))


def _run_once(run: Run, state: State, asked: LookUp, call: Json) -> Json:
    """The turn knows of the call before it is made, so neither a crash nor a regenerated reply repeats it."""
    # The SDK takes 50 MB, which a service at rest should not hold.
    from novaberg_app.world.tool_servers import call_tool

    def note(**outcome: object) -> Json:
        assert state.plan is not None
        state.plan = replace(state.plan, look_up=replace(asked, call=call | outcome))
        with run.services.database.transaction() as db:
            db.execute(update(TurnRow).where(TurnRow.id == state.turn.id).values(plan=state.plan.to_json()))
        return call | outcome

    server = run.db.get(ToolServerRow, UUID(call["server"]))
    if server is None or server.user_id != state.pair.user_id:
        raise CannotLook("gone", call["server_name"])
    run.db.close()
    note(result=None)
    text, failed = call_tool(run.services, server, call["name"], call["arguments"])
    return note(result=text[:_CHARACTERS_KEPT], failed=failed)


OTHERS = Tool(name="others", run=_call, writes=True)
