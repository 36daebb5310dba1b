"""The chat models of the embedded Ollama: which one to take, and how it gets from the hub into the cache."""

import json
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from novaberg_app.embedded import ollama
from novaberg_app.embedded.files import locked
from novaberg_app.embedded.process import free_port, running
from novaberg_app.errors import SetupError
from novaberg_app.hub import Refused, fetch_file

# Every message stays where it is, so the start of the prompt can be cached.
_CHATML = "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n"
_CHATML_STOPS = ("<|im_end|>", "<|im_start|>")
_SAFETENSORS = (
    "config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "model.safetensors",
)
_QWEN2_WORD_SPLIT = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
_MANIFESTS = Path("manifests/registry.ollama.ai/library")
_GGUF_ON_HUB = re.compile(r"([\w.-]+/[\w.-]+)/([\w.-]+\.gguf)")


@dataclass(frozen=True)
class ModelSource:
    """Without a repository, `files` holds one local path. Without a template, Ollama picks one from the file."""

    name: str
    repository: str | None
    files: tuple[str, ...]
    template: str | None = None
    english_only: bool = False

    @property
    def is_gguf(self) -> bool:
        return self.files[0].endswith(".gguf")

    @property
    def background_name(self) -> str:
        """The same weights under a template that opens with a blank line.

        Its prompts share no start with a conversation's, so they never take that one's slot and cache.
        """
        return f"{self.name}-background" if self.template else self.name


# The empty thought is how Qwen3 is told to answer at once.
DEFAULT = ModelSource("qwen3-4b", "Qwen/Qwen3-4B-GGUF", ("Qwen3-4B-Q4_K_M.gguf",), _CHATML + "<think>\n\n</think>\n\n")
FALLBACK = ModelSource("smollm2-1.7b", "HuggingFaceTB/SmolLM2-1.7B-Instruct", _SAFETENSORS, _CHATML, True)
_TINY = ModelSource("smollm2-135m", "HuggingFaceTB/SmolLM2-135M-Instruct", _SAFETENSORS, _CHATML, True)
_KNOWN = (DEFAULT, FALLBACK, _TINY)


def store(cache: Path) -> Path:
    return cache / "chat-models"


def provide(cache: Path, wanted: str = "") -> ModelSource:
    """Make a model available to the embedded Ollama. A model that is already in the cache needs no network."""
    candidates = [source_named(wanted)] if wanted else [DEFAULT, FALLBACK]
    for source in candidates:
        if _manifest(store(cache), source.name).exists():
            return source
    try:
        return _install(candidates[0], cache)
    except Refused as refusal:
        if wanted:
            raise
        print(f"{refusal} Taking {FALLBACK.repository} instead, which speaks English only.", file=sys.stderr)
    return _install(FALLBACK, cache)


def source_named(wanted: str) -> ModelSource:
    for source in _KNOWN:
        if wanted.lower() in (source.name, str(source.repository).lower()):
            return source
    path = Path(wanted).expanduser()
    name = re.sub("[^a-z0-9.]+", "-", path.stem.lower()).strip("-.")[:70] or "model"
    if path.suffix == ".gguf" and path.is_file():
        return ModelSource(name, None, (str(path.absolute()),))
    if match := _GGUF_ON_HUB.fullmatch(wanted):
        return ModelSource(name, match[1], (match[2],))
    raise SetupError(
        f"The embedded model server cannot load {wanted!r}. Name one of {', '.join(s.name for s in _KNOWN)}, "
        "a .gguf file on this machine, or OWNER/REPOSITORY/FILE.gguf on huggingface.co. "
        "For a model on your own server, also set NOVABERG_LLM_URL."
    )


def _manifest(models: Path, name: str) -> Path:
    return models / _MANIFESTS / name / "latest"


def _install(source: ModelSource, cache: Path) -> ModelSource:
    work = cache / "downloads" / source.name
    with locked(work.with_name(f"{source.name}.lock")):
        if not _manifest(store(cache), source.name).exists():
            weights = _gather(source, work / "files")
            _convert(source, weights, work / "import", ollama.fetch(cache))
            _publish(source, work / "import" / "models", store(cache))
        shutil.rmtree(work, ignore_errors=True)
    return source


def _gather(source: ModelSource, folder: Path) -> Path:
    if source.repository is None:
        return Path(source.files[0])
    print(f"Fetching the chat model {source.repository} ...", file=sys.stderr)
    for name in source.files:
        fetch_file(source.repository, name, folder)
    if source.is_gguf:
        return folder / source.files[0]
    _name_a_known_word_split(folder / "tokenizer.json")
    return folder


def _name_a_known_word_split(path: Path) -> None:
    """Ollama does not know SmolLM2's way to split words, and its default cuts "I'm" in three. Qwen2's is nearly it."""
    try:
        tokenizer = json.loads(path.read_text(encoding="utf-8"))
    except ValueError as error:
        path.unlink()
        raise SetupError(f"The download of {path.name} is damaged. Run it again to fetch it anew.") from error
    tokenizer["pre_tokenizer"] = {"pretokenizers": [{"type": "Split", "pattern": {"Regex": _QWEN2_WORD_SPLIT}}]}
    changed = path.with_suffix(".changed")
    changed.write_text(json.dumps(tokenizer), encoding="utf-8")
    changed.replace(path)


def _convert(source: ModelSource, weights: Path, folder: Path, binaries: Path) -> None:
    """Import with an Ollama of its own, so that gigabytes of intermediate files never reach the shared store."""
    print(f"Preparing {source.name}. This happens once and takes a few minutes ...", file=sys.stderr)
    shutil.rmtree(folder, ignore_errors=True)
    server = ollama.Ollama(binaries, folder, folder / "models", free_port())
    with running(server.prepare(folder / "ollama.log")):
        _create(server, source.name, str(weights), source.template, quantize=not source.is_gguf)
        if source.template:
            _create(server, source.background_name, source.name, f"\n{source.template}", quantize=False)


def _create(server: ollama.Ollama, name: str, base: str, template: str | None, quantize: bool) -> None:
    lines = [f'FROM """{base}"""']
    if template:
        lines += [f'TEMPLATE """{template}"""', *(f"PARAMETER stop {stop}" for stop in _CHATML_STOPS)]
    (server.folder / "Modelfile").write_text("\n".join(lines) + "\n", encoding="utf-8")
    result = subprocess.run(
        [str(server.binaries / "ollama"), "create", name, *(["--quantize", "q4_K_M"] if quantize else [])],
        cwd=server.folder,
        env=server.environment(),
        stderr=None if sys.stderr.isatty() else subprocess.PIPE,
        errors="replace",
    )
    if result.returncode:
        cause = (result.stderr or "see above").rpartition("Error:")[2].strip()[-300:]
        raise SetupError(f"Ollama could not import {name}: {cause}")


def _publish(source: ModelSource, imported: Path, models: Path) -> None:
    """The model's own manifest comes last: where it exists, everything is there."""
    (models / "blobs").mkdir(parents=True, exist_ok=True)
    for name in dict.fromkeys((source.background_name, source.name)):
        manifest = json.loads(_manifest(imported, name).read_text(encoding="utf-8"))
        for layer in (manifest["config"], *manifest["layers"]):
            blob = Path("blobs", layer["digest"].replace(":", "-"))
            if not (models / blob).exists():
                (imported / blob).replace(models / blob)
        _manifest(models, name).parent.mkdir(parents=True, exist_ok=True)
        _manifest(imported, name).replace(_manifest(models, name))
