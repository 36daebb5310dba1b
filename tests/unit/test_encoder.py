import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from safetensors.numpy import save_file

from novaberg_app.errors import SetupError
from novaberg_app.nlp.encoder import Encoder, fetch_encoder
from novaberg_app.settings import Settings

WORDS = ["[UNK]", "[CLS]", "[SEP]", "cat", "dog"]


@pytest.fixture(scope="module")
def encoder():
    return Encoder(Settings.from_env().cache)


@pytest.fixture
def tiny_bert(tmp_path):
    """A model folder with one random layer and a WordPiece vocabulary."""
    folder, size, rng = tmp_path / "tiny", 16, np.random.default_rng(0)
    folder.mkdir()
    shapes = {f"embeddings.{name}_embeddings.weight": (rows, size) for name, rows in
              (("word", len(WORDS)), ("position", 8), ("token_type", 2))}  # fmt: skip
    for name in ("attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense",
                 "intermediate.dense", "output.dense"):  # fmt: skip
        shapes |= {f"encoder.layer.0.{name}.weight": (size, size), f"encoder.layer.0.{name}.bias": (size,)}
    for name in ("embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"):
        shapes |= {f"{name}.LayerNorm.weight": (size,), f"{name}.LayerNorm.bias": (size,)}
    tensors = {name: rng.normal(size=shape).astype(np.float32) for name, shape in shapes.items()}
    save_file(tensors, folder / "model.safetensors")
    config = {"model_type": "bert", "hidden_act": "gelu", "hidden_size": size, "max_position_embeddings": 8}
    (folder / "config.json").write_text(json.dumps(config | {"num_hidden_layers": 1, "num_attention_heads": 2}))
    model = {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##"}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": model | {"max_input_chars_per_word": 100, "vocab": {word: at for at, word in enumerate(WORDS)}},
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder


def test_a_sentence_is_close_to_its_translation_and_far_from_another(encoder):
    english, german, other = encoder.embed(["My dog is ill.", "Mein Hund ist krank.", "Interest rates are rising."])
    assert english @ german > 0.85
    assert english @ other < 0.3


def test_any_text_gives_a_vector_of_unit_length(encoder):
    vectors = encoder.embed(["", " \n", "\x00\ud800", "<s></s>", "word " * 9000])
    assert vectors.shape == (5, encoder.dimensions)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert encoder.embed([]).shape == (0, encoder.dimensions)


def test_batches_and_threads_give_the_same_vectors_in_the_same_order(encoder):
    texts = [f"{'very ' * (number * 7 % 30)}good, number {number}" for number in range(24)]
    with ThreadPoolExecutor(4) as pool:
        alone = np.concatenate(list(pool.map(lambda text: encoder.embed([text]), texts)))
    assert (encoder.embed(texts) * alone).sum(axis=1) == pytest.approx(1, abs=2e-3)


def test_tokens_are_counted_beyond_the_longest_input(encoder):
    assert encoder.count_tokens("word " * 500) > 500 > encoder.max_tokens


def test_a_local_folder_is_converted_once_and_not_needed_again(tiny_bert, tmp_path):
    fetch_encoder(tmp_path / "cache", str(tiny_bert))
    (tiny_bert / "model.safetensors").unlink()
    encoder = Encoder(tmp_path / "cache", str(tiny_bert))
    cat, dog, _ = encoder.embed(["cat", "dog", "cat dog " * 20])
    assert (encoder.dimensions, encoder.max_tokens, encoder.count_tokens("cat dog")) == (16, 8, 4)
    assert not np.allclose(cat, dog)


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("model.safetensors", None, "has no model.safetensors"),
        ("model.safetensors", "cut off", "Cannot read"),
        ("config.json", "{", "damaged configuration"),
        ("config.json", '{"model_type": "mpnet"}', "mpnet"),
    ],
)
def test_a_broken_model_names_the_cause_and_works_once_mended(tiny_bert, tmp_path, file, content, cause):
    intact = (tiny_bert / file).read_bytes()
    (tiny_bert / file).unlink()
    if content:
        (tiny_bert / file).write_text(content)
    with pytest.raises(SetupError, match=cause):
        fetch_encoder(tmp_path / "cache", str(tiny_bert))
    (tiny_bert / file).write_bytes(intact)
    assert fetch_encoder(tmp_path / "cache", str(tiny_bert)).is_dir()
