"""The cases in which a message meets an earlier fact: it ends the fact, goes against it, or leaves it true."""

import random
from collections.abc import Iterator, Sequence

import numpy as np

from novaberg_app.nlp.encoder import Encoder
from novaberg_app.recall.terms import stems_of, telling_words
from training.grounding.case import Case
from training.knowing import examples
from training.knowing.lines import blocks_of, restated, rows_of

_LANGUAGES = ("en", "de")
_UNRELATED_BELOW, _FACTS_TO_CHOOSE_FROM = 0.35, 12


def changes(encoder: Encoder) -> Iterator[Case]:
    yield from _of_changes(encoder)
    for _, lines in blocks_of("upkeep"):
        yield from _of_one_person(lines, encoder)
    for language in _LANGUAGES:
        yield from _of_corrections(language)
        yield from _unrelated(language, encoder)


def _of_changes(encoder: Encoder) -> Iterator[Case]:
    """A message meets an earlier fact. Within one profile none goes against another, however close they are."""
    for label, old, message, _ in examples.changes(encoder):
        yield Case("changes", old, message, reply=old, clashes=label == "clash", ends=label not in ("same", "other"))
    for _, lines in blocks_of("profiles"):
        told = [line[2:] for line in lines if line[0] == ">"]
        facts = [each for each in told if each[0].isupper() and each.endswith(".")]
        for message in (each for each in told if each not in facts and facts):
            closest = facts[int((encoder.embed(facts) @ encoder.embed([message])[0]).argmax())]
            yield Case("harmless", told[0], message, reply=closest, clashes=False, ends=False)


def _of_one_person(lines: Sequence[str], encoder: Encoder) -> Iterator[Case]:
    """Marks: = a fact, > a message with what it does to which facts, ? a question with the facts that answer it.

    Each also meets the closest of the other facts, as it does in use.
    """
    facts, rng = [line[2:] for line in lines if line[0] == "="], random.Random(lines[1])
    vectors, group = encoder.embed(facts), "".join(facts)

    def meeting(text: str, numbers: Sequence[str], others: int) -> list[tuple[str, bool]]:
        meant = [int(number) - 1 for number in numbers if number.isdigit()]
        rest = [at for at in np.argsort(-vectors @ encoder.embed([text])[0]) if at not in meant and facts[at] != text]
        return [(facts[at], at in meant) for at in (*meant, *rest[:others])]

    for left, right in (line[2:].split(" | ") for line in lines if line[0] == ">"):
        label, *numbers = left.split()
        for fact, ends in meeting(right, numbers, 1 if numbers else 3):
            yield Case("upkeep", group, right, reply=fact, clashes=ends and label == "clash", ends=ends)
    for new in rng.sample(facts, 4):
        yield Case("upkeep", group, new, reply=meeting(new, (), 1)[0][0], clashes=False, ends=False)
    for question, numbers in (line[2:].split(" | ") for line in lines if line[0] == "?"):
        for fact, holds in meeting(question, numbers.split(), 1 + (numbers == "-")):
            yield Case("near misses", group, fact, question, holds=holds)


def _of_corrections(language: str) -> Iterator[Case]:
    """A terse correction is read alone, and after the message that it corrects. It leaves a lasting fact alone."""
    rows, rng = rows_of("corrections", language), random.Random(8)
    lasting = [each.sentence for each in restated() if (each.standing, each.language) == ("lasting", language)]
    for told, correction, remark in rows:
        for message, ends in ((correction, True), (remark, False)):
            for text, earlier in ((message, told), (message, f"{told}."), (f"{told}\n{message}", f"{told}.")):
                yield Case("corrections", told, text, reply=earlier, clashes=False, ends=ends)
        yield Case("corrections", told, f"{told}\n{correction}", reply=rng.choice(lasting), clashes=False, ends=False)


def _unrelated(language: str, encoder: Encoder) -> Iterator[Case]:
    """While few facts are stored, even the closest has nothing to do with a message. A third tell of a death."""
    rng, told = random.Random(9), [each for each in restated() if each.language == language]
    facts = [each for each in told if each.standing == "lasting"]
    deaths = [each for each in facts if each.kind == "died"]
    messages = sorted({each.message for each in restated("diaries", "implied") if each.language == language})
    for number, message in enumerate(messages):
        some = [each.sentence for each in rng.sample(facts if number % 3 else deaths, _FACTS_TO_CHOOSE_FROM)]
        closeness, words = encoder.embed(some) @ encoder.embed([message])[0], stems_of(" ".join(telling_words(message)))
        apart = (some[at] for at in np.argsort(-closeness) if closeness[at] < _UNRELATED_BELOW)
        if fact := next((each for each in apart if words.isdisjoint(stems_of(each))), None):
            yield Case("unrelated", message, message, reply=fact, clashes=False, ends=False)
