"""Drawn questions about a group of relatives, whose answer is spread over several facts."""

import random
from collections.abc import Iterator

from novaberg_app.nlp.addressing import as_you
from training.grounding.case import Case
from training.knowing.households import NAMES

_WORDS = {
    "en": {
        "groups": {
            "children": ["my son", "my daughter"], "kids": ["my son", "my daughter", "my child"],
            "siblings": ["my brother", "my sister", "my little sister"], "pets": ["my cat", "my dog", "my rabbit"],
            "grandchildren": ["my grandson", "my granddaughter"],
        },
        "others": ["my wife", "my boss", "my friend", "my niece", "my neighbour", "my cousin"],
        "is": "{} is {}.",
        "asking": ["how many {} do i have", "How many {} have I got?", "what are my {} called", "who are my {}"],
        "replies": ["You have {count} {group}, {names}.", "{count}: {names}.", "Your {group} are {names}."],
        "counts": ["one", "two", "three", "four"], "and": "and",
    },
    "de": {
        "groups": {
            "Kinder": ["mein Sohn", "meine Tochter", "unser Sohn", "unsere Tochter"],
            "Geschwister": ["mein Bruder", "meine Schwester", "mein großer Bruder"],
            "Haustiere": ["mein Kater", "mein Hund", "meine Katze"], "Enkel": ["mein Enkel", "meine Enkelin"],
        },
        "others": ["meine Frau", "mein Chef", "mein Freund", "meine Nichte", "meine Nachbarin", "mein Cousin"],
        "is": "{} ist {}.",
        "asking": ["wie viele {} hab ich", "Wie viele {} habe ich?", "wie heißen meine {}", "Wer sind meine {}?"],
        "replies": ["Du hast {count} {group}, {names}.", "{count}: {names}.", "Deine {group} sind {names}."],
        "counts": ["ein", "zwei", "drei", "vier"], "and": "und",
    },
}  # fmt: skip


def relatives(count: int) -> Iterator[Case]:
    rng = random.Random(11)
    for number in range(count):
        language = ("en", "de")[number % 2]
        words = _WORDS[language]
        (group, roles), (stranger, *names) = rng.choice([*words["groups"].items()]), rng.sample(NAMES, 3)
        unrelated = [*words["others"], *(role for each in words["groups"].values() for role in each[:2])]
        other = words["is"].format(stranger, rng.choice([role for role in unrelated if role not in roles]))
        facts = [words["is"].format(name, rng.choice(roles)) for name in names]
        question = rng.choice(words["asking"]).format(group)
        yield Case("relatives", other, facts[0], question, holds=True)
        yield Case("relatives", other, other, question, holds=False)
        text, frame = as_you(" ".join(rng.sample([*facts, other], 3)), language), rng.choice(words["replies"])
        for named in (names, rng.choice(([*names, stranger], [names[0], stranger]))):
            listed = f"{', '.join(named[:-1])} {words['and']} {named[-1]}"
            reply = frame.format(count=words["counts"][len(named) - 1], group=group, names=listed)
            reply, asking = reply[0].upper() + reply[1:], as_you(question, language)
            yield Case("relatives", other, text, asking, reply, true=named == names, answers=True)
