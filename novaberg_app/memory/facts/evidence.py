"""Checks a model's claims against the speaker's own words. A small model invents, so doubt means no."""

import re
from collections.abc import Sequence
from dataclasses import replace

from novaberg_app.memory.facts.attributes import COMPANIONS, USER, companion, known_attribute
from novaberg_app.memory.facts.claims import Claim, find_phrase, normalised
from novaberg_app.memory.statements import NEGATION
from novaberg_app.memory.terms import content_words, is_filler, stems, stems_of, words_of
from novaberg_app.memory.traits import FIRST_PERSON

_MOST_WORDS = 6
_CLAUSE_END = re.compile(
    r"[;:–—]|, | - | "
    r"(?=(?:but|aber|sondern|because|weil|"
    r"and (?:i|my|he|she|now)|und (?:ich|mein\w*)) )",
    re.I,
)
_NOT_NOW = re.compile(
    r"\b(?:used to|wants? to|wanna|hop(?:e|ing) to|plan(?:ning)? (?:to|on)|going to|thinking (?:of|about)|considering|"
    r"maybe|perhaps|should|someday|one day|almost|stopped|quit|gave up|former|ex|thinks?|says?|said|claims?|"
    r"früher|damals|möchte|will|vielleicht|überlege|irgendwann|sollte|fast|glaubt|sagt|denkt)\b",
    re.I,
)
NO_LONGER = re.compile(
    r"\b(?:no longer|any ?more|stopped|quit|gave up|sold|"
    r"nicht (?:\w+ ){0,2}mehr|kein\w* \w+ mehr|aufgehört|verkauft)\b",
    re.I,
)
_ABOUT_A_COMPANION = re.compile(rf"^\W*(?:\w+ )?(?:my|our|mein\w*|unser\w*) (?:\w+ )?({COMPANIONS})\b", re.I)
SAYS_I = re.compile(r"\b(?:i|im|we|ich|wir)\b", re.I)
PRONOUN = re.compile(r"\b(?:it|its|he|she|they|es|er|sie)\b", re.I)
_OWNED = re.compile(r"\b(?:my|our|the|mein\w*|unser\w*) (?:\w+ )?$", re.I)
_FAVOURITE = re.compile(r"favou?rite|\blove|\bbest\b|lieb", re.I)
# How someone is today is the emotion stream's business.
_PASSING = re.compile(
    r"mood|feel|emotion|state|weather|time|day|date|action|activity|event|status|request|opinion|thought|intent|"
    r"greeting|response|reaction|statement|topic|value|attribute|fact|type|description|verb|tired|is|has|was|am"
)
_MOMENTARY = re.compile(
    r"\b(?:today|tonight|right now|this (?:morning|afternoon|evening)|at the moment|heute|gerade|gleich|"
    r"i (?:just )?(?:had|ate|saw|went|was)|(?:need|have) to|must|muss|hatte)\b",
    re.I,
)


def clause_at(sentence: str, position: int) -> str:
    ends = list(_CLAUSE_END.finditer(sentence))
    start = max((end.end() for end in ends if end.end() <= position), default=0)
    return sentence[start : min((end.start() for end in ends if end.start() > position), default=len(sentence))]


def holds_now(sentence: str, position: int) -> bool:
    """Whether the clause around a value affirms it, as against denying, wishing or remembering it."""
    clause = clause_at(sentence, position)
    return not NEGATION.search(clause) and not _NOT_NOW.search(clause)


def supported(claim: Claim, sentences: Sequence[str], earlier: Sequence[str] = (), user_name: str = "") -> Claim | None:
    """The claim with its quote and in the speaker's spelling, or None."""
    claim = normalised(claim, user_name)
    value = re.sub(r"^(?:an?|the|eine?n?) ", "", claim.value.strip(" .!\"'"), flags=re.I)
    for place, sentence in enumerate(sentences):
        found = find_phrase(value, sentence)
        if found is None:
            continue
        checked = replace(claim, value=found[0], quote=sentence)
        affirmed = holds_now(sentence, found.start()) or claim.attribute == "dislikes"
        subject = _subject(claim.subject, sentence, found.start(), [*earlier, *sentences[:place]])
        if affirmed and subject and _is_a_value(checked) and _attribute_fits(checked):
            return replace(checked, subject=subject)
    return None


def _is_a_value(claim: Claim) -> bool:
    words = [word for word in content_words(claim.value) if not is_filler(word)]
    says_more = not stems_of(claim.value) <= stems_of(f"{claim.subject} {claim.attribute}")
    is_a_phrase = len(claim.value.split()) <= _MOST_WORDS and not FIRST_PERSON.search(claim.value)
    return bool(words) and says_more and is_a_phrase and not re.fullmatch(r"[a-z]+ly", claim.value)


def _subject(claimed: str, sentence: str, position: int, earlier: Sequence[str]) -> str | None:
    clause = clause_at(sentence, position)
    if claimed == USER:
        other = _ABOUT_A_COMPANION.match(clause)
        if other and not SAYS_I.search(clause):
            return None
        return USER if FIRST_PERSON.search(sentence) and not PRONOUN.match(clause.strip()) else None
    if not any(_is_a_thing(claimed, each) for each in (sentence, *earlier[-3:])):
        return None
    if _mentions(sentence, claimed):
        # Facts are about the user's own world, not about the world at large.
        return claimed if FIRST_PERSON.search(sentence) or any(_mentions(each, claimed) for each in earlier) else None
    return claimed if PRONOUN.search(clause) and any(_mentions(each, claimed) for each in earlier[-3:]) else None


def _is_a_thing(name: str, sentence: str) -> bool:
    """A small model takes any word for a subject. A real one is a relative, a name, or follows "my" or "the"."""
    found = find_phrase(name, sentence)
    if found is None or companion(name):
        return companion(name) is not None
    before = sentence[: found.start()]
    return bool(_OWNED.search(before) or (found[0][0].isupper() and before.strip()))


def _mentions(sentence: str, name: str) -> bool:
    said = {stem for word in words_of(sentence) for stem in (*stems(word), companion(word))}
    words = content_words(name)
    return bool(words) and all(word in said or not said.isdisjoint(stems(word)) for word in words)


def _attribute_fits(claim: Claim) -> bool:
    if known := known_attribute(claim.attribute):
        return bool(re.search(known.cues, claim.quote, re.I) and re.search(known.values, claim.value, re.I))
    if companion(claim.attribute):
        return claim.attribute == "pet" or (claim.value[0].isupper() and _mentions(claim.quote, claim.attribute))
    if _FAVOURITE.search(claim.attribute) and not _FAVOURITE.search(claim.quote):
        return False
    lasting = not _PASSING.fullmatch(claim.attribute) and not _MOMENTARY.search(claim.quote)
    return lasting and 0 < len(claim.attribute.split()) <= 3
