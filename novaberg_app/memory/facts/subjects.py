"""Whom a part of a sentence is about. People drop "I" when they type, so without any sign it is the speaker."""

import re
from collections.abc import Collection, Sequence

from novaberg_app import packs
from novaberg_app.memory.facts.attributes import COMPANIONS, USER, companion
from novaberg_app.recall.terms import content_words, fold, is_filler, is_verb_form
from novaberg_app.recall.traits import TIME_WORD

SOMEBODY = "somebody"
THIRD_PERSON = re.compile(rf"\b(?:{packs.words('subjects.third_person')})\b", re.I)

_SIGN = re.compile(
    rf"\b(?:(?P<me>i|im|ive|we|ich|wir|me|mich|mir)|(?P<third>{packs.words('subjects.sign')})|(?:(?:my|our|the|"
    rf"mein\w*|unser\w*|der|die) (?:\w+ )?|^)(?P<relation>{COMPANIONS})|(?P<word>[^\W\d_]{{2,}}))\b",
    re.I,
)
_AFTER_A_PREPOSITION = re.compile(rf"\b(?:{packs.words('subjects.after_a_preposition')}) $", re.I)
_CAPITALISED = re.compile(r"(?:(?:Herr|Frau|Mrs?|Ms|Dr)\.? )?\b[A-ZÄÖÜ][a-zäöüßé]+\b")
_BEFORE_A_NOUN = re.compile(rf"\b(?:{packs.words('subjects.before_a_noun')})(?: [a-zäöü]+e[mnrs]?)? $", re.I)


def subject_at(sentence: str, position: int, names: Collection[str]) -> str | None:
    """Return USER, a folded name among `names`, a relation, SOMEBODY for a pronoun, or None without any sign."""
    signs = [
        (found.start(), subject)
        for found in _SIGN.finditer(sentence)
        if (subject := _meant(found, names)) and not _AFTER_A_PREPOSITION.search(sentence[: found.start()])
    ]
    before = [subject for start, subject in signs if start < position]
    # German puts the subject second: "Sellerie vertrag ich nicht".
    after = [subject for start, subject in signs if start > position and "," not in sentence[position:start]]
    return before[-1] if before else after[0] if after and after[0] == USER else None


def _meant(sign: re.Match[str], names: Collection[str]) -> str | None:
    if sign["word"]:
        follows_its_relation = re.search(rf"\b(?:{COMPANIONS}),? $", sign.string[: sign.start()], re.I)
        is_object = follows_its_relation and re.search(r"\b(?:with|mit) ", sign.string[: sign.start()], re.I)
        return fold(sign["word"]) if fold(sign["word"]) in names and not is_object else None
    return USER if sign["me"] else SOMEBODY if sign["third"] else companion(sign["relation"])


def names_in(sentence: str) -> list[str]:
    """Return the words that are written as the names of people are. In German some of them are nouns."""
    return [
        found[0]
        for found in _CAPITALISED.finditer(sentence)
        if could_be_a_name(found[0].split()[-1]) and not _BEFORE_A_NOUN.search(sentence[: found.start()])
    ]


def could_be_a_name(word: str) -> bool:
    folded = fold(word)
    is_ordinary = is_filler(folded) or is_verb_form(folded) or TIME_WORD.fullmatch(word) or companion(word)
    return bool(content_words(word)) and not is_ordinary and not re.search(r"\w{3}(?:ed|ing|ly)$|\d", folded)


def last_named(sentences: Sequence[str], names: dict[str, str]) -> str | None:
    """Return whom a pronoun after these sentences means, unless the last one to name anybody names several.

    `names` gives the name of each person that is known, by every folded word for them.
    """
    for sentence in reversed(sentences):
        words = [fold(word) for word in re.findall(r"[^\W\d_]+", sentence)]
        found = {names[word] for word in words if word in names} or set(names_in(sentence))
        # "Her mother said" brings in somebody else, though without a name.
        if found and any(companion(word) and word not in names for word in words) and found <= set(names.values()):
            return None
        if found:
            return found.pop() if len(found) == 1 else None
    return None
