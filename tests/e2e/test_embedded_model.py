"""The real Ollama with the smallest real model. The first run downloads and imports it."""

import pytest

from novaberg_app.embedded import chat_models, ollama
from novaberg_app.embedded.process import free_port, running
from novaberg_app.errors import PromptTooLong
from novaberg_app.llm.clients import connect
from novaberg_app.llm.model import Call, Message, Outcome
from novaberg_app.settings import Settings


@pytest.mark.timeout(900)
def test_an_imported_model_answers_through_both_clients(tmp_path):
    cache = Settings.from_env().cache
    source = chat_models.provide(cache, "smollm2-135m")
    server = ollama.Ollama(ollama.fetch(cache), tmp_path, chat_models.store(cache), free_port())
    with running(server.prepare(tmp_path / "ollama.log")):
        for url in (server.url(), f"{server.url()}/v1"):
            model = connect(Settings(llm_url=url, llm_model=source.name, llm_background_model=source.background_name))
            model.check()
            outcome = Outcome()
            call = Call([Message("user", "Hello")], 4, temperature=0, background=url.endswith("/v1"))
            assert "<|im" not in "".join(model.stream(call, outcome))
            # Without its chat template, the prompt would be the one word.
            assert outcome.prompt_tokens > 5
        with pytest.raises(PromptTooLong):
            native = connect(Settings(llm_url=server.url(), llm_model=source.name))
            list(native.stream(Call([Message("user", "7" * 5000)], 4), Outcome()))
