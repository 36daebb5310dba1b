"""Finds where a message goes against what the user said before, without saying that anything has changed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from novaberg_app import packs
from novaberg_app.domain.hit import Hit
from novaberg_app.language.readers import own_words, sentences
from novaberg_app.memory.corrections import is_correction
from novaberg_app.memory.earlier_words import NOT_MEANT, SAME_WORD, words_against
from novaberg_app.memory.facts.attributes import ACQUAINTANCES, PETS, USER, companion, holds_one_value
from novaberg_app.memory.facts.claims import Claim, find_phrase
from novaberg_app.memory.facts.cues import CHANGE
from novaberg_app.memory.facts.denials import denied_in
from novaberg_app.memory.facts.known import Known
from novaberg_app.memory.facts.premises import premises_in
from novaberg_app.memory.facts.rules import claims_by_rule
from novaberg_app.memory.meanings import Meanings
from novaberg_app.memory.numbers import numbers_in
from novaberg_app.recall.terms import fold, stems_of
from novaberg_app.store.models.memory import FactRow

_LONGEST = 600
# "Need new strings" and "finally" tell of no change, though a new job does.
_NO_CHANGE = re.compile(rf"\b(?:{packs.words('contradictions.no_change')})\b", re.I)
_MAY_HAVE_AGED = timedelta(days=20)
_AGAIN = re.compile(rf"\b(?:{packs.words('contradictions.again')})\b(?!\W*\?)", re.I)
_BESIDES = re.compile(rf"\b(?:{packs.words('contradictions.besides')})\b", re.I)
_ANOTHER = re.compile(rf"\b(?:{packs.words('contradictions.another')})\b", re.I)
_THE_ONLY_ONE = re.compile(rf"\b(?:{packs.words('contradictions.the_only_one')})\b|called|name|heißt", re.I)
_INTRODUCES = re.compile(rf"\b(?:{packs.words('contradictions.introduces')})\b|\b(?:is|ist) (?:my|mein)", re.I)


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
    """`told` holds the user's earlier words that are closest to the message, newest first."""
    if len(message) > _LONGEST or is_correction(message) or _AGAIN.search(message):
        return None
    if CHANGE.search(_NO_CHANGE.sub("", message)):
        return None
    for sentence in sentences(own_words(message)):
        if NOT_MEANT.search(sentence) or _BESIDES.search(sentence):
            continue
        if found := next(_against_facts(sentence, message, at, known, meanings), None):
            return found
        if hit := next(words_against(sentence, message, told, known, meanings), None):
            return Contradiction(sentence, None, hit)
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
    return not companion(claim.attribute) and float(meanings.likeness([fact.value], [claim.value])[0, 0]) >= SAME_WORD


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
