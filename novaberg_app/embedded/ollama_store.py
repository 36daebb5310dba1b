"""The folder in which the embedded Ollama finds its models, and how a GGUF file gets there."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from novaberg_app.embedded import ollama
from novaberg_app.embedded.process import free_port, running
from novaberg_app.errors import SetupError
from novaberg_app.files import locked

_MANIFESTS = Path("manifests/registry.ollama.ai/library")
_STOPS = ("<|im_end|>", "<|im_start|>", "<|end_of_text|>")


def has(models: Path, name: str) -> bool:
    return _manifest_path(models, name).exists()


def has_template(models: Path, name: str) -> bool:
    """Without one, Ollama sends the model the last message and nothing else."""
    return "template" in _layers(models, name)


def weights(models: Path, name: str) -> Path:
    return models / _layers(models, name)["model"]


def add(cache: Path, models: Path, gguf: Path, templates: Mapping[str, str | None]) -> None:
    """Add the weights under each name in `templates`. Once the last name is there, everything is.

    An Ollama of its own does the import, so that a half-written model never reaches the shared folder.
    """
    binaries = ollama.fetch(cache)
    with locked(models / "import.lock"), tempfile.TemporaryDirectory(dir=models) as folder:
        server = ollama.Ollama(binaries, Path(folder), Path(folder, "models"), free_port())
        with running(server.prepare(Path(folder, "ollama.log"))):
            for name, template in templates.items():
                _create(server, name, gguf, template)
        for name in templates:
            _publish(name, server.models, models)


def _create(server: ollama.Ollama, name: str, gguf: Path, template: str | None) -> None:
    lines = [f'FROM """{gguf}"""']
    if template:
        lines += [f'TEMPLATE """{template}"""', *(f"PARAMETER stop {stop}" for stop in _STOPS if stop in template)]
    (server.folder / "Modelfile").write_text("\n".join(lines) + "\n", encoding="utf-8")
    result = subprocess.run(
        [str(server.binaries / "ollama"), "create", name],
        cwd=server.folder,
        env=server.environment(),
        stderr=None if sys.stderr.isatty() else subprocess.PIPE,
        errors="replace",
    )
    if result.returncode:
        cause = (result.stderr or "see above").rpartition("Error:")[2].strip()[-300:]
        raise SetupError(f"Ollama could not import {name}: {cause}")


def _publish(name: str, imported: Path, models: Path) -> None:
    (models / "blobs").mkdir(parents=True, exist_ok=True)
    manifest = _manifest(imported, name)
    for blob in map(_blob, (manifest["config"], *manifest["layers"])):
        if not (models / blob).exists():
            (imported / blob).replace(models / blob)
    _manifest_path(models, name).parent.mkdir(parents=True, exist_ok=True)
    _manifest_path(imported, name).replace(_manifest_path(models, name))


def _layers(models: Path, name: str) -> dict[str, Path]:
    return {layer["mediaType"].rpartition(".")[2]: _blob(layer) for layer in _manifest(models, name)["layers"]}


def _blob(layer: Mapping[str, str]) -> Path:
    return Path("blobs", layer["digest"].replace(":", "-"))


def _manifest(models: Path, name: str) -> Any:
    return json.loads(_manifest_path(models, name).read_bytes())


def _manifest_path(models: Path, name: str) -> Path:
    return models / _MANIFESTS / name / "latest"
