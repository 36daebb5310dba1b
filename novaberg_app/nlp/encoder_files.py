"""Downloads a BERT-style sentence encoder and converts it to CTranslate2 int8, once and without torch."""

import hashlib
import json
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from novaberg_app.errors import SetupError
from novaberg_app.hub import Refused, fetch_file

Tensors = dict[str, NDArray[np.float32]]

PIECES = "sentencepiece.bpe.model"
_REQUIRED = ("config.json", "tokenizer.json", "model.safetensors")
_OPTIONAL = ("sentence_bert_config.json", PIECES)


def model_folder(cache: Path, name: str) -> Path:
    readable = re.sub(r"[^\w.-]+", "-", Path(name).name)[:80]
    return cache / "encoders" / f"{readable}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def build_once(folder: Path, build: Callable[[Path], None]) -> Path:
    """The folder appears whole or not at all, whoever else is building it and wherever a build is cut off."""
    if folder.is_dir():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not folder.is_dir():
                draft = Path(f"{folder}.draft")
                shutil.rmtree(draft, ignore_errors=True)
                draft.mkdir()
                build(draft)
                draft.rename(folder)
    except OSError as error:
        raise SetupError(f"Cannot write the encoder to {folder}: {error}. Check NOVABERG_CACHE.") from error
    return folder


def source_folder(cache: Path, name: str) -> Path:
    """Return the model as its makers published it: a local folder as it is, any other name from the hub."""
    local = Path(name).expanduser()
    if local.is_dir() or name.startswith(("/", ".", "~")):
        source = local
    else:
        source = model_folder(cache, name) / "source"
        if _missing(source):
            _download(name, source)
    if missing := _missing(source):
        raise SetupError(f"The encoder {name} has no {', '.join(missing)}; it must be a sentence-transformers model.")
    return source


def _missing(source: Path) -> list[str]:
    return [file for file in _REQUIRED if not (source / file).is_file()]


def _download(name: str, source: Path) -> None:
    # The weights come last, so that a folder that has them is complete.
    for file in _OPTIONAL + _REQUIRED:
        try:
            fetch_file(name, file, source)
        except Refused as refusal:
            if file in _REQUIRED:
                raise SetupError(f"Cannot download the encoder {name}. {refusal} Check its name.") from refusal


def read_config(source: Path) -> dict[str, Any]:
    try:
        config: dict[str, Any] = json.loads((source / "config.json").read_text("utf-8-sig"))
        sentence_config = source / "sentence_bert_config.json"
        if sentence_config.is_file():
            config.update(json.loads(sentence_config.read_text("utf-8-sig")))
        kind = (config.get("model_type"), config.get("position_embedding_type", "absolute"), config.get("hidden_act"))
    except (ValueError, AttributeError, TypeError) as error:
        raise SetupError(f"The encoder in {source} has a damaged configuration: {error}") from error
    if kind != ("bert", "absolute", "gelu"):
        raise SetupError(
            f"The encoder in {source} is of type {kind[0]!r}; only plain BERT models run locally. "
            "Serve it elsewhere and set NOVABERG_EMBEDDER_URL."
        )
    return config


def read_tensors(source: Path) -> Tensors:
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    try:
        stored = load_file(source / "model.safetensors")
    except (SafetensorError, TypeError) as error:
        raise SetupError(f"Cannot read {source / 'model.safetensors'}: {error}. Delete it and start again.") from error
    return {key.removeprefix("bert."): value.astype(np.float32, copy=False) for key, value in stored.items()}


def convert(source: Path, target: Path) -> None:
    config = read_config(source)
    try:
        write_model(config, read_tensors(source), target)
        positions = config["max_position_embeddings"]
    except KeyError as error:
        raise SetupError(f"The encoder in {source} lacks {error}; only plain BERT models run locally.") from error
    vocabulary = PIECES if (source / PIECES).is_file() else "tokenizer.json"
    shutil.copyfile(source / vocabulary, target / vocabulary)
    max_tokens = min(config.get("max_seq_length") or positions, positions)
    (target / "shape.json").write_text(json.dumps({"dimensions": config["hidden_size"], "max_tokens": max_tokens}))


def write_model(config: dict[str, Any], tensors: Tensors, target: Path) -> None:
    from ctranslate2 import specs

    def fill(part: Any, *names: str) -> None:
        part.weight = np.concatenate([tensors[f"{name}.weight"] for name in names])
        part.bias = np.concatenate([tensors[f"{name}.bias"] for name in names])

    def fill_norm(part: Any, name: str) -> None:
        part.gamma, part.beta = tensors[f"{name}.weight"], tensors[f"{name}.bias"]

    encoder = specs.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=specs.Activation.GELU,
        layernorm_embedding=True,
    )
    encoder.scale_embeddings = False
    words = encoder.embeddings[0].weight = tensors["embeddings.word_embeddings.weight"]
    # Every token is of the first type, so that embedding folds into the positions.
    encoder.position_encodings.encodings = (
        tensors["embeddings.position_embeddings.weight"] + tensors["embeddings.token_type_embeddings.weight"][0]
    )
    fill_norm(encoder.layernorm_embedding, "embeddings.LayerNorm")
    for index, layer in enumerate(encoder.layer):
        at = f"encoder.layer.{index}"
        fill(layer.self_attention.linear[0], *(f"{at}.attention.self.{part}" for part in ("query", "key", "value")))
        fill(layer.self_attention.linear[1], f"{at}.attention.output.dense")
        fill_norm(layer.self_attention.layer_norm, f"{at}.attention.output.LayerNorm")
        fill(layer.ffn.linear_0, f"{at}.intermediate.dense")
        fill(layer.ffn.linear_1, f"{at}.output.dense")
        fill_norm(layer.ffn.layer_norm, f"{at}.output.LayerNorm")

    model = specs.TransformerEncoderModelSpec(encoder)
    # The model is fed ids. A vocabulary of blanks passes the size check and takes a fraction of the memory.
    model.register_vocabulary(["<unk>"] * len(words))
    model.config.layer_norm_epsilon = config.get("layer_norm_eps", 1e-12)
    model.validate()
    model.optimize(quantization="int8")
    model.save(str(target))
