"""Converts a Llama-like model from the hub's safetensors into one 4-bit GGUF file, with numpy alone."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401 - gives numpy the type bfloat16, which the weights have
import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from novaberg_app.errors import SetupError

_Type = gguf.GGMLQuantizationType
# By the hub's model type: the architecture in GGUF, and llama.cpp's name for the way in which words are split.
_KINDS = {
    "granite": (gguf.MODEL_ARCH.GRANITE, "refact"),
    "smollm3": (gguf.MODEL_ARCH.SMOLLM3, "smaug-bpe"),
    "llama": (gguf.MODEL_ARCH.LLAMA, "smollm"),
}
# Rounding costs most in the table of words, and in keys and values, which are small. These keep 8 bits.
_SENSITIVE = ("token_embd", "output", "attn_k", "attn_v")
_ROWS_AT_ONCE = 512


def convert(folder: Path, target: Path, template: str | None = None) -> None:
    """Write the model in `folder` to `target`. `template` replaces the model's own chat template."""
    config = _read_json(folder / "config.json")
    architecture, word_split = _KINDS[config["model_type"]]
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[architecture])
    _describe(writer, config)
    _add_tokenizer(writer, folder, config, word_split, template)
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    for name, weights in _tensors(folder):
        stored = names.get_name(name, try_suffixes=(".weight",))
        if stored is None:
            raise SetupError(f"The model has a tensor that Novaberg cannot convert: {name}.")
        if weights.ndim == 1:
            writer.add_tensor(stored, weights.astype(np.float32))
        else:
            kind = _Type.Q8_0 if stored.split(".")[-2] in _SENSITIVE else _Type.Q4_0
            writer.add_tensor(stored, _quantised(_in_llamas_order(name, weights, config), kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _describe(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q4_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    if config["model_type"] == "granite":
        writer.add_attention_scale(config["attention_multiplier"])
        writer.add_embedding_scale(config["embedding_multiplier"])
        writer.add_residual_scale(config["residual_multiplier"])
        writer.add_logit_scale(config["logits_scaling"])


def _add_tokenizer(
    writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any], word_split: str, template: str | None
) -> None:
    tokenizer = _read_json(folder / "tokenizer.json")
    tokens = [(f"[PAD{index}]", gguf.TokenType.UNUSED) for index in range(config["vocab_size"])]
    for token, index in tokenizer["model"]["vocab"].items():
        tokens[index] = (token, gguf.TokenType.NORMAL)
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]] = (added["content"], kind)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(word_split)
    writer.add_token_list([token for token, _ in tokens])
    writer.add_token_types([kind for _, kind in tokens])
    special = gguf.SpecialVocab(folder, load_merges=True)
    special.add_special_token["bos"] = False
    special.chat_template = template or special.chat_template
    special.add_to_gguf(writer, quiet=True)


def _tensors(folder: Path) -> Iterator[tuple[str, NDArray[Any]]]:
    for path in sorted(folder.glob("*.safetensors")):
        try:
            with safe_open(path, "numpy") as file:
                yield from ((name, file.get_tensor(name)) for name in file.keys())  # noqa: SIM118 - it is no dict
        except SafetensorError as error:
            raise _damaged(path) from error


def _in_llamas_order(name: str, weights: NDArray[Any], config: dict[str, Any]) -> NDArray[Any]:
    """Interleave each head's two halves in queries and keys: llama.cpp rotates neighbours, the hub's code halves."""
    heads = {"q_proj": "num_attention_heads", "k_proj": "num_key_value_heads"}.get(name.split(".")[-2])
    if heads is None:
        return weights
    return weights.reshape(config[heads], 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def _quantised(weights: NDArray[Any], kind: gguf.GGMLQuantizationType) -> NDArray[np.uint8]:
    parts = (weights[start : start + _ROWS_AT_ONCE] for start in range(0, len(weights), _ROWS_AT_ONCE))
    return np.concatenate([gguf.quantize(part.astype(np.float32), kind) for part in parts])


def _read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise _damaged(path) from error


def _damaged(path: Path) -> SetupError:
    """Remove a download that cannot be read, so that the next start fetches it again."""
    path.unlink()
    return SetupError(f"The download of {path.name} is damaged. Run it again to fetch it anew.")
