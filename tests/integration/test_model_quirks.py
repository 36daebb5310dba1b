"""Models and servers that do not behave like the embedded one."""

import json
from dataclasses import replace

import pytest

from novaberg_app.errors import ModelUnavailable
from novaberg_app.llm.clients import connect
from novaberg_app.llm.model import Call, Message, Outcome, whole_text
from novaberg_app.settings import Settings
from tests.support.receivers import Receiver
from tests.support.scripted_model import DEFAULT_REPLY, Fail, Reply, ScriptedModel

PROMPT = [Message("system", "Be Nova."), Message("user", "Hello")]


@pytest.fixture
def server():
    with ScriptedModel() as scripted:
        yield scripted


@pytest.fixture(params=["url", "ollama_url"])
def client(request, server):
    return lambda name="scripted": connect(Settings(llm_url=getattr(server, request.param), llm_model=name))


def streamed(model):
    return whole_text(model, Call(PROMPT, 50), Outcome())


def in_small_chunks(text):
    return Reply(chunks=[text[at : at + 3] for at in range(0, len(text), 3)])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("scripted", "<thought>A greeting. Be nice.</thought>Hi Sam!"),
        ("scripted", "[THINK]A greeting. Be nice.[/THINK]Hi Sam!"),
        ("scripted", "Okay, the user greets me. Be nice.\n</think>\n\nHi Sam!"),
        ("qwen3.5:4b", "A greeting. Be nice.\n</think>\n\nHi Sam!"),
    ],
)
def test_no_part_of_a_thought_is_streamed(client, server, name, text):
    server.say(in_small_chunks(text))
    assert streamed(client(name)) == "Hi Sam!"


def test_a_thought_that_nothing_announced_is_taken_back_and_the_next_one_held(client, server):
    server.say(*[in_small_chunks("A greeting. Be nice.</think>Hi Sam!")] * 2)
    model = client()
    assert whole_text(model, Call(PROMPT, 50), Outcome()) == "Hi Sam!"
    assert streamed(model) == "Hi Sam!"


def test_a_model_that_always_reasons_gets_the_lowest_effort_and_tokens_for_it(client, server):
    def reasoning_first(body):
        roomy = (body.get("max_tokens") or body["options"]["num_predict"]) > 500
        return Reply("Hi Sam!" if roomy else "Hi", reasoning="Hm.", cut=not roomy)

    server.respond, model = reasoning_first, client()
    assert [streamed(model), streamed(model)] == ["Hi Sam!"] * 2
    assert "low" in (server.calls[-1].get("reasoning_effort"), server.calls[-1].get("think"))


def test_a_server_that_refuses_no_reasoning_gets_little(server):
    def refusing(body):
        effort = body.get("reasoning_effort")
        if effort == "none":
            return Fail(400, "Unsupported value for reasoning_effort")
        return Reply("Hi Sam!") if effort == "low" else Reply("", reasoning="Hm.", cut=True)

    server.respond = refusing
    assert streamed(connect(Settings(llm_url=server.url, llm_model="scripted"))) == "Hi Sam!"


def test_a_refused_system_message_goes_into_the_first_user_message(client, server):
    server.respond = lambda body: Fail(500, "System role not supported") if len(body["messages"]) > 1 else None
    model = client()
    assert [streamed(model), streamed(model)] == [DEFAULT_REPLY] * 2
    assert [body["messages"] for body in server.calls[1:]] == [[{"role": "user", "content": "Be Nova.\n\nHello"}]] * 2


def test_a_rate_limit_is_waited_out(client, server):
    server.say(Fail(429, retry_after=1), "Hi Sam!")
    assert streamed(client()) == "Hi Sam!"


@pytest.mark.parametrize(("failure", "cause"), [(Fail(429, retry_after=3600), "rate limit"), (Fail(402), "credit")])
def test_where_waiting_does_not_help_the_cause_is_named(client, server, failure, cause):
    server.say(failure)
    with pytest.raises(ModelUnavailable, match=cause):
        streamed(client())
    assert len(server.calls) == 1


def test_later_downloads_do_not_change_the_chosen_model(server):
    server.listed = {
        "newest-chat": {"modified_at": "2027-03-01"},
        "granite": {"modified_at": "2027-02-01"},
        "vectors": {"modified_at": "2027-01-01", "details": {"family": "nomic-bert"}},
    }
    server.models = list(server.listed)
    assert connect(Settings(llm_url=server.ollama_url)).model_name() == "granite"


def test_an_openai_path_need_not_end_in_v1(server):
    model = connect(Settings(llm_url=f"{server.ollama_url}/v1beta/openai/", llm_model="scripted"))
    assert streamed(model) == DEFAULT_REPLY


@pytest.mark.parametrize("status", [503, 529])
def test_an_overloaded_server_is_tried_again(client, server, status):
    server.say(Fail(status), "Hi Sam!")
    assert streamed(client()) == "Hi Sam!"


def test_a_qwen_that_does_not_think_is_not_held_back(client, server):
    server.say(Reply(chunks=["Hi ", "Sam, ", "how are you today? " * 5], ending="hang"))
    assert next(client("qwen3:4b").stream(Call(PROMPT, 50), Outcome())).text.startswith("Hi")


def test_gemini_is_told_not_to_think_from_the_first_call(server):
    streamed(connect(Settings(llm_url=server.url, llm_model="gemini-2.5-flash")))
    assert server.calls[0]["reasoning_effort"] == "none"


@pytest.mark.parametrize(
    ("model", "listed", "header"),
    [
        ("gemini-2.5-flash", "models/gemini-2.5-flash", "Authorization"),
        ("claude-haiku-4-5", "claude-haiku-4-5-20251001", "x-api-key"),
    ],
)
def test_the_check_finds_a_hosted_model_in_its_providers_list(model, listed, header):
    listing = json.dumps({"data": [{"id": listed}, {"id": "other"}]}).encode()
    with Receiver(lambda _, headers, __: (200, {}, listing) if headers[header] else (401, {}, b"{}")) as provider:
        settings = Settings(llm_url=f"{provider.url}/v1", llm_model=model, llm_key="key")
        connect(settings).check()
        with pytest.raises(ModelUnavailable):
            connect(replace(settings, llm_model="missing")).check()


@pytest.mark.parametrize(
    ("url", "warm", "is_sent"),
    [
        ("http://127.0.0.1:8080/v1", "", True),
        ("http://models.example.org/v1", "", False),
        ("http://models.example.org:11434", "", False),
        ("http://models.example.org/v1", "drafts", True),
    ],
)
def test_unsent_drafts_stay_on_this_machine_unless_switched_on(url, warm, is_sent):
    assert Settings(llm_url=url, llm_warm=warm).sends_drafts == is_sent
