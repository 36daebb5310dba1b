"""The embedded Ollama. It knows no passwords, so loopback is its only protection."""

import os
import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from novaberg_app.embedded import packages
from novaberg_app.embedded.process import LOOPBACK, Program, answers_http
from novaberg_app.errors import ModelError
from novaberg_app.llm.clients import connect
from novaberg_app.llm.model import Call, Message, Outcome
from novaberg_app.llm.templates import prompt
from novaberg_app.settings import Settings


def fetch(cache: Path) -> Path:
    # Later releases change the engine and its templates.
    return packages.install("ollama", ["ollama >=0.24,<0.25 cpu*"], cache) / "bin"


@dataclass(frozen=True)
class Ollama:
    binaries: Path
    folder: Path
    models: Path
    port: int

    def url(self) -> str:
        return f"http://{LOOPBACK}:{self.port}"

    def environment(self) -> dict[str, str]:
        return {
            "PATH": os.defpath,
            "HOME": str(self.folder),
            "OLLAMA_HOST": self.url(),
            "OLLAMA_MODELS": str(self.models),
            "OLLAMA_NO_CLOUD": "1",
            # Other homes share the model folder and may be adding to it.
            "OLLAMA_NOPRUNE": "1",
            "OLLAMA_NUM_PARALLEL": "2",
            # Its debug log, which may hold prompts, is the only place that tells cached tokens from new ones.
            "OLLAMA_DEBUG": os.environ.get("OLLAMA_DEBUG", "0"),
        }

    def prepare(self, log: Path) -> Program:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        command = [str(self.binaries / "ollama"), "serve"]
        return Program("model", command, log, self.folder, self.environment(), self.is_ready)

    def is_ready(self) -> bool:
        return answers_http(f"{self.url()}/api/version")


def warm_up(settings: Settings) -> None:
    """Load the model before the first message, and give chat and background calls a slot each.

    Ollama takes the free slot whose last prompt starts most like the new one, and on a tie the first. So the second
    slot comes into use only through two calls at once. After that, each kind of prompt keeps finding its own.
    """
    model = connect(settings)

    def ask(background: bool) -> None:
        with suppress(ModelError):
            list(model.stream(Call([Message("user", prompt("warm_up"))], 8, background=background), Outcome()))

    threading.Thread(target=ask, args=(True,), daemon=True).start()
    ask(False)
