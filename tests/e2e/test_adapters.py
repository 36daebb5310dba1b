"""The embedded server's adapters, with the smallest real model."""

import json
import socket

import numpy as np
import pytest

from novaberg_app.embedded import chat_models
from novaberg_app.embedded.runtime.adapters import adapters_of
from novaberg_app.embedded.runtime.files import folder_for, quick_reader_for
from novaberg_app.embedded.runtime.graphs import ADAPTABLE
from novaberg_app.embedded.runtime.network import Network
from novaberg_app.embedded.runtime.server import create_app
from novaberg_app.embedded.runtime.writing import Writer
from novaberg_app.facts.restatement import JSON_SCHEMA
from novaberg_app.settings import Settings

pytestmark = pytest.mark.timeout(900)
WIDTH = 576


@pytest.fixture(scope="module")
def weights():
    return chat_models.weights_of(Settings.from_env().cache, chat_models.source_named("smollm2-135m"))


def adapter(strength):
    down, up = np.random.default_rng(1).standard_normal((2, WIDTH * 4), np.float32)
    return {"blk.20.attn_output.down": down.reshape(WIDTH, 4), "blk.20.attn_output.up": strength * up.reshape(4, WIDTH)}


@pytest.mark.parametrize("quickly", [False, True])
def test_an_adapter_changes_only_what_is_read_with_it(weights, quickly):
    network = Network(folder_for(weights), 64, threads=1, quick_reader=quick_reader_for(weights) if quickly else None)

    def logits(changes):
        cache = network.new_cache("")
        cache.adapter = changes
        return network.read(cache, range(300, 312))

    plain, adapted, idle, again = map(logits, ({}, adapter(1), adapter(0), {}))
    assert np.abs(adapted - plain).max() > 1
    np.testing.assert_array_equal(idle, plain)
    np.testing.assert_array_equal(again, plain)


def test_a_task_with_an_adapter_reads_only_its_last_message_is_scored_and_leaves_no_cache(weights, tmp_path):
    app = create_app(Writer(folder_for(weights), 512, 1), "small", "key", tmp_path / "saved", {"known": adapter(1)})
    examples = [{"role": role, "content": "An example. " * 20} for role in ("system", "user", "assistant")]
    last, (ours, theirs) = {"role": "user", "content": "Name an animal."}, socket.socketpair()

    def streamed(title, messages):
        """Return the prompt's tokens, those that were cached, and the first piece's logprobs."""
        schema = {"json_schema": {"schema": {"title": title, "type": "string"}}}
        asked = {"json": {"messages": messages, "max_tokens": 2, "response_format": schema, "stream": True}}
        asked |= {"headers": {"Authorization": "Bearer key"}, "environ_base": {"werkzeug.socket": ours}}
        lines = app.test_client().post("/v1/chat/completions", **asked).text.split("\n\n")
        first, *_, end = (json.loads(line[6:]) for line in lines if line.startswith("data: {"))
        usage = end["usage"]
        return usage["prompt_tokens"], usage["prompt_tokens_details"]["cached_tokens"], first["choices"][0]["logprobs"]

    with ours, theirs:
        (tokens, _, scored), plain = streamed("known", [*examples, last]), streamed("other", [last])
        assert plain == (tokens, 0, None)
        assert scored["content"][0]["logprob"] < 0
        assert streamed("other", [*examples, last])[0] > tokens + 150


def test_the_default_model_has_an_adapter_for_restating_and_no_other_model_gets_it():
    names = adapters_of(chat_models.DEFAULT.name)[JSON_SCHEMA["title"]]
    assert {name.split(".", 2)[2] for name in names} == {
        f"{part}.{way}" for part in ADAPTABLE for way in ("down", "up")
    }
    assert [each.name for each in chat_models.KNOWN if adapters_of(each.name)] == [chat_models.DEFAULT.name]
