"""Checks a model's claims against the speaker's own words. A small model invents, so doubt means no."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from novaberg_app import packs
from novaberg_app.memory.facts.attributes import COMPANIONS, GROUPS, IMPLYING, USER, companion, known_attribute
from novaberg_app.memory.facts.claims import Claim, find_phrase, normalised
from novaberg_app.memory.facts.cues import NO_LONGER
from novaberg_app.memory.facts.subjects import SOMEBODY, could_be_a_name, subject_at
from novaberg_app.memory.statements import NEGATION
from novaberg_app.recall.terms import content_words, fold, is_filler, stems, stems_of, words_of
from novaberg_app.recall.traits import FIRST_PERSON

__all__ = ["NO_LONGER", "PRONOUN", "SAYS_I", "clause_at", "holds_now", "supported"]

_MOST_WORDS = 6
_SENTENCES_BACK = 3
_CUED_NEARBY = ("allergy", "job", "employer")
_CLAUSE_END = re.compile(rf"[;:–—]|, | - | (?=(?:{packs.words('evidence.clause_end')}) )", re.I)
_NOT_NOW = re.compile(rf"\b(?:{packs.words('evidence.not_now')})\b", re.I)
_APPLYING = re.compile(rf"\b(?:{packs.words('evidence.applying')})\b", re.I)
_A_DOCTOR_SAYS = re.compile(rf"(?:{packs.words('evidence.a_doctor_says')}) (?:says|said|sagt|meint)", re.I)
# For these a denial is how it is said: "I can't eat nuts".
_SAID_BY_DENYING = {
    "dislikes": re.compile(""),
    "allergy": re.compile(packs.words("evidence.said_by_denying_allergy"), re.I),
    "diet": re.compile(r"\b(?:no|kein\w*) (?!longer)\w+(?!.*mehr)", re.I),
}
SAYS_I = re.compile(rf"\b(?:{packs.words('evidence.says_i')})\b", re.I)
PRONOUN = re.compile(rf"\b(?:{packs.words('evidence.pronoun')})\b", re.I)
_OWNED = re.compile(r"\b(?:my|our|the|mein\w*|unser\w*) (?:\w+ )?$", re.I)
_OWNED_BY_ME = re.compile(rf"\b(?:{packs.words('evidence.owned_by_me')}) $", re.I)
_SOMEBODY_ELSES = re.compile(r"(?:\b(?:his|her|their|sein\w{0,2}|ihr\w{0,2})|(?<!\bhe)(?<!she)['’]s) (?:\w+ )?$", re.I)
_RELATION = re.compile(rf"\b({COMPANIONS})s?\b", re.I)
_FAVOURITE = re.compile(packs.words("evidence.favourite"), re.I)
# How someone is today is the emotion stream's business.
_PASSING = re.compile(rf"(?:\w+ )?(?:{packs.words('evidence.passing')})")
_MOMENTARY = re.compile(rf"\b(?:{packs.words('evidence.momentary')})\b", re.I)


def clause_at(sentence: str, position: int) -> str:
    ends = list(_CLAUSE_END.finditer(sentence))
    start = max((end.end() for end in ends if end.end() <= position), default=0)
    return sentence[start : min((end.start() for end in ends if end.start() > position), default=len(sentence))]


def holds_now(sentence: str, position: int) -> bool:
    """Return whether the clause around a value affirms it, as against denying, wishing or remembering it."""
    clause = _A_DOCTOR_SAYS.sub("", clause_at(sentence, position))
    return not (NEGATION.search(clause) or _NOT_NOW.search(clause) or NO_LONGER.search(clause))


def is_related_now(sentence: str, position: int) -> bool:
    """ "My sister Ida says no" still has a sister, where "she is not my sister" has none."""
    lead = sentence[:position]
    if _OWNED.search(lead) and not re.search(
        r"(?i)\b(?:not|nicht|ex|former|old|ehemalig\w*|be|was|war)\b(?:\W+\w+){0,2}\W*$", lead
    ):
        return True
    return holds_now(sentence, position)


def supported(
    claim: Claim,
    sentences: Sequence[str],
    earlier: Sequence[str] = (),
    user_name: str = "",
    people: Mapping[str, str] | None = None,
) -> Claim | None:
    """Return the claim with its quote and in the speaker's spelling, or None.

    `people` gives the name of each person that is known, by every folded word for them.
    """
    claim = normalised(claim, user_name)
    value = re.sub(r"^(?:an?|the|eine?n?) ", "", claim.value.strip(" .!\"'"), flags=re.I)
    for place, sentence in enumerate(sentences):
        found = find_phrase(value, sentence) or _find_inflected(value, sentence)
        if found is None:
            continue
        checked, before = replace(claim, value=found[0], quote=sentence), [*earlier, *sentences[:place]]
        if companion(claim.attribute) or claim.attribute in GROUPS:
            if related := _as_a_relation(checked, found.start(), sentences[place + 1 : place + 2], before):
                return related
            continue
        # "They wanted to give her penicillin. She is allergic to it!"
        beside = " ".join(sentences[max(place - 1, 0) : place + 2]) if checked.attribute in _CUED_NEARBY else sentence
        is_stated = _is_affirmed(checked, found.start()) and _is_a_value(checked) and _attribute_fits(checked, beside)
        if is_stated and _is_about_its_subject(checked, found.start(), before, people or {}):
            return checked
    return None


def _find_inflected(value: str, sentence: str) -> re.Match[str] | None:
    """Find one word by its stem: a model writes "peanuts" for "peanut"."""
    wanted = set(stems(fold(value))) if value.isalpha() else set()
    alike = (word for word in re.finditer(r"\w+", sentence) if wanted & set(stems(fold(word[0]))))
    # Or it translates the ending: "Vegetarian" for "Vegetarier".
    return next(alike, None) or (re.search(rf"(?i)\b{value[:8]}\w*", sentence) if wanted and len(value) > 8 else None)


def _is_affirmed(claim: Claim, position: int) -> bool:
    clause, denying = clause_at(claim.quote, position), _SAID_BY_DENYING.get(claim.attribute)
    if claim.attribute == "age" and re.search(r"(?i)\b(?:turns?|turning|wird|werde|since|seit|was|war)\b", clause):
        return False
    if claim.attribute in ("job", "employer") and _APPLYING.search(claim.quote):
        return False
    if claim.attribute in ("condition", "medication") and _OWNED_BY_ME.search(claim.quote[:position]):
        return not NO_LONGER.search(clause)
    if claim.attribute == "goal":
        return not NEGATION.search(clause)
    # What follows the value in a run-on sentence is mostly about something else.
    so_far = re.split(r"(?i) (?:since|and|that|which|you\w*|plus|und|seit) ", claim.quote[position:])[0]
    return holds_now(claim.quote[:position] + so_far, position) or bool(
        denying and denying.search(clause) and not NO_LONGER.search(clause)
    )


def _is_a_value(claim: Claim) -> bool:
    words = [word for word in content_words(claim.value) if not is_filler(word)]
    says_more = not stems_of(claim.value) <= stems_of(f"{claim.subject} {claim.attribute}")
    is_a_phrase = len(claim.value.split()) <= _MOST_WORDS and not FIRST_PERSON.search(claim.value)
    return bool(words) and says_more and is_a_phrase and not re.fullmatch(r"[a-z]+ly", claim.value)


def _as_a_relation(claim: Claim, position: int, after: Sequence[str], before: Sequence[str]) -> Claim | None:
    """Take the relation that the speaker used, next to the name, and only if it is the subject's."""
    wanted = {companion(claim.attribute), *GROUPS.get(claim.attribute, ())}
    name = _RELATION.sub("", claim.value).strip(" ,()") if not claim.value.startswith("Frau ") else claim.value
    if not name or len(name.split()) > 3 or not could_be_a_name(name.split()[-1]):
        return None
    for sentence in (claim.quote, *after, *before[-1:]):
        words = [each for each in _RELATION.finditer(sentence) if companion(each[1]) in wanted]
        words = [each for each in words if not _names_another(each, name)]
        if not words:
            continue
        word = min(words, key=lambda each: abs(each.start() - position))
        lead = sentence[: word.start()]
        beside = sentence is claim.quote and re.match(rf"\W+{re.escape(name)}", sentence[word.end() :])
        # "a hamster that bites": a word in lower case is a name only right behind its relation.
        is_called = position == 0 or re.search(r"called|named|heißt|is my|ist mein", claim.quote)
        if not (name[0].isupper() or beside or is_called):
            continue
        theirs = _SOMEBODY_ELSES.search(lead) or (
            not _OWNED.search(lead) and subject_at(sentence, word.start(), ()) not in (None, USER, companion(word[1]))
        )
        if is_related_now(sentence, word.start()) and (claim.subject != USER) == bool(theirs) and claim.subject != name:
            return replace(claim, attribute=companion(word[1]) or claim.attribute, value=name)
    return _implied_relation(replace(claim, value=name), wanted, " ".join([*before[-1:], claim.quote, *after]))


def _names_another(relation: re.Match[str], name: str) -> bool:
    """In "at my sister Ida's with Phil", the sister has her name already."""
    following = re.match(r" ([A-ZÄÖÜ][^\W\d]+)", relation.string[relation.end() :])
    is_one = relation[0] == relation[1]
    return is_one and following is not None and following[1] not in name and could_be_a_name(following[1])


def _implied_relation(claim: Claim, wanted: set[str | None], text: str) -> Claim | None:
    """A greyhound is a dog, and who lives next door is a neighbour."""
    shown = (relation for relation, words in IMPLYING.items() if re.search(rf"(?i)\b(?:{words})\b", text))
    relation = next((each for each in shown if each in wanted), None)
    is_theirs = claim.subject == USER and not re.search(
        rf"(?i)(?:\b(?:his|her|their)|['’]s) (?:{IMPLYING.get(relation or '')})", text
    )
    return replace(claim, attribute=relation) if relation and is_theirs else None


def _is_about_its_subject(claim: Claim, position: int, before: Sequence[str], people: Mapping[str, str]) -> bool:
    sentence, near = claim.quote, before[-_SENTENCES_BACK:]
    own_words = words_of(claim.subject) if claim.subject != USER else []
    about = subject_at(sentence, position, {*people, *own_words} - set(words_of(claim.value)))
    if claim.subject == USER:
        if about is None:
            is_named = known_attribute(claim.attribute) or stems_of(claim.attribute) & stems_of(sentence)
            return bool(is_named) and not PRONOUN.match(sentence.strip())
        return about == USER and not PRONOUN.match(clause_at(sentence, position).strip())
    name = next((people[word] for word in own_words if word in people), None)
    called = [claim.subject, *(word for word, whose in people.items() if whose == name)]
    if name is None and not any(_is_a_thing(claim, each) for each in (sentence, *near)):
        return False
    if any(_mentions(sentence, each) for each in called):
        is_anothers = people.get(about or "", name) != name and about not in own_words
        # Facts are about the user's own world, not about the world at large.
        is_theirs = name or FIRST_PERSON.search(sentence) or any(_mentions(each, claim.subject) for each in before)
        return bool(is_theirs or companion(claim.subject)) and not is_anothers
    points_back = about in (SOMEBODY, None) or PRONOUN.search(clause_at(sentence, position))
    return bool(points_back) and any(_mentions(earlier, each) for earlier in near for each in called)


def _is_a_thing(claim: Claim, sentence: str) -> bool:
    """A small model takes any word for a subject. A real one is a relative, a name, or follows "my" or "the"."""
    found = find_phrase(claim.subject, sentence)
    if found is None or companion(claim.subject):
        return companion(claim.subject) is not None
    before = sentence[: found.start()]
    is_a_name = found[0][0].isupper() and (before.strip() or known_attribute(claim.attribute))
    return bool(_OWNED.search(before) or (is_a_name and could_be_a_name(found[0].split()[-1])))


def _mentions(sentence: str, name: str) -> bool:
    said = {stem for word in words_of(sentence) for stem in (*stems(word), word, companion(word))}
    words = content_words(name)
    return bool(words) and all(word in said or not said.isdisjoint(stems(word)) for word in words)


def _attribute_fits(claim: Claim, context: str) -> bool:
    if known := known_attribute(claim.attribute):
        return bool(re.search(known.cues, context, re.I) and re.search(known.values, claim.value, re.I))
    if _FAVOURITE.search(claim.attribute) and not _FAVOURITE.search(claim.quote):
        return False
    lasting = not _PASSING.fullmatch(claim.attribute) and not _MOMENTARY.search(claim.quote)
    return lasting and _says_its_attribute(claim) and 0 < len(claim.attribute.split()) <= 3


def _says_its_attribute(claim: Claim) -> bool:
    """For an attribute that code does not know. A small model makes them up, or repeats a word of the value."""
    is_an_echo = stems_of(claim.attribute) <= stems_of(claim.value)
    is_an_echo = is_an_echo or bool(re.match(r"(?i)(?:for|with|to|für|mit|zu) ", claim.value))
    return not is_an_echo and not re.fullmatch(
        r"items?|persons?|location|place|reason|experience|food|years?|number|cost|brand", claim.attribute
    )
