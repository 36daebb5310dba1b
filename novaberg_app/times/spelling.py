"""Brings a sentence into the one spelling that the rules know: lower case, no umlauts, numbers as digits."""

import re
import unicodedata
from dataclasses import dataclass

from novaberg_app import packs
from novaberg_app.times.phrase import Span

_WORDS = packs.Words("times_spelling")
_FOLD = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss", "’": "'", "‘": "'", "´": "'", "–": "-", "—": "-"})


def fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text.replace("´", "'")).lower().translate(_FOLD)


def _english_numbers() -> dict[str, str]:
    small = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    cardinals = dict(enumerate((small + "seventeen eighteen nineteen").split(), 1))
    ordinals = {number: f"{word}th" for number, word in cardinals.items()}
    ordinals |= {1: "first", 2: "second", 3: "third", 5: "fifth", 8: "eighth", 9: "ninth", 12: "twelfth"}
    for tens, word in enumerate(("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"), 2):
        cardinals[tens * 10], ordinals[tens * 10] = word, f"{word[:-1]}ieth"
        for unit in range(1, 10):
            cardinals[tens * 10 + unit] = word + cardinals[unit]
            ordinals[tens * 10 + unit] = word + ordinals[unit]
    return {word: str(n) for n, word in cardinals.items()} | {word: f"{n}th" for n, word in ordinals.items()}


def _german_numbers() -> dict[str, str]:
    small = "eins zwei drei vier fuenf sechs sieben acht neun zehn elf zwoelf dreizehn vierzehn fuenfzehn sechzehn "
    cardinals = dict(enumerate((small + "siebzehn achtzehn neunzehn").split(), 1))
    all_tens = ("zwanzig", "dreissig", "vierzig", "fuenfzig", "sechzig", "siebzig", "achtzig", "neunzig")
    for tens, word in enumerate(all_tens, 2):
        cardinals[tens * 10] = word
        for unit in range(1, 10):
            cardinals[tens * 10 + unit] = f"{'ein' if unit == 1 else cardinals[unit]}und{word}"
    stems = {n: word + ("t" if n < 20 else "st") for n, word in cardinals.items()}
    stems |= {1: "erst", 3: "dritt", 7: "siebt", 8: "acht"}
    ordinals = {stem + ending: f"{n}." for n, stem in stems.items() for ending in ("e", "en", "er", "em", "es")}
    return {word: str(n) for n, word in cardinals.items()} | ordinals | {"zwo": "2", "null": "0"}


GERMAN_WEEKDAYS = tuple(packs.words("times_weekdays.names", "de").split("|"))
_DAY_PARTS = packs.alternatives("times_spelling.part_in_a_compound")
RESPELLED = (
    _english_numbers()
    | _german_numbers()
    | packs.meanings("times_variants")
    | {
        f"{day}{part}{plural}": f"{day}{plural} {part}"
        for day in GERMAN_WEEKDAYS
        for part in _DAY_PARTS
        for plural in ("", "s")
    }
    | {
        f"{day}{part}": f"{day} {part}"
        for day in packs.alternatives("times_spelling.day_in_a_compound")
        for part in _DAY_PARTS
    }
    | {
        f"zweitausend{joint}{word}": str(2000 + int(digits))
        for word, digits in _german_numbers().items()
        for joint in ("", "und")
        if digits.isdigit()
    }
)
_TOKEN = re.compile(
    rf"{_WORDS.number_in_two_words}|(?P<one>{_WORDS.one_oclock})|(?P<meridiem>(?<![^\W\d])[ap]\. ?m\b\.?)|"
    rf"(?P<oclock>{_WORDS.oclock})|(?:[^\W\d_]|[\u0300-\u036f])+|\s+|.",
    re.IGNORECASE | re.DOTALL,
)


@dataclass(frozen=True)
class Respelled:
    text: str
    _origins: list[Span]

    def original(self, start: int, end: int) -> Span:
        return self._origins[start][0], self._origins[end - 1][1]


def respell(sentence: str, offset: int = 0) -> Respelled:
    pieces: list[str] = []
    origins: list[Span] = []
    for token in _TOKEN.finditer(sentence):
        word = token[0].lower() if token[0].isascii() else fold(token[0])
        if token["meridiem"]:
            word = f"{word[0]}m"
        elif token["one"]:
            word = "1"
        elif token["oclock"]:
            word = "oclock"
        elif word.isspace():
            word = " "
        elif len(word) > 1:
            word = word.replace("-", "").replace(" ", "")
            word = RESPELLED.get(word, word)
        pieces.append(word)
        origins += [(offset + token.start(), offset + token.end())] * len(word)
    return Respelled("".join(pieces), origins)
