import json
import threading

import pytest
from marshmallow import EXCLUDE, Schema, fields

from novaberg_app.errors import ModelNonsense, ModelUnavailable, Postponed, PromptTooLong
from novaberg_app.llm.clients import connect
from novaberg_app.llm.model import Abilities, Call, Message, Outcome, whole_text
from novaberg_app.llm.structured import ask_structured, json_schema
from novaberg_app.settings import Settings
from tests.support.scripted_model import DEFAULT_REPLY, Fail, Hang, Raw, Reply, ScriptedModel, schema_of

HELLO = [Message("user", "Hello")]


class Fact(Schema):
    quote = fields.String(required=True)


class Findings(Schema):
    class Meta:
        unknown = EXCLUDE

    gist = fields.String()
    facts = fields.List(fields.Nested(Fact))


@pytest.fixture
def server():
    with ScriptedModel() as scripted:
        yield scripted


@pytest.fixture(params=["url", "ollama_url"])
def client(request, server):
    return lambda **changes: connect(
        Settings(**{"llm_url": getattr(server, request.param), "llm_model": "scripted", **changes})
    )


@pytest.fixture
def openai(server):
    return connect(Settings(llm_url=server.url, llm_model="scripted"))


def reply_of(model, outcome=None, messages=HELLO, **options):
    return whole_text(model, Call(messages, 50, **options), outcome or Outcome())


def findings_of(model):
    return ask_structured(model, Call(HELLO, 50), Findings(), Outcome())


def test_the_server_tells_the_abilities_unless_a_setting_does_or_it_is_the_embedded_one(client, server):
    assert (client().abilities(), client(llm_abilities="both").abilities()) == (Abilities(), Abilities(True, True))
    for server.abilities, told in ((["vision"], Abilities(sees=True)), (["tools"], Abilities(calls_tools=True))):
        assert client().abilities() == told
        assert client(llm_abilities="none").abilities() == client(llm_server="llama.cpp").abilities() == Abilities()
    server.down = True
    assert client().abilities() == Abilities()


def test_a_picture_goes_with_the_last_message(server):
    for url in (server.ollama_url, server.url):
        reply_of(connect(Settings(llm_url=url, llm_model="scripted")), pictures=["QUJD"])
    ollama, openai = (body["messages"][-1] for body in server.calls)
    assert ollama == {"role": "user", "content": "Hello", "images": ["QUJD"]}
    picture = {"type": "image_url", "image_url": {"url": "data:image/jpeg;base64,QUJD"}}
    assert openai["content"] == [picture, {"type": "text", "text": "Hello"}]


def test_a_tool_call_is_an_answer(client, server):
    server.say(Reply(arguments={"number": 2}))
    assert reply_of(client(), outcome := Outcome(), tool={"name": "tool"}) == ""
    assert (json.loads(outcome.tool_arguments), outcome.requests) == ({"number": 2}, 1)
    assert server.calls[0]["tools"] == [{"type": "function", "function": {"name": "tool"}}]


def test_a_reply_is_one_request_and_reports_its_tokens(client, server):
    server.say(Reply("Likes green moss", cut=True))
    outcome = Outcome()
    assert reply_of(client(llm_key="sesame"), outcome) == "Likes green moss"
    assert outcome == Outcome(requests=1, cut=True, prompt_tokens=10, completion_tokens=3)
    assert server.authorizations == ["Bearer sesame"]


def test_text_arrives_before_the_answer_ends_and_leaving_hangs_up(client, server):
    server.say(Reply("Hello", ending="hang"))
    stream = client().stream(Call(HELLO, 50), Outcome())
    assert next(stream).text == "Hello"
    stream.close()
    assert server.hung_up.wait(10)


def test_thinking_is_never_shown(client, server):
    server.say(Reply(chunks=["<TH", "INK>weigh it up</th", "ink>\n\nLikes", " moss."]))
    assert reply_of(client()) == "Likes moss."


def test_a_users_think_tag_reaches_the_model_whole(client, server):
    reply_of(client(), messages=[Message("user", "My parser trips on <think> tags")])
    assert server.calls[0]["messages"] == [{"role": "user", "content": "My parser trips on <think> tags"}]


@pytest.mark.parametrize("empty", [Reply(reasoning="Likes moss."), Reply("<think>on and on", cut=True), Reply(" \n")])
def test_an_empty_reply_is_retried_with_reasoning_off(client, server, empty):
    server.say(empty, "Likes moss.")
    outcome = Outcome()
    assert reply_of(client(), outcome) == "Likes moss."
    assert server.calls[1].get("think") is False or server.calls[1]["reasoning_effort"] == "none"
    assert (outcome.requests, outcome.cut) == (2, False)


def test_two_empty_replies_are_a_visible_failure(client, server):
    server.say("", "")
    with pytest.raises(ModelNonsense, match="empty"):
        reply_of(client())


def test_text_stays_intact_and_storable(client, server):
    server.say(Reply(chunks=["Grüße\u2028aus Köln 🌿", "\x00 \ud83d", "\ude00 \udc00"]))
    assert reply_of(client()) == "Grüße\u2028aus Köln 🌿 😀 \ufffd"


def test_a_stream_may_be_cut_inside_a_character_and_hold_pings(openai, server):
    event = {"choices": [{"delta": {"content": "Süß 🌿"}, "finish_reason": "stop"}]}
    body = f": ping\r\n\r\ndata:{json.dumps(event, ensure_ascii=False)}\r\n\r\n".encode()
    server.say(Raw([bytes([byte]) for byte in body]))
    assert reply_of(openai) == "Süß 🌿"


def test_a_server_that_does_not_stream_is_understood(openai, server):
    whole = {"choices": [{"message": {"content": [{"type": "text", "text": "Hi"}]}, "finish_reason": "stop"}]}
    server.say(Raw([json.dumps(whole, indent=2).encode()], "application/json"))
    assert reply_of(openai) == "Hi"


@pytest.mark.parametrize(
    "fault",
    [
        Reply("Half a", ending="drop"),
        Reply("Half a", ending="error"),
        Raw([b"<html>Welcome</html>"], "text/html"),
        Raw([b'data: {"choices": [{"delta": {"content": "no end"}}]}\n\n']),
        Raw([b'{"choices": 7, "message": {"content": 7}}\n']),
        Fail(500),
    ],
)
def test_a_broken_answer_never_passes_for_a_whole_one(client, server, fault):
    server.say(fault)
    with pytest.raises(ModelUnavailable):
        reply_of(client())


@pytest.mark.parametrize("slow", [Hang(), Reply(chunks=["drip "] * 10_000, pause=0.05)])
def test_the_deadline_covers_the_whole_call(client, server, slow):
    server.say(slow)
    with pytest.raises(ModelUnavailable, match=r"within 0\.3 seconds"):
        reply_of(client(llm_timeout=0.3))


def test_an_abandoned_call_hangs_up_before_the_first_byte(client, server):
    asked = threading.Event()
    server.respond = lambda body: asked.set() or Hang()
    with pytest.raises(Postponed):
        reply_of(client(), abandon_if=asked.is_set)
    assert server.hung_up.wait(10)


def test_errors_hold_neither_chat_text_nor_key(client, server):
    server.say(Fail(401, "Key sesame may not say Hello"))
    with pytest.raises(ModelUnavailable, match="NOVABERG_LLM_KEY") as caught:
        reply_of(client(llm_key="sesame"))
    assert "sesame" not in str(caught.value) and "hello" not in str(caught.value).lower()


def test_an_oversized_prompt_is_not_sent_again(client, server):
    server.say(Fail(400, "the request exceeds the available context size"))
    with pytest.raises(PromptTooLong):
        reply_of(client())
    assert len(server.calls) == 1


def test_a_refused_parameter_is_replaced_once_and_for_all(openai, server):
    server.respond = lambda body: Fail(400, "Use 'max_completion_tokens'.") if "max_tokens" in body else None
    assert reply_of(openai) == reply_of(openai) == DEFAULT_REPLY
    assert [body.get("max_completion_tokens") for body in server.calls] == [None, 50, 50]


def test_ollama_is_told_the_context_size_and_not_to_truncate(server):
    reply_of(connect(Settings(llm_url=server.ollama_url, llm_context=8192, llm_keep_alive="-1")))
    (body,) = server.calls
    assert (body["options"]["num_ctx"], body["truncate"], body["keep_alive"]) == (8192, False, -1)


def test_ollama_penalises_repeats_of_earlier_replies_but_not_the_quotes_in_a_schema_bound_answer(server):
    model = connect(Settings(llm_url=server.ollama_url))
    for schema in (None, {"type": "object", "properties": {}}):
        list(model.stream(Call(HELLO, 50, schema=schema), Outcome()))
    assert [body["options"]["repeat_last_n"] for body in server.calls] == [512, 0]


def test_assistant_messages_never_double_or_come_last(client, server):
    reply_of(client(), messages=[*HELLO, Message("assistant", "Hi"), Message("assistant", "Still there?")])
    assert [message["role"] for message in server.calls[0]["messages"]] == ["user", "assistant", "user"]


def test_background_calls_use_the_background_model(client, server):
    model = client(llm_background_model="small")
    reply_of(model)
    reply_of(model, background=True)
    assert [body["model"] for body in server.calls] == ["scripted", "small"]


def test_without_a_name_the_first_chat_model_is_taken_unless_it_may_cost_money(client, server):
    server.models = ["nomic-embed-text", "gemma", "qwen"]
    assert client(llm_model="").model_name() == "gemma"
    with pytest.raises(ModelUnavailable, match="NOVABERG_LLM_MODEL to one of"):
        client(llm_model="", llm_key="paid").model_name()


def test_check_names_the_cause(client, server):
    client().check()
    server.models = ["gemma", "qwen"]
    with pytest.raises(ModelUnavailable, match=r"no model 'scripted'.*gemma, qwen"):
        client().check()
    server.down = True
    with pytest.raises(ModelUnavailable, match="cannot be reached"):
        client().check()


BAD_JSON = [
    Reply('{"gist": "moss", "facts": [{"quote": "I like"}, {"quo', cut=True),
    {"memories": []},
    {"facts": "none"},
    {},
    [{"gist": "moss"}],
    json_schema(Findings()),
    "Sure, here you go!",
]


@pytest.mark.parametrize("bad", BAD_JSON)
def test_bad_json_is_retried_once_and_then_fails_visibly(client, server, bad):
    server.respond = lambda body: {"gist": "moss"} if len(server.calls) == 2 else bad
    assert findings_of(client()) == {"gist": "moss"}
    with pytest.raises(ModelNonsense):
        findings_of(client())
    assert len(server.calls) == 4


def test_json_may_be_fenced_and_quote_think_tags(client, server):
    server.respond = lambda body: '<think>{hm}</think>```json\n{"gist": "a <think>b</think>\\u0000"}\n```'
    assert findings_of(client()) == {"gist": "a <think>b</think>"}


def test_the_schema_is_sent_in_field_order_and_without_references(client, server):
    assert findings_of(client()) == {"gist": "", "facts": []}
    sent = schema_of(server.calls[0])["properties"]
    assert list(sent) == ["gist", "facts"]
    assert sent["facts"]["items"]["required"] == ["quote"]
