"""The embedded chat models: which one to take, and how it gets from the hub into the cache."""

import re
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from novaberg_app.embedded import ollama_store
from novaberg_app.errors import SetupError
from novaberg_app.files import locked
from novaberg_app.hub import fetch_file

# In these templates every message stays where it is, so the start of the prompt can be cached.
_CHATML = "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n"
# An empty thought tells Qwen3 and SmolLM3 to answer at once.
_NO_THOUGHT = "<think>\n\n</think>\n"
# SmolLM3's own template puts the date before the system message, which costs the cache every midnight.
_SMOLLM3_JINJA = (
    "{% for message in messages %}<|im_start|>{{ message.role }}\n"
    "{% if message.role == 'assistant' %}" + _NO_THOUGHT + "{% endif %}{{ message.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n" + _NO_THOUGHT + "{% endif %}"
)
_GRANITE = (
    "{{ range .Messages }}<|start_of_role|>{{ .Role }}<|end_of_role|>{{ .Content }}<|end_of_text|>\n{{ end }}"
    "<|start_of_role|>assistant<|end_of_role|>"
)
_DESCRIPTIONS = ("config.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json")
_ONE_PART = (*_DESCRIPTIONS, "model.safetensors")
_TWO_PARTS = (*_DESCRIPTIONS, "model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors")
_GGUF_ON_HUB = re.compile(r"([\w.-]+/[\w.-]+)/([\w.-]+\.gguf)")


@dataclass(frozen=True)
class ModelSource:
    """Without a repository, `files` holds one local path.

    `template` is for Ollama and `jinja_template` for llama.cpp. Without one, the model's own counts.
    """

    name: str
    repository: str | None
    files: tuple[str, ...]
    template: str | None = None
    english_only: bool = False
    jinja_template: str | None = None

    @property
    def is_gguf(self) -> bool:
        return self.files[0].endswith(".gguf")

    @property
    def background_name(self) -> str:
        """In Ollama, the same weights under a template that opens with a blank line.

        Its prompts share no start with a conversation's, so they never take that one's slot and cache.
        """
        return f"{self.name}-background" if self.template else self.name


_QWEN3 = ModelSource("qwen3-4b", "Qwen/Qwen3-4B-GGUF", ("Qwen3-4B-Q4_K_M.gguf",), f"{_CHATML}{_NO_THOUGHT}\n")
DEFAULT = ModelSource(
    "smollm3-3b", "HuggingFaceTB/SmolLM3-3B", _TWO_PARTS, _CHATML + _NO_THOUGHT, jinja_template=_SMOLLM3_JINJA
)
_SMOLLM2 = ModelSource("smollm2-1.7b", "HuggingFaceTB/SmolLM2-1.7B-Instruct", _ONE_PART, _CHATML, True)
_KNOWN = (
    DEFAULT,
    _QWEN3,
    ModelSource("granite-3.3-2b", "ibm-granite/granite-3.3-2b-instruct", _TWO_PARTS, _GRANITE),
    _SMOLLM2,
    ModelSource("smollm2-135m", "HuggingFaceTB/SmolLM2-135M-Instruct", _ONE_PART, _CHATML, True),
)


def store(cache: Path) -> Path:
    return cache / "chat-models"


def provide(cache: Path, wanted: str = "") -> ModelSource:
    """Make a model available to the embedded Ollama. A model that is already in the cache needs no network."""
    source = source_named(wanted) if wanted else choose(cache, keeps_smollm2=True)
    add_to_ollama(cache, source)
    return source


def choose(cache: Path, *, keeps_smollm2: bool) -> ModelSource:
    """Pick the model for somebody who named none: the one that they have been using, or else the default."""
    if (store(cache) / f"{_QWEN3.name}.usable").exists() and _is_cached(cache, _QWEN3):
        return _QWEN3
    return _SMOLLM2 if keeps_smollm2 and _is_cached(cache, _SMOLLM2) and not _is_cached(cache, DEFAULT) else DEFAULT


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


def weights_of(cache: Path, source: ModelSource) -> Path:
    """Return the model's GGUF file, which is fetched and converted if the cache lacks it."""
    if source.repository is None:
        return Path(source.files[0])
    target, work = _gguf_path(cache, source), cache / "downloads" / source.name
    # Ollama keeps a GGUF file as it came, but converts safetensors in a way of its own.
    if source.is_gguf and not target.exists() and ollama_store.has(store(cache), source.name):
        return ollama_store.weights(store(cache), source.name)
    with locked(work.with_name(f"{source.name}.lock")):
        if not target.exists():
            made = _fetch(source, source.repository, work / "files")
            target.parent.mkdir(parents=True, exist_ok=True)
            made.replace(target)
        shutil.rmtree(work, ignore_errors=True)
    return target


def is_only_in_ollama(cache: Path, source: ModelSource) -> bool:
    """Return whether llama.cpp could have this model only after a new download."""
    in_ollama = ollama_store.has(store(cache), source.name)
    return in_ollama and not source.is_gguf and not _gguf_path(cache, source).exists()


def add_to_ollama(cache: Path, source: ModelSource) -> None:
    if not ollama_store.has(store(cache), source.name):
        templates = {source.background_name: f"\n{source.template}", source.name: source.template}
        ollama_store.add(cache, store(cache), weights_of(cache, source), templates)
    if not ollama_store.has_template(store(cache), source.name):
        raise SetupError(
            f"Ollama does not know the chat template of {source.name}, and would drop Nova's instructions. "
            "llama.cpp reads it from the file: unset NOVABERG_LLM_SERVER and NOVABERG_LLM_BACKGROUND_MODEL."
        )


def _gguf_path(cache: Path, source: ModelSource) -> Path:
    return store(cache) / f"{source.name}.gguf"


def _is_cached(cache: Path, source: ModelSource) -> bool:
    return _gguf_path(cache, source).exists() or ollama_store.has(store(cache), source.name)


def _fetch(source: ModelSource, repository: str, folder: Path) -> Path:
    print(f"Fetching the chat model {repository} ...", file=sys.stderr)
    for name in source.files:
        fetch_file(repository, name, folder)
    if source.is_gguf:
        return folder / source.files[0]
    # Imported late: only the first start needs it.
    from novaberg_app.embedded.conversion import convert

    print(f"Preparing {source.name}. This happens once and takes a minute or two ...", file=sys.stderr)
    convert(folder, folder / "converted.gguf", source.jinja_template)
    return folder / "converted.gguf"
