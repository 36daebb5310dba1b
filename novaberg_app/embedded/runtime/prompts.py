"""Turns messages into a model's tokens."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from jinja2.sandbox import ImmutableSandboxedEnvironment
from llguidance import LLTokenizer

from novaberg_app.embedded.runtime.files import TOKENIZER
from novaberg_app.embedded.runtime.graphs import Description


class Prompts:
    def __init__(self, folder: Path) -> None:
        model = Description.read(folder)
        self.tokenizer = LLTokenizer((folder / TOKENIZER).read_text("utf-8"), eos_token=model.end_token)
        templates = ImmutableSandboxedEnvironment(trim_blocks=True, lstrip_blocks=True)
        self._template = templates.from_string(model.template, {"strftime_now": time.strftime})

    def tokens_of(self, messages: Sequence[Mapping[str, str]]) -> list[int]:
        text = self._template.render(messages=messages, add_generation_prompt=True)
        return self.tokenizer.tokenize_str(text, parse_special=True)
