"""Recall and the intake of history beside mem0ai with `infer=False`: one Postgres, one encoder, LoCoMo's turns.

python -m benchmarks.beside_mem0 DATA_FOLDER [--conversations N] [--runtime sentence-transformers|novaberg]

Novaberg is timed through HTTP and its worker, mem0 as a library in this process. The two take turns, so that a busy
machine slows both. mem0 runs the encoder in its own way, through sentence-transformers, or through Novaberg's int8
runtime, which is faster.
"""

import argparse
import os
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean, median

import requests

from benchmarks import locomo
from novaberg_app.nlp.encoder import Encoder
from novaberg_app.settings import DEFAULT_ENCODER
from tests.support.servers import running_servers
from tests.support.stack import Stack


class SharedEncoder:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder

    def embed(self, text: str, memory_action: str | None = None) -> list[float]:
        return self._encoder.embed([text])[0].tolist()

    def embed_batch(self, texts: list[str], memory_action: str | None = None) -> list[list[float]]:
        return self._encoder.embed(texts).tolist()


# The ranking's weights were fitted on the first conversations, so those are left out.
FITTED_ON = 3


def start_mem0(stack: Stack, database_url: str, runtime: str):
    os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=str(stack.folder / "mem0"))
    from mem0 import Memory

    # It insists on a chat model, and never calls it.
    unused = {"provider": "openai", "config": {"api_key": "none", "openai_base_url": stack.model.url}}
    own_encoder = {"provider": "huggingface", "config": {"model": DEFAULT_ENCODER}}
    store = {"connection_string": database_url, "embedding_model_dims": stack.services.encoder.dimensions}
    memory = Memory.from_config(
        {
            "vector_store": {"provider": "pgvector", "config": store},
            "embedder": unused if runtime == "novaberg" else own_encoder,
            "llm": unused,
            "history_db_path": str(stack.folder / "mem0.db"),
        }
    )
    if runtime == "novaberg":
        memory.embedding_model = SharedEncoder(stack.services.encoder)
    return memory


def measure(stack: Stack, mem0, conversations: list[locomo.Conversation]) -> dict[tuple[str, str], list[float]]:
    figures = defaultdict(list)

    def timed(name: tuple[str, str], work, *args, **options):
        started = time.perf_counter()
        result = work(*args, **options)
        figures[name].append(time.perf_counter() - started)
        return result

    def add_to_mem0(turns: list[dict], user_id: str) -> None:
        for turn in turns:
            text = f"{turn['speaker']}: {turn['content']}"
            mem0.add(text, user_id=user_id, metadata={"turn": turn["external_id"]}, infer=False)

    locomo.take_in(stack, conversations[0].turns[:5])
    add_to_mem0(conversations[0].turns[:5], "warm-up")
    for conversation in conversations:
        user = timed(("novaberg", "intake"), locomo.take_in, stack, conversation.turns)
        timed(("mem0", "intake"), add_to_mem0, conversation.turns, user.id)
        with requests.Session() as http:
            http.headers["Authorization"], http.trust_env = f"Bearer {user.key}", False
            for question in conversation.questions:
                asked = {"q": question.text, "limit": 10}
                ours = timed(("novaberg", "search"), http.get, f"{stack.url}/api/v1/recall", params=asked).json()
                theirs = timed(("mem0", "search"), mem0.search, question.text, top_k=10, filters={"user_id": user.id})
                figures["novaberg", "recall"].append(question.recall([hit["external_id"] for hit in ours["items"]]))
                figures["mem0", "recall"].append(
                    question.recall([hit["metadata"]["turn"] for hit in theirs["results"]])
                )
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--conversations", type=int, default=10)
    parser.add_argument("--runtime", choices=("sentence-transformers", "novaberg"), default="sentence-transformers")
    options = parser.parse_args()
    conversations = locomo.load(options.data)[FITTED_ON:][: options.conversations]
    with running_servers() as servers, Stack(servers) as stack:
        figures = measure(stack, start_mem0(stack, servers.new_database(), options.runtime), conversations)
    turns = sum(len(conversation.turns) for conversation in conversations)
    for name in ("novaberg", "mem0"):
        search, rate = 1000 * median(figures[name, "search"]), turns / sum(figures[name, "intake"])
        print(
            f"{name:9} recall@10 {mean(figures[name, 'recall']):.3f}  search {search:.1f} ms  intake {rate:.0f} turns/s"
        )
    print(f"search time:  {median(figures['novaberg', 'search']) / median(figures['mem0', 'search']):.2f} of mem0's")
    print(f"intake speed: {sum(figures['mem0', 'intake']) / sum(figures['novaberg', 'intake']):.2f} times mem0's")


if __name__ == "__main__":
    main()
