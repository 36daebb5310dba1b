"""What each stage of training sees, and how often."""

import random
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from novaberg_app.domain.reading import sector_of
from novaberg_app.settings import Settings
from training import corpora, crises, translation, variants
from training.examples import Example, from_patterns, model_labelled

# MASSIVE takes "I have practice tomorrow at six" for an order. Said to a companion, that is just talk.
_TELLING = re.compile(
    r"^(i have|i've|i am|i'm|ich habe|ich hab|ich bin|ich treffe)\b"
    r"(?!.*(remind|calendar|add|set|schedule|cancel|list|alarm|erinner|kalender|trag|füg|wecker|lösch|notif|delete|remove))"
)
# Chat with such words is what gets taken for a request, so it is drawn more often.
_NEAR_MISS = re.compile(
    r"event|list|today|tomorrow|week|date|when|add|remove|set|plan|meeting|save|remember|happening"
    r"|veranstalt|ereignis|heute|morgen|woche|datum|wann|füg|lösch|stell|treffen|speicher|merk|los\b"
)
_TRANSLATED_PER_SECTOR = 1500


def public_stage(data: Path, rng: random.Random) -> list[Example]:
    """A broad first pass over the public corpora."""
    return [
        *_comments(data, rng, neutral=4500, others=15000),
        *_some(german_comments(data), 7000, rng),
        *_some(corpora.xed(data, "en"), 2500, rng),
        *_some(corpora.xed(data, "de"), 2500, rng),
        *_commands(data, rng, chat=2200),
        *crises.drawn(talk_in(model_labelled("train")), rng),
    ]


def chat_stage(data: Path, rng: random.Random, share: float = 1.0) -> list[Example]:
    """The model-labelled chat in several spellings, with `share` of a fresh draw from the public corpora."""
    own = [*model_labelled("train"), *from_patterns(3, rng)]
    public = [
        *_comments(data, rng, neutral=4000, others=11000),
        *_some(german_comments(data), 5000, rng),
        *_some(corpora.xed(data, "de"), 1200, rng),
        *_commands(data, rng, chat=2000),
    ]
    talk = talk_in(own)
    orders = [example for example in own if example.labels.get("route", ("chat",)) != ("chat",)]
    plain = [example for example in talk if example.labels.get("emotion") == ("neutral",)]
    mixed = [
        *(variants.joined(example, talk, rng) for example in orders),
        *(variants.joined(example, talk, rng) for example in _some(talk, 900, rng)),
        *(variants.joined(example, plain, rng) for example in _some(talk, 500, rng)),
        *crises.drawn(talk, rng),
    ]
    retold = [variants.retold(example, rng) for example in own + orders]
    stories = list(corpora.enisear(data, "train")) if (data / "enisear").is_dir() else []
    stories = [variants.unframed(story) if rng.random() < 0.6 else story for story in stories]
    return own + retold + mixed + stories + _some(public, int(len(public) * share), rng)


def routed(data: Path, rng: random.Random) -> list[Example]:
    """For the linear model, which is quick to fit: every command, and many spellings of the model-labelled chat."""
    own = [example for _ in range(2) for example in chat_stage(data, rng, share=0) if "route" in example.labels]
    return own + _commands(data, rng, chat=20000) + _comments(data, rng, neutral=3000, others=4000)


@cache
def german_comments(data: Path) -> list[Example]:
    """GoEmotions in translation, with about as many comments for each sector as the corpus allows."""
    by_sector: dict[str | None, list[Example]] = {}
    for comment in corpora.goemotions(data):
        if len(sectors := {sector_of(emotion) for emotion in comment.labels["emotion"]}) == 1:
            by_sector.setdefault(sectors.pop(), []).append(comment)
    chosen = [comment for comments in by_sector.values() for comment in comments[:_TRANSLATED_PER_SECTOR]]
    folder = Settings.from_env().cache / "training"
    folder.mkdir(parents=True, exist_ok=True)
    return translation.in_german(chosen, folder)


def _comments(data: Path, rng: random.Random, neutral: int, others: int) -> list[Example]:
    comments = list(corpora.goemotions(data))
    calm = [comment for comment in comments if comment.labels["emotion"] == ("neutral",)]
    felt = [comment for comment in comments if comment.labels["emotion"] != ("neutral",)]
    return _some(calm, neutral, rng) + _some(felt, others, rng)


def _commands(data: Path, rng: random.Random, chat: int) -> list[Example]:
    chosen: list[Example] = []
    for corpus in (corpora.massive(data, "en", "train"), corpora.massive(data, "de", "train"), corpora.clinc(data)):
        examples = list(corpus)
        others = [example for example in examples if _is_chat(example)]
        chosen += _some((example for example in others if _NEAR_MISS.search(example.text)), chat // 2, rng)
        chosen += _some((example for example in others if not _NEAR_MISS.search(example.text)), chat // 2, rng)
        chosen += [example for example in examples if not _is_chat(example) and not _TELLING.match(example.text)]
    return [variants.punctuated(example) if rng.random() < 0.4 else example for example in chosen]


def talk_in(examples: Iterable[Example]) -> list[Example]:
    """Chat that can stand beside any other line without changing its route or its signs of self-harm."""
    return [example for example in examples if _is_chat(example) and crises.is_harmless(example)]


def _is_chat(example: Example) -> bool:
    return example.labels.get("route") == ("chat",)


def _some(examples: Iterable[Example], count: int, rng: random.Random) -> list[Example]:
    pool = list(examples)
    return rng.sample(pool, min(count, len(pool)))
