"""Turns a chat into the model's answer: template, tokens, sampling, and a JSON schema's grammar."""

import codecs
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from llguidance import LLMatcher

from novaberg_app.embedded.chat_models import LEAST_SHARE_OF_BEST_TOKEN
from novaberg_app.embedded.runtime.adapters import Adapter
from novaberg_app.embedded.runtime.caches import Caches, Stretch
from novaberg_app.embedded.runtime.network import Cache, Floats, Network
from novaberg_app.embedded.runtime.prompts import Prompts
from novaberg_app.embedded.runtime.turns import Turns
from novaberg_app.errors import Postponed, PromptTooLong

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
    adapter: Adapter | None = None
    tokens: list[int] = field(default_factory=list)
    logprob: float | None = None
    """Of the latest piece of text, with an adapter."""
    cached_tokens: int = 0
    is_cut: bool = True


class Writer:
    """Safe to share between threads."""

    def __init__(self, folder: Path, context: int, threads: int, quick_reader: Path | None = None) -> None:
        self._network = Network(folder, context, threads, quick_reader)
        self.caches, self._turns = Caches(self._network), Turns(self._network.interrupt)
        self._prompts = Prompts(folder)
        self._tokenizer = self._prompts.tokenizer

    def prompt_for(self, messages: Sequence[Mapping[str, str]]) -> list[int]:
        prompt = self._prompts.tokens_of(messages)
        if len(prompt) >= self._network.context:
            raise PromptTooLong(f"The prompt has {len(prompt)} tokens, more than the context size.")
        return prompt

    def write(self, answer: Answer) -> Generator[str, None, None]:
        """An answer that already has `tokens` goes on from them."""
        room = min(answer.max_tokens, self._network.context - len(answer.prompt))
        grammar, decoder = self._grammar_of(answer.schema), codecs.getincrementaldecoder("utf-8")("replace")
        del answer.tokens[room - 1 :]
        if answer.tokens:
            yield decoder.decode(self._tokenizer.decode_bytes(answer.tokens))
        prompt = answer.prompt + answer.tokens
        with self._turns.request(answer.priority), self._cache_for(answer, prompt) as (cache, moved):
            logits = self._read_prompt(answer, prompt, cache, moved)
            while True:
                new = _next_tokens(logits, answer.temperature, grammar)[: room - len(answer.tokens)]
                if new[0] == self._tokenizer.eos_token:
                    answer.is_cut = False
                    return
                answer.tokens += new
                answer.logprob = _logprob(logits, new[0]) if answer.adapter else None
                yield decoder.decode(self._tokenizer.decode_bytes(new))
                answer.is_cut = not (grammar and grammar.is_stopped())
                if not answer.is_cut or len(answer.tokens) >= room:
                    return
                logits = self._read(answer, cache, new)

    def _cache_for(self, answer: Answer, prompt: list[int]) -> AbstractContextManager[tuple[Cache, list[Stretch]]]:
        """What is read with an adapter is of no use to another prompt, and is not kept."""
        if answer.adapter:
            return nullcontext((replace(self._network.new_cache(""), adapter=answer.adapter), []))
        return self.caches.lend(prompt, answer.conversation)

    def _read_prompt(self, answer: Answer, prompt: list[int], cache: Cache, moved: Sequence[Stretch]) -> Floats:
        known = len(cache.tokens) + sum(each.count for each in moved)
        answer.cached_tokens, cache.is_whole = min(known, len(answer.prompt)), False
        for stretch in moved:
            while len(cache.tokens) < stretch.place:
                self._read(answer, cache, prompt[len(cache.tokens) : stretch.place][: self._network.batch])
            self._network.take_over(cache, stretch.source, stretch.start, stretch.count)
        while not cache.is_whole:
            logits = self._read(answer, cache, prompt[len(cache.tokens) :][: self._network.batch])
            cache.is_whole = len(cache.tokens) == len(prompt)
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


def _logprob(logits: Floats, token: int) -> float:
    shifted = logits - logits.max()
    return float(shifted[token] - np.log(np.exp(shifted).sum()))
