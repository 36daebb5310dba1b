"""The attributes that code knows: their other names, the words that show them, and whether they hold one value."""

import re
from dataclasses import dataclass

from novaberg_app import packs
from novaberg_app.recall.terms import fold, stems, words_of

USER = "user"

# English name, then German ones. A person may have several of the first group, and one of the second.
_SEVERAL = (
    "sister schwester", "brother bruder", "sibling", "daughter tochter", "son sohn",
    "friend freund freundin mate buddy bestie kumpel",
    "colleague coworker kollege kollegin", "neighbour neighbor nachbar nachbarin",
    "aunt tante", "uncle onkel", "cousin cousine",
    "niece nichte", "nephew neffe", "grandmother grandma granny gran nan oma omi großmutter",
    "grandfather grandpa grandad granddad opa großvater",
    "granddaughter enkelin", "grandson enkel", "child kid baby kind",
    "roommate flatmate housemate mitbewohner mitbewohnerin",
    "dog puppy hund hündin welpe", "cat kitten katze kater", "horse pferd", "rabbit bunny kaninchen hase", "hamster",
    "parrot papagei", "tortoise turtle schildkröte", "pet haustier", "budgie wellensittich", "meerschweinchen",
    "sister-in-law schwägerin", "brother-in-law schwager", "stepson stiefsohn", "stepdaughter stieftochter",
    "half-sister halbschwester", "half-brother halbbruder", "godson patensohn", "goddaughter patentochter patenkind",
    "doctor gp arzt ärztin hausarzt hausärztin", "therapist therapeut therapeutin",
    "ex exfrau exmann exfreund exfreundin ex-wife ex-husband ex-girlfriend ex-boyfriend",
)  # fmt: skip
_ONE = (
    "mother mom mum mam mutter mama mutti", "father dad vater papa", "wife frau ehefrau", "husband hubby mann ehemann",
    "girlfriend gf", "boyfriend bf", "partner partnerin fiancé fiancée verlobter verlobte",
    "boss manager supervisor chef chefin vorgesetzter vorgesetzte", "landlord landlady vermieter vermieterin",
    "mother-in-law schwiegermutter", "father-in-law schwiegervater", "stepfather stepdad stiefvater",
    "stepmother stepmum stepmom stiefmutter",
)  # fmt: skip
_COMPANION = {name: line.split()[0] for line in (*_SEVERAL, *_ONE) for name in line.split()}
_ONE_OF_SEVERAL = frozenset(line.split()[0] for line in _SEVERAL)
COMPANIONS = "|".join(sorted(_COMPANION, key=len, reverse=True))
PETS = ("dog", "cat", "horse", "rabbit", "hamster", "parrot", "tortoise", "budgie", "meerschweinchen", "pet")
PARTNERS = ("wife", "husband", "girlfriend", "boyfriend", "partner")
CHILDREN = ("daughter", "son", "child", "stepson", "stepdaughter")
ACQUAINTANCES = ("friend", "colleague", "neighbour", "roommate", "boss", "landlord", "doctor", "therapist", "ex")
# A word for several relations, which a model may use although the speaker named one of them.
GROUPS = {
    "spouse": PARTNERS,
    "partner": PARTNERS,
    "child": CHILDREN,
    "sibling": ("sister", "brother", "half-sister", "half-brother"),
    "parent": ("mother", "father"),
    "pet": PETS,
}
# Words that show a relation without naming it.
IMPLYING = {
    "dog": rf"(?:{packs.words('attributes.implying_dog')})s?|walkies|gassi",
    "cat": packs.words("attributes.implying_cat"),
    "neighbour": packs.words("attributes.implying_neighbour"),
    "colleague": packs.words("attributes.implying_colleague"),
    "son": packs.words("attributes.implying_son"),
    "daughter": packs.words("attributes.implying_daughter"),
    "child": packs.words("attributes.implying_child"),
    "partner": packs.words("attributes.implying_partner"),
    "pet": packs.words("attributes.implying_pet"),
}
VITAL = ("allergy", "medication", "condition", "diet")
OTHER_NAME = "other name"
COLOURS = rf"(?:{packs.words('attributes.shade')})?(?:{packs.words('attributes.colour')})"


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


_AGE_CUES = (
    rf"{packs.words('attributes.age_cues')}|(?:\bi['’]?m|\b(?:am|is|bin|ist|wird)|['’]s|"
    r"[,(]) ?(?:\w+ )?\d\d?(?= *(?:[,.)!]|$| and| und| now| j))"
)
_KNOWN = (
    Attribute("name", True, r"(first |full )?name|vorname", r"name|call|heiß|nenn|i['’]?m |i am |ich bin "),
    Attribute("age", True, r"age|years old|alter", _AGE_CUES, r"\b\d{1,2}\b"),
    Attribute("birthday", True, packs.words("attributes.birthday_names"), r"birthday|born|geburtstag|geboren", r"\d"),
    Attribute(
        "residence",
        True,
        packs.words("attributes.residence_names"),
        rf"{packs.words('attributes.residence_cues')}|\b(?:i['’]?m|is|['’]s|bin|ist) (?:an? )?(?:\w+ ){{1,3}}in \w",
    ),
    Attribute("origin", False, packs.words("attributes.origin_names"), r"from|born|grew up|\baus\b|geboren|aufgew"),
    Attribute(
        "job",
        True,
        packs.words("attributes.job_names"),
        rf"{packs.words('attributes.job_cues')}|\b(?:am|is|im|as|been)\b|, \d\d,|\w (?:at|bei|beim|im|in de[rm]) \w",
    ),
    Attribute(
        "employer",
        True,
        packs.words("attributes.employer_names"),
        rf"{packs.words('attributes.employer_cues')}|\b(?:i['’]?m|is|['’]s|bin|ist|as|"
        r"als) (?:an? )?(?:[\w-]+ ){1,5}(?:at|for|bei|beim|im|in der|an der) \w|, (?:[\w-]+ ){1,3}(?:at|bei|"
        r"beim) (?-i:[A-ZÄÖÜ])",
    ),
    Attribute("studies", False, r"stud(y|ies|ying)|major|studium", r"stud|major|degree|learn|lern"),
    Attribute("color", True, r"colou?r|farbe|paint(ed)?", r"", rf"^{COLOURS}$"),
    Attribute(
        "diet",
        True,
        r"diet\w*( restriction)?|ernahrung",
        r"",
        r"vegan|veggie|vegetari|pes[ck][ae]tari|kos(?:c)?her|halal|keto|low[ -]\w+|\w+[ -]?(?:free|frei|arm)\b|"
        r"^(?:no|kein\w*) ",
    ),
    Attribute(
        "allergy",
        False,
        r"allerg\w+( to)?|intoleran\w+( to)?",
        packs.words("attributes.allergy_cues"),
    ),
    Attribute(
        "medication",
        False,
        packs.words("attributes.medication_names"),
        rf"{packs.words('attributes.medication_cues')}|\b(?:{packs.words('attributes.medication_words')})\b",
    ),
    Attribute(
        "condition",
        False,
        packs.words("attributes.condition_names"),
        rf"\b(?:{packs.words('attributes.condition_cues')})\b|['’](?:ve|s)\b|diagnos|suffer|leide",
    ),
    Attribute("salary", True, r"salary|income|wages?|gehalt", packs.words("attributes.salary_cues"), r"\d"),
    Attribute("breed", True, r"breed|rasse", r""),
    Attribute(
        "goal",
        False,
        r"goals?|ziel",
        packs.words("attributes.goal_cues"),
    ),
    Attribute(
        "hobby",
        False,
        r"hobby|hobbies",
        packs.words("attributes.hobby_cues"),
    ),
    Attribute("died", True, r"died|dead|deceased|death|gestorben", r"died|passed away|gestorben|verstorben"),
    Attribute(OTHER_NAME, False, r"other name|nickname|alias|spitzname", r"call|nickname|goes by|nenn|spitzname"),
    Attribute("language", False, r"languages?|speaks?|sprache", packs.words("attributes.language_cues")),
    Attribute("instrument", False, r"instrument", packs.words("attributes.instrument_cues")),
    Attribute("club", False, r"club|verein", r"club|member|verein|mitglied"),
    Attribute("car", False, r"car|vehicle|drives?|auto", r"driv|\bcar\b|bought|fahr|auto|wagen"),
    Attribute(
        "likes",
        False,
        packs.words("attributes.likes_names"),
        packs.words("attributes.likes_cues"),
    ),
    Attribute("dislikes", False, r"dislikes?|hates?", packs.words("attributes.dislikes_cues")),
)
_SINGLE_BY_NAME = re.compile(packs.words("attributes.single_by_name"))
_QUALIFIER = re.compile(r"^(?:new|current|best|oldest|older|younger|little|big|close) ")
_ME = frozenset({USER, "i", "me", "my", "myself", "we", "speaker", "person", "self", "ich", "wir", "nutzer"})
_DETERMINER = re.compile(rf"^(?:{packs.words('attributes.determiner')})[ _]", re.I)


def known_attribute(name: str) -> Attribute | None:
    folded = " ".join(words_of(name))
    return next((each for each in _KNOWN if re.fullmatch(each.aliases, folded)), None)


def companion(word: str) -> str | None:
    """Return the English name for a relative, friend or pet."""
    return _COMPANION.get(word.lower())


def words_for(relation: str) -> list[str]:
    """Return all that a relation is called, in both languages."""
    return [word for word, name in _COMPANION.items() if name == relation]


def normal_attribute(name: str) -> str:
    name = " ".join(name.replace("_", " ").split()).lower()
    if (plain := _QUALIFIER.sub("", name)) != name and (known_attribute(plain) or companion(plain)):
        name = plain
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
