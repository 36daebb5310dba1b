"""The labelled examples of each reader: those that were written for it, and those that follow from the others'."""

import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from novaberg_app.language.addressing import as_you
from novaberg_app.language.encoder import Encoder
from novaberg_app.facts.kinds import group_of, relation_named
from novaberg_app.facts.wording import sentence_for
from novaberg_app.recall.terms import stems_of
from training.knowing.households import households
from training.knowing.lines import Restated, restated, rows_of

_DRAWN, _HOUSEHOLDS = 400, 120


def purposes() -> list[tuple[str, str]]:
    written = [(text, labels.split()[0]) for labels, text in rows_of("messages")]
    questions = [row[0] for row in rows_of("answers") if not any(word in row[0] for word in ("last", "letzt"))]
    return [
        *written,
        *((text, "life") for text in random.Random(1).sample(questions, 300)),
        *((text, "talk") for text in _plain_telling()),
    ]


def telling() -> list[tuple[str, int]]:
    written = [(text, int(labels.split()[1])) for labels, text in rows_of("messages")]
    worth = {text: any(each.standing in ("lasting", "news") for each in own) for text, own in _by_message().items()}
    return [*written, *((text, int(tells)) for text, tells in worth.items()), *((text, 1) for text in _plain_telling())]


def _plain_telling() -> list[str]:
    """Return corrections, and statements both as they are typed and in full sentences, which look like questions."""
    rng = random.Random(1)
    news = [message for label, _, message, _ in rows_of("changes") if label in ("change", "fix") and "?" not in message]
    typed = [row[1] for row in rows_of("answers") if row[1].islower() and "?" not in row[1]]
    return [*rng.sample(news, 300), *rng.sample(typed, 200), *(each.sentence for each in _said_as_it_stands())]


def statements() -> list[Restated]:
    return [*restated(), *_said_as_it_stands()]


def _said_as_it_stands() -> list[Restated]:
    """Some people type the very sentence that would restate them."""
    told = [each for each in restated() if each.standing in ("lasting", "news")]
    return [replace(each, message=each.sentence) for each in random.Random(4).sample(told, 500)]


def corrections() -> list[tuple[str, str]]:
    """Return messages that take something back, each with the lasting sentence that it leaves."""
    rows = [(message, new) for label, _, message, new in rows_of("changes") if label in ("change", "fix")]
    return random.Random(5).sample(rows, _DRAWN)


def further_lasting() -> list[tuple[str, str]]:
    return [*corrections(), *[(message, sentence) for message, sentence, true in households(_HOUSEHOLDS) if true][::3]]


def restatements(encoder: Encoder) -> list[tuple[str, str, int]]:
    """Return message, sentence and whether it is faithful. The others go wrong as a model does."""
    told = [each for each in restated() if each.standing in ("lasting", "news")]
    rng, vectors = random.Random(6), encoder.embed([each.sentence for each in told])
    wrong = []
    for at, each in enumerate(told):
        nearest = [told[other] for other in np.argsort(-vectors @ vectors[at])[:60]]
        nearest = [other for other in nearest if other.language == each.language and other.message != each.message]
        options = [*_with_a_wrong_part(each, nearest), *_of_the_wrong_person(each)]
        unsaid = [other.sentence for other in nearest if len(stems_of(other.sentence) - stems_of(each.message)) > 1]
        wrong += [(each.message, sentence, 0) for sentence in (*rng.sample(options, min(len(options), 1)), *unsaid[:1])]
        # With only the end of the message, a sentence that rests on its start must not pass.
        first, *rest = each.message.split(", ", 1)
        if rest and len((stems_of(first) & stems_of(each.sentence)) - stems_of(rest[0])) > 1:
            wrong.append((rest[0], each.sentence, 0))
    gone = [(message, old, 0) for label, old, message, _ in rows_of("changes") if label in ("change", "fix", "clash")]
    right = [*((each.message, each.sentence) for each in [*told, *_said_as_it_stands()]), *corrections()]
    return [*((*pair, 1) for pair in right), *wrong, *rng.sample(gone, _DRAWN), *households(_HOUSEHOLDS)]


def _with_a_wrong_part(line: Restated, others: list[Restated]) -> Iterator[str]:
    """Names come from the same message where it has others, since that is the mistake which is hard to see."""
    beside = [each for each in _by_message()[line.message] if each != line]
    for start, end, tag in line.spans:
        own = line.sentence[start:end]
        donors = [*(beside if tag == "name" else ()), *(each for each in others if each.kind == line.kind)]
        parts = (each.sentence[a:b] for each in donors for a, b, other in each.spans if other == tag)
        usable = (
            part for part in parts if not stems_of(part) & stems_of(line.sentence if tag == "name" else line.message)
        )
        if part := next((part for part in usable if part != own and (tag != "role" or _differs(part, own))), None):
            yield line.sentence[:start] + part + line.sentence[end:]


def _differs(role: str, other: str) -> bool:
    one, two = relation_named(role), relation_named(other)
    return bool(one and two) and two not in group_of(one)


def _of_the_wrong_person(line: Restated) -> Iterator[str]:
    value = next((line.sentence[a:b] for a, b, tag in line.spans if tag == "value"), None)
    if (
        value
        and line.about == "them"
        and line.kind in ("age", "residence", "job", "allergy", "medication", "condition")
    ):
        yield sentence_for("user", line.kind, value, line.language)


def her_sentences() -> list[tuple[str, str]]:
    told = [each for each in restated() if each.standing in ("lasting", "news")]
    drawn = random.Random(2).sample(told, _DRAWN)
    return [
        *((text, label) for label, text in rows_of("replies")),
        *((as_you(each.sentence, each.language), "life") for each in drawn),
    ]


def changes(encoder: Encoder) -> list[tuple[str, str, str, str]]:
    """Return label, old sentence, message and new sentence.

    Most neighbours of a new fact are about something else, so such pairs are added: the closest fact of another kind.
    """
    lasting = [each for each in restated() if each.standing == "lasting" and each.kind != "other"]
    vectors = encoder.embed([each.sentence for each in lasting])
    apart = []
    for at in random.Random(3).sample(range(len(lasting)), _DRAWN):
        new = lasting[at]
        nearest = (lasting[other] for other in np.argsort(-vectors @ vectors[at]))
        if old := next((each for each in nearest if _are_apart(each, new)), None):
            apart.append(("other", old.sentence, new.message, new.sentence))
    return [*map(tuple, rows_of("changes")), *apart]


def answers() -> list[tuple[str, str, int]]:
    """Return question, text and whether that holds the answer. Each question also meets a text about something else."""
    rows = rows_of("answers")
    written = [(question, text, int(at == 0)) for question, *texts in rows for at, text in enumerate(texts)]
    return [*written, *((row[0], rows[at - 23][1], 0) for at, row in enumerate(rows))]


def _are_apart(old: Restated, new: Restated) -> bool:
    bearing = ({"job", "employer", "studies"}, {"age", "birthday"}, {"allergy", "diet", "likes", "dislikes"})
    related = old.kind == new.kind or any({old.kind, new.kind} <= each for each in bearing)
    return (
        old.language == new.language
        and not related
        and old.message != new.message
        and "died" not in (old.kind, new.kind)
    )


@cache
def _by_message() -> dict[str, list[Restated]]:
    found = defaultdict(list)
    for each in restated():
        found[each.message].append(each)
    return found
