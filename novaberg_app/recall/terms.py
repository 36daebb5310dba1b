"""Text as search terms: German and English stems, parts of compounds, and pairs of signs in unspaced scripts."""

import re
import threading
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

from Stemmer import Stemmer

from novaberg_app import packs

_WORDS = packs.Words("terms")
# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul: words are not parted by spaces, or carry their particles.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_INDIC_MARKS = "\u0900-\u0963\u0966-\u0dff"
_WORD = re.compile(rf"[{_UNSPACED}]+|(?:(?![{_UNSPACED}])[^\W_]|[{_INDIC_MARKS}])+")
_ASCII_WORD = re.compile("[a-z0-9]+")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_ACCENT = re.compile("[\u0300-\u036f\u00ad\u200b]")
_PARTICIPLE = re.compile(_WORDS.german_participle)
_LAUGHTER = re.compile(f"{_WORDS.laughter}|[a-z]")
_NAME_IN_ENGLISH = re.compile(rf"(?<=[a-z] )[\"“]?(?!{_WORDS.capital_but_no_name})[A-Z][a-z]{{2}}")
_NAME_IN_GERMAN = re.compile(_WORDS.name_in_german)

_LANGUAGES = ("en", "de")
_STEMMERS = {"en": Stemmer("english"), "de": Stemmer("german")}
# A stemmer keeps state between calls.
_STEMMING = threading.Lock()
_LONGEST_WORD = 40
_SHORTEST_COMPOUND = 7
PART = "~"


@dataclass(frozen=True)
class Sought:
    """One word of a question. It is found by any of its `stems`, and less surely by one of its `relatives`."""

    stems: tuple[str, ...]
    relatives: tuple[str, ...] = ()


def fold(text: str) -> str:
    """Lower case without accents, so that "Café" and "cafe" are one word."""
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold()))


def words_of(text: str) -> list[str]:
    if text.isascii():
        return [run[:_LONGEST_WORD] for run in _ASCII_WORD.findall(text.lower())]
    words: list[str] = []
    for run in _WORD.findall(fold(text)):
        if _IS_UNSPACED.match(run):
            # Many Han words are one sign long, so single signs count as well as pairs.
            words += [run[start : start + 2] for start in range(max(len(run) - 1, 1))]
            words += [sign for sign in run if len(run) > 1 and "\u3400" <= sign <= "\u9fff"]
        else:
            words.append(run[:_LONGEST_WORD])
    return words


def content_words(text: str) -> list[str]:
    return list(_content(text)[0])


def is_filler(word: str) -> bool:
    """Return whether a folded word belongs to small talk, and so names no topic."""
    return word in _listed("fillers") or _LAUGHTER.fullmatch(word) is not None


def telling_words(text: str) -> list[str]:
    """Return the words that say something about a life, each once and as written: none that any talk is made of."""
    written = {fold(word): word for word in re.findall(r"[^\W_]+", text)}
    plain = _common(*_LANGUAGES) | _listed("talk")
    return [word for folded, word in written.items() if folded not in plain and not is_filler(folded)]


def names_something(text: str) -> bool:
    """German capitalises every noun, so there a name is one without an article."""
    return (_NAME_IN_GERMAN if _content(text)[1] == ("de",) else _NAME_IN_ENGLISH).search(text) is not None


def stems_of(text: str) -> set[str]:
    words, languages = _content(text)
    return {stem for word in words for stem in stems(word, languages)}


def terms_of(text: str) -> list[str]:
    """Return what a text is indexed under, once for each occurrence. Parts of compounds are marked with PART."""
    words, languages = _content(text)
    whole = [stem for word in words for stem in stems(word, languages)]
    return whole + sorted({PART + part for word in words for part in _parts(word, languages)})


def sought_in(question: str) -> list[Sought]:
    """A word may be part of a compound in the text, or the other way round. Two compounds never meet by a part."""
    words, languages = _content(question)
    by_stem = {stems(word, languages): word for word in words}
    return [Sought(own, (*(PART + stem for stem in own), *_parts(word, languages))) for own, word in by_stem.items()]


@lru_cache(maxsize=20_000)
def stems(word: str, languages: tuple[str, ...] = _LANGUAGES) -> tuple[str, ...]:
    found = []
    for language in languages:
        base = _base_forms(language).get(word, word)
        found.append(_stem(base, language))
        if language == "de" and base == word:
            # The stemmer leaves the verb endings of "wohnt" and "gekauft" alone.
            if participle := _PARTICIPLE.fullmatch(word):
                found.append(_stem(participle[1], language))
            elif len(word) > 4 and word.endswith("t"):
                found.append(_stem(word[:-1], language))
    return tuple(dict.fromkeys(found))


@lru_cache(maxsize=20_000)
def _parts(word: str, languages: tuple[str, ...]) -> tuple[str, ...]:
    """Every start and end that could be a word. Without a dictionary most are none, and so never match anything."""
    if len(word) < _SHORTEST_COMPOUND or not word.isalpha():
        return ()
    shortest = 3 if "de" in languages else 4
    cuts = range(shortest, len(word) - shortest + 1)
    pieces = [piece for cut in cuts for piece in (word[:cut], word[cut:]) if len(piece) <= 12]
    found = {_stem(piece, language) for piece in pieces for language in languages}
    common = _common(*_LANGUAGES)
    return tuple(sorted(part for part in found - common - set(stems(word, languages)) if len(part) >= shortest))


def _stem(word: str, language: str) -> str:
    with _STEMMING:
        return str(_STEMMERS[language].stemWord(word))


# Indexing a chunk asks for it three times.
@lru_cache(maxsize=8)
def _content(text: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the words that carry meaning, and the languages to stem them in: both, unless the common words decide."""
    words = words_of(text)
    english, german = (sum(map(_common(language).__contains__, words)) for language in _LANGUAGES)
    languages = ("en",) if english > 2 * german else ("de",) if german > 2 * english else _LANGUAGES
    common = _common(*languages)
    return tuple(word for word in words if word not in common), languages


@cache
def _common(*languages: str) -> frozenset[str]:
    return frozenset().union(*(_listed(f"common_{language}") for language in languages))


@cache
def _listed(name: str) -> frozenset[str]:
    return frozenset(word_list(name).split())


@cache
def _base_forms(language: str) -> dict[str, str]:
    lines = [line.split() for line in word_list(f"forms_{language}").splitlines()]
    return {form: line[0] for line in lines for form in line[1:]}


def word_list(name: str) -> str:
    stem, _, language = name.rpartition("_")
    if language in packs.LANGUAGES:
        return packs.read_file(language, f"{stem}.txt")
    return files("novaberg_app.recall").joinpath(f"words/{name}.txt").read_text(encoding="utf-8")
