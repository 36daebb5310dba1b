"""Prompts are text files in prompts/, with placeholders such as {name}."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from novaberg_app import packs

_PLACEHOLDER = re.compile(r"\{([a-z_][a-z0-9_]*)\}")


def prompt(name: str, /, **values: object) -> str:
    """Fill prompts/NAME.txt in one pass, so that values stay text. Other braces, as in JSON, need no escaping.

    A placeholder without a value raises KeyError.
    """
    return _PLACEHOLDER.sub(lambda match: str(values[match[1]]), _template(name))


@cache
def phrases(name: str) -> dict[str, Any]:
    """Many short texts in one file, prompts/NAME.toml."""
    return tomllib.loads(_read(name, "texts/{}.toml", ".toml"))


@cache
def _template(name: str) -> str:
    return _read(name, "{}.txt", ".txt").strip()


def _read(name: str, in_a_pack: str, suffix: str) -> str:
    """A name that ends in a language, such as persona_de, is a file of that language's pack."""
    stem, _, language = name.rpartition("_")
    if language in packs.LANGUAGES:
        return packs.read_file(language, in_a_pack.format(stem))
    return files("novaberg_app.llm").joinpath(f"prompts/{name}{suffix}").read_text(encoding="utf-8")
