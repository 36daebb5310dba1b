"""The labelled examples of each reader: those that were written for it, and those that follow from the others'."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from novaberg_app.facts.kinds import group_of, relation_named
from novaberg_app.facts.wording import sentence_for
from novaberg_app.nlp.addressing import as_you
from novaberg_app.nlp.encoder import Encoder
from novaberg_app.recall.terms import stems_of
from training import corpora
from training.examples import model_labelled
from training.knowing.households import households
from training.knowing.lines import Restated, asked, restated, rows_of, unfounded
from training.tagger.lines import written_lines

_DRAWN, _HOUSEHOLDS = 400, 120
_PURPOSES_IN_MASSIVE = {
    "weather_query": ("lookup", 130), "news_query": ("lookup", 30), "transport_query": ("lookup", 50),
    "transport_traffic": ("lookup", 15), "qa_stock": ("lookup", 15), "qa_currency": ("lookup", 15),
    "recommendation_locations": ("lookup", 30), "qa_definition": ("world", 50), "qa_maths": ("world", 25),
    "qa_factoid": ("world", 90), "cooking_recipe": ("food", 50),
}  # fmt: skip


def purposes(data: Path) -> list[tuple[str, str]]:
    written = [(text, labels.split()[0]) for labels, text in rows_of("messages")]
    questions = [row[0] for row in rows_of("answers") if not re.search("last|letzt|often|times|wie oft", row[0])]
    written += [(each.question, "life") for each in list(asked())[::2]]
    written += [(each.message, "talk") for each in list(asked())[::8] if "?" not in each.message]
    return [
        *written,
        *((text, "life") for text in random.Random(1).sample(questions, 300)),
        *((text, "talk") for text in _plain_telling()),
        *((text, "talk") for text in (*_remarks(), *_errands())),
        *_asked_of_assistants(data),
    ]


def _remarks() -> list[str]:
    """Without them, any mention of rain or a train would ask for a look-up."""
    told = {each.message for each in restated("diaries")}
    felt = {each.text for each in model_labelled("train", "events*") if each.labels.get("route") == ("chat",)}
    return random.Random(3).sample(sorted(text for text in told | felt if "?" not in text), 1200)


def _errands() -> list[str]:
    """A follow-up such as "what's left on it" is for the Planner, and needs no look-up."""
    about_lists = (each for each in written_lines() if each.before or "list_read" in each.intents)
    texts = {each.text for each in about_lists if each.intents and not {"agenda", "find"} & {*each.intents}}
    return random.Random(5).sample(sorted(texts), 600)


def _asked_of_assistants(data: Path) -> Iterator[tuple[str, str]]:
    """Look-ups as people word them, and questions in the same style that need none."""
    rng = random.Random(2)
    for language in ("en", "de"):
        rows = corpora.massive_rows(data, language, "train")
        for intent, (purpose, count) in _PURPOSES_IN_MASSIVE.items():
            texts = [row["utt"] for row in rows if row["intent"] == intent and len(row["utt"].split()) > 2]
            for text in rng.sample(texts, count):
                yield f"{text.capitalize()}?" if rng.random() < 0.5 else text, purpose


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


def copied_whole() -> list[tuple[str, str, str]]:
    """Return messages of one standing as their own restatement, which is what a lazy model gives."""
    kinds = {text: {each.standing for each in own} for text, own in _by_message().items() if "?" not in text}
    alike = [(text, text, min(own)) for text, own in kinds.items() if len(own) == 1 and len(text) < 120]
    return [row for at, row in enumerate(alike) if row[2] in ("unreal", "news") or at % 3 == 0]


def _said_as_it_stands() -> list[Restated]:
    """Some people type the very sentence that would restate them."""
    told = _told("sentences")
    return [replace(each, message=each.sentence) for each in random.Random(4).sample(told, 500)]


def corrections() -> list[tuple[str, str]]:
    """Return messages that take something back, each with the lasting sentence that it leaves."""
    rows = [(message, new) for label, _, message, new in rows_of("changes") if label == "fix"]
    return rows[::2]


def further_lasting() -> list[tuple[str, str]]:
    return [*corrections(), *[(message, sentence) for message, sentence, true in households(_HOUSEHOLDS) if true][::3]]


def restatements(encoder: Encoder) -> list[tuple[str, str, int]]:
    """Return message, sentence and whether it is faithful. The others go wrong as a model does."""
    told, diaries = _told("sentences"), _told("diaries")[::2]
    rng = random.Random(6)
    wrong = _unfaithful(encoder, told, rng)
    gone = [(message, old, 0) for label, old, message, _ in rows_of("changes") if label in ("change", "fix", "clash")]
    wrong += [*rng.sample(gone, _DRAWN), *_unfaithful(encoder, diaries, rng)]
    right = [
        *((each.message, each.sentence) for each in [*told, *_told("diaries"), *_said_as_it_stands()]),
        *corrections(),
    ]
    implied = [
        *((each.message, each.sentence, 1) for each in restated("implied")),
        *((*pair, 0) for pair in unfounded()),
    ]
    return [*((*pair, 1) for pair in right), *wrong, *households(_HOUSEHOLDS), *sorted(implied)]


def _told(name: str) -> list[Restated]:
    return [each for each in restated(name) if each.standing in ("lasting", "news")]


def _unfaithful(encoder: Encoder, told: list[Restated], rng: random.Random) -> list[tuple[str, str, int]]:
    vectors = encoder.embed([each.sentence for each in told])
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
    return wrong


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
    told = _told("sentences")
    drawn = random.Random(2).sample(told, _DRAWN)
    answers = [each.true for each in list(asked())[::2] if each.true and len(each.true.split()) > 3]
    return [
        *((text, label) for label, text in rows_of("replies")),
        *((as_you(each.sentence, each.language), "life") for each in drawn),
        *((text, "life") for text in answers),
    ]


def changes(encoder: Encoder) -> list[tuple[str, str, str, str]]:
    """Return label, old sentence, message and new sentence.

    Most neighbours of a new fact are about something else, so such pairs are added: the closest fact of another kind.
    """
    lasting = [each for each in restated("sentences") if each.standing == "lasting" and each.kind != "other"]
    vectors = encoder.embed([each.sentence for each in lasting])
    apart = []
    for at in random.Random(3).sample(range(len(lasting)), _DRAWN):
        new = lasting[at]
        nearest = (lasting[other] for other in np.argsort(-vectors @ vectors[at]))
        if old := next((each for each in nearest if _are_apart(each, new)), None):
            apart.append(("other", old.sentence, new.message, new.sentence))
    # Nor does an event change the closest thing that was told before it.
    told = _told("diaries")
    vectors = encoder.embed([each.sentence for each in told])
    for at in random.Random(9).sample(range(len(told)), 300):
        new, nearest = told[at], (told[other] for other in np.argsort(-vectors @ vectors[at])[1:])
        fitting = (each for each in nearest if each.language == new.language)
        if old := next((each for each in fitting if each.kind != new.kind or each.standing != new.standing), None):
            apart.append(("other", old.sentence, new.message, new.sentence))
    # Said as a bare sentence, a claim goes against the old one all the same.
    bare = [(label, old, new, new) for label, old, _, new in rows_of("changes") if label in ("clash", "same", "other")]
    bare = [row for at, row in enumerate(bare) if row[0] == "clash" or at % 2]
    # With "now" it is news.
    for language, now in (
        ("de", lambda text: re.sub(r"^(\S+ \S+)", r"\1 jetzt", text)),
        ("en", lambda text: f"{text[:-1]} now."),
    ):
        claims = [
            (old, now(new))
            for label, old, _, new in rows_of("changes", language)
            if label == "clash" and new.startswith("I")
        ]
        bare += [("change", old, new, new) for old, new in claims]
    bare += [
        (label, old, new, new)
        for label, old, _, new in rows_of("changes")
        if label == "change" and re.search(r"\b(?:now|again|longer|anymore|jetzt|wieder|mehr)\b", new)
    ]
    return [*map(tuple, rows_of("changes")), *apart[::2], *bare, *_amid_chatter()]


def _amid_chatter() -> Iterator[tuple[str, str, str, str]]:
    """Yield changes inside longer messages, so that length is no sign of their absence."""
    rng = random.Random(10)
    for language in ("de", "en"):
        chatter = [
            text
            for text, own in _by_message().items()
            if own[0].language == language and {each.standing for each in own} == {"trivial"}
        ]
        rows = [row for row in rows_of("changes", language) if row[0] in ("change", "fix", "clash")]
        for label, old, message, new in rng.sample(rows, 220):
            parts = [*rng.sample(chatter, rng.choice((1, 2))), message]
            yield label, old, ". ".join(rng.sample(parts, len(parts))), new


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
