"""The embedded Ollama. It knows no passwords, so loopback is its only protection."""

import os
from dataclasses import dataclass
from pathlib import Path

import requests

from novaberg_app.embedded import packages
from novaberg_app.embedded.process import LOOPBACK, Program
from novaberg_app.llm.transport import new_session


def fetch(cache: Path) -> Path:
    return packages.install("ollama", ["ollama >=0.12 cpu*"], cache) / "bin"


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
        }

    def prepare(self, log: Path) -> Program:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        command = [str(self.binaries / "ollama"), "serve"]
        return Program("ollama", command, log, self.folder, self.environment(), self.is_ready)

    def is_ready(self) -> bool:
        try:
            with new_session(self.url()) as session:
                return session.get(f"{self.url()}/api/version", timeout=2).ok
        except requests.RequestException:
            return False
