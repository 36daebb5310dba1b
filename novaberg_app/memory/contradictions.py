"""Finds where a message goes against what the user said before, without saying that anything has changed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import product

from novaberg_app import packs
from novaberg_app.domain.hit import Hit
from novaberg_app.language.readers import own_words, sentences
from novaberg_app.memory.corrections import is_correction, kind_of_word
from novaberg_app.memory.facts.attributes import ACQUAINTANCES, PETS, USER, companion, holds_one_value
from novaberg_app.memory.facts.claims import Claim, find_phrase
from novaberg_app.memory.facts.cues import CHANGE
from novaberg_app.memory.facts.known import Known
from novaberg_app.memory.facts.premises import denied_in, kind_of, premises_in
from novaberg_app.memory.facts.rules import claims_by_rule
from novaberg_app.memory.meanings import Meanings
from novaberg_app.memory.numbers import numbers_in
from novaberg_app.memory.statements import assertions_in
from novaberg_app.memory.terms import fold, stems_of, telling_words
from novaberg_app.memory.traits import FIRST_PERSON
from novaberg_app.store.models.memory import FactRow

_LONGEST = 600
_SAME_WORD = 0.88
_WEAK_SIGNS_OF_CHANGE = ("finally", "endlich", "cut", "dropped", "news")
_MAY_HAVE_AGED = timedelta(days=20)
_AGAIN = re.compile(rf"\b(?:{packs.words('contradictions.again')})\b(?!\W*\?)", re.I)
_EXCLUSIVE = re.compile(rf"\b(?:{packs.words('contradictions.exclusive')})\b", re.I)
_POSSESSED = rf"\b(?:{packs.words('contradictions.possessed')}) (?:\w+ )?"
_NOT_MEANT = re.compile(rf"\b(?:{packs.words('contradictions.not_meant')})\b", re.I)
_BESIDES = re.compile(rf"\b(?:{packs.words('contradictions.besides')})\b", re.I)
_ANOTHER = re.compile(rf"\b(?:{packs.words('contradictions.another')})\b", re.I)
_THE_ONLY_ONE = re.compile(rf"\b(?:{packs.words('contradictions.the_only_one')})\b|called|name|heißt", re.I)
_INTRODUCES = re.compile(rf"\b(?:{packs.words('contradictions.introduces')})\b|\b(?:is|ist) (?:my|mein)", re.I)
_STANDS = re.compile(rf"\b(?:{packs.words('contradictions.stands')})\b|['’](?:[ms]|ve got)\b", re.I)
_PASSES = re.compile(rf"\b(?:{packs.words('contradictions.passes')})\b", re.I)
_IS_A = re.compile(r"\b(?:(?:an?|eine?) (?:[a-z]+ )??|ist |als )(\w+)\W*?(?=$|[,.!]| wie| like| named| called)", re.I)
_LABELLED = re.compile(
    rf"\b(?P<label>{packs.words('contradictions.labelled')})(?: is| ist)? (?P<value>\d+|(?-i:AB|A|B|O))\b", re.I
)
_OWNED = re.compile(r"\b(?:my|our|mein\w*|unser\w*) ((?:[\w-]+ ?){1,3})", re.I)
_KINDS_OF_ONE_VALUE = ("weekday", "month", "number", "colour", "side", "place", "job", "car", "instrument", "language")


@dataclass(frozen=True)
class Contradiction:
    sentence: str
    claim: Claim | None
    """What would be stored if it holds."""
    against: FactRow | Hit

    @property
    def against_at(self) -> datetime:
        return self.against.at if isinstance(self.against, Hit) else self.against.valid_from


def contradiction_in(
    message: str, at: datetime, known: Known, told: Sequence[Hit], meanings: Meanings
) -> Contradiction | None:
    """`told` holds the user's earlier words that are closest to the message."""
    if len(message) > _LONGEST or is_correction(message) or _AGAIN.search(message):
        return None
    if any(found[0].lower() not in _WEAK_SIGNS_OF_CHANGE for found in CHANGE.finditer(message)):
        return None
    for sentence in sentences(own_words(message)):
        if _NOT_MEANT.search(sentence) or _BESIDES.search(sentence):
            continue
        found = _against_facts(sentence, message, at, known, meanings)
        if first := next(found, None) or next(_against_words(sentence, message, told, known, meanings), None):
            return first
    return None


def _against_facts(
    sentence: str, message: str, at: datetime, known: Known, meanings: Meanings
) -> Iterator[Contradiction]:
    circle = known.circle
    stated = claims_by_rule(sentence.rstrip("?"))
    for claim in (*stated, *premises_in(sentence, circle, meanings)):
        subject = circle.name_of(claim.subject)
        theirs = [fact for fact in known.facts if circle.name_of(fact.subject) == subject]
        rivals = [fact for fact in theirs if fact.attribute == claim.attribute]
        if any(_agrees(fact, claim, message, at, meanings) for fact in rivals):
            continue
        if rivals and _excludes(rivals, claim, sentence, is_premise=claim not in stated):
            yield Contradiction(sentence, claim, rivals[-1])
        elif companion(claim.attribute) and claim.attribute not in ACQUAINTANCES:
            same = [fact for fact in theirs if fold(fact.value) == fold(claim.value) and companion(fact.attribute)]
            yield from (Contradiction(sentence, claim, fact) for fact in same if _is_other_kin(fact, claim))
    for attribute in denied_in(sentence):
        held = [fact for fact in known.facts if (fact.subject, fact.attribute) == (USER, attribute)]
        yield from (Contradiction(sentence, None, fact) for fact in held)


def _agrees(fact: FactRow, claim: Claim, message: str, at: datetime, meanings: Meanings) -> bool:
    old, new = numbers_in(fact.value), numbers_in(claim.value)
    if claim.attribute == "age":
        return new == old or (at - fact.valid_from > _MAY_HAVE_AGED and {each + 1 for each in old} == new)
    if claim.attribute == "birthday":
        months = [{fold(w)[:3] for w in re.findall(r"[^\W\d]{3,}", each)} for each in (fact.value, claim.value)]
        return (not new or new <= old) and (not all(months) or months[1] <= months[0])
    one, other = sorted((fold(fact.value), fold(claim.value)), key=len)
    if one in other or find_phrase(fact.value, message) or stems_of(fact.value) & stems_of(claim.value):
        return True
    # "Köln" and "Cologne", "teacher" and "Lehrerin".
    return not companion(claim.attribute) and float(meanings.likeness([fact.value], [claim.value])[0, 0]) >= _SAME_WORD


def _excludes(rivals: Sequence[FactRow], claim: Claim, sentence: str, *, is_premise: bool) -> bool:
    """Of what one may have several, a new one is taken as news. Only a passing mention of another one is doubted."""
    if holds_one_value(claim.subject, claim.attribute):
        return True
    if len(rivals) > 1 or _ANOTHER.search(sentence) or _ANOTHER.search(rivals[0].quote):
        return False
    if not companion(claim.attribute):
        return is_premise or claim.attribute in ("car", "origin", "studies")
    if claim.attribute in ACQUAINTANCES:
        return all(re.search(r"(?i)\bbeste?r?\b", each) for each in (sentence, rivals[0].quote))
    return not _INTRODUCES.search(sentence) and (claim.attribute in PETS or bool(_THE_ONLY_ONE.search(rivals[0].quote)))


def _is_other_kin(fact: FactRow, claim: Claim) -> bool:
    broad = ("partner", "child", "pet", "girlfriend", "boyfriend", *ACQUAINTANCES)
    return fact.attribute != claim.attribute and fact.attribute not in broad and claim.attribute not in broad


def _against_words(
    sentence: str, message: str, told: Sequence[Hit], known: Known, meanings: Meanings
) -> Iterator[Contradiction]:
    """Find it in what they said, whether or not a fact was made of that."""
    for hit in told:
        for earlier in assertions_in(hit.text):
            if _NOT_MEANT.search(earlier):
                continue
            if (
                _takes_another_for_granted(earlier, sentence, message, known, meanings)
                or (FIRST_PERSON.search(sentence) and _swaps_a_word(earlier, hit.text, sentence, message, meanings))
                or _swaps_what_somebody_is(earlier, hit.text, sentence, message, known, meanings)
            ):
                yield Contradiction(sentence, None, hit)


def _takes_another_for_granted(earlier: str, sentence: str, message: str, known: Known, meanings: Meanings) -> bool:
    before, now = (list(premises_in(each, known.circle, meanings)) for each in (earlier, sentence))
    # The stored fact is the later word on the matter, and was compared already.
    stored = {(known.circle.name_of(fact.subject), fact.attribute) for fact in known.facts}
    for old, new in product(before, now):
        slot = (old.subject, old.attribute)
        is_single = holds_one_value(USER, old.attribute) or old.attribute == "studies"
        if slot == (new.subject, new.attribute) and slot not in stored and is_single:
            return _differs(old, new, message, meanings)
    return False


def _differs(old: Claim, new: Claim, message: str, meanings: Meanings) -> bool:
    if old.attribute == "age":
        return not any(0 <= one - other <= 1 for one in numbers_in(new.value) for other in numbers_in(old.value))
    is_named = stems_of(old.value) & stems_of(message) or fold(old.value) in fold(message)
    return not is_named and float(meanings.likeness([old.value], [new.value])[0, 0]) < _SAME_WORD


def _swaps_a_word(earlier: str, told: str, sentence: str, message: str, meanings: Meanings) -> bool:
    """Return whether a standing statement about something of theirs has one word put for another of its kind."""
    if _PASSES.search(earlier) or not _STANDS.search(earlier):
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
    before, now = (
        {match["label"].lower(): match["value"].lower() for match in _LABELLED.finditer(each)}
        for each in (earlier, sentence)
    )
    if FIRST_PERSON.search(sentence) and any(before[label] != now[label] for label in before.keys() & now.keys()):
        return True
    one, other = (known.circle.named_in(each) for each in (earlier, sentence))
    if len(one) != 1 or one != other or not _IS_A.search(earlier) or not _IS_A.search(sentence):
        return False
    gone, come = _values(earlier, message, meanings), _values(sentence, told, meanings)
    kind = "animal" if one[0].kind == "pet" else "job"
    return kind in gone and kind in come and come[kind][0] in _IS_A.findall(sentence)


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
            kind = kind_of(word, meanings)
            if kind in (*_KINDS_OF_ONE_VALUE, "sport", "food", "drug", "animal"):
                found[str(kind)] = word, fold(following)[:4] if stems_of(following) else ""
    return found
