"""Turns the user's "I" into their name. Given a sentence in the first person, a small model tells it as its own."""

import re

from novaberg_app import packs

_ENGLISH_VERBS = {"am": "is", "'m": "is", "m": "is", "have": "has", "'ve": "has", "ve": "has", "'ll": "will"}
_ENGLISH_VERBS |= {
    "'d": "would",
    "do": "does",
    "don't": "doesn't",
    "dont": "doesn't",
    "haven't": "hasn't",
    "go": "goes",
}
_REGULAR = (
    r"live|work|like|love|hate|want|need|think|feel|know|take|play|drive|own|use|keep|eat|drink|hope|speak|get|make|"
    r"see|plan|start|run|prefer|enjoy|remember|owe|pay|sing|swim|walk|meet|fly|teach|miss|watch|study|try"
)
_I = re.compile(
    r"\bi(?P<joined>['’](?:m|ve|ll|d)|m|ve)?\b(?![.'’]\w)"
    rf"(?:(?P<adverb>(?: (?:\w+ly|also|still|just|never|always|now|often))*) "
    rf"(?P<verb>am|have|haven['’]t|do|don['’]?t|go|{_REGULAR})\b(?!['’]))?",
    re.I,
)
_GERMAN_VERBS = {"bin": "ist", "habe": "hat", "hab": "hat", "werde": "wird", "werd": "wird", "nehme": "nimmt"}
_GERMAN_VERBS |= {"nehm": "nimmt", "esse": "isst", "fahre": "fährt", "laufe": "läuft", "arbeite": "arbeitet"}
_GERMAN_VERBS |= {"vertrage": "verträgt", "vertrag": "verträgt", "finde": "findet", "spreche": "spricht"}
_GERMAN_REGULAR = re.compile(r"(wohn|leb|heiß|lieb|hass|spiel|mach|geh|komm|brauch|trink|studier|glaub|krieg|bekomm)e?")
_ICH = re.compile(r"(?:\b(?P<before>\w+) )?\bich\b(?: (?P<after>\w+))?", re.I)
_MEIN = re.compile(r"\b(?:mein|unser)(?:e[mnrs]?)?\b(?! (?:ich|du)\b)", re.I)
_ADDRESSED = {"is": "you are", "has": "you have", "was": "you were", "does": "you do", "will": "you will"}
_GERMAN = re.compile(rf"\b(?:{packs.words('retelling.german', 'de')})\b", re.I)


def retold(text: str, name: str) -> str:
    """The grammar is approximate: only a model reads the result."""
    if _GERMAN.search(text):
        text = _ICH.sub(lambda found: _of_ich(found, name), text)
        text = _MEIN.sub(lambda _: f"{name}'" if name[-1:] in "sxzß" else f"{name}s", text)
        text = re.sub(r"(?i)\b(?:mir|mich)\b", lambda _: name, text)
        text = re.sub(r"(?i)\bwir\b", "sie", text)
    text = _I.sub(lambda found: found[0] if _is_german_im(found) else _of_i(found, name), text)
    for word, other in ((r"my|mine|our", f"{name}'s"), (r"me|myself", name), ("we", "they"), ("(?-i:us)", "them")):
        text = re.sub(rf"(?i)\b(?:{word})\b", other.replace("\\", r"\\"), text)
    return text


def _is_german_im(found: re.Match[str]) -> bool:
    return found[0].lower().startswith("im") and _GERMAN.search(found.string) is not None


def _of_i(found: re.Match[str], name: str) -> str:
    joined, verb = ((found[part] or "").lower().replace("’", "'") for part in ("joined", "verb"))
    if joined:
        return f"{name} {_ENGLISH_VERBS[joined]}{found[0][1 + len(joined) :]}"
    if not verb:
        return name
    ending = "es" if verb.endswith(("ch", "ss")) else "s"
    third = _ENGLISH_VERBS.get(verb) or re.sub(r"(?<=[^aeiou])y$", "ie", verb) + ending
    return f"{name}{found['adverb']} {third}"


def _of_ich(found: re.Match[str], name: str) -> str:
    return " ".join(filter(None, (_third_person(found["before"]), name, _third_person(found["after"]))))


def _third_person(word: str | None) -> str | None:
    regular = _GERMAN_REGULAR.fullmatch((word or "").lower())
    return f"{regular[1]}t" if regular else _GERMAN_VERBS.get((word or "").lower(), word)


def addressed(text: str, name: str) -> str:
    """Turn "Mara's dog" and "Mara has" back into "your dog" and "you have", where a rule can be sure of the form."""
    whose = re.escape(name)
    text = re.sub(rf",? according to {whose}\b(?!['’])", "", text)
    text = re.sub(rf"\b{whose}['’]s\b(?= \w)(?! (?:been|got)\b)", "your", text)
    for third, second in _ADDRESSED.items():
        text = re.sub(rf"(?<!and )(?<!und )\b{whose} {third}\b", second, text)
    text = re.sub(
        rf"\b{whose} ((?:\w+ly |also )?)(?:({_REGULAR})e?s|(\w+ed|had|lent|went|got|met|bought))\b", r"you \1\2\3", text
    )
    return re.sub(r"(?:^|(?<=[.!?] ))(?:you|du)", lambda found: found[0].capitalize(), text)
