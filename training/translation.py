"""Translates labelled English comments into German, for which no such corpus may be used."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
from ctranslate2.specs import TransformerSpec
from safetensors.numpy import load_file
from sentencepiece import SentencePieceProcessor

from novaberg_app.hub import fetch_file
from training.examples import Example

MODEL = "google-t5/t5-small"
_ORDER = "translate English to German: "
_LONGEST_TOKENS = 80
_LAYERS, _HEADS = 6, 8


def in_german(examples: Sequence[Example], cache: Path) -> list[Example]:
    """Return the examples whose translation looks whole. Translations are kept in `cache` for the next training."""
    kept = cache / "translations.json"
    known: dict[str, str] = json.loads(kept.read_bytes()) if kept.exists() else {}
    if new := sorted({example.text for example in examples} - known.keys()):
        known |= zip(new, _translate(new, cache / "translator"), strict=True)
        kept.write_text(json.dumps(known), encoding="utf-8")
    pairs = ((example, known[example.text]) for example in examples)
    return [replace(example, text=text, language="de") for example, text in pairs if _is_whole(example.text, text)]


def _translate(texts: Sequence[str], folder: Path) -> list[str]:
    for name in ("model.safetensors", "spiece.model"):
        fetch_file(MODEL, name, folder)
    pieces = SentencePieceProcessor(str(folder / "spiece.model"))
    _convert(load_file(folder / "model.safetensors"), pieces, folder)
    sources = [[*pieces.encode(_ORDER + text, out_type=str), "</s>"] for text in texts]
    translator = ctranslate2.Translator(str(folder), intra_threads=1)
    results = translator.translate_batch(sources, max_batch_size=64, beam_size=1, max_decoding_length=_LONGEST_TOKENS)
    return [pieces.decode(result.hypotheses[0]) for result in results]


def _convert(tensors: dict[str, np.ndarray], pieces: SentencePieceProcessor, folder: Path) -> None:
    """Write T5 in CTranslate2's format. Its own converter needs `transformers`, which wants older tokenizers."""
    spec = TransformerSpec.from_config(_LAYERS, _HEADS, pre_norm=True, relative_attention_bias=True, rms_norm=True)
    words = tensors["shared.weight"][: len(pieces)]
    spec.encoder.embeddings[0].weight = spec.decoder.embeddings.weight = spec.decoder.projection.weight = words
    for side, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        stack.scale_embeddings, stack.layer_norm.gamma = False, tensors[f"{side}.final_layer_norm.weight"]
        for index, layer in enumerate(stack.layer):
            _fill_layer(layer, tensors, side, index)
    vocabulary = [pieces.id_to_piece(index) for index in range(len(pieces))]
    spec.register_source_vocabulary(vocabulary)
    spec.register_target_vocabulary(vocabulary)
    spec.config.bos_token = spec.config.decoder_start_token = "<pad>"
    spec.validate()
    spec.optimize("int8")
    spec.save(str(folder))


def _fill_layer(layer: Any, tensors: dict[str, np.ndarray], side: str, index: int) -> None:
    def weight(part: int, name: str) -> np.ndarray:
        return tensors[f"{side}.block.{index}.layer.{part}.{name}.weight"]

    attentions = [(layer.self_attention, "SelfAttention", ("qkv", "o"))]
    if side == "decoder":
        attentions.append((layer.attention, "EncDecAttention", ("q", "kv", "o")))
    for part, (attention, name, groups) in enumerate(attentions):
        attention.layer_norm.gamma, attention.queries_scale = weight(part, "layer_norm"), 1.0
        for linear, group in zip(attention.linear, groups, strict=True):
            linear.weight = np.concatenate([weight(part, f"{name}.{letter}") for letter in group])
    bias = tensors[f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
    layer.self_attention.relative_attention_bias = bias
    layer.self_attention.relative_attention_max_distance = np.int32(128)
    last = len(attentions)
    layer.ffn.layer_norm.gamma = weight(last, "layer_norm")
    layer.ffn.linear_0.weight, layer.ffn.linear_1.weight = (weight(last, f"DenseReluDense.w{end}") for end in "io")


def _is_whole(english: str, german: str) -> bool:
    """So small a model may drop a sentence, repeat itself, or leave the text as it was."""
    untranslated = set(english.lower().split()) & set(german.lower().split())
    return 0.85 < len(german) / len(english) < 1.7 and len(untranslated) < len(german.split()) / 2
