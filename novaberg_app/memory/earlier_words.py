"""Compares a sentence with what the user said before, whether or not a fact was made of that."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

from novaberg_app import packs
from novaberg_app.domain.hit import Hit
from novaberg_app.memory.corrections import kind_of_word
from novaberg_app.memory.facts.attributes import companion, holds_one_value
from novaberg_app.memory.facts.claims import Claim, find_phrase
from novaberg_app.memory.facts.cues import CHANGE
from novaberg_app.memory.facts.denials import one_denies_the_other
from novaberg_app.memory.facts.known import Known
from novaberg_app.memory.facts.premises import kind_of, premises_in
from novaberg_app.memory.facts.rules import claims_by_rule
from novaberg_app.memory.meanings import Meanings
from novaberg_app.memory.numbers import numbers_in
from novaberg_app.memory.statements import assertions_in
from novaberg_app.recall.terms import fold, stems_of, telling_words, words_of
from novaberg_app.recall.traits import FIRST_PERSON

SAME_WORD = 0.88
_EXCLUSIVE = re.compile(rf"\b(?:{packs.words('contradictions.exclusive')})\b", re.I)
_POSSESSED = rf"\b(?:{packs.words('contradictions.possessed')}) (?:\w+ )?"
NOT_MEANT = re.compile(rf"\b(?:{packs.words('contradictions.not_meant')})\b", re.I)
_STANDS = re.compile(rf"\b(?:{packs.words('contradictions.stands')})\b|['’](?:[ms]|ve got)\b", re.I)
_PASSES = re.compile(rf"\b(?:{packs.words('contradictions.passes')})\b", re.I)
_IS_A = re.compile(r"\b(?:(?:an?|eine?) (?:[a-z]+ )??|ist |als )(\w+)\W*?(?=$|[,.!]| wie| like| named| called)", re.I)
_LABELLED = re.compile(
    rf"\b(?P<label>{packs.words('contradictions.labelled')})(?: is| ist)?[ -](?P<value>\d+|(?-i:AB|A|B|O))\b", re.I
)
_CLOSED_SETS = {
    label: {name: re.compile(rf"\b(?:{packs.words(f'contradictions.{name}')})\b", re.I) for name in names}
    for label, names in {"hand": ("left_handed", "right_handed"), "floor": ("ground_floor", "upper_floor")}.items()
}
_OWNED = re.compile(r"\b(?:my|our|mein\w*|unser\w*) ((?:[\w-]+ ?){1,3})", re.I)
_KINDS_OF_ONE_VALUE = ("weekday", "month", "number", "colour", "side", "place", "job", "car", "instrument", "language")


def words_against(sentence: str, message: str, told: Sequence[Hit], known: Known, meanings: Meanings) -> Iterator[Hit]:
    """Yield those of their earlier messages, given newest first, that a sentence of this message goes against."""
    for hit in _not_overtaken(told, sentence):
        for earlier in assertions_in(hit.text):
            if NOT_MEANT.search(earlier):
                continue
            if (
                one_denies_the_other(earlier, sentence)
                or _takes_another_for_granted(earlier, sentence, message, known, meanings)
                or (FIRST_PERSON.search(sentence) and _swaps_a_word(earlier, hit.text, sentence, message, meanings))
                or _swaps_what_somebody_is(earlier, hit.text, sentence, message, known, meanings)
            ):
                yield hit


def _not_overtaken(told: Sequence[Hit], sentence: str) -> Iterator[Hit]:
    """Leave out a message if a later one tells of a change, or already had words that the sentence brings."""
    for place, hit in enumerate(told):
        later = " ".join(each.text for each in told[:place])
        if not CHANGE.search(later) and not (stems_of(sentence) - stems_of(hit.text)) & stems_of(later):
            yield hit


def _takes_another_for_granted(earlier: str, sentence: str, message: str, known: Known, meanings: Meanings) -> bool:
    before, now = ([*claims_by_rule(each), *premises_in(each, known.circle, meanings)] for each in (earlier, sentence))
    # The stored fact is the later word on the matter, and was compared already.
    stored = {(known.circle.name_of(fact.subject), fact.attribute) for fact in known.facts}
    for old, new in product(before, now):
        slot = (old.subject, old.attribute)
        is_single = holds_one_value(old.subject, old.attribute) or old.attribute in ("studies", "origin")
        if slot == (new.subject, new.attribute) and slot not in stored and is_single:
            return not find_phrase(new.value, earlier) and _differs(old, new, message, meanings)
    return False


def _differs(old: Claim, new: Claim, message: str, meanings: Meanings) -> bool:
    if old.attribute == "age":
        return not any(0 <= one - other <= 1 for one in numbers_in(new.value) for other in numbers_in(old.value))
    is_named = stems_of(old.value) & stems_of(message) or fold(old.value) in fold(message)
    return not is_named and float(meanings.likeness([old.value], [new.value])[0, 0]) < SAME_WORD


def _swaps_a_word(earlier: str, told: str, sentence: str, message: str, meanings: Meanings) -> bool:
    """Return whether a standing statement about something of theirs has one word put for another of its kind."""
    if _PASSES.search(earlier) or not _STANDS.search(earlier) or _relatives(sentence) - _relatives(earlier):
        return False
    gone, come = _values(earlier, message, meanings), _values(sentence, told, meanings)
    for kind in gone.keys() & come.keys():
        (_, counted), (word, counted_now) = gone[kind], come[kind]
        is_theirs = re.search(_POSSESSED + re.escape(word), sentence, re.I)
        is_single = kind in _KINDS_OF_ONE_VALUE or (kind == "drug" and is_theirs)
        if kind == "number":
            owns_them = re.search(_POSSESSED + f"(?:{counted}|wohnung|flat)", sentence, re.I)
            if counted and counted == counted_now and (owns_them or _same_matter(earlier, sentence)):
                return True
        elif (is_theirs and _EXCLUSIVE.search(told)) or (is_single and _same_matter(earlier, sentence)):
            return True
    return False


def _swaps_what_somebody_is(
    earlier: str, told: str, sentence: str, message: str, known: Known, meanings: Meanings
) -> bool:
    """Return whether both are about the same one of theirs, and give them another breed, trade or label."""
    before, now = _labels(earlier), _labels(sentence)
    one, other = (known.circle.named_in(each) for each in (earlier, sentence))
    is_relabelled = any(before[label] != now[label] for label in before.keys() & now.keys())
    if is_relabelled and FIRST_PERSON.search(sentence) and _relatives(earlier) == _relatives(sentence):
        return True
    if len(one) != 1 or one != other or not _IS_A.search(earlier) or not _IS_A.search(sentence):
        return False
    gone, come = _values(earlier, message, meanings), _values(sentence, told, meanings)
    kind = "animal" if one[0].kind == "pet" else "job"
    return kind in gone and kind in come and come[kind][0] in _IS_A.findall(sentence)


def _labels(sentence: str) -> dict[str, str]:
    """Return what it gives of the things that one has just one of, such as a blood group or a writing hand."""
    labels = {match["label"].lower(): match["value"].lower() for match in _LABELLED.finditer(sentence)}
    for label, values in _CLOSED_SETS.items():
        named = [name for name, pattern in values.items() if pattern.search(sentence)]
        labels |= {label: named[0]} if len(named) == 1 else {}
    return labels


def _relatives(sentence: str) -> set[str | None]:
    return {companion(word) for word in words_of(sentence)} - {None}


def _same_matter(earlier: str, sentence: str) -> bool:
    plain = [" ".join(w for w in telling_words(each) if not kind_of_word(w)) for each in (earlier, sentence)]
    shared = [word for word in plain[0].split() if stems_of(word) & stems_of(plain[1])]
    things = [word for word in shared if not companion(word)]
    owned = stems_of(" ".join(_OWNED.findall(f"{earlier}. {sentence}")))
    return bool(things) and (len(shared) > 1 or bool(owned & stems_of(things[0])))


def _values(sentence: str, other: str, meanings: Meanings) -> dict[str, tuple[str, str]]:
    """Return by their kind the words that the other text lacks, each with the start of the word that it may count."""
    found = {}
    for word, following in re.findall(r"(\w+)(?=\W*(?:(?:of )?(?:my|our|the|meiner|unserer) )?(\w*))", sentence):
        is_shared = stems_of(word) & stems_of(other) or find_phrase(word, other)
        if not is_shared and (telling_words(word) or numbers_in(word)):
            # Without a frame such as "as a", the encoder takes "journey" for a car and "mentor" for a trade.
            is_marked = word.istitle() and not sentence.startswith(word)
            kind = kind_of(word, meanings) if is_marked else kind_of_word(word) or meanings.listed_kind(word)
            if kind in (*_KINDS_OF_ONE_VALUE, "sport", "food", "drug", "animal"):
                found[str(kind)] = word, fold(following)[:4] if stems_of(following) else ""
    return found
