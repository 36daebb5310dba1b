"""Turns a chat into the model's answer: template, tokens, sampling, and a JSON schema's grammar."""

import codecs
import time
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from jinja2.sandbox import ImmutableSandboxedEnvironment
from llguidance import LLMatcher, LLTokenizer

from novaberg_app.embedded.chat_models import LEAST_SHARE_OF_BEST_TOKEN
from novaberg_app.embedded.runtime.caches import Caches, Stretch
from novaberg_app.embedded.runtime.files import TOKENIZER
from novaberg_app.embedded.runtime.network import Cache, Floats, Network
from novaberg_app.embedded.runtime.turns import Turns
from novaberg_app.errors import Postponed, PromptTooLong

_BATCH_TOKENS = 128
_SECONDS_BETWEEN_LOOKS = 0.2
_AS_PYTHON_WRITES_JSON: Any = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}


@dataclass
class Answer:
    """One request, and what has become of it so far. Once `is_unwanted`, it ends with `Postponed`."""

    prompt: list[int]
    max_tokens: int
    temperature: float = 0.0
    schema: dict[str, Any] | None = None
    priority: int = 0
    conversation: str = ""
    is_unwanted: Callable[[], bool] = lambda: False
    tokens: list[int] = field(default_factory=list)
    cached_tokens: int = 0
    is_cut: bool = True


class Writer:
    """Safe to share between threads."""

    def __init__(self, folder: Path, context: int, threads: int, quick_reader: Path | None = None) -> None:
        self._network = Network(folder, context, threads, quick_reader)
        self.caches, self._turns = Caches(self._network), Turns(self._network.interrupt)
        model = self._network.description
        self._tokenizer = LLTokenizer((folder / TOKENIZER).read_text("utf-8"), eos_token=model.end_token)
        templates = ImmutableSandboxedEnvironment(trim_blocks=True, lstrip_blocks=True)
        self._template = templates.from_string(model.template, {"strftime_now": time.strftime})

    def prompt_for(self, messages: Sequence[Mapping[str, str]]) -> list[int]:
        text = self._template.render(messages=messages, add_generation_prompt=True)
        prompt = self._tokenizer.tokenize_str(text, parse_special=True)
        if len(prompt) >= self._network.context:
            raise PromptTooLong(f"The prompt has {len(prompt)} tokens, more than the context size.")
        return prompt

    def write(self, answer: Answer) -> Generator[str, None, None]:
        with self._turns.request(answer.priority), self.caches.lend(answer.prompt, answer.conversation) as lent:
            cache, moved = lent
            logits = self._read_prompt(answer, cache, moved)
            grammar, decoder = self._grammar_of(answer.schema), codecs.getincrementaldecoder("utf-8")("replace")
            room = min(answer.max_tokens, self._network.context - len(answer.prompt))
            while True:
                new = _next_tokens(logits, answer.temperature, grammar)[: room - len(answer.tokens)]
                if new[0] == self._tokenizer.eos_token:
                    answer.is_cut = False
                    return
                answer.tokens += new
                yield decoder.decode(self._tokenizer.decode_bytes(new))
                answer.is_cut = not (grammar and grammar.is_stopped())
                if not answer.is_cut or len(answer.tokens) >= room:
                    return
                logits = self._read(answer, cache, new)

    def _read_prompt(self, answer: Answer, cache: Cache, moved: Sequence[Stretch]) -> Floats:
        answer.cached_tokens, cache.is_whole = len(cache.tokens) + sum(each.count for each in moved), False
        for stretch in moved:
            while len(cache.tokens) < stretch.place:
                self._read(answer, cache, answer.prompt[len(cache.tokens) : stretch.place][:_BATCH_TOKENS])
            self._network.take_over(cache, stretch.source, stretch.start, stretch.count)
        while not cache.is_whole:
            logits = self._read(answer, cache, answer.prompt[len(cache.tokens) :][:_BATCH_TOKENS])
            cache.is_whole = len(cache.tokens) == len(answer.prompt)
        return logits

    def _read(self, answer: Answer, cache: Cache, tokens: Sequence[int]) -> Floats:
        while not answer.is_unwanted():
            with self._turns.step(answer.priority, _SECONDS_BETWEEN_LOOKS) as has_turn:
                if has_turn and (logits := self._network.read(cache, tokens)) is not None:
                    return logits
        raise Postponed

    def _grammar_of(self, schema: dict[str, Any] | None) -> LLMatcher | None:
        if schema is None:
            return None
        grammar = LLMatcher.grammar_from_json_schema(schema, _AS_PYTHON_WRITES_JSON | {"lenient": True})
        # Its warnings would quote the text.
        return LLMatcher(self._tokenizer, grammar, log_level=0)


def _next_tokens(logits: Floats, temperature: float, grammar: LLMatcher | None) -> list[int]:
    """Return the sampled token, and those that the grammar then leaves no choice about."""
    if grammar is None:
        return [_sampled(logits, temperature)]
    is_allowed = np.frombuffer(grammar.compute_logit_bias(), np.uint8)[: len(logits)] > 0
    token = _sampled(np.where(is_allowed, logits[: len(is_allowed)], -np.inf), temperature)
    grammar.consume_token(token)
    forced = grammar.compute_ff_tokens()
    grammar.consume_tokens(forced)
    return [token, *forced]


def _sampled(logits: Floats, temperature: float) -> int:
    if not temperature:
        return int(logits.argmax())
    likely = np.flatnonzero(logits >= logits.max() + np.log(LEAST_SHARE_OF_BEST_TOKEN))
    weights = np.exp((logits[likely] - logits.max()).astype(float) / temperature)
    return int(np.random.default_rng().choice(likely, p=weights / weights.sum()))
