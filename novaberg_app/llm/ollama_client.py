"""Ollama's own API. Its /v1 would ignore the context size and the keep-alive."""

from collections.abc import Generator
from typing import Any

from novaberg_app.llm.base_client import (
    LISTING_SECONDS,
    BaseClient,
    arguments_in,
    token_count,
    wire_messages,
    wire_tools,
)
from novaberg_app.llm.model import Abilities, Call, Outcome
from novaberg_app.llm.transport import Patience, Rejected
from novaberg_app.settings import Settings

# Ollama's own 64 tokens end within Nova's notes, so a small model would be free to copy her last reply.
REPEAT_WINDOW_TOKENS = 512


class OllamaClient(BaseClient):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._without_levels: set[str] = set()

    def _chunks(self, call: Call, outcome: Outcome, patience: Patience) -> Generator[str, None, None]:
        body = self._body(call)
        try:
            yield from self._read(body, outcome, patience)
        except Rejected as rejection:
            if not (body["think"] and rejection.status and "think" in rejection.words):
                raise
            self._without_levels.add(body["model"])
            yield from self._read(self._body(call), outcome, patience)

    def _read(self, body: dict[str, Any], outcome: Outcome, patience: Patience) -> Generator[str, None, None]:
        with self._post("/api/chat", body, outcome, patience) as lines:
            for line in filter(str.strip, lines):
                event = self._parse(line)
                message = event.get("message") or {}
                outcome.thought = outcome.thought or bool(message.get("thinking"))
                outcome.tool_arguments += arguments_in(message)
                yield message.get("content") or ""
                if event.get("done"):
                    outcome.cut = event.get("done_reason") == "length"
                    outcome.prompt_tokens = token_count(event.get("prompt_eval_count"))
                    outcome.completion_tokens = token_count(event.get("eval_count"))
                    return
        raise self._broken_off()

    def _body(self, call: Call) -> dict[str, Any]:
        model, keep_alive = self._model_for(call), self._settings.llm_keep_alive
        must_think = self._reasoning_of(call).effort == "low" and model not in self._without_levels
        messages = wire_messages(call.messages)
        if call.pictures:
            messages[-1]["images"] = list(call.pictures)
        return {
            "model": model,
            "messages": messages,
            "stream": True,
            "think": "low" if must_think else False,
            # Otherwise Ollama drops old messages without a word.
            "truncate": False,
            "keep_alive": int(keep_alive) if keep_alive.removeprefix("-").isdecimal() else keep_alive,
            "options": {
                "num_ctx": self._settings.llm_context,
                "num_predict": call.max_tokens,
                "temperature": call.temperature,
                # A schema-bound answer has to quote the prompt and repeat its own keys.
                "repeat_last_n": REPEAT_WINDOW_TOKENS if call.schema is None else 0,
            },
            **({} if call.schema is None else {"format": call.schema}),
            **wire_tools(call),
        }

    def _ask_abilities(self) -> Abilities:
        with self._post("/api/show", {"model": self.model_name()}, Outcome(), Patience(LISTING_SECONDS)) as lines:
            named = self._parse("\n".join(lines))["capabilities"]
        return Abilities("vision" in named, "tools" in named)

    def _list_models(self) -> list[str]:
        models = self._get("/api/tags")["models"] or []
        if not self._model:
            models = list(filter(_may_be_chosen, models))
        dated = ((str(model.get("modified_at", "")), str(model.get("name") or model["model"])) for model in models)
        return [name for _, name in sorted(dated)]

    def _has(self, model: str, offered: list[str]) -> bool:
        return model.lower().removesuffix(":latest") in {name.lower().removesuffix(":latest") for name in offered}


def _may_be_chosen(model: dict[str, Any]) -> bool:
    """A model that Ollama forwards to its cloud is used only when it is asked for by name. An embedder cannot chat."""
    embeds = "bert" in str((model.get("details") or {}).get("family")) or "embedding" in model.get("capabilities", ())
    return not model.get("remote_host") and not embeds
