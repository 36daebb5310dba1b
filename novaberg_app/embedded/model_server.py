"""Plans the embedded model server: the model, the engine that runs it, and the settings that reach it."""

import os
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import psutil
import requests

from novaberg_app.embedded import chat_models, llama_server
from novaberg_app.embedded.chat_models import ModelSource
from novaberg_app.embedded.home import Home
from novaberg_app.embedded.process import LOOPBACK, Program, answers_http, free_port, running
from novaberg_app.embedded.runtime.files import folder_for, quick_reader_for
from novaberg_app.errors import SetupError
from novaberg_app.llm.transport import new_session
from novaberg_app.settings import PAUSE_FOR_ONE_SLOT, Settings

_CODE = Path(__file__).parents[2]
_MODULES = {"onnx": "novaberg_app.embedded.runtime.server", "llama.cpp": llama_server.__name__}
# Every token passes over all weights, which is a sixth faster in huge pages.
_HUGE_PAGES = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}
_SECONDS_TO_SAVE = 5
# A laptop of 16 GB has a little less, since its graphics take some.
_MEMORY_FOR_A_QUICK_READER = 14e9
_INSTRUCTIONS = ("AVX2", "AVX512F", "AVX512VNNI", "ASIMD", "ASIMDDP")


@dataclass(frozen=True)
class ModelServer:
    model: ModelSource
    program: Program
    settings: Settings


def plan_model_server(settings: Settings, home: Home) -> ModelServer:
    """Fetch and convert what is missing. The server is not started."""
    model = _model_for(settings, home)
    engine, weights, port = _engine_for(model, settings), chat_models.weights_of(settings.cache, model), free_port()
    variables = {"PATH": os.defpath, "MODEL_KEY": home.secret("model_key"), **_HUGE_PAGES}
    if engine == "onnx":
        if _has_a_quick_reader(settings):
            variables["QUICK_READER"] = str(quick_reader_for(weights))
        weights = folder_for(weights)
        variables["MODEL_CACHE"] = str(home.model_cache)
    else:
        variables |= llama_server.prepare(weights, settings.cache, is_known=model in chat_models.KNOWN)
    arguments = (weights, model.name, settings.llm_context, port, _threads())
    command = [sys.executable, "-m", _MODULES[engine], *map(str, arguments)]
    is_ready = partial(answers_http, f"http://{LOOPBACK}:{port}/health")
    pause = 0.0 if engine == "onnx" else PAUSE_FOR_ONE_SLOT
    settings = replace(
        settings,
        llm_url=f"http://{LOOPBACK}:{port}/v1",
        llm_key=variables["MODEL_KEY"],
        llm_server=engine,
        llm_model=model.name,
        llm_background_model="",
        llm_pause=pause if settings.llm_pause is None else settings.llm_pause,
        llm_warm=settings.llm_warm or "always",
    )
    return ModelServer(model, Program("model", command, home.log("model"), _CODE, variables, is_ready), settings)


@contextmanager
def own_model_server(settings: Settings, home: Home) -> Iterator[Settings]:
    """Run the embedded model for one command."""
    server = plan_model_server(settings, home)
    with running(server.program):
        yield server.settings


def save_last_conversation(settings: Settings) -> None:
    """Have the server write what it has read of it to disk, for the next start. Without that, it is read again."""
    if settings.llm_server != "onnx":
        return
    # Until it stops, the supervisor does without the memory that these take.
    from novaberg_app.store.characters import last_spoken_with
    from novaberg_app.store.database import DATABASE_AWAY, Database
    from novaberg_app.store.forgotten import cache_key_of

    with suppress(*DATABASE_AWAY), closing(Database(settings.database_url)) as database, database.transaction() as db:
        if pair := last_spoken_with(db):
            save_conversation(settings, cache_key_of(db, pair))


def save_conversation(settings: Settings, key: str) -> None:
    url, headers = f"{settings.llm_url}/saved_cache", {"Authorization": f"Bearer {settings.llm_key}"}
    with suppress(requests.RequestException), new_session(url) as session:
        session.put(url, json={"prompt_cache_key": key}, headers=headers, timeout=_SECONDS_TO_SAVE)


def computes_with(settings: Settings) -> str:
    """Name the engine, and the devices and vector instructions that it uses on this machine."""
    if settings.llm_server != "onnx":
        return f"llama.cpp, {llama_server.processors_used()}"
    reader = ["a second copy of the weights for reading"] if _has_a_quick_reader(settings) else []
    return ", ".join(["ONNX Runtime on the processor", *_instructions(), *reader])


def _instructions() -> list[str]:
    from numpy._core._multiarray_umath import __cpu_features__ as present

    return [name for name in _INSTRUCTIONS if present.get(name)]


def _has_a_quick_reader(settings: Settings) -> bool:
    if settings.llm_quick_reader:
        return settings.llm_quick_reader == "on"
    return "AVX512VNNI" in _instructions() and psutil.virtual_memory().total >= _MEMORY_FOR_A_QUICK_READER


def _model_for(settings: Settings, home: Home) -> ModelSource:
    if settings.llm_model:
        model = chat_models.source_named(settings.llm_model)
    else:
        model = chat_models.choose(settings.cache, keeps_smollm2=(home.path / "ollama").exists())
    if settings.llm_background_model and chat_models.source_named(settings.llm_background_model) != model:
        raise SetupError(
            "The embedded server runs one model. Unset NOVABERG_LLM_BACKGROUND_MODEL, "
            "or run your own Ollama and set NOVABERG_LLM_URL."
        )
    return model


def _engine_for(model: ModelSource, settings: Settings) -> str:
    """llama.cpp runs any GGUF file, and uses a GPU. Its wheel for Linux knows no more of a processor than AVX2."""
    if settings.llm_server == "onnx" and model.is_gguf:
        raise SetupError(f"Only llama.cpp can run {model.name}. Unset NOVABERG_LLM_SERVER.")
    return settings.llm_server or ("llama.cpp" if model.is_gguf or llama_server.finds_a_gpu() else "onnx")


def _threads() -> int:
    """One for each core. On a machine with one or two, a core's second thread is worth having too."""
    allowed = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min(allowed, max(psutil.cpu_count(logical=False) or 1, 4))
