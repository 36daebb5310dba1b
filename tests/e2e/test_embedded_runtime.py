"""The default engine of the embedded server, with the smallest real model."""

import json
import threading
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from novaberg_app.embedded import chat_models
from novaberg_app.embedded.home import Home
from novaberg_app.embedded.model_server import own_model_server, save_conversation
from novaberg_app.embedded.runtime.files import folder_for, quick_reader_for
from novaberg_app.embedded.runtime.network import Network
from novaberg_app.errors import ModelUnavailable, PromptTooLong
from novaberg_app.llm.clients import connect
from novaberg_app.llm.model import Call, Message, Outcome, whole_text
from novaberg_app.nlp.tuned import softmax
from novaberg_app.settings import Settings

pytestmark = pytest.mark.timeout(900)
WANTED = Settings(cache=Settings.from_env().cache, llm_model="smollm2-135m")
CAT = [Message("system", "The user's cat is called Pebble."), Message("user", "What is my cat called?")]


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with own_model_server(replace(WANTED, llm_server="onnx"), Home(tmp_path_factory.mktemp("home"))) as settings:
        yield settings


def ask(settings, messages, tokens=1, **more):
    outcome = Outcome()
    return whole_text(connect(settings), Call(messages, tokens, temperature=0, **more), outcome), outcome


def read_anew(settings, messages, **more):
    _, outcome = ask(settings, messages, warms_only=True, **more)
    return outcome.prompt_tokens - outcome.cached_tokens


def talk(topic, first, last):
    return [
        Message(role, f"{text} {topic} number {number}, which was {'long' if number % 3 else 'short'}.")
        for number in range(first, last)
        for role, text in (("user", "Let me tell you about"), ("assistant", "I am glad to hear of"))
    ]


def test_it_answers_as_llama_cpp_does_on_the_same_file(served, tmp_path):
    odd = [Message("user", "Grüße 🙂 an 12345 Leute,\n\n  don't STOP\t'til 7:30!")]
    with own_model_server(replace(WANTED, llm_server="llama.cpp"), Home(tmp_path)) as other:
        (theirs, _), (_, counted) = ask(other, CAT, 6), ask(other, odd)
    assert ask(served, CAT, 6)[0] == theirs
    assert ask(served, odd)[1].prompt_tokens == counted.prompt_tokens


def test_it_needs_its_key_and_refuses_a_prompt_beyond_its_context(served):
    connect(served).check()
    with pytest.raises(ModelUnavailable, match="401"):
        ask(replace(served, llm_key="wrong"), CAT)
    with pytest.raises(PromptTooLong):
        ask(served, [Message("user", "7" * 9000)])


def test_an_answer_keeps_to_its_schema_and_says_when_it_was_cut(served):
    schema = {
        "type": "object",
        "properties": {"animal": {"enum": ["Käfer 🐞", "Kätzchen 🐈"]}, "is_small": {"type": "boolean"}},
        "required": ["animal", "is_small"],
        "additionalProperties": False,
    }
    text, outcome = ask(served, CAT, 60, schema=schema)
    assert json.loads(text)["animal"] in schema["properties"]["animal"]["enum"]
    assert not outcome.cut
    assert ask(served, CAT, 3, schema=schema)[1].cut


def test_a_conversation_is_not_read_again_after_other_calls_a_new_profile_or_the_windows_move(served):
    def prompt(system, first, last):
        return [Message("system", system), *talk("walk", first, last), Message("user", "And now?")]

    assert read_anew(served, prompt("Be kind.", 0, 12), conversation="ann") > 400
    read_anew(served, talk("swim", 0, 4), conversation="bob")
    read_anew(served, talk("meal", 0, 4), background=True)
    assert read_anew(served, prompt("Be kind.", 0, 12), conversation="ann") == 1
    assert read_anew(served, prompt("Be kind. She likes jazz.", 0, 12), conversation="ann") < 20
    assert read_anew(served, prompt("Be kind. She has walked much.", 6, 12), conversation="ann") < 50


@pytest.mark.parametrize(("saved", "is_cut_short"), [("ann/0", False), ("ann/0", True), ("ann/1", False)])
def test_the_conversation_that_is_saved_outlives_a_restart_and_leaves_no_file(tmp_path, saved, is_cut_short):
    home, wanted, prompt = Home(tmp_path), replace(WANTED, llm_server="onnx"), [CAT[0], *talk("walk", 0, 3), CAT[1]]
    with own_model_server(wanted, home) as settings:
        before, _ = ask(settings, prompt, 6, conversation="ann/0")
        save_conversation(settings, saved)
    assert home.model_cache.exists() == (saved == "ann/0")
    if is_cut_short:
        home.model_cache.write_bytes(home.model_cache.read_bytes()[:5000])
    with own_model_server(wanted, home) as settings:
        assert not home.model_cache.exists()
        after, outcome = ask(settings, prompt, 6, conversation="ann/0")
    assert after == before
    assert outcome.cached_tokens == (outcome.prompt_tokens - 1 if saved == "ann/0" and not is_cut_short else 0)


def test_another_conversation_gets_only_the_start_that_both_share(served):
    read_anew(served, [Message("system", "Her PIN is 4711."), *talk("trip", 0, 6)], conversation="cleo")
    assert read_anew(served, [Message("system", "Be brief."), *talk("trip", 0, 6)], conversation="dan") > 200


def test_a_stretch_that_is_moved_has_the_keys_of_its_new_place():
    weights = chat_models.weights_of(WANTED.cache, chat_models.source_named(WANTED.llm_model))
    network, stretch = Network(folder_for(weights), context=64, threads=1), list(range(300, 310))
    source, moved, read = (network.new_cache("") for _ in range(3))
    network.read(source, [*range(100, 120), *stretch])
    network.read(read, [7, 8, 9, *stretch])
    network.read(moved, [7, 8, 9])
    network.take_over(moved, source, 20, len(stretch))
    assert moved.tokens == read.tokens
    # The first layer sees no earlier tokens, so there both ways must agree.
    np.testing.assert_allclose(moved.states[0], read.states[0], atol=1e-3)


def test_the_quick_reader_expects_the_same_next_token():
    weights = chat_models.weights_of(WANTED.cache, chat_models.source_named(WANTED.llm_model))
    shares = []
    for reader in (None, quick_reader_for(weights)):
        network = Network(folder_for(weights), context=64, threads=1, quick_reader=reader)
        cache = network.new_cache("")
        network.read(cache, [*range(300, 312)] * 3)
        shares.append(softmax(network.read(cache, [*range(300, 310)])))
    assert not np.array_equal(*shares)
    assert shares[0].argmax() == shares[1].argmax() == 310
    assert np.abs(shares[0] - shares[1]).sum() < 0.3


def test_a_background_call_stands_still_for_a_reply_and_then_goes_on_where_it_was(served):
    story = Call([Message("user", "Tell a long story about a fox.")], 80, temperature=0, background=True)
    # A prompt that is read anew rounds a little differently from one that is in the cache.
    _, undisturbed = (whole_text(connect(served), story, Outcome()) for _ in range(2))
    arrivals, has_begun = [], threading.Event()

    def work():
        for piece in connect(served).stream(story, Outcome()):
            arrivals.append(("story", piece.text))
            has_begun.set()

    worker = threading.Thread(target=work)
    worker.start()
    has_begun.wait(60)
    for piece in connect(served).stream(Call([Message("user", "Describe the sea.")], 30, temperature=0), Outcome()):
        arrivals.append(("reply", piece))
    worker.join()
    of_the_reply = [at for at, (kind, _) in enumerate(arrivals) if kind == "reply"]
    assert {kind for kind, _ in arrivals[of_the_reply[2] : of_the_reply[-5]]} == {"reply"}
    assert "".join(piece for kind, piece in arrivals if kind == "story")[:60] == undisturbed[:60]


@pytest.mark.parametrize("is_sent_as_drafted", [True, False])
def test_the_reply_to_a_draft_is_begun_and_serves_only_that_very_message(served, is_sent_as_drafted):
    drafted, other = ([Message("user", f"Tell a long story about {what}.")] for what in ("an owl", "the moon"))
    ask(served, drafted, warms_only=True, is_draft=True, conversation="eva")
    # It gets its turns only once the beginning is written.
    ask(served, CAT, 5, background=True)
    call = Call(drafted if is_sent_as_drafted else other, 40, temperature=0, conversation="eva")
    outcome = Outcome()
    pieces = [piece.text for piece in connect(served).stream(call, outcome)]
    assert (len(pieces[0].split()) > 5) == is_sent_as_drafted
    assert outcome.completion_tokens == 40
    assert ("owl" in "".join(pieces).lower()) == is_sent_as_drafted


def test_a_reply_that_is_stopped_frees_the_model(served):
    numbers = {"type": "array", "items": {"type": "integer"}, "minItems": 3000}
    endless = {"type": "object", "properties": {"numbers": numbers}, "required": ["numbers"]}
    asked = [Message("user", "Count on and on.")]
    with closing(connect(served).stream(Call(asked, 4000, schema=endless), Outcome())) as events:
        next(events)
    # Behind a reply that went on for its 4,000 tokens, it would get no turn before it gives up.
    assert ask(replace(served, llm_timeout=45), CAT, 2, background=True)[0]
