"""Trains the readers of what Nova knows, and writes their weights: python -m training.knowing DATA_FOLDER"""

from collections.abc import Iterator
from pathlib import Path

from novaberg_app.nlp.encoder import Encoder
from novaberg_app.nlp.life_readers import labels
from novaberg_app.nlp.life_readers.features import Features, scaled, shortened
from novaberg_app.nlp.life_readers.readers import WEIGHTS
from novaberg_app.nlp.verifier import STANDINGS, Verifier
from training.knowing import examples
from training.lessons import Lesson, train


def lessons(encoder: Encoder, verifier: Verifier, data: Path) -> Iterator[Lesson]:
    features = Features(encoder, verifier)
    yield from _of_single_texts(features, data)
    yield from _of_statements(features, verifier)
    changes = examples.changes(encoder)
    taught, messages = [labels.CHANGES.index(row[0]) for row in changes], [shortened(row[2]) for row in changes]
    pairs = [((message, old), (new, old), (old, new)) for _, old, message, new in changes]
    rows = [features.of_pairs(*each) for each in pairs]
    yield Lesson("change.raw", [row[: len(row) // 3] for row in rows], taught, messages, balanced=True)
    yield Lesson("change.restated", rows, taught, messages, balanced=True)


def _of_single_texts(features: Features, data: Path) -> Iterator[Lesson]:
    for name, pairs, classes in (
        ("purpose", examples.purposes(data), labels.PURPOSES),
        ("tells", examples.telling(), (0, 1)),
        ("sentence", examples.her_sentences(), labels.SENTENCES),
    ):
        texts, taught = [shortened(text) for text, _ in pairs], [classes.index(label) for _, label in pairs]
        meanings = [features.meaning(text) for text in texts]
        yield Lesson(f"{name}.quick", meanings, taught, texts)
        yield Lesson(f"{name}.deep", [*map(features.of_text, texts, meanings)], taught, texts, 10)


def _of_statements(features: Features, verifier: Verifier) -> Iterator[Lesson]:
    lines, rows, tokens, tags = examples.statements(), [], [], []
    for line in lines:
        reading = verifier.read(line.message, line.sentence)
        rows.append(features.of_statement(reading, line.sentence))
        # Only lasting sentences have their values marked.
        for (start, end), state in zip(reading.offsets, scaled(reading.sentence), strict=False):
            if line.standing == "lasting":
                tokens.append(state)
                tags.append(next((labels.TAGS.index(t) for a, b, t in line.spans if start < b and end > a), 0))
    more = [*((*pair, "lasting") for pair in examples.further_lasting()), *examples.copied_whole()]
    further = [features.of_statement(verifier.read(message, sentence), sentence) for message, sentence, _ in more]
    standings = [*(line.standing for line in lines), *(standing for *_, standing in more)]
    yield Lesson("standing", [*rows, *further], [*map(STANDINGS.index, standings)])
    yield Lesson("about", rows, [int(line.about == "them") for line in lines], [line.sentence for line in lines], 20)
    # News is left out: "we moved to Kiel" has a kind, though its label names none.
    typed = [
        at
        for at, line in enumerate(lines)
        if line.standing in ("lasting", "unreal") or (line.standing == "trivial" and at % 2)
    ]
    kinds, sentences = [labels.KINDS.index(lines[at].kind) for at in typed], [lines[at].sentence for at in typed]
    yield Lesson("kind", [rows[at] for at in typed], kinds, sentences, 20)
    yield Lesson("tags", tokens, tags, freedom=10)


if __name__ == "__main__":
    train(lessons, WEIGHTS, __doc__)
