"""Trains the readers that pick a tool, and writes their weights: python -m training.tools DATA_FOLDER"""

import random
import re
from collections.abc import Iterator
from pathlib import Path

from sklearn.linear_model import LogisticRegression

from novaberg_app.domain.text import LINK
from novaberg_app.nlp.encoder import Encoder
from novaberg_app.nlp.life_readers.features import Features, scaled, shortened
from novaberg_app.nlp.tool_readers.readers import LABELS, WEIGHTS
from novaberg_app.nlp.verifier import Verifier
from training import corpora
from training.claims.__main__ import wordings_of
from training.knowing.examples import purposes
from training.knowing.lines import rows_of
from training.lessons import Lesson, train
from training.tagger.lines import written_lines

FOLDER = Path(__file__).parent / "data" / "tools"
_NEEDS_IN_MASSIVE = {
    "weather_query": ("weather", 170), "news_query": ("search", 50), "transport_query": ("search", 50),
    "transport_traffic": ("search", 15), "qa_stock": ("search", 20), "qa_currency": ("search", 20),
    "recommendation_locations": ("search", 30), "recommendation_events": ("search", 25), "qa_maths": ("sum", 35),
}  # fmt: skip
_PLACE = re.compile(r"\[(?:place_name : )?([^]:]+)\]")
_SLOT = re.compile(r"\[(?!place_name)\w+ : ([^]]+)\]")

Example = tuple[str, str]


def lessons(encoder: Encoder, verifier: Verifier, data: Path) -> Iterator[Lesson]:
    features, needs = Features(encoder, verifier), _needs(data)
    named = [(text, "named") for text, label in _written("needs") if label in ("search", "research")]
    sets = {
        "needs": needs,
        "subject": [*_written("subject"), *named],
        "asks": _asks(data),
        "sentences": _written("sentences"),
    }
    for name, ordered in sets.items():
        examples = random.Random(1).sample(ordered, len(ordered))
        texts = [shortened(_PLACE.sub(r"\1", text)) for text, _ in examples]
        taught = [LABELS[name].index(label) for _, label in examples]
        meanings = [features.meaning(text) for text in texts]
        yield Lesson(f"{name}.quick", meanings, taught, texts, 10)
        yield Lesson(f"{name}.deep", [*map(features.of_text, texts, meanings)], taught, texts, 20)
    unmarked = {text for text, _ in _look_ups()}
    marked = [text for text, label in needs if (label == "weather" and text not in unmarked) or _PLACE.search(text)]
    yield _places(verifier, marked)


def _written(name: str) -> list[Example]:
    lines = (line for file in sorted(FOLDER.glob(f"{name}*.txt")) for line in file.read_text("utf-8").splitlines())
    rows = (line.partition(" | ") for line in lines if line.strip() and line[0] != "#")
    return [(text.strip(), label.strip()) for label, _, text in rows]


def _needs(data: Path) -> list[Example]:
    """Most messages need no tool, so all that the other readers learn from is drawn on as well."""
    rng = random.Random(2)
    others = sorted({text for text, purpose in purposes(data) if purpose != "lookup" and not _is_a_sum(text, purpose)})
    errands = sorted({line.text for line in written_lines() if line.intents and not line.before})
    hers = [text for label, text in rows_of("replies") if label not in ("promise", "offer", "looked")]
    none = [*rng.sample(others, 3500), *rng.sample(errands, 700), *rng.sample(hers, 150)]
    pointing = [(text, "search") for text, label in _written("subject") if label == "before"] * 2
    return [
        *_written("needs"),
        *pointing,
        *_look_ups(),
        *_from_massive(data, rng),
        *((text, "none") for text in none if "[" not in text),
    ]


def _look_ups() -> list[Example]:
    """The reader of purposes has one label for searches and the weather, so a model of their wording parts them."""
    known = [(_PLACE.sub(r"\1", text), label) for text, label in _written("needs") if label in ("search", "weather")]
    model = LogisticRegression(C=30).fit(wordings_of([text for text, _ in known]), [label for _, label in known])
    texts = [text for labels, text in rows_of("messages") if labels.startswith("lookup") and not LINK.search(text)]
    return list(zip(texts, model.predict(wordings_of(texts)), strict=True))


def _is_a_sum(text: str, purpose: str) -> bool:
    """To the reader of purposes a sum is something that anybody may know, so those with a number are left out."""
    return (
        purpose == "world" and re.search(r"\d|plus|minus|divided|geteilt|times|\bmal\b|root|wurzel", text) is not None
    )


def _from_massive(data: Path, rng: random.Random) -> Iterator[Example]:
    for language in ("en", "de"):
        rows = corpora.massive_rows(data, language, "train")
        for intent, (need, count) in _NEEDS_IN_MASSIVE.items():
            for row in rng.sample([row for row in rows if row["intent"] == intent and " " in row["utt"]], count):
                text = _SLOT.sub(r"\1", row["annot_utt"]) if need == "weather" else row["utt"]
                yield text + "?" * (rng.random() < 0.5), need


def _asks(data: Path) -> list[Example]:
    """A question about a text can be about anything, so questions of every kind are taught as such."""
    rng, known = random.Random(3), purposes(data)
    about_texts = [text for text, label in _written("needs") if label == "document"]
    general = [text for text, purpose in known if purpose in ("world", "life", "drug") and "[" not in text]
    talk = [text for text, purpose in known if purpose in ("talk", "hers") and "[" not in text]
    errands = sorted({line.text for line in written_lines() if line.intents and not line.before})
    questions, others = [*about_texts, *rng.sample(general, 900)], [*rng.sample(talk, 400), *rng.sample(errands, 250)]
    return [*_written("asks"), *((text, "question") for text in questions), *((text, "other") for text in others)]


def _places(verifier: Verifier, marked: list[str]) -> Lesson:
    rows, taught = [], []
    for line in marked:
        text, spans = "", []
        for at, piece in enumerate(_PLACE.split(line)):
            spans += [(len(text), len(text) + len(piece))] * (at % 2)
            text += piece
        reading = verifier.read("", text)
        for (start, end), state in zip(reading.offsets, scaled(reading.sentence), strict=False):
            rows.append(state)
            taught.append(int(any(start < last and end > first for first, last in spans)))
    return Lesson("place", rows, taught, freedom=10)


if __name__ == "__main__":
    train(lessons, WEIGHTS, __doc__)
