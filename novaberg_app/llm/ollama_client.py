"""Ollama's own API. Its /v1 would ignore the context size and the keep-alive."""

from collections.abc import Generator
from typing import Any

from novaberg_app.llm.base_client import BaseClient, token_count, wire_messages
from novaberg_app.llm.model import Call, Outcome
from novaberg_app.llm.transport import Patience

# Ollama's own 64 tokens end within Nova's notes, so a small model would be free to copy her last reply.
REPEAT_WINDOW_TOKENS = 512


class OllamaClient(BaseClient):
    def _chunks(self, call: Call, outcome: Outcome, patience: Patience) -> Generator[str, None, None]:
        with self._post("/api/chat", self._body(call), outcome, patience) as lines:
            for line in filter(str.strip, lines):
                event = self._parse(line)
                yield (event.get("message") or {}).get("content") or ""
                if event.get("done"):
                    outcome.cut = event.get("done_reason") == "length"
                    outcome.prompt_tokens = token_count(event.get("prompt_eval_count"))
                    outcome.completion_tokens = token_count(event.get("eval_count"))
                    return
        raise self._broken_off()

    def _body(self, call: Call) -> dict[str, Any]:
        keep_alive = self._settings.llm_keep_alive
        return {
            "model": self._model_for(call),
            "messages": wire_messages(call.messages),
            "stream": True,
            "think": False,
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
        }

    def _switch_reasoning_off(self) -> None:
        """It is off from the first call, which every Ollama model accepts."""

    def _list_models(self) -> list[str]:
        models = self._get("/api/tags")["models"] or []
        if not self._model:
            # A model that Ollama forwards to its cloud is used only when it is asked for by name.
            models = [model for model in models if not model.get("remote_host")]
        return [str(model.get("name") or model["model"]) for model in models]

    def _has(self, model: str, offered: list[str]) -> bool:
        return model.lower().removesuffix(":latest") in {name.lower().removesuffix(":latest") for name in offered}
