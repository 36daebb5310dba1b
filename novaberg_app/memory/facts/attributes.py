"""The attributes that code knows: their other names, the words that show them, and whether they hold one value."""

import re
from dataclasses import dataclass

from novaberg_app import packs
from novaberg_app.memory.terms import fold, stems, words_of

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
    "dog": r"(?:lab(?:rador)?|poodle|terrier|collie|spaniel|dachshund|bulldog|husky|retriever|greyhound|whippet|"
    r"lurcher|"
    r"pug|beagle|\w+doodle|cockapoo|staffie|corgi|dackel|pudel|schäferhund|mops|mischling\w*)s?|walkies|gassi",
    "cat": packs.words("attributes.implying_cat"),
    "neighbour": packs.words("attributes.implying_neighbour"),
    "colleague": packs.words("attributes.implying_colleague"),
}
VITAL = ("allergy", "medication", "condition", "diet")
OTHER_NAME = "other name"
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


_AGE_CUES = (
    r"\bold\b|\bturn|\balt\b|geworden|\bage|jährig|\d ?yo\b|"
    r"(?:\bi['’]?m|\b(?:am|is|bin|ist|wird)|['’]s|[,(]) ?(?:\w+ )?\d\d?(?= *(?:[,.)!]|$| and| und| now| j))"
)
_KNOWN = (
    Attribute("name", True, r"(first |full )?name|vorname", r"name|call|heiß|nenn|i['’]?m |i am |ich bin "),
    Attribute("age", True, r"age|years old|alter", _AGE_CUES, r"\b\d{1,2}\b"),
    Attribute(
        "birthday", True, r"birth ?(day|date)|date of birth|geburtstag", r"birthday|born|geburtstag|geboren", r"\d"
    ),
    Attribute(
        "residence",
        True,
        r"residence|home( ?town| city)?|(current )?(city|location|address|town)|live[sd]?( in)?|"
        r"moved( to)?|wohnort|wohnt",
        r"\bliv(e|es|ing)\b|\bmoved\b|relocated|based in|settled|\bhome\b|wohn|\bleb[et]|gezogen|umzug|"
        r"\b(?:i['’]?m|is|['’]s|bin|ist) (?:an? )?(?:\w+ ){1,3}in \w|\b(?:my|our|new) (?:flat|house|place)\b",
    ),
    Attribute(
        "origin", False, r"origin|birth ?place|born( in)?|from|herkunft", r"from|born|grew up|\baus\b|geboren|aufgew"
    ),
    Attribute(
        "job",
        True,
        r"job( title)?|occupation|profession|works?( as)?|career|role|beruf",
        r"\bwork|\bjob|promot|\b(?:am|is|im|as|been)\b|['’][ms]\b|arbeit|beruf|by trade|gelernt|"
        r"\bals\b|\bbin\b|\bist\b|stelle|, \d\d,|"
        r"\w (?:at|bei|beim|im|in de[rm]) \w",
    ),
    Attribute(
        "employer",
        True,
        r"employer|company|work ?place|works (at|for)|arbeitgeber",
        r"work|job|join|arbeit|stelle|start|first (?:day|shift|week)|erste\w* (?:tag|woche)|angefangen|gewechselt|"
        r"\b(?:i['’]?m|is|['’]s|bin|ist|as|als) (?:an? )?(?:[\w-]+ ){1,5}(?:at|for|bei|beim|im|in der|an der) \w|"
        r", (?:[\w-]+ ){1,3}(?:at|bei|beim) (?-i:[A-ZÄÖÜ])",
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
        r"allerg|intoleran|vertr[aä]g|anaphyla|epi-?pen|can['’]?t (?:have|eat|take)|darf kein",
    ),
    Attribute(
        "medication",
        False,
        r"medications?|medicine|meds|drugs?|takes|prescription|medikamente?",
        r"\btak(?:e|es|ing)\b|\b(?:on|my|mein\w*|took|forgot|vergessen|genommen)\b|prescri|"
        r"\d ?(?:mg|µg|mcg)|dos[ei]|tablet|pill|\bmeds|medi[ck]|inject|inhaler|"
        r"switched|\bgets\b|nehm|nimm|krieg|bekomm|verschrieb|spritz|umgestellt|morgens|abends|täglich|daily",
    ),
    Attribute(
        "condition",
        False,
        r"((health|medical) )?(conditions?|issues?|problems?)|illness|disease|diagnos\w+|disorder|health|krankheit",
        r"\b(?:ha(?:ve|s|d|ving)|got|im|shes|hes|with|mit|hab\w*|hat|i['’]?m|am|is|bin|ist|my|mein\w*|for|wegen|gegen|says?|sagt)\b|"
        r"['’](?:ve|s)\b|diagnos|suffer|leide",
    ),
    Attribute("breed", True, r"breed|rasse", r""),
    Attribute(
        "goal",
        False,
        r"goals?|ziel",
        r"want to|training for|signed up|aiming|goal|saving|\bwill\b|möchte|trainiere|angemeldet|ziel|spare",
    ),
    Attribute(
        "hobby",
        False,
        r"hobby|hobbies",
        r"hobby|every|weekly|choir|\bchor\b|club|class|kurs|verein|\w+days\b|a week|\bplay|\bsing|"
        r"started|took up|joined|jede[nrs]?\b|\w+tags\b|"
        r"mittwochs|die woche|spiel|angefangen",
    ),
    Attribute("died", True, r"died|dead|deceased|death|gestorben", r"died|passed away|gestorben|verstorben"),
    Attribute(OTHER_NAME, False, r"other name|nickname|alias|spitzname", r"call|nickname|goes by|nenn|spitzname"),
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
        r"\b(?:i|really|he|she|we) like|likes|\blov(?:e|es|ing)\b|enjoy|ador|\bfan\b|\binto\b|favou?rite|prefer|"
        r"obsessed|\bmag\b|lieb|gern",
    ),
    Attribute(
        "dislikes", False, r"dislikes?|hates?", r"hate|dislike|detest|stand\b|n['’]t like|hass|nicht (?:aus|leid)"
    ),
)
_SINGLE_BY_NAME = re.compile(packs.words("attributes.single_by_name"))
_QUALIFIER = re.compile(r"^(?:new|current|best|oldest|older|younger|little|big|close) ")
_ME = frozenset({USER, "i", "me", "my", "myself", "we", "speaker", "person", "self", "ich", "wir", "nutzer"})
_DETERMINER = re.compile(r"^(?:(?:the )?user['’]?s|my|our|the|mein\w{0,2}|unser\w{0,2}|der|die|das|den)[ _]", re.I)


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
