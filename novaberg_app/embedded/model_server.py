"""Plans the embedded model server: the model, llama.cpp or Ollama to serve it, and the settings that reach it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

from novaberg_app.embedded import chat_models, ollama
from novaberg_app.embedded.chat_models import ModelSource
from novaberg_app.embedded.home import Home
from novaberg_app.embedded.llama_server import LlamaServer, openmp_folder, require_chat_template
from novaberg_app.embedded.process import Program, free_port, running
from novaberg_app.errors import SetupError
from novaberg_app.settings import PAUSE_FOR_ONE_SLOT, Settings


@dataclass(frozen=True)
class ModelServer:
    model: ModelSource
    program: Program
    settings: Settings


def plan_model_server(settings: Settings, home: Home) -> ModelServer:
    """Fetch what is missing. The server is not started."""
    if settings.llm_model:
        return _serving(chat_models.source_named(settings.llm_model), settings, home)
    has_run_ollama = (home.path / "ollama").exists()
    model = chat_models.choose(settings.cache, keeps_smollm2=has_run_ollama)
    return _serving(model, settings, home)


@contextmanager
def own_model_server(settings: Settings, home: Home) -> Iterator[Settings]:
    """Run the embedded model for one command."""
    server = plan_model_server(settings, home)
    with running(server.program):
        yield server.settings


def _serving(model: ModelSource, settings: Settings, home: Home) -> ModelServer:
    wanted = settings.llm_background_model
    background = chat_models.source_named(wanted) if wanted else model
    if background != model and settings.llm_server == "llama.cpp":
        raise SetupError("llama.cpp serves one model. Unset NOVABERG_LLM_BACKGROUND_MODEL or NOVABERG_LLM_SERVER.")
    needs_ollama = background != model or chat_models.is_only_in_ollama(settings.cache, model)
    if settings.llm_server == "ollama" or (needs_ollama and not settings.llm_server):
        return _on_ollama(model, background, settings, home)
    return _on_llama_cpp(model, settings, home)


def _on_llama_cpp(model: ModelSource, settings: Settings, home: Home) -> ModelServer:
    weights = chat_models.weights_of(settings.cache, model)
    if model.template is None:
        require_chat_template(weights)
    server = LlamaServer(
        weights, model.name, settings.llm_context, free_port(), home.secret("model_key"), openmp_folder(settings.cache)
    )
    settings = replace(
        settings,
        llm_url=server.url(),
        llm_key=server.key,
        llm_model=model.name,
        llm_background_model="",
        llm_pause=PAUSE_FOR_ONE_SLOT if settings.llm_pause is None else settings.llm_pause,
        llm_warm=settings.llm_warm or "always",
    )
    return ModelServer(model, server.prepare(home.log("model")), settings)


def _on_ollama(model: ModelSource, background: ModelSource, settings: Settings, home: Home) -> ModelServer:
    cache = settings.cache
    for source in (model, background):
        chat_models.add_to_ollama(cache, source)
    server = ollama.Ollama(ollama.fetch(cache), home.path / "ollama", chat_models.store(cache), free_port())
    settings = replace(
        settings, llm_url=server.url(), llm_model=model.name, llm_background_model=background.background_name
    )
    program = replace(server.prepare(home.log("model")), warm_up=partial(ollama.warm_up, settings))
    return ModelServer(model, program, settings)
