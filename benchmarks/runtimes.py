"""Tokens read and written a second by each engine, on the same weights. Needs an idle machine.

python -m benchmarks.runtimes [onnx llama.cpp ollama]
"""

import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from benchmarks.conversation import MESSAGE_FILES
from novaberg_app.embedded import chat_models
from novaberg_app.embedded.home import Home
from novaberg_app.embedded.model_server import own_model_server
from novaberg_app.llm.clients import connect
from novaberg_app.llm.model import Call, Message, Outcome
from novaberg_app.settings import Settings
from tests.support.ollama import real_ollama


@contextmanager
def served_by(engine, folder):
    settings = replace(Settings.from_env(), llm_timeout=600)
    if engine == "ollama":
        with real_ollama(settings.cache, folder, chat_models.weights_of(settings.cache, chat_models.DEFAULT)) as url:
            yield replace(settings, llm_url=url, llm_model="small")
    else:
        with own_model_server(replace(settings, llm_server=engine), Home(folder)) as embedded:
            yield embedded


def timed(model, text, tokens):
    """Return the prompt's tokens, the seconds until the first text, the tokens written a second, and the text."""
    outcome, started, pieces = Outcome(), time.perf_counter(), []
    for piece in model.stream(Call([Message("user", text)], tokens, temperature=0), outcome):
        pieces.append((time.perf_counter(), piece.text))
    writing = (outcome.completion_tokens - 1) / (time.perf_counter() - pieces[0][0])
    return outcome.prompt_tokens, pieces[0][0] - started, writing, "".join(piece for _, piece in pieces)


def measure(engine):
    words = " ".join(path.read_text("utf-8") for path in MESSAGE_FILES.values()).split() * 3
    long, longer = " ".join(words[:650]), " ".join(words[:730]) + "\n\nNow explain at length why the sky is blue."
    with tempfile.TemporaryDirectory() as folder, served_by(engine, Path(folder)) as settings:
        model = connect(settings)
        timed(model, "Hello!", 8)
        first, seconds, *_ = timed(model, long, 8)
        second, more_seconds, writing, text = timed(model, longer, 60)
    print(f"{engine}: reads {first} tokens at {first / seconds:.1f} a second,", end=" ")
    print(f"{second - first} more at {(second - first) / more_seconds:.1f}, writes {writing:.1f}: {text!r}", flush=True)


if __name__ == "__main__":
    for name in sys.argv[1:] or ("onnx", "llama.cpp", "ollama"):
        measure(name)
