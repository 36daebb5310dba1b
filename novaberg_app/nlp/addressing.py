"""Turns what the user says of themselves into what Nova would say to them: "I live here" into "You live here"."""

import re
from functools import cache

from novaberg_app import packs
from novaberg_app.domain.reading import Address
from novaberg_app.nlp.readers.language_detection import detect_language
from novaberg_app.packs import Texts

_WORDS = packs.Words("addressing")
_GERMAN_SUBJECT = re.compile(
    rf"(?:\b(?P<before>\w+) )?\b(?P<who>(?i:{_WORDS.first_person}))\b(?: (?P<after>[a-zäöüß]+)\b)?"
)
_CLAUSE_START = re.compile(rf"(?:^|[.,;:!?] |\b{_WORDS.coordinating} )$", re.I)
_SUBORDINATE = re.compile(rf"\b{_WORDS.subordinating}", re.I)
_LAST_WORD_OF_CLAUSE = re.compile(r"^([^.,;!?]*\b)([a-zäöüß]+)(?=[.,;!?]|$)")
_SECOND_VERB = re.compile(_WORDS.second_verb)
_NO_VERBS = packs.alternatives("addressing.no_verb")


def as_you(text: str, language: str, address: Address = "du") -> str:
    """This is exact for the short sentences that facts are, and approximate for a whole message.

    `language` counts where the text does not show its own.
    """
    text = text.replace("’", "'")
    language = detect_language(text) or language
    if language == "de":
        text = _with_german_subjects(text, address)
    pattern, forms = _forms(language, address)
    return pattern.sub(lambda found: _in_its_case(forms.get(found[0].lower(), found[0]), found), text)


@cache
def _forms(language: str, address: Address) -> tuple[re.Pattern[str], dict[str, str]]:
    texts = Texts(language if language == "de" else "en")
    forms = dict(texts.value_of(key if texts.knows(key := f"as_you.forms_{address}") else "as_you.forms"))
    return re.compile(rf"(?<![\w-])(?:{'|'.join(forms)})(?![\w-]|\.\w)", re.I), forms


def _in_its_case(form: str, found: re.Match[str]) -> str:
    opens = found.string[: found.start()].rstrip()[-1:] in ("", ".", "!", "?")
    return form[0].upper() + form[1:] if opens and found[0][0].isupper() else form


def _with_german_subjects(text: str, address: Address) -> str:
    """The verb stands after a subject that opens a clause, at the end of a subordinate one, and else before it."""
    done, rest = "", text
    while found := _GERMAN_SUBJECT.search(rest):
        head, tail = rest[: found.start("who")], rest[found.end("who") :]
        plural = found["who"].lower() == "wir"

        def second(word: re.Match[str], plural: bool = plural) -> str:
            return word[1] + _second_person(word[2], plural, address)

        if _CLAUSE_START.search(head) or not head:
            tail = _SECOND_VERB.sub(second, re.sub(r"^( )([a-zäöüß]+)\b", second, tail))
        elif _SUBORDINATE.fullmatch(found["before"] or ""):
            tail = _LAST_WORD_OF_CLAUSE.sub(second, tail)
        else:
            head = re.sub(r"()\b(\w+)(?= $)", second, head)
        who = "Sie" if address == "Sie" else "ihr" if plural else "du"
        done, rest = done + head + (who.capitalize() if found["who"][0].isupper() else who), tail
    return done + rest


def _second_person(verb: str, plural: bool, address: Address) -> str:
    word = verb.lower()
    irregular = {row[0]: row[2 if address == "Sie" else 1] for row in Texts("de").value_of("as_you.verbs")}
    stem = re.sub(r"e?n$" if plural else r"e$", "", word)
    needs_e = "e" if re.search(r"(?:[dt]|[^aeiouäöülrmnh][mn]|chn)$", stem) else ""
    if plural and address != "Sie":
        form = "seid" if word == "sind" else f"{stem}{needs_e}t" if stem != word else word
    elif plural or word in _NO_VERBS or (stem == word and word not in irregular):
        form = word
    else:
        form = irregular.get(word) or (
            f"{word}n" if address == "Sie" else re.sub(r"(?<=[sßxz])st$", "t", f"{stem}{needs_e}st")
        )
    return form.capitalize() if verb[0].isupper() else form
