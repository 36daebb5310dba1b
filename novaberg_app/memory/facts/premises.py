"""What a sentence takes for granted: "as a nurse", "my flat in Kiel", "my Volvo". None of it is stored unasked."""

import re
from collections.abc import Iterator

from novaberg_app import packs
from novaberg_app.memory.corrections import KINDS, kind_of_word
from novaberg_app.memory.facts.attributes import COLOURS, COMPANIONS, USER, companion
from novaberg_app.memory.facts.claims import Claim
from novaberg_app.memory.facts.subjects import THIRD_PERSON, could_be_a_name
from novaberg_app.memory.meanings import Meanings
from novaberg_app.memory.people import Circle
from novaberg_app.recall.terms import telling_words
from novaberg_app.recall.traits import FIRST_PERSON
from novaberg_app.store.models.memory import FactRow

_CLOSE_FROM, _CLEARLY_BY = 0.5, 0.04
_MINE = rf"(?:{packs.words('premises.mine')})"
_VALUE = r"(?P<value>[^\W\d][\w-]+)"
_HOME = rf"(?:{packs.words('premises.home')})"
_HERE = rf"(?:{packs.words('premises.here')})"
_FILL = rf"(?: (?:{packs.words('premises.fill')}))*"
_YEARS = r"(?P<value>\d\d?|" + KINDS["number"].partition("?|")[2] + ")"
_WORK = rf"(?:{packs.words('premises.work')})"
_AT_A_FIRM = rf"(?:at|beim|bei(?: der)?) (?=(?-i:[A-ZÄÖÜ])){_VALUE}"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_DATE = rf"(?P<value>(?:{_DAY} (?:of )?)?(?:{KINDS['month']})(?: (?:the )?{_DAY})?)"
# The attribute, the kind of word that its value must be, and the words around it.
_PREMISES = [
    (attribute, kind, re.compile(rf"(?<!\w)(?:{pattern})(?!\w)", re.I))
    for attribute, kind, pattern in (
        ("residence", "place", rf"(?:(?:{_MINE}|\w+['’]s)(?: \w+)? {_HOME}|{_HERE}){_FILL} in {_VALUE}"),
        ("residence", "place", rf"(?:home|heim|nach hause) (?:to|nach) {_VALUE}"),
        ("residence", "place", rf"(?:{COMPANIONS}) (?:(?:up|down|over|out) )?in {_VALUE}"),
        ("residence", "place", rf"in {_VALUE},? (?:wohn|leb|wo ich (?:wohn|leb)|where i liv)\w+"),
        ("residence", "place", rf"{_MINE} {_VALUE} {_HOME}"),
        ("residence", "place", rf"zu {_MINE} (?:{COMPANIONS}) nach {_VALUE}"),
        ("residence", "place", rf"(?:wohn|leb)(?:e|en|t)?(?: \w+){{1,4}} in {_VALUE}"),
        ("origin", "place", rf"in {_VALUE} (?:geboren|aufgewachsen|groß geworden)"),
        ("origin", "place", rf"(?:geboren|aufgewachsen) bin ich in {_VALUE}"),
        ("origin", "place", r"gebürtiger? (?P<value>\w+?)er(?:in)?"),
        ("origin", "place", rf"(?:{packs.words('premises.home_town')}) {_VALUE}"),
        ("job", "job", rf"(?:as|being|been|i['’]?m|i am|is|['’]s) an? (?:[\w-]+ )??{_VALUE}"),
        ("job", "job", rf"(?:als|bin|ist|wir|uns|us|we|leben lang){_FILL}(?: [a-zäöü]+er?)?? {_VALUE}"),
        ("job", "job", rf"{_MINE} (?:job|work|life|beruf) (?:as an?|als) {_VALUE}"),
        ("job", "job", rf"ich(?: ja| doch)? {_VALUE} bin"),
        ("employer", "", rf"(?:{_WORK}|working|arbeite|here|us|we|uns|wir|hier) {_AT_A_FIRM}"),
        ("employer", "", rf"{_AT_A_FIRM} (?:arbeite\w?|angestellt)"),
        ("employer", "", rf"(?:bin(?: ich)? (?:ja|doch)|arbeite\w?(?: ich)?{_FILL}) {_AT_A_FIRM}"),
        ("employer", "", rf"work(?:s|ing)? for (?=(?-i:[A-Z])){_VALUE}"),
        ("age", "", r"(?:as|being|for) an? (?P<value>\d\d?)[ -](?:years?[ -]old|yo)"),
        ("age", "", rf"(?:{packs.words('premises.at_my_age')}) (?P<value>\d\d)(?![.:,]?\d| ?(?:%|k|min|cm))"),
        ("age", "", r"(?:turned|at|mit) (?P<value>[2-9]\d)(?= *(?:[,?!]|\.(?!\d)|$| (?:last|in|this|noch|schon)\b))"),
        ("age", "", r"is (?P<value>\d\d) too (?:old|young|late)"),
        ("age", "", r"(?P<value>\d\d?)[ -](?:years?[ -]old|jährig\w*|jahre alt)"),
        ("age", "", rf"(?:is|ist|bin|s?he['’]?s|being){_FILL} {_YEARS}(?= *(?:[,.!?]|$| and| und| years| jahre))"),
        ("birthday", "", rf"(?:birthday|geburtstag)\b[^.,]{{0,24}}? {_DATE}"),
        ("birthday", "", rf"{_DATE}(?: ja)? (?:birthday|geburtstag)"),
        ("allergy", "", rf"{_MINE} (?!one|only|einzig)(?P<value>\w+?)[ -]?allerg(?:y|ie)"),
        ("allergy", "", rf"{_MINE}(?: \w+)? allerg(?:y|ie),?(?: is| ist)?(?: die)? (?:is|to|gegen|auf) {_VALUE}"),
        ("allergy", "", rf"(?:since|as|because|given|know) i['’]?m allergic to {_VALUE}"),
        ("allergy", "", rf"(?:da|weil|dass) ich(?: ja)? (?:gegen|auf) {_VALUE} allergisch"),
        ("diet", "", r"(?:as an?|als|being(?: an?)?) (?P<value>vegan\w*|vegetari\w+|pes[ck]etari\w+)"),
        ("car", "car", rf"{_MINE} (?:[a-zäöü]+ )??{_VALUE}"),
        ("breed", "animal", rf"(?:{_MINE}|is an?|ist ein) (?:[a-zäöü]+ )??{_VALUE}"),
        ("breed", "animal", rf"(?:an?|eine?n?) {_VALUE} (?:like|wie)"),
        ("medication", "drug", rf"{_MINE} {_VALUE}"),
        ("instrument", "instrument", rf"(?:{_MINE}|i play(?: the)?|ich spiele?) {_VALUE}"),
        ("studies", "", rf"{_MINE} (?P<value>\w+?)[ -]?(?:degree|studies|studium)"),
        ("studies", "", rf"(?:studied|degree in|majored in|major is) {_VALUE}"),
        ("studies", "", rf"{_VALUE} studiert"),
        ("studies", "", r"(?:als|as an?|i['’]?m an?) (?P<value>\w{3,}?)[ -]?student(?:in)?"),
        ("studies", "", rf"studiere?(?: ich)?{_FILL} {_VALUE}"),
    )
]
_COLOURED = re.compile(rf"\b{_MINE} (?P<value>{COLOURS})(?:e[mnrs]?)? (?P<thing>\w+)", re.I)
_NAMED = [
    re.compile(rf"\b{_MINE} (?:best\w* )?(?P<relation>{COMPANIONS}),? (?:die |der )?{_VALUE}", re.I),
    re.compile(rf"\b{_VALUE},? \(?{_MINE} (?:best\w* )?(?P<relation>{COMPANIONS})\b(?!['’])", re.I),
]
_RELATIVE = re.compile(rf"\b{_MINE} ({COMPANIONS})\b", re.I)
_SAID_OF_ONESELF = re.compile(rf"\b(?:{packs.words('premises.said_of_oneself')})\b", re.I)
_WITHOUT_I = re.compile(rf"(?:{packs.words('premises.without_i')})\b", re.I)
_AWAY = re.compile(rf"\b(?:{packs.words('premises.away')})\b", re.I)


def premises_in(sentence: str, circle: Circle[FactRow], meanings: Meanings) -> Iterator[Claim]:
    for attribute, kind, pattern in _PREMISES:
        for found in pattern.finditer(sentence):
            value, subject = found["value"], _subject(sentence, found, attribute, circle)
            is_of_its_kind = not kind or (_may_be(kind, value, meanings) and not companion(value))
            if subject and is_of_its_kind and not (attribute == "residence" and _AWAY.search(sentence)):
                yield Claim(subject, attribute, value, sentence)
    for found in _COLOURED.finditer(sentence):
        yield Claim(found["thing"], "color", found["value"], sentence)
    for found in (found for pattern in _NAMED for found in pattern.finditer(sentence)):
        # In English a capital shows a name, where in German it may be any noun.
        is_english = re.search(r"(?i)\b(?:my|our)\b", found[0]) and found["value"].istitle() and found.start("value")
        if could_be_a_name(found["value"]) and (is_english or kind_of(found["value"], meanings) == "name"):
            yield Claim(USER, companion(found["relation"]) or "", found["value"], sentence)


def kind_of(word: str, meanings: Meanings) -> str | None:
    """Return the kind of a word, unless the encoder is unsure of it."""
    if sure := kind_of_word(word) or meanings.listed_kind(word):
        return sure
    if not telling_words(word):
        return None
    (kind, best), (_, second) = list(meanings.kinds(word).items())[:2]
    return kind if best >= _CLOSE_FROM and best - second >= _CLEARLY_BY else None


def _may_be(kind: str, word: str, meanings: Meanings) -> bool:
    """The encoder knows few small towns, but after "at home in" a name is one."""
    found = kind_of(word, meanings)
    return found == kind or (kind == "place" and found in (None, "name") and word.istitle() and could_be_a_name(word))


def _subject(sentence: str, found: re.Match[str], attribute: str, circle: Circle[FactRow]) -> str | None:
    if attribute == "breed":
        pets = [each for each in circle.people if each.kind == "pet"]
        return pets[0].name if len(pets) == 1 else None
    start = max(sentence.rfind(mark, 0, found.start()) for mark in ",;") + 1
    clause = sentence[start : found.end() + 20 if attribute == "age" else found.end()]
    if named := circle.named_in(sentence[: found.end()] if THIRD_PERSON.search(clause) else clause):
        return named[-1].name
    theirs = _RELATIVE.findall(sentence[: found.end()] if THIRD_PERSON.search(clause) else clause)
    if theirs and attribute != "employer":
        return companion(theirs[-1])
    # "Noor is a midwife" is about somebody whom she does not know yet.
    if re.match(r"(?i)(?:is|ist|['’]s) ", found[0]):
        return None
    is_anothers = (
        re.search(
            rf"(?i)\b(?:s?he|his|her|they|you(?! know| remember| think)|er|sie|du(?! weißt)|{COMPANIONS})\b", clause
        )
        and attribute != "employer"
    )
    # "Seven years old and no shame, that's our dog."
    is_theirs = (
        FIRST_PERSON.search(clause if attribute == "age" and "old" in found[0] else sentence)
        or _SAID_OF_ONESELF.search(clause)
        or _WITHOUT_I.match(sentence)
    )
    return USER if is_theirs and not is_anothers else None
