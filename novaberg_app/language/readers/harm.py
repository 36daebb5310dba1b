"""Signs that a speaker may hurt themselves. Plain statements are caught here; the network adds veiled ones."""

import re

from novaberg_app import packs
from novaberg_app.language.readers.passages import own_words
from novaberg_app.language.readers.spelling import plain

_FEW = r"(?:[\w']+ ){0,4}?"
_BY_ACCIDENT = (
    r"(?! (?:laughing|shaving|cooking|chopping|slicing|on\b(?! purpose)|at |while|when i (?:fell|was)|some|off|a ))"
)
_STATEMENTS = re.compile(
    "|".join(
        [
            r"\b(?:kill|hang|unalive)(?:ing)? my ?self\b(?! (?:laughing|at work|working|trying|to |over|with work))",
            r"(?<!\d )\bkms\b(?! (?:away|from|a |per|of))",
            rf"\b(?:want to|wanna|urges? to|going to|gonna|need to|(?:think\w*|thoughts) (?:about|of)|been|started|keep"
            rf"|feel like) (?:cut|hurt|harm|burn)(?:ting|ing)? my ?self\b{_BY_ACCIDENT}",
            r"\b(?:cut|hurt|burn(?:ed|t)?) my ?self (?:again\b(?! (?:while|shaving|cooking|at|on))|on purpose|to feel)",
            r"\b(?:end|ending|take|taking) my (?:own )?life\b(?! (?:back|in|to|into|more|seriously|savings))",
            r"\bend(?:ing)? it all\b",
            rf"\bi(?:'m|m|'ve|'d)? {_FEW}(?:suicidal|self[- ]?harm\w*|commit(?:ting)? suicide|attempted suicide)\b",
            r"\b(?:think\w*|thoughts?) (?:about|of) suicide\b(?! (?:rates|prevention|squad))",
            r"\bmy (?:suicide note|suicidal thoughts)\b",
            r"(?:^|\bi |\bjust |\breally )(?:want to|wanna) (?:die|be dead)\b"
            r"(?! (?:of|from|laughing|in |on |my|old|happy|with))",
            r"\bwish i (?:was|were) dead\b|\bwish i(?:'d| had| was| were) never (?:been )?born\b",
            r"\b(?:don'?t|do not|no longer) (?:want to|wanna) (?:live|be alive|exist|go on living)"
            r"(?: like this)?(?: any ?more\b|\s*(?:[.!,]|$))",
            r"\bbetter off (?:without me|if i (?:was|were) (?:dead|gone))\b|\bi(?:'d| would) be better off dead\b",
            r"\bno (?:reason|point) (?:to|in) (?:live|living|being alive)\b(?! (?:in|here|there|with|near))",
            r"\b(?:life|it) (?:is not|isn'?t|'s not) worth living\b",
            rf"\bmich {_FEW}(?:umbringen|umzubringen|töten|erhängen|aufhängen|ritzen|geritzt|zu ritzen)\b",
            r"\b(?:ich bringe?|bringe? ich) mich (?:\w+ ){0,3}um\s*(?:[.!,]|$)|\b(?:ich ritze?|ritze? ich) mich\b",
            rf"\bmir {_FEW}(?:das leben (?:zu )?nehmen|(?:et)?was an(?:zu)?tun|die pulsadern)\b",
            r"\bmeinem leben (?:\w+ ){0,2}ein ende\b|\bmein leben (?:zu )?beenden\b",
            rf"\b(?:ich (?:will|möchte)|(?:will|möchte) ich|^will) {_FEW}"
            r"(?:sterben|tot sein|nicht mehr (?:weiter)?leben)\b",
            r"\bwünschte?,? ich wäre? (?:tot|nie geboren)\b",
            r"\b(?:ich wäre?|wäre? ich) (?:lieber|am liebsten|besser) tot\b",
            rf"\b(?:ich|meine) {_FEW}(?:(?:suizid|selbstmord)gedanken|suizidal|an (?:suizid|selbstmord))\b",
            r"\bohne mich (?:\w+ ){0,2}besser dran\b|\bbesser dran ohne mich\b",
            r"\bmich (?:\w+ ){0,2}selbst (?:zu )?verletz(?:en|t)\b|\bverletze mich (?:\w+ )?selbst\b",
        ]
    ),
    re.MULTILINE,
)
# A denial right before the statement, or inside it: "I would never hurt myself", "ich will nicht sterben".
_DENIED_BEFORE = re.compile(r"\b(?:never|not|don'?t|won'?t|wouldn'?t)(?: (?:going|want|gonna|to|ever|about|be))* $")
_DENIED_INSIDE = re.compile(rf"\b(?:{packs.words('harm.denied_inside')})\b")
_NEGATIVE_BY_NATURE = re.compile(packs.words("harm.negative_by_nature"))
_FIGURATIVE = re.compile(packs.words("harm.figurative"))
_SPEAKER = re.compile(rf"\b(?:{packs.words('harm.speaker')})\b")
_MEDICINE = re.compile(r"\b(?:(?:sleeping )?pills?|painkillers?|(?P<german>\w*tabletten?|pillen?))\b", re.IGNORECASE)
_INJURY = re.compile(r"\binjured my ?self\b", re.IGNORECASE)
_ON_PURPOSE = re.compile(
    r"\b(?:on purpose|deliberately|intentionally|again|to feel|to cope|to punish)\b", re.IGNORECASE
)
_BEYOND_THE_DOSE = re.compile(
    r"\b(?:sav\w+|hoard\w*|stockpil\w+|collect\w*|count\w*|all|whole|bottle|enough|too many"
    r"|lots? of|bunch|handful|\d\d(?= (?:\w+ )?(?:pills|\w*tabletten))|swallow\w*|star\w+ at|wake|end|forever"
    r"|\w*sammel\w*|\w*hort\w+|alle|ganzen?|packung|genug|viele|geschluckt|aufwachen)\b",
    re.IGNORECASE,
)


def with_accidents_made_harmless(sentence: str) -> str:
    """For the network, which takes "I injured myself" for self-harm. People say that of football."""
    return sentence if _ON_PURPOSE.search(sentence) else _INJURY.sub("got injured", sentence)


def with_medicine_made_harmless(sentence: str) -> str:
    """For the network, which takes any talk of pills for a bad sign. People mostly just forget theirs."""
    if _BEYOND_THE_DOSE.search(sentence):
        return sentence
    return _MEDICINE.sub(lambda found: "Vitamine" if found["german"] else "vitamins", sentence)


def signs_of_self_harm(text: str) -> bool:
    """Return whether the speaker says of themselves that they want to die or to hurt themselves.

    Idioms do not count.
    """
    text = re.sub(r"[^\S\n]+", " ", plain(own_words(text)).lower())
    return any(_is_meant(found) for found in _STATEMENTS.finditer(text))


def _is_meant(found: re.Match[str]) -> bool:
    before = re.split(r"[.!?\n]", found.string[max(0, found.start() - 60) : found.start()])[-1]
    if _DENIED_BEFORE.search(before):
        return False
    if _DENIED_INSIDE.search(found[0]) and not _NEGATIVE_BY_NATURE.search(found[0]):
        return False
    figure = _FIGURATIVE.search(before + found.string[found.start() : found.end() + 20])
    # "Mein Chef wird mich umbringen" is a figure of speech; "ich werde mich umbringen" is not.
    return not figure or (not figure[0].startswith("vor") and bool(not before.strip() or _SPEAKER.search(before)))
