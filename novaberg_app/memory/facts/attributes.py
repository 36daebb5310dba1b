"""The attributes that code knows: their other names, the words that show them, and whether they hold one value."""

import re
from dataclasses import dataclass

from novaberg_app.memory.terms import fold, stems, words_of

USER = "user"

# English name, then German ones. A person may have several of the first group, and one of the second.
_SEVERAL = (
    "sister schwester", "brother bruder", "daughter tochter", "son sohn", "friend freund freundin",
    "colleague coworker kollege kollegin", "neighbour neighbor nachbar nachbarin",
    "aunt tante", "uncle onkel", "cousin cousine",
    "niece nichte", "nephew neffe", "grandmother grandma oma großmutter", "grandfather grandpa opa großvater",
    "granddaughter enkelin", "grandson enkel", "child kid baby kind", "roommate flatmate mitbewohner mitbewohnerin",
    "dog puppy hund hündin welpe", "cat kitten katze kater", "horse pferd", "rabbit bunny kaninchen hase", "hamster",
    "parrot papagei", "tortoise turtle schildkröte", "pet haustier",
)  # fmt: skip
_ONE = (
    "mother mom mum mutter mama", "father dad vater papa", "wife frau ehefrau", "husband mann ehemann", "girlfriend",
    "boyfriend", "partner partnerin fiancé fiancée", "boss manager chef chefin",
)  # fmt: skip
_COMPANION = {name: line.split()[0] for line in (*_SEVERAL, *_ONE) for name in line.split()}
_ONE_OF_SEVERAL = frozenset(line.split()[0] for line in _SEVERAL)
COMPANIONS = "|".join(sorted(_COMPANION, key=len, reverse=True))
COLOURS = (
    r"(?:(?:dark|light|bright|matte?) |dunkel|hell)?(?:red|green|blue|yellow|black|white|orange|purple|pink|brown|"
    r"gr[ae]y|silver|gold|turquoise|teal|beige|violett?|"
    r"rot|grün|blau|gelb|schwarz|weiß|lila|rosa|braun|grau|silbern?|türkis)"
)


@dataclass(frozen=True)
class Attribute:
    name: str
    single: bool
    aliases: str
    """A pattern for what a model may call it."""
    cues: str
    """A pattern that a sentence must match to be about it."""
    values: str = ""
    """A pattern that its value must match."""


_KNOWN = (
    Attribute("name", True, r"(first |full )?name|vorname", r"name|call|heiß|nenn|i['’]?m |i am |ich bin "),
    Attribute("age", True, r"age|years old|alter", r"\bold\b|\bturn|\balt\b|geworden|\bage|i['’]?m \d|bin \d", r"\d"),
    Attribute(
        "birthday", True, r"birth ?(day|date)|date of birth|geburtstag", r"birthday|born|geburtstag|geboren", r"\d"
    ),
    Attribute(
        "residence",
        True,
        r"residence|home( ?town| city)?|(current )?(city|location|address|town)|live[sd]?( in)?|"
        r"moved( to)?|wohnort|wohnt",
        r"\bliv(e|es|ing)\b|\bmoved\b|relocated|based in|settled|\bhome\b|wohn|\bleb[et]|gezogen",
    ),
    Attribute(
        "origin", False, r"origin|birth ?place|born( in)?|from|herkunft", r"from|born|grew up|\baus\b|geboren|aufgew"
    ),
    Attribute(
        "job",
        True,
        r"job( title)?|occupation|profession|works?( as)?|career|role|beruf",
        r"\bwork|\bjob|promot|\b(?:am|is|['’]m|as) an?\b|arbeit|beruf|\bals\b|\bbin\b|\bist\b|stelle",
    ),
    Attribute(
        "employer", True, r"employer|company|work ?place|works (at|for)|arbeitgeber", r"work|job|join|arbeit|stelle"
    ),
    Attribute("studies", False, r"stud(y|ies|ying)|major|studium", r"stud|major|degree|learn|lern"),
    Attribute("color", True, r"colou?r|farbe|paint(ed)?", r"", rf"^{COLOURS}$"),
    Attribute("diet", True, r"diet|ernahrung", r"vegan|vegetari|pesc[ae]tari|diet|kosher|halal|ernähr"),
    Attribute("allergy", False, r"allerg\w+( to)?|intolerance", r"allerg|intoleran|vertrag"),
    Attribute(
        "language", False, r"languages?|speaks?|sprache", r"speak|fluent|learn|language|sprech|sprich|sprache|lern"
    ),
    Attribute("instrument", False, r"instrument", r"play|practi[sc]|learn|lesson|spiel|lern|\büb"),
    Attribute("club", False, r"club|verein", r"club|member|verein|mitglied"),
    Attribute("car", False, r"car|vehicle|drives?|auto", r"driv|\bcar\b|bought|fahr|auto|wagen"),
    Attribute(
        "likes",
        False,
        r"likes?|loves?|enjoys?|interests?|preference|mag",
        r"\b(?:i|really|he|she|we) like|likes|lov|enjoy|ador|\bfan\b|\binto\b|favou?rite|prefer|\bmag\b|lieb|gern",
    ),
    Attribute(
        "dislikes", False, r"dislikes?|hates?", r"hate|dislike|detest|stand\b|n['’]t like|hass|nicht (?:aus|leid)"
    ),
)
_SINGLE_BY_NAME = re.compile(r"favou?rite|liebling|size|grosse|height|weight|phone|email|status|blood|salary")
_ME = frozenset({USER, "i", "me", "my", "myself", "we", "speaker", "person", "self", "ich", "wir", "nutzer"})
_DETERMINER = re.compile(r"^(?:(?:the )?user['’]?s|my|our|the|mein\w{0,2}|unser\w{0,2}|der|die|das|den)[ _]", re.I)


def known_attribute(name: str) -> Attribute | None:
    folded = " ".join(words_of(name))
    return next((each for each in _KNOWN if re.fullmatch(each.aliases, folded)), None)


def companion(word: str) -> str | None:
    """The English name for a relative, friend or pet."""
    return _COMPANION.get(word.lower())


def normal_attribute(name: str) -> str:
    name = " ".join(name.replace("_", " ").split()).lower()
    known = known_attribute(name)
    return known.name if known else companion(name) or name.replace("favourite", "favorite").replace("colour", "color")


def normal_subject(name: str, user_name: str = "") -> str:
    name = _DETERMINER.sub("", " ".join(name.split()))
    return USER if fold(name) in _ME or (user_name and fold(name) == fold(user_name)) else companion(name) or name


def slot_of(subject: str, attribute: str) -> str:
    """Short, because it is indexed."""
    return "|".join(" ".join(stems(word)[0] for word in words_of(part))[:120] for part in (subject, attribute))


def holds_one_value(subject: str, attribute: str) -> bool:
    """A new home town replaces the old one. A second sister does not, and "my sister" may be either of them."""
    if subject in _ONE_OF_SEVERAL and not _is_pet(subject):
        return False
    known = known_attribute(attribute)
    if known:
        return known.single
    one_companion = companion(attribute) is not None and attribute not in _ONE_OF_SEVERAL
    return one_companion or _SINGLE_BY_NAME.search(fold(attribute)) is not None


def _is_pet(subject: str) -> bool:
    return subject in ("dog", "cat", "horse")
