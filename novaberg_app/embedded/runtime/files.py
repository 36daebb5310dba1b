"""Rewrites a GGUF file that `conversion` has made as an ONNX graph and a tokenizer. The weights stay the same."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from novaberg_app.embedded.runtime.graphs import DESCRIPTION, Decoder, Description, QuickReader
from novaberg_app.nlp.encoder_files import build_once

GRAPH, TOKENIZER = "graph.onnx", "tokenizer.json"

_BYTES = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False}
_LLAMA3_WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+"
    r"|\s+(?!\S)|\s+"
)
_AS_GPT2 = [{"type": "Digits", "individual_digits": True}, _BYTES | {"use_regex": True}]
_AS_LLAMA3 = [
    {"type": "Split", "pattern": {"Regex": _LLAMA3_WORDS}, "behavior": "Isolated", "invert": False},
    _BYTES | {"use_regex": False},
]
_WORD_SPLITS = {"smaug-bpe": _AS_LLAMA3, "smollm": _AS_GPT2, "refact": _AS_GPT2}
_CONTROL, _USER_DEFINED = 3, 4


def folder_for(weights: Path) -> Path:
    """Return the folder with the rewritten model, which is made on first use."""
    return build_once(weights.with_suffix(".onnx-2"), lambda target: _rewrite(weights, target))


def quick_reader_for(weights: Path) -> Path:
    """Return the folder with the graph that reads prompts faster, which is made on first use."""
    description = Description.read(folder_for(weights))
    return build_once(
        weights.with_suffix(".onnx-reader-2"),
        lambda target: QuickReader(target / GRAPH, description, *contents_of(weights)).write(),
    )


def contents_of(weights: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the file's fields and tensors."""
    import gguf

    reader = gguf.GGUFReader(weights)
    kind = reader.fields["general.architecture"].contents()
    fields = {name.removeprefix(f"{kind}."): field.contents() for name, field in reader.fields.items()}
    return fields, {each.name: each for each in reader.tensors}


def _rewrite(weights: Path, target: Path) -> None:
    fields, tensors = contents_of(weights)
    kind = fields["general.architecture"]
    description = Description(
        rotates=[kind != "smollm3" or layer % 4 != 3 for layer in range(fields["block_count"])],
        key_heads=fields["attention.head_count_kv"],
        head_size=fields["rope.dimension_count"],
        rope_base=fields["rope.freq_base"],
        template=fields["tokenizer.chat_template"],
        end_token=fields["tokenizer.ggml.eos_token_id"],
    )
    (target / DESCRIPTION).write_text(json.dumps(asdict(description)), "utf-8")
    (target / TOKENIZER).write_text(json.dumps(_tokenizer(fields)), "utf-8")
    Decoder(target / GRAPH, description, fields, tensors).write()


def _tokenizer(fields: dict[str, Any]) -> dict[str, Any]:
    tokens, kinds = fields["tokenizer.ggml.tokens"], fields["tokenizer.ggml.token_type"]
    plain = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    return {
        "added_tokens": [
            {"id": index, "content": tokens[index], "special": kind == _CONTROL, **plain}
            for index, kind in enumerate(kinds)
            if kind in (_CONTROL, _USER_DEFINED)
        ],
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": _WORD_SPLITS[fields["tokenizer.ggml.pre"]]},
        "decoder": _BYTES,
        "model": {
            "type": "BPE",
            "vocab": {token: index for index, token in enumerate(tokens)},
            "merges": fields["tokenizer.ggml.merges"],
        },
    }
