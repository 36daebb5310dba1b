"""Any server that speaks OpenAI's chat completions."""

import re
from collections.abc import Generator, Iterable, Iterator
from dataclasses import replace
from http import HTTPStatus
from typing import Any
from urllib.parse import urlencode

from novaberg_app.llm.base_client import (
    LISTING_SECONDS,
    BaseClient,
    arguments_in,
    is_too_long,
    token_count,
    wire_messages,
    wire_tools,
)
from novaberg_app.llm.model import Abilities, Call, Outcome
from novaberg_app.llm.reasoning import THOUGHT_TOKENS
from novaberg_app.llm.transport import Patience, Rejected, request_lines
from novaberg_app.settings import Settings

# What some servers refuse, by the word with which they say so.
_DISPENSABLE = (
    "max_completion_tokens",
    "temperature",
    "stream_options",
    "reasoning_effort",
    "chat_template_kwargs",
    "response_format",
    "alternate",
)
_END = "[DONE]"


class OpenAIClient(BaseClient):
    """Starts with the most common request, and remembers each change that made a refusing server accept it."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._complaints: dict[str, frozenset[str]] = {}

    def _chunks(self, call: Call, outcome: Outcome, patience: Patience) -> Generator[str, None, None]:
        model, reasoning = self._model_for(call), self._reasoning_of(call)
        complaints = self._complaints.get(model, frozenset())
        while True:
            try:
                with self._post("/chat/completions", self._body(call, model, complaints), outcome, patience) as lines:
                    yield from self._read(lines, outcome)
            except Rejected as rejection:
                new = _complaints_in(rejection) - complaints
                if reasoning.effort == "none" and _insists_on_reasoning(rejection):
                    reasoning.effort = "low"
                    call = call if reasoning.thinks else replace(call, max_tokens=call.max_tokens + THOUGHT_TOKENS)
                    continue
                if not new:
                    raise
                complaints |= new
            else:
                self._complaints[model] = complaints
                return

    def _body(self, call: Call, model: str, complaints: frozenset[str]) -> dict[str, Any]:
        joined = ("assistant", "user", "system") if "alternate" in complaints else ("assistant",)
        body: dict[str, Any] = {
            "model": model,
            "messages": wire_messages(call.messages, joined),
            "stream": True,
            "stream_options": {"include_usage": True},
            "temperature": call.temperature,
            "max_tokens": call.max_tokens,
            **wire_tools(call),
        }
        if call.pictures:
            last = body["messages"][-1]
            urls = ({"url": f"data:image/jpeg;base64,{each}"} for each in call.pictures)
            parts = [{"type": "image_url", "image_url": url} for url in urls]
            last["content"] = [*parts, {"type": "text", "text": last["content"]}]
        if call.schema is not None:
            body["response_format"] = {"type": "json_schema", "json_schema": {"name": "answer", "schema": call.schema}}
        if (effort := self._reasoning_of(call).effort) != "default":
            body |= {"reasoning_effort": effort, "chat_template_kwargs": {"enable_thinking": False}}
        if self._settings.llm_server == "onnx":
            body |= {"priority": 2 if call.background else int(call.warms_only), "prompt_cache_key": call.conversation}
            body["is_draft"] = call.is_draft
        body = {name: value for name, value in body.items() if name not in complaints}
        if "max_completion_tokens" in complaints:
            body["max_completion_tokens"] = body.pop("max_tokens")
        return body

    def _read(self, lines: Iterable[str], outcome: Outcome) -> Iterator[str]:
        finished = False
        for payload in _payloads(lines):
            if payload == _END:
                return
            event = self._parse(payload)
            if usage := event.get("usage"):
                outcome.prompt_tokens = token_count(usage.get("prompt_tokens"))
                outcome.completion_tokens = token_count(usage.get("completion_tokens"))
                cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens")
                outcome.cached_tokens = token_count(cached) or 0
                # Some services keep the thought to themselves, and only count it.
                counted = (usage.get("completion_tokens_details") or {}).get("reasoning_tokens")
                shown = (outcome.prompt_tokens or 0) + (outcome.completion_tokens or 0)
                uncounted = shown and (token_count(usage.get("total_tokens")) or 0) > shown
                outcome.thought = outcome.thought or bool(counted or uncounted)
            for choice in (event.get("choices") or [])[:1]:
                message = choice.get("delta") or choice.get("message") or {}
                outcome.thought = outcome.thought or bool(message.get("reasoning_content") or message.get("reasoning"))
                outcome.tool_arguments += arguments_in(message)
                scored = (choice.get("logprobs") or {}).get("content") or ()
                outcome.logprobs += [(str(each["token"]), float(each["logprob"])) for each in scored]
                yield _text(message)
                if choice.get("finish_reason") or "message" in choice:
                    finished = True
                    outcome.cut = choice.get("finish_reason") == "length"
        if not finished:
            raise self._broken_off()

    def _ask_abilities(self) -> Abilities:
        """Only llama.cpp's server tells, beside its /v1."""
        url = f"{self._url.removesuffix('/v1')}/props?{urlencode({'model': self.model_name()})}"
        told = self._parse("\n".join(request_lines(url, self._headers, None, Patience(LISTING_SECONDS))))
        sees, template = told.get("modalities", {}).get("vision"), told.get("chat_template_caps", {})
        return Abilities(bool(sees), bool(template.get("supports_tool_calls")))

    def _list_models(self) -> list[str]:
        try:
            dated = sorted((model.get("created") or 0, str(model["id"])) for model in self._listing()["data"] or [])
            # Gemini lists its models under a prefix that its users leave out.
            return [name.removeprefix("models/") if self._settings.llm_key else name for _, name in dated]
        except Rejected as rejection:
            if self._model and rejection.status in (HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED):
                return [self._model]
            raise

    def _listing(self) -> Any:
        try:
            listing = self._get("/models")
        except Rejected as rejection:
            if rejection.status not in (HTTPStatus.BAD_REQUEST, HTTPStatus.UNAUTHORIZED) or not self._headers:
                raise
            # Anthropic's list is not part of its OpenAI-compatible API, and takes the key in a header of its own.
            return self._get(
                "/models?limit=1000", {"x-api-key": self._settings.llm_key, "anthropic-version": "2023-06-01"}
            )
        return self._get("/models?limit=1000") if listing.get("has_more") else listing

    def _has(self, model: str, offered: list[str]) -> bool:
        """A server with one model answers to any name, and an alias stands for a dated version."""
        versions = re.compile(
            rf"{re.escape(model.removeprefix('models/').removesuffix('-latest'))}(?:[:-]latest|-\d{{8}})?"
        )
        return len(offered) == 1 or model in offered or any(map(versions.fullmatch, offered))


def _complaints_in(rejection: Rejected) -> frozenset[str]:
    if rejection.status not in (HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY) or is_too_long(rejection):
        return frozenset()
    return frozenset(word for word in _DISPENSABLE if word in rejection.words)


def _insists_on_reasoning(rejection: Rejected) -> bool:
    refused = rejection.status in (HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY)
    return refused and any(
        word in rejection.words
        for word in ("reasoning", "effort", "thinking mode", "thinking_budget", "thinking can", "thinking level")
    )


def _payloads(lines: Iterable[str]) -> Iterator[str]:
    """Yield the data of each event, or the whole body from a server that does not stream."""
    plain: list[str] = []
    streamed = False
    for line in lines:
        if line.startswith("data:"):
            streamed = True
            if data := line.removeprefix("data:").strip():
                yield data
        elif line.startswith("error:"):
            raise Rejected(None, line)
        elif not streamed and line.strip() and not line.startswith((":", "event:", "id:", "retry:")):
            plain.append(line)
    if plain and not streamed:
        yield "\n".join(plain)


def _text(message: dict[str, Any]) -> str:
    content = message.get("content") or message.get("refusal") or ""
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in content if part.get("type") == "text")
