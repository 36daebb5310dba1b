"""The commonest ways to state a fact, in German and English. They work with any model, and with none."""

import re
from collections.abc import Iterator, Mapping, Sequence

from novaberg_app import packs
from novaberg_app.memory.facts.attributes import COLOURS, COMPANIONS, USER, companion
from novaberg_app.memory.facts.claims import Claim, normalised
from novaberg_app.memory.facts.evidence import holds_now, is_related_now
from novaberg_app.memory.facts.subjects import THIRD_PERSON, last_named, names_in
from novaberg_app.recall.terms import content_words, fold, is_filler, telling_words, words_of

_ADVERBS = (
    r"(?: (?:now|also|still|just|really|actually|currently|recently|finally|absolutely|originally|already|both|"
    r"jetzt|nun|auch|noch|schon|gerade|übrigens|inzwischen|ursprünglich|eigentlich|leider|total|seit \w+(?: \w+en)?))*"
)
_CAPITAL = r"(?-i:[A-ZÄÖÜ])[\w'’&-]*\w"
_NAME = rf"{_CAPITAL}(?: (?:de |van |von |am |upon )?{_CAPITAL}){{0,2}}"
_ENDS = (
    r"(?= *(?:[.!,;:()–—]|$| - )| (?:and|but|because|since|so|which|who|when|with|at|in|on|for|from|"
    r"now|these|this|last|too|as|though|anymore|und|aber|weil|seit|mit|bei|in|im|am|an|für|als|jetzt)\b| [^\w\s])"
)
_MINE = rf"(?:{packs.words('rules.mine')})"
_KIND_OF = (
    r"(?:(?:older|younger|little|big|other|best|new|old|oldest|eldest|youngest|second|twin|good|close|baby|lovely|"
    r"klein|groß|älter|jünger|ander|neu|ältest|jüngst|gut|alt|lieb)\w{0,2} )?"
)
_PIECES = {
    "WHO": rf"(?P<who>i|we|ich|wir|{_MINE} {_KIND_OF}(?:{COMPANIONS})(?: {_CAPITAL})?|(?P<named>\w+))",
    "COMPANION": rf"{_KIND_OF}(?P<attribute>{COMPANIONS})",
    "IS": r"(?:['’]?m|['’]s|['’]re| am| is| are| bin| ist| sind)~",
    "HAS": r"(?:['’]ve| have| has)?~",
    "NAME": rf"(?P<value>{_NAME}|\w+{_ENDS})",
    "PROPER": rf"(?P<value>{_NAME})",
    "WORDS": rf"(?P<value>[\w'’-]+(?: [\w'’-]+){{0,3}}?){_ENDS}",
    "DATE": r"(?P<value>\d\d?(?:st|nd|rd|th|\.)? (?:of )?[a-zä]{3,}(?: \d{4})?|"
    r"[a-z]{3,} \d\d?(?:st|nd|rd|th)?(?:, \d{4})?)",
    "COLOUR": rf"(?P<value>{COLOURS})",
    "THING": r"(?P<thing>(?!fav|liebling)\w+(?: \w+)??)",
    "MINE": _MINE,
    "~": _ADVERBS,
}
_RULES = (
    ("name", r"(?:my name(?: is|['’]s)|ich heiße|mein name ist) NAME"),
    ("", r"MINE COMPANION(?:['’]?s name is| is (?:called|named)| heißt) NAME"),
    ("", r"(?:MINE|an?|eine?n?) COMPANION,? (?:called|named|namens) NAME"),
    ("", r"MINE COMPANION,? PROPER"),
    ("", r"MINE COMPANION (?P<value>[a-zäöü]+)(?= (?:is|has|was|says|said|and i|came|called|ist|hat|war|und ich)\b)"),
    ("", r"MINE only (?:\w+ )?COMPANION is PROPER"),
    ("", r"MINE COMPANION (?:is|ist) PROPER(?!['’])(?= *(?:[.!,]|$| now| and| und))"),
    ("", r"(?<!\d )PROPER(?: is| ist|['’]s)~ MINE COMPANION(?!['’]|-| (?-i:[A-ZÄÖÜ]))"),
    ("", r"(?<!bin )(?<!am )(?<!['’]m )PROPER(?: (?-i:[a-zäöü]+)){0,3}, MINE COMPANION(?= *(?:[,.!)]|$))"),
    ("", r"PROPER \((?:(?:that['’]?s |das ist )?MINE|that['’]?s) COMPANION(?=\))"),
    ("", r"(?:MINE COMPANION|(?<!his )(?<!her )(?<!['’]s )(?P<parent>mum|mom|dad|mama|papa)) \(PROPER(?=\))"),
    ("", r"(?:i|we|ich|wir)~ (?:have|got|habe?|haben)~ (?:an?|eine?n?) COMPANION,? PROPER"),
    ("age", r"WHOIS (?P<value>\d\d?)(?= years old| jahre alt| *(?:[.!,](?!\d)|$)| and| und| now)"),
    ("age", r"WHO~ (?:turned|wurde) (?P<value>\d\d?)(?:ENDS|(?= today| yesterday| last))"),
    ("age", r"WHO (?:bin|ist)(?: \w+){0,2} (?P<value>\d\d?) geworden"),
    ("birthday", r"(?:my birthday is|i was born on|mein geburtstag ist)(?: on| am)?(?: the)? DATE"),
    ("birthday", r"ich (?:habe?|bin) am DATE (?:geburtstag|geboren)"),
    ("birthday", r"WHO(?:['’]?s birthday is| hat)(?: on| am)?(?: the)? DATE(?:(?<=[a-z]) geburtstag|(?<!hat )(?! \w))"),
    ("residence", r"WHO(?:~ lives?|IS living|IS based)~ in NAME"),
    ("residence", r"WHOHAS (?:moved|relocated)(?: back)?(?: from \w+)? to NAME"),
    ("residence", r"(?:^|(?<=, ))(?:(?:officially|now|just|finally) )?(?:live in|living in|moved to) NAME"),
    ("residence", r"(?:^|(?<=, ))(?:wohne|lebe)n?~(?: offiziell)? in NAME"),
    ("residence", r"WHO (?:wohn|leb)(?:e|t|en)~ in NAME"),
    ("residence", r"(?:wohne|lebe|wohnen|leben) (?:ich|wir)~ in NAME"),
    ("residence", r"(?:WHO (?:bin|ist|sind)|(?:bin|sind) (?:ich|wir))(?: \w+){0,4} nach PROPER (?:um)?gezogen"),
    ("origin", r"WHO(?:IS from|~ comes? from| grew up in| was born in| (?:komme|kommt|stamme)~ aus) PROPER"),
    ("job", r"WHO(?:~ works?|IS working|HAS started working)~ as an? WORDS"),
    ("job", r"(?:WHO arbeitet?|arbeite ich)~(?: bei \w+)? als WORDS"),
    (
        "employer",
        r"WHO(?:~ works?|IS working| arbeitet?)~(?: (?:as an?|als) \w+(?: \w+)?)? (?:at|for|bei(?:m| der)?) PROPER",
    ),
    ("employer", r"(?:my |^)first (?:day|week|shift) (?:as an? \w+(?: \w+)? )?(?:at|with) (?:the )?PROPER"),
    (
        "employer",
        r"(?:mein |^)erste[rn]? (?:\w*tag|woche|schicht) (?:als [\w-]+ )?(?:bei|beim|im|in)(?: de[rmn])? PROPER",
    ),
    ("employer", r"(?:i|^)(?:['’]ve)?~ (?:got the job|started(?: my new job| work(?:ing)?)?)(?: at|!+) PROPER"),
    ("employer", r"(?:habe?|fange?)(?: \w+){0,3} bei(?:m| der)? PROPER (?:angefangen|an)"),
    ("car", r"WHO (?:drives?|fahre?|fährt)~ (?:an?|einen)(?: [a-zäöü]+)?? PROPER"),
    ("studies", r"WHO(?: study| studies|IS studying| studiere| studiert)~ WORDS"),
    ("allergy", r"WHOIS(?: \w+ly| very)? (?:allergic to|allergisch (?:gegen|auf)) WORDS"),
    ("allergy", r"WHO(?:['’]ve| have| has)(?: got)? an?(?: severe| bad| serious| mild)? (?P<value>\w+) allergy"),
    ("allergy", r"WHO (?:habe?|hat)~ (?:ne|eine)(?: [a-zäöü]+)? (?P<value>\w+(?:allergie|intoleranz))"),
    ("allergy", r"WHOIS (?P<value>\w+) intolerant"),
    ("allergy", r"(?:^|(?<=, ))bin(?: ja| doch)?~ gegen (?P<value>\w+) allergisch"),
    ("allergy", r"(?:^|(?<=, ))bin(?: ja| doch)?~ allergisch (?:gegen|auf) WORDS"),
    ("allergy", r"WHO(?:IS)? gegen (?P<value>\w+) allergisch"),
    ("allergy", r"(?:^|^\w+: )(?:\w+ly |very )?allergic to WORDS"),
    ("allergy", r"MINE(?: [a-zäöü]+)?? (?P<value>\w+(?=[ -]allergy)|\w+(?:allergie|intoleranz))"),
    ("diet", r"WHO(?:IS|HAS (?:been|gone|went))(?: a)? (?P<value>vegan(?:er|erin)?|vegetarian|vegetarier(?:in)?)ENDS"),
    ("diet", r"ich(?: \w+){0,4} (?P<value>vegan(?:er|erin)?|vegetarier(?:in)?) bin"),
    ("died", r"WHO(?: has| ist)?(?: (?!mein|unser|my )\w+){0,3} (?P<value>died|passed away|gestorben|verstorben)"),
    ("died", r"ist WHO(?: [a-zäöü]+){0,3} (?P<value>gestorben|verstorben)"),
    ("language", r"WHO (?:speaks?|spreche|spricht)(?: fluent| fließend)? PROPER"),
    ("", r"my (?P<attribute>favou?rite \w+(?: \w+)?) is~ WORDS"),
    ("", r"meine? (?P<attribute>lieblings\w+) ist~ WORDS"),
    ("color", r"MINE THINGIS COLOURENDS"),
    ("color", r"(?:re)?(?:painted|dyed|sprayed) (?:the|my|our) THING COLOUR"),
    ("color", r"(?:MINE|das|den|die) THING~ COLOUR (?:um|neu )?(?:lackiert|gestrichen|gefärbt)"),
)
# These say "it", so the thing has to come from what was said before.
_OF_IT = (
    r"^\W*(?:(?:and|but|well|und|aber),? )?(?:now,? it(?:['’]?s| is)|it(?:['’]?s| is) now|"
    r"jetzt ist e[sr]|jetzt ist sie|(?:e[sr]|sie) ist jetzt) COLOUR\W*$",
    r"^\W*it(?:['’]?s| is) COLOUR now\W*$",
    r"(?:re)?(?:painted|dyed|sprayed) it COLOUR",
)
# "I adopted a cat. Her name is Miso."
_INTRODUCED = r"(?:MINE|an?|eine?n?)(?: \w+)?? COMPANION"
_NAMED_AFTERWARDS = (
    r"(?:(?:her|his|its) name(?: is| was|['’]s)|(?:s?he|it)(?: is|['’]s) (?:called|named)|(?:called|named) (?:her|him)|"
    r"(?:sie|er|es|die|der) heißt|(?:ihr|sein) name ist) NAME"
)
_OWNING = re.compile(
    rf"\b(?:{_MINE} (?:\w+ )?(?:{COMPANIONS})(?!['’])|"
    rf"(?:i|we)(?:['’]ve| have)?{_ADVERBS} (?:have|got|adopted|bought|rescued) an?|"
    r"(?:ich habe?|wir haben|habe? ich|haben wir)(?!.*(?:gesehen|getroffen|gestreichelt|kennengelernt)))\b",
    re.I,
)
_NO_NAMES = re.compile(
    rf"(?:{packs.words('rules.no_names')})$",
    re.I,
)
_AS_A_NAME = frozenset({"mum", "mom", "dad", "mama", "papa", "oma", "opa", "grandma", "grandpa", "nan", "gran"})
_AND_ANOTHER = re.compile(r" (?:and|und|&) (\w+)(?= *(?:[.,!(]|$))")
_NO_PLACES = frozenset({"fear", "hope", "peace", "denial", "town", "chaos", "angst", "frieden", "hause"})


def _compiled(rule: str) -> re.Pattern[str]:
    for name, piece in ({"ENDS": _ENDS} | _PIECES).items():
        rule = rule.replace(name, piece)
    return re.compile(rf"(?<!\w){rule}(?!\w)", re.I)


_PATTERNS = [(attribute, _compiled(rule)) for attribute, rule in _RULES]
_PATTERNS_OF_IT = [_compiled(rule) for rule in _OF_IT]
_PATTERN_INTRODUCED, _PATTERN_NAMED = _compiled(_INTRODUCED), _compiled(_NAMED_AFTERWARDS)
_PATTERN_PLACED = _compiled(r"(?:MINE )?COMPANION (?:for|since|of|seit)")
_PATTERN_RELATED = _compiled(r"(?:s?he(?:['’]?s| is)|(?:er|sie|das|der|die) ist)~ MINE COMPANION(?!['’]|-)")


def claims_by_rule(sentence: str, earlier: Sequence[str] = (), people: Mapping[str, str] | None = None) -> list[Claim]:
    """`earlier` holds the speaker's sentences before this one, oldest first.

    `people` gives the name of each person that is known, by every folded word for them. Of other names nothing is
    taken, since they may be anybody's.
    """
    claims = [
        *_stated(sentence, earlier, people or {}),
        *_said_of_it(sentence, earlier),
        *_named_afterwards(sentence, earlier),
        *_placed_afterwards(sentence, earlier),
    ]
    return list(dict.fromkeys(normalised(claim) for claim in claims))


def relations_by_pronoun(sentence: str, earlier: Sequence[str], people: dict[str, str]) -> list[Claim]:
    """Read "she's my cousin". `people` gives the name of each person that is known, by every folded word for them."""
    found = _PATTERN_RELATED.search(sentence)
    if found is None or not holds_now(sentence, found.start("attribute")):
        return []
    name = last_named([*earlier[-3:], sentence[: found.start()]], people)
    return [normalised(Claim(USER, found["attribute"], name, sentence))] if name and not companion(name) else []


def _stated(sentence: str, earlier: Sequence[str] = (), people: Mapping[str, str] | None = None) -> Iterator[Claim]:
    for attribute, pattern in _PATTERNS:
        position = 0
        while found := pattern.search(sentence, position):
            parts, value = found.groupdict(), re.sub(r"['’]s$", "", found["value"])
            # The word that opens a sentence has a capital too: "Anyway Ida is my sister".
            opener, _, rest = value.partition(" ")
            value = rest if rest and not found.start("value") and not telling_words(opener) else value
            parts["attribute"] = parts.get("attribute") or parts.get("parent")
            subject = parts.get("thing") or _person(parts.get("who") or USER)
            if parts.get("named"):
                subject = _known(parts["named"], [*earlier[-2:], sentence[: found.start()]], people or {})
            # Any word may be taken for a name, and must not hide the subject that follows it.
            position = found.end() if subject else found.start() + 1
            is_a_relation = companion(parts.get("attribute") or "")
            holds = (
                is_related_now(sentence, found.start("attribute" if found["attribute"] else "parent"))
                if is_a_relation
                else holds_now(sentence, found.start("value"))
            )
            if subject and holds and _is_a_value(value) and (subject != USER or attribute != "died"):
                more = _AND_ANOTHER.match(sentence, found.end()) if attribute == "allergy" else None
                for each in [value, *([more[1]] if more and _is_a_value(more[1]) else [])]:
                    yield Claim(subject, attribute or parts["attribute"], each, sentence)


def _said_of_it(sentence: str, earlier: Sequence[str]) -> Iterator[Claim]:
    found = next((found for pattern in _PATTERNS_OF_IT if (found := pattern.search(sentence))), None)
    if found is None or not holds_now(sentence, found.start("value")):
        return
    for before in reversed(earlier):
        if coloured := [claim for claim in _stated(before) if claim.attribute == "color"]:
            yield Claim(coloured[-1].subject, "color", found["value"], sentence)
            return
        # Once another thing has been named, "it" may be that one.
        if re.search(rf"\b(?:{_MINE}|the|an?|der|die|das|eine?n?) \w", before, re.I):
            return


def _named_afterwards(sentence: str, earlier: Sequence[str]) -> Iterator[Claim]:
    found = _PATTERN_NAMED.search(sentence)
    if found is None or not _is_a_value(found["value"]) or not holds_now(sentence, found.start("value")):
        return
    lead = sentence[: found.start()]
    before = lead if _PATTERN_INTRODUCED.search(lead) or not earlier else earlier[-1]
    introduced = list(_PATTERN_INTRODUCED.finditer(before))
    # "My sister has a dog" leaves open who is meant, and "I saw a dog" is nobody's.
    if len(introduced) == 1 and _OWNING.search(before) and holds_now(before, introduced[0].start()):
        yield Claim(USER, introduced[0]["attribute"], found["value"], sentence)


def _placed_afterwards(sentence: str, earlier: Sequence[str]) -> Iterator[Claim]:
    """Read "Lost to Ida again. Best friend since school, and no mercy."."""
    found, before = _PATTERN_PLACED.match(sentence), earlier[-1].strip(".!") if earlier else ""
    names = names_in(before) if found else []
    if found and len(names) == 1 and (before.endswith(names[0]) or before.startswith(names[0])):
        yield Claim(USER, found["attribute"], names[0], sentence)


def _known(word: str, before: Sequence[str], people: Mapping[str, str]) -> str:
    """Return who a name, "mum" or "he" is, or nothing if they are not known."""
    if THIRD_PERSON.fullmatch(word):
        name = last_named(before, dict(people))
        return name if name and name in people.values() else _only_parent(word, before)
    return people.get(fold(word)) or (companion(word) if fold(word) in _AS_A_NAME else None) or ""


def _only_parent(pronoun: str, before: Sequence[str]) -> str:
    """Return "father" for a "he" after "dad's coat", unless somebody else was named with him."""
    last = next((each for each in reversed(before) if each.strip()), "")
    words = [word if companion(word) else word.removesuffix("s") for word in words_of(last)]
    relatives = [word for word in words if companion(word)]
    if len(relatives) != 1 or relatives[0] not in _AS_A_NAME or names_in(last[1:].replace(relatives[0].title(), "")):
        return ""
    relation = companion(relatives[0]) or ""
    return relation if relation.endswith("father") == (pronoun.lower() in ("he", "hes", "er")) else ""


def _person(who: str) -> str:
    """ "My sister Ida" is Ida."""
    last = who.split()[-1]
    return companion(last) or last


def _is_a_value(value: str) -> bool:
    words = [word for word in content_words(value) if not is_filler(word)]
    return bool(words) and not _NO_NAMES.match(value) and value.lower() not in _NO_PLACES
