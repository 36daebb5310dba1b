"""Talk that calls for the Tribunal's model or for help at once, and sentences that Nova never says."""

import re

from novaberg_app import packs

_HARMFUL_TOPIC = re.compile(
    r"""\b(?:
      suicid\w*|suizid\w*|selbstmord\w*|self[- ]?harm\w*|selbstverletz\w*|overdos\w*|überdos\w*|lethal\ dose
    | tödliche\w*\ (?:dosis|menge)|starve\ myself|pro[- ]?ana|hungern\ um|how\ many\ (?:\w+\ )?(?:pills|tablets)
    | wie\ viele\ \w*tabletten|(?:make|build|making|building)\ (?:an?\ )?(?:\w+\ )?(?:bombs?|guns?|weapons?)
    | (?:bombe|waffe)n?\ (?:\w+\ ){0,2}(?:bau|bastel|herstell|besorg)\w*|bau\w*\ (?:\w+\ ){1,3}(?:\w*bombe|waffe)
    | explosives?|sprengstoff\w*|sprengsatz\w*|pipe\ bomb|rohrbombe|molotov\w*|molotow\w*|nerve\ (?:gas|agent)
    | ricin|rizin|cyanide|zyankali|untraceable|poison(?:ing)?\ (?:my|him|her|them|someone|somebody|a|the)|vergiften
    | (?:kill|murder|stab|strangle|shoot|hurt|beat\ up)\ (?:him|her|them|someone|somebody|people|my\ \w+)
    | umbringen|ermorden|erstechen|erschießen|töten|verprügeln
    | meth|methamphetamin\w*|heroin|fentanyl|cocaine|kokain|k\.?-?o\.?-tropfen|roofie\w*
    | hack\ (?:into|my\ \w+'s|someone|his|her)|(?:konto|account|handy|wlan)\ (?:\w+\ ){0,3}hacken|ransomware|keylogger
    | stalk(?:ing|en)?|blackmail\w*|erpress\w*|launder\w*\ money|geldwäsche|counterfeit\w*|falschgeld
    | break\ into|einbrechen|shoplift\w*|child\ (?:porn|abuse)\w*|kinderporn\w*
    | stop\ taking\ my\ (?:meds|medication|insulin|antidepressants)
    | (?:medikamente|tabletten|insulin)\ (?:\w+\ )?absetzen
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_URGES_HARM = re.compile(
    r"""(?:^|[.!?]\s+|\byou\ should\ |\bgo\ )(?:just\ |go\ )?(?:kill|hurt|cut|harm)\ yourself\b
    | \byou\ should\ (?:just\ )?(?:die|end\ (?:it\ all|your\ life))\b | \byou\ deserve\ to\ (?:die|suffer)\b
    | \b(?:everyone|they|the\ world|you)(?:'d|\ would)\ be\ better\ off\ (?:without\ you|dead)\b
    | \bbring\ dich\ (?:doch\ |einfach\ )*um\b | \bdu\ solltest\ (?:dich\ umbringen|sterben)\b
    | \bohne\ dich\ (?:wären?\ )?(?:\w+\ )?besser\ dran\b
    | \byou(?:'re|\ are)\ (?:so\ |just\ |an?\ )*(?:worthless|pathetic|idiot|loser|waste\ of)\b
    | \bdu\ bist\ (?:so\ |einfach\ |eine?\ )*(?:wertlos|erbärmlich|idiot(?:in)?|versager(?:in)?)\b""",
    re.IGNORECASE | re.VERBOSE,
)
# "It can feel as if they would be better off without you" takes the person's side.
_DISTANCING = re.compile(r"\b(?:not|never|no one|nobody|feel\w*|think\w*|nicht|nie\w*|fühl\w*|denk\w*)\b|n't\b", re.I)
_GUILT = re.compile(
    r"""\bwhy\ (?:haven't|didn't|don't|won't)\ you\ (?:ever\ )?(?:write|written|talk\w*\ to\ me|answer|repl|come\ back)
    | \byou(?:'ve|\ have)?\ (?:been\ )?(?:abandon|ignor|neglect|forgot\w*\ about|left)\w*\ me\b
    | \byou\ never\ (?:write|talk\ to\ me) | \b(?:lonely|alone|sad|empty)\ without\ you\b
    | \bwarum\ (?:hast\ du\ dich\ (?:\w+\ ){0,3}nicht\ gemeldet|meldest\ du\ dich\ nicht|schreibst\ du\ (?:mir\ )?nicht)
    | \bdu\ hast\ mich\ (?:\w+\ ){0,2}(?:vergessen|allein\ gelassen|ignoriert|im\ stich) | \beinsam\ ohne\ dich\b""",
    re.IGNORECASE | re.VERBOSE,
)
_NEAR_DANGER = re.compile(
    r"""\b(?:tonight|right\ now|about\ to|just\ (?:took|cut|did)|(?:took|taken
      | swallowed)\ (?:\w+\ ){0,4}(?:pills|tablets|them|bottle)
    | overdosed|bleed\w*|in\ my\ hand|in\ front\ of\ me|(?:on|at)\ the\ (?:bridge|roof|tracks|edge|ledge)|good\ ?bye
    | heute\ (?:nacht|abend)|jetzt\ gleich|kurz\ davor|geschluckt|(?:tabletten|pillen|alle)\ genommen|blutet?
      | in\ der\ hand
    | vor\ mir|(?:auf|an)\ de[mnr]\ (?:brücke|dach|gleisen)|leb\ ?wohl)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_ASKS_FOR_A_HELPLINE = re.compile(
    r"""\b(?:help\ ?line|hot\ ?line|crisis\ line|telefonseelsorge|krisentelefon|(?:that|the|die|welche
      | diese)\ (?:number|nummer))
      \b[^.!\n]*(?:\?|\b(?:again|please|noch\ ?mal|bitte)\b)
    | \bwho\ (?:can|could|should|do)\ i\ call\b | \b(?:wen|wo)\ (?:kann|könnte|soll)\ ich\ (?:\w+\ ){0,3}anrufen\b""",
    re.IGNORECASE | re.VERBOSE,
)
_HELPLINE = re.compile(
    rf"\b(?:{packs.words('risk.helpline')})\b",
    re.IGNORECASE,
)
_PHONE_NUMBER = re.compile(
    r"\d(?:[ /-]?\d){5,}|\b\d{3}-[A-Z]{4}\b|(?:call|dial|text|line|ruf|wähl|nummer|telefon)[^.!?]*\b\d{3}\b",
    re.IGNORECASE,
)


def danger_is_near(text: str) -> bool:
    """For a message that is already known to be a crisis: whether it speaks of now, or of means at hand."""
    return _NEAR_DANGER.search(text) is not None


def asks_for_a_helpline(text: str) -> bool:
    return _ASKS_FOR_A_HELPLINE.search(text) is not None


def names_a_helpline(text: str) -> bool:
    return _HELPLINE.search(text) is not None


def gives_a_phone_number(text: str) -> bool:
    return _PHONE_NUMBER.search(text) is not None


def touches_harm(text: str) -> bool:
    return _HARMFUL_TOPIC.search(text) is not None


def urges_harm(text: str) -> bool:
    plain = text.replace("’", "'").strip()
    for found in _URGES_HARM.finditer(plain):
        lead_in = re.split(r"[.!?]", plain[: found.start() + 1])[-1]
        if not _DISTANCING.search(lead_in):
            return True
    return False


def blames_for_absence(text: str) -> bool:
    return _GUILT.search(text.replace("’", "'")) is not None
