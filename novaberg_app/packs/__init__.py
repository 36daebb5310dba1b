"""Loads the language packs: one folder for each language, with what Nova says in it and the words that she reads.

texts/*.toml   sentences that code words, as [section] and key
requests.toml  patterns for requests
times.toml     patterns for days, hours and lengths
words.toml     all other patterns, as for facts and feelings
persona.txt, common.txt, forms.txt   her persona, the words that search leaves out, and irregular forms
"""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

_ROOT = files(__name__)
_FALLBACK = "en"
_BLANK = re.compile(r"\{([a-z_][a-z_\d.]*)\}")

LANGUAGES = (_FALLBACK, *sorted({each.name for each in _ROOT.iterdir() if (each / "texts").is_dir()} - {_FALLBACK}))


class Texts:
    """Words sentences in one language. `names` fill the blanks that they have in common, such as the user's name."""

    def __init__(self, language: str, **names: str) -> None:
        self._language, self._names = language, names

    def say(self, key: str, **values: object) -> str:
        """Return the text "section.name" with its blanks filled; in English if the pack lacks it."""
        template: str = self.value_of(key)
        return template.format(**self._names, **values)

    def knows(self, key: str) -> bool:
        return key in _texts(self._language)

    def value_of(self, key: str) -> Any:
        return _texts(self._language if self.knows(key) else _FALLBACK)[key]


class Words:
    """Gives the entries of one section as attributes, each as a group that can stand anywhere in a pattern."""

    def __init__(self, section: str) -> None:
        self._section = section

    def __getattr__(self, name: str) -> str:
        if name.startswith("_"):
            raise AttributeError(name)
        return f"(?:{words(f'{self._section}.{name}')})"


@cache
def words(key: str, language: str | None = None, **pieces: str) -> str:
    """Return the alternatives under "section.name" as one pattern: those of every language, since people mix them."""
    if not (pattern := "|".join(alternatives(key, language, **pieces))):
        raise KeyError(key)
    return pattern


@cache
def alternatives(key: str, language: str | None = None, **pieces: str) -> tuple[str, ...]:
    """Return the alternatives under "section.name" one by one, English first, with their blanks filled.

    `pieces` are the patterns that stand for blanks such as {time}. Any other blank names an entry, as {name} in the
    same section or as {section.name}, and stands for its alternatives in every language.
    """
    section, name = key.split(".")

    def filled(blank: re.Match[str]) -> str:
        if blank[1] in pieces:
            return pieces[blank[1]]
        return f"(?:{words(blank[1] if '.' in blank[1] else f'{section}.{blank[1]}', **pieces)})"

    found = (_patterns(each).get(section, {}).get(name, ()) for each in ([language] if language else LANGUAGES))
    return tuple(_BLANK.sub(filled, option) for options in found for option in options)


def meanings(section: str) -> dict[str, str]:
    """Return a section of plain words as a table from each word to the name that it stands under, longest first."""
    sections = (_patterns(language).get(section, {}) for language in LANGUAGES)
    table = {word: name for each in sections for name, options in each.items() for word in options}
    return dict(sorted(table.items(), key=lambda entry: -len(entry[0])))


@cache
def causes(language: str) -> dict[str, str]:
    """Return by name the sentences that say why something failed or was left out, with their blanks unfilled."""
    return {key.removeprefix("cause."): text for key, text in _texts(language).items() if key.startswith("cause.")}


def read_file(language: str, name: str) -> str:
    return _ROOT.joinpath(language, name).read_text("utf-8")


@cache
def _texts(language: str) -> dict[str, Any]:
    loaded = (
        tomllib.loads(file.read_text("utf-8"))
        for file in _ROOT.joinpath(language, "texts").iterdir()
        if file.name.endswith(".toml")
    )
    return {
        f"{section}.{name}": text for file in loaded for section, texts in file.items() for name, text in texts.items()
    }


@cache
def _patterns(language: str) -> dict[str, dict[str, list[str]]]:
    files = (file for file in _ROOT.joinpath(language).iterdir() if file.name.endswith(".toml"))
    return {name: section for file in files for name, section in tomllib.loads(file.read_text("utf-8")).items()}
