"""Downloads a Whisper model and converts it to CTranslate2 int8, once and without torch."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np

from novaberg_app.errors import SetupError
from novaberg_app.hub import fetch_file
from novaberg_app.nlp.encoder_files import Tensors, build_once, model_folder, read_tensors
from novaberg_app.nlp.speech.audio import mel_filters

MEL_FILTERS, TOKENIZER = "mel_filters.npy", "tokenizer.json"
_FILES = ("config.json", "generation_config.json", "preprocessor_config.json", TOKENIZER, "model.safetensors")


def fetch_whisper(cache: Path, name: str) -> Path:
    """Return the folder of the converted model. `name` is a model on the hub or a local folder."""
    folder, local = model_folder(cache, name), Path(name).expanduser()

    def build(target: Path) -> None:
        for file in () if local.is_dir() else _FILES:
            fetch_file(name, file, folder / "source")
        try:
            _convert(local if local.is_dir() else folder / "source", target)
        except (KeyError, ValueError, FileNotFoundError) as error:
            raise SetupError(f"NOVABERG_SPEECH_MODEL is not a multilingual Whisper model: it lacks {error}.") from error
        shutil.rmtree(folder / "source", ignore_errors=True)

    return build_once(folder / "model", build)


def _convert(source: Path, target: Path) -> None:
    from ctranslate2 import specs

    config, generation, features, tokenizer = (json.loads((source / file).read_bytes()) for file in _FILES[:4])
    tensors = {name.removeprefix("model."): values for name, values in read_tensors(source).items()}
    sizes = (config[f"{side}_{size}"] for side in ("encoder", "decoder") for size in ("layers", "attention_heads"))
    model = specs.WhisperSpec(*sizes)
    _Filling(tensors).fill(model)
    ids = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    words = sorted(ids, key=ids.__getitem__)
    model.register_vocabulary(words + [f"<|{step / 50:.2f}|>" for step in range(config["vocab_size"] - len(words))])
    model.config.suppress_ids = generation["suppress_tokens"]
    model.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    model.config.lang_ids = sorted(generation["lang_to_id"].values())
    model.config.alignment_heads = generation.get("alignment_heads", [])
    model.validate()
    model.optimize(quantization="int8")
    model.save(str(target))
    np.save(target / MEL_FILTERS, mel_filters(features["feature_size"]))
    shutil.copyfile(source / TOKENIZER, target / TOKENIZER)


class _Filling:
    """Puts the published weights into their places in CTranslate2's description of the model."""

    def __init__(self, tensors: Tensors) -> None:
        self._tensors = tensors

    def fill(self, model: Any) -> None:
        for name in ("conv1", "conv2"):
            self._linear(getattr(model.encoder, name), f"encoder.{name}")
        model.decoder.embeddings.weight = model.decoder.projection.weight = self._tensors["decoder.embed_tokens.weight"]
        for side in ("encoder", "decoder"):
            stack = getattr(model, side)
            stack.position_encodings.encodings = self._tensors[f"{side}.embed_positions.weight"]
            self._norm(stack.layer_norm, f"{side}.layer_norm")
            for number, layer in enumerate(stack.layer):
                at = f"{side}.layers.{number}"
                self._attention(layer.self_attention, f"{at}.self_attn", ("qkv", ["out"]))
                if side == "decoder":
                    self._attention(layer.attention, f"{at}.encoder_attn", ("q", "kv", ["out"]))
                self._linear(layer.ffn.linear_0, f"{at}.fc1")
                self._linear(layer.ffn.linear_1, f"{at}.fc2")
                self._norm(layer.ffn.layer_norm, f"{at}.final_layer_norm")

    def _attention(self, part: Any, name: str, fused: tuple[str | list[str], ...]) -> None:
        for linear, projections in zip(part.linear, fused, strict=True):
            self._linear(linear, *(f"{name}.{each}_proj" for each in projections))
        self._norm(part.layer_norm, f"{name}_layer_norm")

    def _linear(self, part: Any, *names: str) -> None:
        weights = [self._tensors[f"{name}.weight"] for name in names]
        part.weight = np.concatenate(weights)
        # The keys have no bias.
        no_bias = np.zeros(len(weights[0]), np.float32)
        part.bias = np.concatenate([self._tensors.get(f"{name}.bias", no_bias) for name in names])

    def _norm(self, part: Any, name: str) -> None:
        part.gamma, part.beta = self._tensors[f"{name}.weight"], self._tensors[f"{name}.bias"]
