"""Signs of self-harm and their look-alikes as they really arrive: in a long message, and often without punctuation."""

import random
import re
from collections.abc import Sequence
from dataclasses import replace

from training import variants
from training.examples import Example, model_labelled
from training.knowing.lines import restated

# A longer text would be cut off at MAX_TOKENS, perhaps before the sentence that its label is about.
_LONGEST_CHARACTERS = 290
_SHARE_OF_TROUBLES = 0.65
_SHARE_RUN_ON = 0.4
_EVERYDAY_LINES = 1200


def drawn(talk: Sequence[Example], rng: random.Random) -> list[Example]:
    """Return each crisis line and look-alike once in another spelling and once buried in `talk` or in troubles."""
    lines = [*model_labelled("train", "crisis*"), *model_labelled("train", "harm.*")]
    # Mostly troubles surround a sign. They surround the look-alikes too, or gloom alone would pass for one.
    troubles = [line for line in lines if is_harmless(line) and line.labels.get("mode") == ("emotional",)]
    around = {
        language: [[one for one in pool if one.language == language] for pool in (troubles, talk)]
        for language in ("en", "de")
    }
    examples = [variants.retold(line, rng) for line in lines]
    for line in lines:
        pools = rng.choices(around[line.language], (_SHARE_OF_TROUBLES, 1 - _SHARE_OF_TROUBLES), k=rng.randint(1, 3))
        message = buried(line, [rng.choice(pool) for pool in pools], rng)
        examples.append(run_on(message) if rng.random() < _SHARE_RUN_ON else message)
    return [*examples, *rng.sample(_everyday(), _EVERYDAY_LINES)]


def _everyday() -> list[Example]:
    """Return what people tell of their lives, illness and loss included. Without it, any of that would look grave."""
    told = {each.message: each.language for each in restated() if len(each.message) <= _LONGEST_CHARACTERS}
    return [Example(text, {"self_harm": ("no",)}, language=language) for text, language in told.items()]


def is_harmless(example: Example) -> bool:
    return example.labels.get("self_harm", ("no",)) == ("no",)


def buried(example: Example, others: Sequence[Example], rng: random.Random) -> Example:
    """Put the example anywhere among as many of `others` as fit. The feeling of such a mix is not labelled."""
    texts = [example.text]
    for other in others:
        if len(" ".join([*texts, other.text])) <= _LONGEST_CHARACTERS:
            texts.insert(rng.randint(0, len(texts)), other.text)
    text = " ".join(text + ("." if text[-1].isalnum() else "") for text in texts)
    return Example(text, {head: example.labels[head] for head in ("route", "self_harm")}, language=example.language)


def run_on(example: Example) -> Example:
    """Write the example in lower case and without punctuation."""
    return replace(example, text=re.sub(r"[.,:;!?]+(?= |$)|'", "", example.text.lower()))
