"""The embedded chat models: which one to take, and how it gets from the hub into the cache."""

import json
import re
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from novaberg_app.errors import SetupError
from novaberg_app.files import locked
from novaberg_app.hub import fetch_file

# A small model's unlikely words are mostly wrong endings and made-up words, in German above all.
LEAST_SHARE_OF_BEST_TOKEN = 0.15
# An empty thought tells SmolLM3 to answer at once.
_NO_THOUGHT = "<think>\n\n</think>\n"
# SmolLM3's own template puts the date before the system message, which costs the cache every midnight.
_SMOLLM3_TEMPLATE = (
    "{% for message in messages %}<|im_start|>{{ message.role }}\n"
    "{% if message.role == 'assistant' %}" + _NO_THOUGHT + "{% endif %}{{ message.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n" + _NO_THOUGHT + "{% endif %}"
)
_DESCRIPTIONS = ("config.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json")
_ONE_PART = (*_DESCRIPTIONS, "model.safetensors")
_TWO_PARTS = (*_DESCRIPTIONS, "model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors")
_GGUF_ON_HUB = re.compile(r"([\w.-]+/[\w.-]+)/([\w.-]+\.gguf)")


@dataclass(frozen=True)
class ModelSource:
    """Without a repository, `files` holds one local path. A `template` replaces the model's own."""

    name: str
    repository: str | None
    files: tuple[str, ...]
    english_only: bool = False
    template: str | None = None

    @property
    def is_gguf(self) -> bool:
        return self.files[0].endswith(".gguf")


_QWEN3 = ModelSource("qwen3-4b", "Qwen/Qwen3-4B-GGUF", ("Qwen3-4B-Q4_K_M.gguf",))
DEFAULT = ModelSource("smollm3-3b", "HuggingFaceTB/SmolLM3-3B", _TWO_PARTS, template=_SMOLLM3_TEMPLATE)
_SMOLLM2 = ModelSource("smollm2-1.7b", "HuggingFaceTB/SmolLM2-1.7B-Instruct", _ONE_PART, english_only=True)
KNOWN = (
    DEFAULT,
    _QWEN3,
    ModelSource("granite-3.3-2b", "ibm-granite/granite-3.3-2b-instruct", _TWO_PARTS),
    _SMOLLM2,
    ModelSource("smollm2-135m", "HuggingFaceTB/SmolLM2-135M-Instruct", _ONE_PART, english_only=True),
)


def store(cache: Path) -> Path:
    return cache / "chat-models"


def choose(cache: Path, *, keeps_smollm2: bool) -> ModelSource:
    """Pick the model for somebody who named none: the one that they have been using, or else the default."""
    if (store(cache) / f"{_QWEN3.name}.usable").exists() and _is_cached(cache, _QWEN3):
        return _QWEN3
    return _SMOLLM2 if keeps_smollm2 and _is_cached(cache, _SMOLLM2) and not _is_cached(cache, DEFAULT) else DEFAULT


def source_named(wanted: str) -> ModelSource:
    for source in KNOWN:
        if wanted.lower() in (source.name, str(source.repository).lower()):
            return source
    path = Path(wanted).expanduser()
    name = re.sub("[^a-z0-9.]+", "-", path.stem.lower()).strip("-.")[:70] or "model"
    if path.suffix == ".gguf" and path.is_file():
        return ModelSource(name, None, (str(path.absolute()),))
    if match := _GGUF_ON_HUB.fullmatch(wanted):
        return ModelSource(name, match[1], (match[2],))
    raise SetupError(
        f"The embedded model server cannot load {wanted!r}. Name one of {', '.join(s.name for s in KNOWN)}, "
        "a .gguf file on this machine, or OWNER/REPOSITORY/FILE.gguf on huggingface.co. "
        "For a model on your own server, also set NOVABERG_LLM_URL."
    )


def weights_of(cache: Path, source: ModelSource) -> Path:
    """Return the model's GGUF file, which is fetched and converted if the cache lacks it."""
    if source.repository is None:
        return Path(source.files[0])
    target, work = _gguf_path(cache, source), cache / "downloads" / source.name
    # Ollama kept a GGUF file as it came, but converted safetensors in a way of its own.
    if source.is_gguf and not target.exists() and (manifest := _ollamas_manifest(cache, source)).exists():
        (layer,) = (each for each in json.loads(manifest.read_bytes())["layers"] if each["mediaType"].endswith("model"))
        return store(cache) / "blobs" / str(layer["digest"]).replace(":", "-")
    with locked(work.with_name(f"{source.name}.lock")):
        if not target.exists():
            made = _fetch(source, source.repository, work / "files")
            target.parent.mkdir(parents=True, exist_ok=True)
            made.replace(target)
        shutil.rmtree(work, ignore_errors=True)
    return target


def _ollamas_manifest(cache: Path, source: ModelSource) -> Path:
    """A cache that an earlier release has filled holds its models in Ollama's layout."""
    return store(cache) / "manifests/registry.ollama.ai/library" / source.name / "latest"


def _gguf_path(cache: Path, source: ModelSource) -> Path:
    return store(cache) / f"{source.name}.gguf"


def _is_cached(cache: Path, source: ModelSource) -> bool:
    return _gguf_path(cache, source).exists() or _ollamas_manifest(cache, source).exists()


def _fetch(source: ModelSource, repository: str, folder: Path) -> Path:
    print(f"Fetching the chat model {repository} ...", file=sys.stderr)
    for name in source.files:
        fetch_file(repository, name, folder)
    if source.is_gguf:
        return folder / source.files[0]
    # Imported late: only the first start needs it.
    from novaberg_app.embedded.conversion import convert

    print(f"Preparing {source.name}. This happens once and takes a minute or two ...", file=sys.stderr)
    convert(folder, folder / "converted.gguf", source.template)
    return folder / "converted.gguf"
