"""The real model servers with the smallest real model. The first run downloads and converts it."""

from dataclasses import replace

import gguf
import pytest

from novaberg_app.embedded import chat_models
from novaberg_app.embedded.home import Home
from novaberg_app.embedded.model_server import own_model_server, plan_model_server
from novaberg_app.errors import ModelUnavailable, PromptTooLong, SetupError
from novaberg_app.llm.clients import connect
from novaberg_app.llm.model import Call, Message, Outcome, whole_text
from novaberg_app.settings import Settings
from tests.support.launched import Installation
from tests.support.ollama import real_ollama
from tests.support.scripted_model import ScriptedModel

pytestmark = pytest.mark.timeout(900)
CACHE = Settings.from_env().cache


def test_a_users_own_ollama_answers_through_both_clients(tmp_path):
    with real_ollama(CACHE, tmp_path, chat_models.weights_of(CACHE, chat_models.source_named("smollm2-135m"))) as base:
        for url in (base, f"{base}/v1"):
            model = connect(Settings(llm_url=url, llm_model="small"))
            model.check()
            outcome = Outcome()
            call = Call([Message("user", "Hello")], 4, temperature=0, background=url.endswith("/v1"))
            assert "<|im" not in whole_text(model, call, outcome)
            # Without its chat template, the prompt would be the one word.
            assert outcome.prompt_tokens > 5
        with pytest.raises(PromptTooLong):
            native = connect(Settings(llm_url=base, llm_model="small"))
            list(native.stream(Call([Message("user", "7" * 5000)], 4), Outcome()))


def test_a_file_of_ones_own_runs_on_llama_cpp_with_its_own_template_and_behind_a_key(tmp_path):
    own = tmp_path / "My Model.gguf"
    own.symlink_to(chat_models.weights_of(CACHE, chat_models.source_named("smollm2-135m")))
    home = Home(tmp_path / "home")
    with home.claimed(), own_model_server(Settings(cache=CACHE, llm_model=str(own)), home) as settings:
        asked = [Message("system", "The user's cat is called Pebble."), Message("user", "What is my cat called?")]
        assert "Pebble" in whole_text(connect(settings), Call(asked, 30, temperature=0), Outcome())
        with pytest.raises(PromptTooLong):
            list(connect(settings).stream(Call([Message("user", "7" * 9000)], 4), Outcome()))
        with pytest.raises(ModelUnavailable, match="401"):
            list(connect(replace(settings, llm_key="")).stream(Call(asked, 4), Outcome()))


@pytest.mark.parametrize(
    ("chosen", "cause"),
    [
        ({"llm_background_model": "granite-3.3-2b"}, "one model.*your own Ollama"),
        ({"llm_model": "qwen3-4b", "llm_server": "onnx"}, "Only llama.cpp"),
    ],
)
def test_what_the_embedded_server_cannot_run_is_refused_before_any_download(tmp_path, chosen, cause):
    with pytest.raises(SetupError, match=cause):
        plan_model_server(Settings(cache=tmp_path, **chosen), Home(tmp_path / "home"))


def test_a_file_without_a_chat_template_is_refused(tmp_path):
    writer = gguf.GGUFWriter(tmp_path / "base.gguf", "llama")
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.close()
    with pytest.raises(SetupError, match="no chat template"):
        plan_model_server(Settings(cache=CACHE, llm_model=str(tmp_path / "base.gguf")), Home(tmp_path / "home"))


def test_a_model_that_talks_nonsense_fails_the_doctor(tmp_path):
    with ScriptedModel() as model:
        model.respond = lambda body: "the the the of and"
        result = Installation(tmp_path / "home", llm_url=model.url).run("doctor", "--model")
    assert result.returncode == 1
    assert "PROBLEM answers in German" in result.stdout
