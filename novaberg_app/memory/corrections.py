"""Reads corrections in plain words: "no, I said Tuesday", "Kiel, not Bonn", "that's wrong, she's my cousin"."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from uuid import UUID

from novaberg_app import packs
from novaberg_app.memory.facts.attributes import ACQUAINTANCES, COLOURS, COMPANIONS, companion, holds_one_value
from novaberg_app.memory.facts.claims import Claim, find_phrase
from novaberg_app.memory.facts.cues import CORRECTION
from novaberg_app.memory.facts.subjects import could_be_a_name
from novaberg_app.recall.terms import content_words, fold, is_filler, stems_of

_LONGEST = 400
_WORD = r"\d+(?:[.,:]\d+)?(?:st|nd|rd|th)?|[^\W\d_][\w'’-]*"
_LEAD = rf"(?:(?:{packs.words('corrections.lead')}) )*"
_PAIRS = [
    re.compile(
        rf"\b(?:not|nicht) {_LEAD}(?P<old>{_WORD}),? (?:but|sondern|it['’]?s|i meant) {_LEAD}(?P<new>{_WORD})", re.I
    ),
    re.compile(rf"(?P<new>{_WORD})(?: \w+)??,? (?:and |und )?(?:not|nicht) {_LEAD}(?P<old>{_WORD})", re.I),
]
_MEANT = re.compile(
    rf"(?:{packs.words('corrections.meant')}|^\s*\*) ?{_LEAD}(?P<new>{_WORD})|^(?P<starred>\w+)\*", re.I
)
# Words of which one can be mistaken for another.
KINDS = {
    "weekday": packs.words("corrections.kinds_weekday"),
    "month": packs.words("corrections.kinds_month"),
    "number": packs.words("corrections.kinds_number"),
    "colour": rf"{COLOURS}(?:e[mnrs]?)?",
    "side": packs.words("corrections.kinds_side"),
    "relation": COMPANIONS,
}


@dataclass(frozen=True)
class Correction:
    turn_id: UUID
    old: str
    new: str


def kind_of_word(word: str) -> str | None:
    return next((kind for kind, pattern in KINDS.items() if re.fullmatch(pattern, word, re.I)), None)


def is_correction(text: str) -> bool:
    return len(text) <= _LONGEST and CORRECTION.search(text) is not None


def corrections_in(text: str, earlier: Mapping[UUID, str]) -> list[Correction]:
    """`earlier` holds the speaker's messages before this one, the latest first."""
    if len(text) > _LONGEST:
        return []
    for old, new in _named_pairs(text):
        holding = [turn_id for turn_id, said in earlier.items() if find_phrase(old, said) and not is_correction(said)]
        topic = stems_of(text) - stems_of(f"{old} {new}")
        related = [turn_id for turn_id in holding if topic & stems_of(earlier[turn_id])]
        just_said = [turn_id for turn_id in holding if turn_id in list(earlier)[:2]]
        is_unmistakable = is_correction(text) and (len(holding) == 1 or not kind_of_word(old))
        if chosen := (related or just_said or (holding if is_unmistakable else []))[:1]:
            return [Correction(chosen[0], old, new)]
    meant = _MEANT.search(text)
    new = meant["new"] or meant["starred"] if meant else ""
    for turn_id, said in list(earlier.items())[:2] if new else ():
        alike = {word for word in re.findall(_WORD, said) if new and _are_alike(word, new, said)}
        if new and len(alike) == 1 and not find_phrase(new, said):
            return [Correction(turn_id, alike.pop(), new)]
    return []


def mistaken_facts(text: str, claims: Sequence[Claim], known: Sequence[Claim]) -> list[tuple[Claim, str, str]]:
    """Return the known facts that a correcting message replaces, each with its wrong words and the right ones."""
    found = []
    for claim in claims if is_correction(text) else ():
        for fact in (each for each in known if each.subject == claim.subject):
            if fold(fact.value) == fold(claim.value) and _exclude_each_other(fact, claim, text):
                wrong, right = (_relation_word(each) for each in (fact, claim))
                found.append((fact, wrong, right))
            elif fact.attribute == claim.attribute and fold(fact.value) != fold(claim.value):
                denied = re.search(rf"\b(?:not|nicht) {_LEAD}{re.escape(fact.value)}", text, re.I)
                if denied or holds_one_value(fact.subject, fact.attribute):
                    found.append((fact, fact.value, claim.value))
    return found


def _exclude_each_other(fact: Claim, claim: Claim, text: str) -> bool:
    """A friend may be a colleague too, but a cousin is no sister."""
    if not (companion(fact.attribute) and companion(claim.attribute)) or fact.attribute == claim.attribute:
        return False
    return fact.attribute not in ACQUAINTANCES or find_phrase(_relation_word(fact), text) is not None


def _relation_word(fact: Claim) -> str:
    return next(
        (word for word in re.findall(r"[\w-]+", fact.quote) if companion(word) == fact.attribute), fact.attribute
    )


def _named_pairs(text: str) -> Iterator[tuple[str, str]]:
    for found in (found for pattern in _PAIRS for found in pattern.finditer(text)):
        old, new = found["old"], found["new"]
        if kind := kind_of_word(old):
            # In "she's 7 next week, not 8" the right word is the last one of the same kind.
            alike = [word for word in re.findall(_WORD, text) if kind_of_word(word) == kind and fold(word) != fold(old)]
            new = new if kind_of_word(new) == kind else alike[-1] if alike else ""
        elif not (is_correction(text) and all(map(_is_a_topic, (old, new)))) and not (
            old[0].isupper() and new[0].isupper()
        ):
            continue
        if new and fold(old) != fold(new):
            yield old, new
    # "I told you 780, that's wrong, it's 815." Which of the two is the old one shows in what was said before.
    figures = re.findall(r"(?<![\d.,:])\d+(?![.,:]?\d)", text)
    if is_correction(text) and len(set(figures)) == len(figures) == 2 and len(figures[0]) == len(figures[1]) > 1:
        yield from ((figures[0], figures[1]), (figures[1], figures[0]))


def _is_a_topic(word: str) -> bool:
    return bool(content_words(word)) and not is_filler(fold(word))


def _are_alike(word: str, new: str, said: str) -> bool:
    if kind := kind_of_word(new):
        return kind_of_word(word) == kind
    is_name = word[0].isupper() and could_be_a_name(word) and not said.startswith(word) and not kind_of_word(word)
    return is_name and new[0].isupper()
