"""Compares the two settings of NOVABERG_PERCEPTION on a sample of the check sets, with the configured chat model."""

import argparse
import random
import time
from collections.abc import Callable

from benchmarks import readers_measures as measures
from novaberg_app.domain.reading import Reading
from novaberg_app.domain.route import Route, changes_a_store
from novaberg_app.errors import ModelNonsense
from novaberg_app.llm.clients import connect
from novaberg_app.llm.model import Outcome
from novaberg_app.llm.perception import read_and_route
from novaberg_app.nlp.encoder import Encoder
from novaberg_app.nlp.readers import Readers
from novaberg_app.settings import Settings
from training.examples import model_labelled


def _row(read: Callable[[str], tuple[Reading, Route]], language: str, size: int) -> str:
    rng = random.Random(1)
    feelings = rng.sample(measures.check_feelings(language), size)
    orders = rng.sample(model_labelled("check", f"routes.{language}"), size)
    started = time.perf_counter()
    found = {}
    for text in [text for text, _ in feelings] + [order.text for order in orders]:
        try:
            found[text] = read(text)
        except ModelNonsense:
            continue
    seconds = (time.perf_counter() - started) / (2 * size)
    felt = [(found[text], right) for text, right in feelings if text in found]
    sectors = sum((reading.sector or "neutral") == right for (reading, _), right in felt)
    routes = sum(found[order.text][1] in order.labels["route"] for order in orders if order.text in found)
    writes = sum(changes_a_store(route) for (_, route), _ in felt)
    return f"{sectors} of {size} | {routes} of {size} | {writes} of {size} | {2 * size - len(found)} | {seconds:.2f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--language", choices=("en", "de"), default="en")
    parser.add_argument("--size", type=int, default=12, help="messages with feelings, and as many with commands")
    arguments = parser.parse_args()
    settings = Settings.from_env()
    readers, model = Readers(Encoder(settings.cache)), connect(settings)
    readers.warm_up()
    print("| Setting | Sector right | Route right | False writes | No answer | Per message |\n" + "|---" * 6 + "|")
    for name, read in (
        ("encoder", lambda text: readers.analyze([text])[0]),
        ("llm", lambda text: read_and_route(model, text, (), Outcome(), settings.llm_context)),
    ):
        print(f"| {name} | {_row(read, arguments.language, arguments.size)} |", flush=True)


if __name__ == "__main__":
    main()
