"""Prompts are text files in prompts/, with placeholders such as {name}."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

_PLACEHOLDER = re.compile(r"\{([a-z_][a-z0-9_]*)\}")


def prompt(name: str, /, **values: object) -> str:
    """Fill prompts/NAME.txt in one pass, so that values stay text. Other braces, as in JSON, need no escaping.

    A placeholder without a value raises KeyError.
    """
    return _PLACEHOLDER.sub(lambda match: str(values[match[1]]), _template(name))


@cache
def phrases(name: str) -> dict[str, Any]:
    """Many short texts in one file, prompts/NAME.toml."""
    return tomllib.loads(files("novaberg_app.llm").joinpath(f"prompts/{name}.toml").read_text(encoding="utf-8"))


@cache
def _template(name: str) -> str:
    return files("novaberg_app.llm").joinpath(f"prompts/{name}.txt").read_text(encoding="utf-8").strip()
